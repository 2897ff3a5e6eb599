"""When the model is called, which model, and what happens when it refuses."""

import json
import time
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from extractor import chain, extract, is_extraction, minutes, take_minutes
from hermes_context_notifier.host import AUXILIARY_TASK, model
from hermes_context_notifier.memory import decisions, extraction, progress
from hermes_context_notifier.state import history, sessions
from rig import Reply
from rig.model import ModelServer


@pytest.fixture
def servers(home, monkeypatch):
    """The default provider, the chat's own, and a third. Jobs run at once."""
    monkeypatch.setattr(extraction._jobs, "submit", lambda key, job, **_: job())
    made = [ModelServer({"m": 200_000}) for _ in range(3)]
    for server in made:
        server.responder = take_minutes
    home.configure = lambda **task: (home.path / "config.yaml").write_text(
        json.dumps({"model": {"default": "m", **route(made[0])}, "auxiliary": {AUXILIARY_TASK: task}})
    )
    home.configure()
    yield made
    for server in made:
        server.close()


def route(server, provider="custom"):
    return {"model": "m", "provider": provider, "base_url": server.url + "/v1", "api_key": "placeholder"}


def target(home, server, session="s"):
    return extraction.Target(home, "key", "telegram", session, server and route(server))


def hand_off(home):
    home.chat("t", "next")
    sessions.begin(home.store, "t", "key", "handoff", "s")


def is_behind(home):
    return not progress.was_sent(home.store, "s", said(home)[-1])


def said(home):
    with home.database() as database:
        return [each for each in history.read(database, chain(home).parts) if each.role == "user"]


def counts(servers):
    return [len(server.requests) for server in servers]


@pytest.mark.parametrize("turns", [12, 110])
def test_a_whole_cycle_takes_at_most_eight_calls_and_misses_nothing(home, servers, turns):
    for turn in range(1, turns + 1):  # 150K tokens in all, nearly every one of them the user's
        home.chat("s", f"Decided: rule {turn} holds\nAnd some filler follows " + "word " * (120_000 // turns), "ok")
        share = 100 * turn / turns
        extraction.after_turn(target(home, servers[1]), extraction.Pressure(share, share >= 50, share >= 50))
    home.chat("s", "Decided: the last rule holds")
    extraction.during_turn(target(home, servers[1]), extraction.Pressure(20, compacted=True))
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(20, compacted=True))
    assert 4 <= len(servers[1].requests) <= 8
    assert len(decisions.current(home.store, chain(home))) == turns + 1


def test_what_is_owed_is_sent_after_a_failure_and_later_words_wait(home, servers):
    home.chat("s", "Decided: plant leeks", "ok")
    servers[1].responder = lambda request: Reply("busy", status=429)
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(50, True))
    assert progress.costs(home.store, chain(home)).failing and counts(servers) == [0, 1, 0]
    servers[1].responder = take_minutes
    progress.update(home.store, "s", lambda row: replace(row, retry_at=0))
    for _ in range(2):
        home.chat("s", "Decided: build a shed", "ok")
        extraction.after_turn(target(home, servers[1]), extraction.Pressure(55, True))
    assert [d.sentence for d in decisions.current(home.store, chain(home))] == ["plant leeks"]
    assert counts(servers) == [0, 2, 0]


def test_an_earlier_session_waits_for_its_own_model(home, servers):
    home.chat("s", "Decided: plant leeks", "ok")
    extraction.after_turn(target(home, servers[1]), extraction.Pressure())
    hand_off(home)
    extraction.after_handoff(target(home, None, "t"))
    assert progress.costs(home.store, chain(home, "t")).waiting
    extraction.after_turn(target(home, servers[0], "t"), extraction.Pressure(50, True))
    assert counts(servers) == [1, 0, 0] and "leeks" not in servers[0].requests[0].text
    extraction.after_turn(target(home, servers[1], "t"), extraction.Pressure(50, True))
    assert len(decisions.current(home.store, chain(home, "t"))) == 1
    assert not progress.costs(home.store, chain(home, "t")).waiting


@pytest.mark.parametrize("more", [{}, {"provider": "custom"}, {"api_key": "placeholder"}])
def test_the_operators_model_needs_no_route(home, servers, more):
    home.configure(base_url=servers[2].url + "/v1", model="small", **more)
    home.chat("s", "Decided: plant leeks", "ok")
    hand_off(home)
    extraction.after_handoff(target(home, None, "t"))
    assert counts(servers) == [0, 0, 1] and servers[2].requests[0].body["model"] == "small"


def test_a_chosen_provider_that_cannot_be_set_up_is_not_replaced(home, servers):
    home.configure(provider="no-such-provider", model="small")
    with pytest.raises(model.NoModel, match="no-such-provider"):
        model.ask("a", "b", route(servers[1]))
    assert counts(servers) == [0, 0, 0]


@pytest.mark.parametrize("provider", ["custom", "custom:gone", "auto", "", "deepseek"])
def test_a_route_is_followed_to_its_own_address(home, servers, provider):
    model.ask("a", "b", route(servers[1], provider))
    assert counts(servers) == [0, 1, 0]


def test_a_schema_is_asked_for_until_the_server_turns_it_down(home, servers):
    servers[1].responder = lambda request: Reply("no", status=400) if "response_format" in request.body else None
    for _ in range(2):
        model.ask("a", "b", route(servers[1]), {"type": "object"})
    assert ["response_format" in request.body for request in servers[1].requests] == [True, False, False]


def test_a_batch_that_is_refused_is_skipped_and_the_rest_go_on(home, servers):
    servers[1].responder = lambda r: Reply("policy", status=400) if "walrus" in r.last_user else take_minutes(r)
    home.chat("s", "Decided: plant leeks", "ok", "A walrus!", "ok", "Decided: build a shed", "ok")
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(50, True))
    costs = progress.costs(home.store, chain(home))
    assert len(decisions.current(home.store, chain(home))) == 2 and (costs.skipped, costs.failing) == (1, False)
    assert all(map(is_extraction, servers[1].requests)) and not is_behind(home)


def test_nothing_is_skipped_when_the_provider_refuses_everything(home, servers):
    servers[1].responder = lambda request: Reply("no credit left", status=400)
    home.chat("s", "Decided: plant leeks", "ok")
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(50, True))
    costs = progress.costs(home.store, chain(home))
    assert (costs.skipped, costs.failing) == (0, True) and is_behind(home)


def test_a_refusal_in_words_is_skipped_on_the_third_try(home):
    home.chat("s", "A walrus!", "ok", "Decided: plant leeks")
    found = []
    for _ in range(3):
        progress.update(home.store, "s", lambda row: replace(row, retry_at=0))
        found.append(
            len(extract(home, lambda material: "I can't help." if "walrus" in material else minutes(material)))
        )
    assert found == [0, 0, 1] and progress.costs(home.store, chain(home)).skipped == 1


@pytest.mark.parametrize("cut", ['{"items": [{"mess', '{"items": []}', ""])
def test_an_answer_that_is_cut_short_brings_smaller_batches_at_once(home, servers, cut):
    too_much = Reply(cut, finish_reason="length")
    servers[1].responder = lambda r: too_much if r.last_user.count("Decided") > 2 else take_minutes(r)
    home.chat("s", *(text for number in range(6) for text in (f"Decided: rule {number} holds", "ok")))
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(50, True))
    costs = progress.costs(home.store, chain(home))
    assert len(decisions.current(home.store, chain(home))) == 6 and (costs.skipped, costs.failing) == (0, False)


def test_nothing_is_skipped_when_every_answer_is_cut_short(home, servers):
    servers[1].responder = lambda request: Reply("<think>", finish_reason="length")
    home.chat("s", "Decided: plant leeks", "ok", "Decided: build a shed", "ok")
    extraction.after_turn(target(home, servers[1]), extraction.Pressure(50, True))
    assert progress.costs(home.store, chain(home)).failing and is_behind(home)


@pytest.mark.parametrize(("status", "wait"), [(429, 900), (413, 5), (500, 120)])
def test_the_wait_that_a_provider_asks_for_is_kept(home, servers, status, wait):
    servers[1].responder = lambda request: Reply("later", status=status, error_fields={"retry_after": wait})
    home.chat("s", "Decided: plant leeks", "ok")
    began = time.time()
    for share in (50, 75):
        extraction.after_turn(target(home, servers[1]), extraction.Pressure(share, True))
    state = progress.get(home.store, "s")
    assert began + wait <= state.retry_at <= time.time() + wait
    assert (len(servers[1].requests), state.skipped) == (1, 0)


def test_a_wait_is_read_in_each_of_its_forms():
    def asked(value=None, **answer):
        headers = {"Retry-After": value} if value else {}
        return model.asked_wait(SimpleNamespace(response=httpx.Response(429, headers=headers, **answer)))

    assert asked("120") == asked(json={"retry_after": "120", "error": {}}) == 120
    assert 3000 < asked(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert {asked("soon"), asked("-1"), asked("nan"), asked(text="<html>"), asked(json={"retry_after": [1]})} == {None}
    assert model.asked_wait(TimeoutError()) is None
