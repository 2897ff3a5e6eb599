"""What was spent, by conversation and by day, and the daily cap."""

import contextlib
import json
import socket
import threading
import time
from datetime import UTC, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import httpx
import pytest

from extractor import chain, extract, minutes
from hermes_context_notifier import NAME
from hermes_context_notifier.base.messages import Catalogue
from hermes_context_notifier.base.text import tokens
from hermes_context_notifier.chat import removal
from hermes_context_notifier.chat.presenters import status_text
from hermes_context_notifier.chat.status import status_of
from hermes_context_notifier.chat.turn import Turn, finish
from hermes_context_notifier.host import AUXILIARY_TASK, config, costs, model
from hermes_context_notifier.host.model import Answer
from hermes_context_notifier.memory import decisions, extraction, progress
from hermes_context_notifier.state import sessions, spending
from hermes_context_notifier.state.home import Home
from hermes_context_notifier.state.settings import Configuration

DAY = 86_400


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(spending, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def settings(**values):
    return {"plugins": {"entries": {NAME: {"settings": values}}}}


def cap(home, value):
    model = {"default": "m", "context_length": 200_000}
    (home.path / "config.yaml").write_text(json.dumps({"model": model, **settings(daily_tokens=value)}))
    home.refresh()


def turn(home, session, fresh, *, cached=0, usd=None, added=0, key="key", model="m"):
    home.db.update_token_counts(
        session, input_tokens=fresh, cache_read_tokens=cached, estimated_cost_usd=usd, model=model, api_call_count=1
    )
    finish(Turn(home, key, "telegram", session, True, counted=fresh + cached, added=added), stays_running=False)


def by_day(home, platform=""):
    return [(each["chat"]["tokens"], each["chat"]["usd"]) for each in spending.days(home.store, platform).values()]


def status(home, session="s"):
    return status_text(Catalogue(), status_of(home, session))


def rules(home, count, words=300):
    for number in range(count):
        home.chat("s", f"Decided: rule {number} holds\nAnd some filler follows " + "word " * words, "ok")


def billing(bills):
    def ask(instructions, material):
        bills.append(tokens(instructions + material) + 200)
        return Answer(minutes(material), bills[-1] - 200, 200)

    return ask


def test_each_day_gets_its_own_turns_with_cached_tokens_and_side_calls_but_not_ours(home, clock):
    home.chat("s", "Decided: tea", "ok")
    turn(home, "s", 1000, cached=9000, usd=0.5, added=300)
    clock.now += DAY
    home.db.record_auxiliary_usage("s", "compression", model="m", input_tokens=500, estimated_cost_usd=0.25)
    home.db.record_auxiliary_usage("s", AUXILIARY_TASK, model="m", input_tokens=110, estimated_cost_usd=9)
    extract(home)
    turn(home, "s", 2000, usd=0.25, added=400)
    assert by_day(home) == by_day(home, "telegram") == [(2500, 0.5), (10_000, 0.5)] and by_day(home, "slack") == []
    assert status(home).splitlines()[-3:-1] == [
        "Tokens spent in this conversation: chat 13K ($1.00), of which the plugin added about 700; extraction 110.",
        "Today: chat 3K ($0.50), of which the plugin added about 400; extraction 110.",
    ]


def test_money_is_left_out_without_a_price_and_marked_where_a_part_has_none(home):
    home.chat("s", "hi", "ok")
    turn(home, "s", 1000, model="local")
    assert "$" not in status(home)
    turn(home, "s", 1000, usd=0.004)
    assert "chat 2K ($0.0040+)" in status(home)


def test_what_an_old_session_spent_before_is_in_its_total_and_in_no_day(home, clock):
    home.chat("s", "hi", "ok")
    home.db.update_token_counts("s", input_tokens=900_000)
    clock.now += DAY
    turn(home, "s", 5000)
    assert by_day(home) == [(5000, None)] and "chat 905K" in status(home)


def test_a_conversation_has_its_whole_chain_and_no_other_chat(home):
    for session, key in (("s", "terminal:s"), ("t", "terminal:t"), ("other", "terminal:other")):
        home.chat(session, "hi", "ok")
        if session != "s":
            sessions.begin(home.store, session, key, "handoff" if session == "t" else "fork", "s")
        turn(home, session, 1000, key=key)
    assert "chat 2K" in status(home, "t") and "chat 1K" in status(home, "other") and by_day(home) == [(3000, None)]
    home.db.delete_session("s")
    assert "chat 2K" in status(home, "t")


def test_a_day_ends_in_hermes_time_zone(clock, monkeypatch):
    clock.now = datetime(2026, 5, 9, 20, tzinfo=UTC).timestamp()
    monkeypatch.setattr(config, "time_zone", lambda: ZoneInfo("Asia/Tokyo"))
    assert spending.today() == "2026-05-10"


def test_the_table_is_bounded_and_goes_with_forget_which_does_not_reset_the_cap(home, clock, monkeypatch):
    monkeypatch.setattr(spending, "MOST_ROWS", 3)
    home.chat("s", "Decided: tea", "ok")
    for _ in range(6):
        clock.now += DAY
        turn(home, "s", 1000)
    extract(home)
    assert by_day(home) == [(1000, None)] * 3
    removal.conversation(home, "s").apply()
    assert home.store.rows("SELECT * FROM spending") == [] and spending.used_today(home.store) == 110


def test_a_price_comes_from_what_hermes_has_without_a_connection(home, monkeypatch):
    from agent import model_metadata, usage_pricing

    tried = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: tried.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: tried.append(arguments))
    usage, server = SimpleNamespace(prompt_tokens=1_000_000, completion_tokens=0), "http://127.0.0.1:9/v1/"
    shipped = usage_pricing.get_pricing_entry("gpt-4o", provider="openai").input_cost_per_million
    assert costs.of_call("gpt-4o", "openai", server, usage) == float(shipped) > 0
    assert costs.of_call("a/b", "openrouter", "", usage) == costs.of_call("m", "custom", server, usage) == 0
    model_metadata._save_model_metadata_disk_cache({"a/b": {"pricing": {"prompt": "0.000002"}}})
    assert costs.of_call("a/b", "openrouter", "", usage) == 2 and tried == []


def test_a_cap_below_one_batch_is_kept_each_day_and_nothing_is_skipped(home, clock):
    cap(home, 6000)
    rules(home, 40)
    days = []
    while len(decisions.current(home.store, chain(home))) < 40 and len(days) < 20:
        days.append([])
        try:
            extraction.extract(home, "s", billing(days[-1]))
        except spending.AtCap:
            assert "has reached the daily cap of 6,000 tokens" in status(home)
            with pytest.raises(spending.AtCap):
                extraction.extract(Home(home.path), "s", billing(days[-1]))
        clock.now += DAY
    assert 2 < len(days) < 20 and all(0 < sum(bills) <= 6000 for bills in days)
    assert [each.sentence for each in decisions.current(home.store, chain(home))] == [
        f"rule {number} holds" for number in range(40)
    ]
    assert progress.costs(home.store, chain(home)) == progress.Costs(sum(map(len, days)), sum(map(sum, days)), False)


@pytest.mark.parametrize("small", [0, 500])
def test_a_cap_below_any_call_sends_nothing_and_raising_it_catches_up_unasked(home, monkeypatch, small):
    bills, done = [], threading.Event()
    monkeypatch.setattr(extraction, "_LOOK_AT_CAP", 0.01)
    monkeypatch.setattr(model, "ask", lambda instructions, material, *_: billing(bills)(instructions, material))
    monkeypatch.setattr(home.changes, "note", done.set)
    cap(home, small)
    rules(home, 3)
    extraction.after_turn(extraction.Target(home, "key", "telegram", "s", None), extraction.Pressure(compacted=True))
    for _ in range(3000):
        if progress.held(home.store):
            break
        time.sleep(0.01)
    assert bills == [] and f"tokens, and the cap is {small}." in status(home)
    cap(home, 100_000)
    assert done.wait(30) and len(decisions.current(home.store, chain(home))) == 3 and "cap" not in status(home)


def test_calls_that_run_at_once_share_the_cap(home):
    cap(home, 10_000)
    granted = []

    def call(own):
        with contextlib.suppress(spending.AtCap):
            granted.append(spending.reserve(own, 3000))

    assert spending.used_today(home.store) == 0
    threads = [threading.Thread(target=call, args=[Home(home.path)]) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(granted) == 3 and spending.left_today(home) == 1000


@pytest.mark.parametrize(("error", "counts"), [(httpx.ConnectError("down"), False), (httpx.ReadTimeout("slow"), True)])
def test_a_failed_call_counts_only_if_the_model_may_have_worked_on_it(home, error, counts):
    def ask(instructions, material):
        raise error

    rules(home, 1)
    assert extraction.extract(home, "s", ask) and bool(spending.used_today(home.store)) == counts


def test_the_cap_is_unset_by_default_and_a_bad_one_is_named():
    assert Configuration({}, {}).settings("").daily_tokens is None
    assert Configuration({}, {"HERMES_CONTEXT_NOTIFIER_DAILY_TOKENS": "0"}).settings("").daily_tokens == 0
    for bad in (settings(daily_tokens=-1), settings(platforms={"slack": {"daily_tokens": 5}})):
        (problem,) = Configuration(bad, {}).problems
        assert "daily_tokens cannot be" in problem
