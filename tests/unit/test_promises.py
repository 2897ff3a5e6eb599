import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from promises import Promises


def test_nothing_leaks_comes_back_or_is_lost_in_any_life_of_two_conversations():
    # No shrinking, which takes minutes. A failure prints its steps.
    quick = settings(
        max_examples=20, stateful_step_count=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Promises, settings=quick)


@pytest.mark.parametrize(
    "steps",
    [
        "compact handoff prune undo compact",
        "decide extract undo delete decide extract undo",
        "decide extract delete decide",
        "decide give there decide extract call_tool compact retry there extract_there handoff_there there",
        "decide give there extract decide extract delete there forget there forget",
    ],
    ids=[
        "an undone seed whose session is pruned",
        "an undo in a session that was deleted and made again",
        "a decision of a session that was made again",
        "an origin that goes on after a take",
        "an origin that is deleted and forgotten after a take",
    ],
)
def test_a_life_that_random_runs_seldom_reach(steps):
    world = Promises()
    special = {"decide": lambda n: world.say(n, True, False), "extract": lambda n: world.extract(n, None)}
    special |= {"give": lambda n: world.fork(n, "take"), "there": lambda n: world.say(1, True, False)}
    special |= {"extract_there": lambda n: world.extract(1, None), "handoff_there": lambda n: world.handoff(1)}
    try:
        for step in steps.split():
            (special.get(step) or getattr(world, step))(0)
            world.the_promises_hold()
    finally:
        world.teardown()
