"""A chat and a task runner in memory, on a clock that `looptime` controls."""

import asyncio
import contextlib
import dataclasses
import functools
from types import SimpleNamespace

import pytest

from hermes_context_notifier.base.messages import Catalogue
from hermes_context_notifier.chat import commands, moves, presenters
from hermes_context_notifier.host.native import Sent
from hermes_context_notifier.state.logs import reported


class InlineTasks:
    def __init__(self):
        self.spawned = []

    def spawn(self, doing, home, work):
        async def run():
            with reported(doing):
                await work

        self.spawned.append(asyncio.create_task(run()))
        return self.spawned[-1]

    async def run_short(self, work, *args, **kwargs):
        await asyncio.sleep(0)
        return work(*args, **kwargs)

    async def run_long(self, work, *args, **kwargs):
        await asyncio.sleep(2)
        return work(*args, **kwargs)


def message(text, **flags):
    fields = {"is_internal": False, "is_slash_command": text.startswith("/"), "is_goal_step": False}
    made = SimpleNamespace(text=text, quoted_text="", is_only_text=True, **fields | flags)
    made.is_same = lambda other: other is made
    return made


class FakeChat:
    """Its own `turns` and `session`. `log` has what happened, each with its time."""

    key, platform, is_direct, in_thread, anchor = "chat", "telegram", True, False, None
    can_be_silent, place = True, "bot:chat"
    obstacle = None

    def __init__(self):
        self.turns = self
        self.session = SimpleNamespace(
            current=lambda: self.session_id, writer=lambda: None, effort_override=lambda: None
        )
        self.session_id, self.log, self.failures = "parent", [], []
        self.shown, self.failed_edits, self.failed_deletes = {}, [], []
        self.current, self.callback, self.delegating, self.dispatch = None, None, False, lambda incoming: False

    def note(self, what):
        self.log.append((round(asyncio.get_running_loop().time(), 1), what))

    def run_turn(self, seconds):
        self.current = asyncio.create_task(asyncio.sleep(seconds))

    @property
    def busy(self):
        return bool(self.current and not self.current.done())

    @property
    def is_known_idle(self):
        return not self.busy

    async def until_idle(self):
        while self.busy:
            await asyncio.wait([self.current])

    @contextlib.asynccontextmanager
    async def exclusive(self):
        await self.until_idle()
        yield

    async def deliver(self, incoming):
        if not self.dispatch(incoming):
            self.note(f"turn: {incoming.text}")
            self.run_turn(10)

    async def send(self, text, extra, *, as_reply):
        if self.failures:
            return self.failures.pop(0)
        self.note(text)
        self.shown[message_id := str(len(self.log))] = text
        return Sent(True, message_id=message_id)

    send_silently = send

    async def edit(self, message_id, text):
        if self.failed_edits:
            return self.failed_edits.pop(0)
        self.shown[message_id] = text
        return Sent(True)

    async def delete(self, message_id):
        if self.failed_deletes:
            return self.failed_deletes.pop(0)
        del self.shown[message_id]
        return Sent(True)

    async def add_buttons(self, message_id, text, buttons):
        return Sent(True)

    async def try_moving(self, run):
        if self.obstacle:
            raise self.obstacle

    def after_delivery(self, callback):
        self.callback = callback

    def has_delegations(self):
        return self.delegating

    def awaits_answer(self):
        return False

    def access(self):
        return "allowed"

    def address(self):
        return {}


@pytest.fixture
def world(home, monkeypatch):
    """A coordinator whose engine takes two seconds, and only changes the chat's session."""
    chat, tasks = FakeChat(), InlineTasks()
    coordinator = moves.HandoffCoordinator(tasks, "run")
    chat.dispatch = lambda incoming: coordinator.hold(home, chat, incoming)

    def run_engine(move, entry):
        chat.session_id = "child"
        return SimpleNamespace(moved=[], plan=SimpleNamespace(live=SimpleNamespace(processes=())))

    async def finished():
        while pending := [task for task in tasks.spawned if not task.done()]:
            await asyncio.wait(pending)
        return chat.log

    monkeypatch.setattr(moves, "_run_engine", run_engine)
    monkeypatch.setattr(presenters, "receipt", lambda *_, **__: "receipt")
    monkeypatch.setattr(moves.indexing, "index_soon", lambda *_: None)
    monkeypatch.setattr(moves.extraction, "after_handoff", lambda *_: None)
    return SimpleNamespace(
        home=home, chat=chat, tasks=tasks, coordinator=coordinator, message=message, finished=finished
    )


@pytest.fixture
def caller(home):
    """Makes someone who writes in the direct chat "k", on the session "s". Keywords replace fields of `Caller`."""
    plain = commands.Caller(home, "k", "telegram", "direct", "s", "", Catalogue(), None, None)
    return functools.partial(dataclasses.replace, plain)
