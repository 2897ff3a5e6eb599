from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from promises import Promises


def test_nothing_leaks_comes_back_or_is_lost_in_any_life_of_two_conversations():
    # No shrinking, which takes minutes. A failure prints its steps.
    quick = settings(
        max_examples=20, stateful_step_count=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Promises, settings=quick)


def test_an_undone_seed_is_carried_on_when_its_session_is_pruned():
    world = Promises()
    try:
        for step in (world.compact, world.handoff, world.prune, world.undo, world.compact):
            step(0)
            world.the_promises_hold()
    finally:
        world.teardown()
