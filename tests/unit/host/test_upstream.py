"""The whole plugin, from `register` on, against our stand-ins for upstream's main branch."""

import asyncio
import contextlib
import dataclasses
import sqlite3
import sys
import threading
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest
import upstream
from upstream import CHAT, SCREEN

from hermes_context_notifier import register
from hermes_context_notifier.chat import moves
from hermes_context_notifier.handoff import engine
from hermes_context_notifier.host import native, private
from hermes_context_notifier.host.gateway import Gateway
from hermes_context_notifier.host.sessions import writing
from hermes_context_notifier.memory import passages
from hermes_context_notifier.state import history

FIRST = "first-telegram"


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


def lacking(home):
    return [need for need in Gateway.find(home.path).missing() if private.NEEDS[need].without]


@pytest.fixture
async def host(home, monkeypatch, request):
    monkeypatch.setenv("HERMES_CONTEXT_NOTIFIER_EXTRACT", "off")
    monkeypatch.setattr(passages, "PATIENCE", 60)
    monkeypatch.setattr(private, "_absent", {})
    monkeypatch.setattr(native, "_clients", {})
    host = upstream.install(monkeypatch, home.db, getattr(request, "param", ""))

    async def heard(start, count=1):
        await until(lambda: sum(start in text for text in host.adapter.sent) >= count)
        await until(lambda: not host.adapter.guards)
        return next(text for text in reversed(host.adapter.sent) if start in text)

    async def say(text, answer=None, **fields):
        answer = answer or f"Answered: {text}"
        count = sum(answer in each for each in host.adapter.sent)
        await host.receive(text, **fields)
        return await heard(answer, count + 1)

    host.heard, host.say, host.current = heard, say, lambda: host.session_store.sessions[CHAT]
    register(host.ctx)
    host.client = SimpleNamespace(bot=AsyncMock(token="1:a"), add_handler=Mock())
    host.ctx.factories["telegram"](host.client, host.adapter)
    await until(lambda: home.store.path.exists() and home.store.note("gateway"))
    yield host
    host.ctx.unload()
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.cancel()


@pytest.fixture
def paused(monkeypatch):
    """A handoff stops once its child is seeded, until `go_on` is set."""
    reached, go_on, verify = threading.Event(), threading.Event(), engine._verify_seed
    monkeypatch.setattr(engine, "_verify_seed", lambda *args: (reached.set(), go_on.wait(20), verify(*args)))
    return SimpleNamespace(reached=reached.is_set, go_on=go_on.set)


async def start_long_turn(host):
    await host.say("The codeword is heliotrope.")
    host.may_finish.clear()
    await host.receive("Take your time.")
    await until(lambda: host.running)


@pytest.mark.parametrize("host", ["", "hermes_agent."], indirect=True)
async def test_a_notice_a_handoff_and_an_undo(home, host, caplog):
    assert lacking(home) == []
    await host.say("The codeword is heliotrope.")
    host.tokens = 130_000
    await host.say("Go on.")
    assert "handoff" in await host.heard("Context: 85%")
    await until(lambda: host.client.bot.edit_message_reply_markup.called)  # buttons, by the client that we were handed
    assert host.client.add_handler.call_count == 1

    host.tokens = 10_000
    await host.say("handoff: name the codeword", "Answered: name the codeword")
    child = host.current()
    assert child != FIRST and host.turns[-1][0] == child and "heliotrope" in host.requests[-1]
    assert home.db.get_session(child)["title"] in await host.heard("Handed off")

    await host.receive("handoff undo")
    await until(lambda: host.current() == FIRST)
    await host.say("Back again.")
    assert host.turns[-1] == (FIRST, "Back again.") and host.session_store.kept_pins == [False, False]
    assert not host.storage.open_handles
    assert [each.message for each in caplog.records if each.name.startswith("hermes_context_notifier")] == []


@pytest.mark.parametrize("is_joined", [False, True])
async def test_handoff_during_a_turn_waits_and_what_follows_goes_to_the_new_session(host, is_joined):
    await start_long_turn(host)
    await host.receive("handoff", joined="And then?" * is_joined)
    if not is_joined:
        await host.receive("And then?")
    await asyncio.sleep(0.05)
    host.may_finish.set()
    await host.heard("Answered: And then?")
    assert host.turns[1:] == [(FIRST, "Take your time."), (host.current(), "And then?")] and host.current() != FIRST
    assert "Take your time." in host.requests[-1]


async def test_only_a_command_is_taken_out_of_a_joined_message(host):
    await host.say("handoff help", "Answered: And you?", joined="And you?")
    await host.heard("handoff undo")
    await host.say("Hello.", joined="Again.")
    await host.say("handoff\nis a word that I typed on a line of its own")
    await host.receive("handoff", joined="now", source=dataclasses.replace(host.source, user_id="8"))
    await until(lambda: not host.adapter.guards)
    assert [text[:13] for _, text in host.turns] == ["And you?", "Hello.\nAgain.", "handoff\nis a "]
    assert host.current() == FIRST


@pytest.mark.parametrize("typed", ["handoff: run the tests", "<@U1>\nhandoff", "handoff: run the tests\nin order"])
async def test_what_is_joined_to_a_command_on_slack_is_not_lost(host, typed):
    await host.say("Hello.")
    slack = dataclasses.replace(host.source, platform=type(host.source.platform)("slack"))
    text = typed.removeprefix("<@U1>\n")
    await host.receive(text, joined="And then?", source=slack, raw_message={"text": typed})
    await host.heard("Answered: And then?")
    task = [text.partition(": ")[2]] * (":" in text)
    assert host.turns[1:] == [(host.current(), each) for each in [*task, "And then?"]] and host.current() != FIRST


async def test_a_message_that_was_queued_before_the_handoff_is_answered_first(host):
    await start_long_turn(host)
    host.pause_between_turns = 0.5
    await host.receive("Queued.")
    await host.receive("handoff")
    await asyncio.sleep(0.05)
    host.may_finish.set()
    await host.heard("Handed off")
    assert host.turns[-1] == (FIRST, "Queued.") and "dropped" not in host.adapter.sent


async def test_a_queue_that_has_paused_costs_the_handoff(host, monkeypatch):
    monkeypatch.setattr(moves, "_QUEUE_WAIT", 0.2)
    await host.say("Hello.")
    host.sql("INSERT INTO session_admissions VALUES ('stuck', ?, 'queued')", FIRST)
    assert "still working" in await host.say("handoff", "No handoff")
    assert host.current() == FIRST


@pytest.mark.parametrize("is_automatic", [False, True])
async def test_a_message_during_the_switch_is_held_and_then_queued(host, paused, is_automatic):
    await host.say("The codeword is heliotrope.")
    if is_automatic:
        await host.say("handoff auto on", "95%")
        host.tokens = 144_000
    await host.receive("Go on." if is_automatic else "handoff")
    await until(paused.reached)
    host.tokens = 10_000
    await host.receive("Meanwhile.")
    await until(lambda: not host.adapter.guards)
    paused.go_on()
    await host.heard("Answered: Meanwhile.")
    assert host.turns[-1] == (host.current(), "Meanwhile.") and host.current() != FIRST and not host.unqueued


async def test_a_report_that_starts_a_turn_during_the_switch_keeps_the_chat_where_it_is(host, paused):
    await host.say("Hello.")
    await host.receive("handoff")
    await until(paused.reached)
    host.may_finish.clear()
    await host.receive("[SYSTEM: a process has ended]", internal=True)
    await until(lambda: host.running)
    paused.go_on()
    await until(lambda: "No handoff" in host.adapter.sent[-1])
    host.may_finish.set()
    await host.heard("Answered: [SYSTEM")
    assert host.current() == FIRST and host.sql("SELECT id FROM sessions") == [(FIRST,)]


@pytest.mark.parametrize("wrapper", upstream.CRON_WRAPPERS)
async def test_a_quoted_report_is_not_the_users_words(home, host, wrapper):
    host.wrapper, report = wrapper, 'Cronjob Response: nightly\nAction: "rotate the key"'
    await host.say("Is that still needed?", "Answered", reply_to_text=report, reply_to_message_id="1")
    await host.say("handoff", "Handed off")
    with home.database() as database:
        asked = next(iter(history.read(database, history.chain_of(home.store, database, FIRST).parts)))
    assert (asked.text, asked.quoted) == ("Is that still needed?", report)
    carried = home.db.get_messages(host.current())[0]["content"]
    assert "Is that still needed?" in carried and "scheduled cron delivery" not in carried


async def test_a_hosted_store_costs_the_handoff_and_says_so(home, host):
    host.storage.is_hosted = True
    await host.say("Hello.")
    assert "no way to move" in await host.say("handoff", "No handoff")
    assert lacking(home) == ["storage"]
    await host.say("Still here?")


@pytest.mark.parametrize("wrong", [None, "a text"])
async def test_a_name_that_yields_the_wrong_thing_is_missing(home, host, monkeypatch, wrong):
    await host.say("Hello.")
    monkeypatch.delitem(sys.modules, "persistence_assembly")
    host.session_store._db = host._evict_cached_agent = host._is_session_running = wrong
    assert lacking(home) == ["evict", "database", "queue_running"]
    await host.say("handoff", "No handoff")
    await host.say("Still here?")


async def test_a_module_that_has_gone_is_reported(home, host, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "gateway.session_context", None)
    for text in ("Hello.", "Still here?"):
        await host.say(text)
    assert caplog.text.count("has no gateway.session_context: notices and recall are off") == 1
    assert "gateway.session_context" in lacking(home)


def test_it_loads_where_the_platforms_clients_are_refused():
    ctx = upstream.Context()
    ctx.register_platform_handler = Mock(side_effect=RuntimeError("cannot run in the plugin host"))
    register(ctx)
    ctx.unload()
    assert ctx.register_platform_handler.called and "pre_llm_call" in ctx.hooks


def test_a_refused_message_is_no_compaction(home):
    home.chat("s", "Hello.")
    with contextlib.suppress(sqlite3.OperationalError):  # newer hosts have it
        home.db._conn.execute("ALTER TABLE messages ADD COLUMN display_kind TEXT")
    for kind, is_compaction in (("content_refused", False), (None, True)):
        home.db._conn.execute("UPDATE messages SET active = 0, compacted = 1, display_kind = ?", (kind,))
        with home.database() as database:
            assert bool(database.compaction_mark("s")) == is_compaction


async def test_the_writer_reopens_and_reads_a_session(home, host):
    home.chat("s", "Hello.", "Hi.", system_prompt="a terminal's")
    home.db.end_session("s", "cli_close")
    with writing(home.database_path) as writer:
        writer.reopen("s")
        assert [message["content"] for message in writer.transcript("s")] == ["Hello.", "Hi."]
    assert host.sql("SELECT end_reason, system_prompt FROM sessions") == [(None, None)]


@pytest.mark.parametrize("surface", ["cli", "tui", "desktop"])
async def test_a_screen_gets_the_offer_the_reminder_and_recall(home, host, surface):
    session, fact = f"first-{surface}", "The lighthouse keeper is called Marisol Quennell."
    await host.admit(SCREEN, fact, surface)
    await asyncio.to_thread(host.ctx.command, "remember: the lamp is green", session_key=SCREEN, source=None)
    host.tokens = 130_000
    await host.admit(SCREEN, "Go on.", surface)
    ((key, offer),) = host.ctx.posted
    assert key == SCREEN and f"hermes carry continue {session}" in offer and not host.adapter.sent

    home.db.archive_and_compact(session, [{"role": "user", "content": "[CONTEXT SUMMARY]: a talk"}])
    host.agents[SCREEN].context_compressor.compression_count, host.tokens = 1, 10_000
    await host.admit(SCREEN, "What is the lighthouse keeper called?", surface)
    assert "the lamp is green" in host.requests[-1] and "Marisol Quennell" in host.requests[-1]
    assert "Marisol Quennell" in host.ctx.tool({"query": "keeper"}, session_id=session)


@pytest.mark.parametrize(("surface", "fork"), [("acp", ""), ("tui", "side_question")])
async def test_an_editor_and_a_fork_are_left_alone(host, surface, fork):
    host.ctx.fork = fork
    for host.tokens in (10_000, 130_000):
        await host.admit(SCREEN, "Go on.", surface)
    assert len(host.turns) == 2 and not host.ctx.posted


async def test_a_screens_turn_in_a_worker_process_is_served(home, host, monkeypatch):
    monkeypatch.setitem(sys.modules, "gateway.run", None)
    host.ctx.unload()
    host.ctx = upstream.Context()
    register(host.ctx)
    for host.tokens in (10_000, 130_000):
        await host.admit(SCREEN, "Go on.", "tui")
    assert len(host.ctx.posted) == 1
