"""The gateway front end: starts the plugin there, and runs the commands that are typed or tapped."""

import asyncio
import contextlib
import itertools
import json
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal, cause_for_chat
from ..base.files import write_text
from ..base.messages import Phrase
from ..handoff import live_work, sweeping
from ..host import LOCAL_PLATFORM
from ..host.chat import Chat, Incoming
from ..host.gateway import Gateway
from ..host.native import Tap
from ..memory import extraction
from ..state import conversations, history, own_messages, speakers
from ..state.home import Home
from ..state.logs import report, reported
from ..state.platforms import traits_for
from ..state.store import Store
from . import commands, gauge, grammar, readiness, removal
from .commands import Brief, Caller, Command
from .forks import Forks, without_codes
from .moves import HandoffCoordinator
from .notices import cannot_wait, import_cache
from .presenters import for_chat
from .recovery import Recovery
from .sender import Sender, serves
from .tasks import TaskRunner
from .turn import Notifier, Turn
from .waiting import Waiting

_CLEAN_UP_EVERY, _SWEEP_EVERY, _LOOK_EVERY = 6 * 3600, 600, 5  # seconds
_SEEN_KEPT = 10_000  # commands; some platforms deliver a message again after a reconnect or a restart
_OUTBOX = "outbox"  # in our data folder: a file stays there only while it is being sent
_WATCH_EVERY = 0.5  # seconds, for an adapter that has reconnected


class GatewayApp:
    """The plugin in one running gateway. `is_running` says whether the model is at work in a conversation."""

    def __init__(self, gateway: Gateway, is_running: Callable[[str], bool]) -> None:
        self.gateway, self.tasks = gateway, TaskRunner(gateway)
        self.unloaded = False
        self._started = asyncio.Event()
        self._homes: dict[Path, Home] = {}
        self._coordinator = HandoffCoordinator(self.tasks, gateway.run_id)
        self._router = CommandRouter(gateway, self.tasks, self._coordinator)
        self._notifier = Notifier(self.tasks, self._coordinator, is_running)
        for path in gateway.homes():
            with reported("Starting"), gateway.scope(path):
                home = self.home(path)
                gateway.loop.call_soon_threadsafe(self.tasks.spawn, "Starting", home, self._run(home, self._open(home)))
        for home in list(self._homes.values())[:1]:
            gateway.loop.call_soon_threadsafe(self.tasks.spawn, "Starting", home, self._watch())

    def home(self, path: Path) -> Home:
        if path not in self._homes:
            with self.gateway.scope(path):
                self._homes.setdefault(path, Home(path, database_path=self.gateway.database_path()))
        return self._homes[path]

    def dispatch(self, incoming: Incoming) -> bool:
        """Look at a message before Hermes does, and return whether Hermes must leave it alone."""
        if incoming.platform == LOCAL_PLATFORM:  # a terminal's, whatever the settings say; its adapter drops answers
            return False
        self.gateway.listen_while_busy(self._take, incoming)
        return self._take(incoming)

    def turn_ended(self, turn: Turn) -> None:
        """Call it on the turn's thread. The event loop gets to it before it hears that the turn is over."""

        def follow_up() -> None:
            with reported("Following up a turn"):
                self._notifier.turn_ended(turn, self.gateway.chat_of_turn(turn.key, turn.anchor))

        self.gateway.loop.call_soon_threadsafe(follow_up)

    def began_with_new(self, home: Home, session_id: str, replaced: str | None) -> None:
        """Follow up a `/new`. Its hook names no chat, so that is the one whose slash command led to this session."""
        chat = next((each for each in self._router.slashed if each.session.current() == session_id), None)
        self.tasks.spawn("Noting /new", home, self._notifier.after_new(home, chat, session_id, replaced))

    def _take(self, incoming: Incoming) -> bool:
        with reported("Reading a message"):
            if not self.unloaded and (path := self.gateway.home_of(incoming)):
                with self.gateway.scope(path):
                    return self._router.try_handle(self.home(path), incoming)
        return False

    def _open(self, home: Home) -> Recovery | None:
        """Before any turn."""
        with reported("Opening the plugin's state"):
            shutil.rmtree(home.data / _OUTBOX, ignore_errors=True)
            import_cache(home)
            for key, chosen in live_work.kept_efforts(home.store).items():
                if self.gateway.session_id(key) == conversations.get(home.store, key).session_id:
                    self.gateway.restore_effort(key, chosen)
            self._router.load_seen(home)
            return Recovery(self.gateway, self.tasks, self._coordinator, home)
        return None

    async def _watch(self) -> None:
        """Hermes announces neither that it has started nor that an adapter has reconnected."""
        taps = TapRouter(
            self.gateway, self.tasks, self._router, lambda: [] if self.unloaded else [*self._homes.values()]
        )
        while not self.unloaded:
            with reported("Listening for taps"):
                self.gateway.listen_for_taps(taps)
            if self.gateway.started:
                self._started.set()
            await asyncio.sleep(_WATCH_EVERY if self.gateway.started else 0.02)

    async def _run(self, home: Home, recovery: Recovery | None) -> None:
        await self._started.wait()
        self.gateway.listen_while_busy(self._take)
        if recovery:
            recovery.start()
        await self.tasks.run_short(_note_start, home, self.gateway.missing())
        with reported("Trying a handoff"):
            for chat in self.gateway.blank_chats(home.path):
                if serves(chat.platform, home.settings(chat.platform)):
                    await self._coordinator.readiness.failure(home, chat)
        with reported("Taking up extraction"):
            await self.tasks.run_short(extraction.after_restart, home)
        for second in itertools.takewhile(lambda _: not self.unloaded, itertools.count(0, _LOOK_EVERY)):
            with reported("Removing old data"):
                if second % _CLEAN_UP_EVERY == 0:
                    await self.tasks.run_short(_remove_old_data, home)
            with contextlib.suppress(Exception):  # a sweep reports the cause, without filling the log
                if second % _SWEEP_EVERY == 0 or await self.tasks.run_short(sweeping.is_due, home):
                    sweeping.sweep_soon(home)
            await asyncio.sleep(_LOOK_EVERY)


def _note_start(home: Home, missing: list[str]) -> None:
    """Leave for `check` what this gateway lacks."""
    home.store.set_note(
        "gateway", json.dumps({"pid": os.getpid(), "missing": missing, "database": str(home.database_path)})
    )
    home.store.set_note("missed in chats", "[]")
    home.store.set_note(readiness.NOTE, "{}")


def _remove_old_data(home: Home) -> None:
    if days := home.settings("").keep_days:
        removal.older_than(home, datetime.now() - timedelta(days=days)).apply()


class CommandRouter:
    """Turns a message into a Command, authorises it as Hermes would `/new`, runs it and sends the result."""

    def __init__(self, gateway: Gateway, tasks: TaskRunner, coordinator: HandoffCoordinator) -> None:
        self._gateway, self._tasks, self._coordinator = gateway, tasks, coordinator
        self._forks = Forks(gateway, tasks, coordinator)
        self._seen: BoundedDict[tuple[Home, tuple[str, ...]], bool] = BoundedDict(_SEEN_KEPT)
        self._speakers: BoundedDict[tuple[str, str | None], tuple[str, str]] = BoundedDict(_SEEN_KEPT)  # the last one
        self.slashed: deque[Chat] = deque(maxlen=100)  # where the latest slash commands came from, newest first

    def load_seen(self, home: Home) -> None:
        """Read which commands ran before this start, so that a repeat is known without touching a file."""
        for row in home.store.rows("SELECT * FROM seen_commands ORDER BY rowid"):
            self._seen[home, tuple(row)] = True

    def try_handle(self, home: Home, incoming: Incoming) -> bool:
        """Take the message if it is a command or must wait, and return whether Hermes must leave it alone."""
        settings = home.settings(incoming.platform)
        if not serves(incoming.platform, settings):
            return False
        if incoming.turns_taken_back and self._spares_the_seed(home, incoming):
            return True
        with reported("Noting who wrote"):
            self._note_sender(home, incoming)
        command = None if incoming.is_internal else grammar.parse(incoming.typed_text, settings.words)
        incoming.filter_text(without_codes)
        if command and command.verb != "take":
            command = replace(command, text=without_codes(command.text))
        if command is None or command.text:
            incoming.filter_quoted(
                lambda text: without_codes(grammar.without_commands(own_messages.without_gauges(text), settings.words))
            )
            if incoming.in_thread and traits_for(incoming.platform).reply == "in_threads":
                incoming.name_in_source()  # or the notice could not follow the reply into its thread
        chat = self._gateway.chat(incoming) if command or self._coordinator.may_hold(incoming) else None
        if chat is None:
            return False
        if command is None or not all(map(chat.names_the_bot, command.mentions)):
            return self._coordinator.hold(home, chat, incoming)
        if command.is_in_doubt:
            return self._ask(home, chat, command, incoming)
        return self.run(home, chat, command, incoming)

    def _note_sender(self, home: Home, incoming: Incoming) -> None:
        """Keep what Hermes does not: where a slash command came from, and in a group whose a name is."""
        if incoming.is_internal or (chat := self._gateway.chat(incoming)) is None:
            return
        (name, user_id), place = incoming.author, (chat.key, chat.session.current())
        is_another = not chat.is_direct and user_id and self._speakers.get(place) != (name, user_id)
        if not (is_another or incoming.is_slash_command) or chat.access() == "stranger":
            return
        if incoming.is_slash_command:
            self.slashed.appendleft(chat)
        if is_another:
            self._speakers[place] = name, user_id
            who = (name, f"{chat.platform}:{user_id}", incoming.sent_at)
            self._tasks.spawn(
                "Noting who wrote", home, self._tasks.run_short(speakers.note, home.store, chat.key, *who)
            )

    def _ask(self, home: Home, chat: Chat, command: Command, typed: Incoming) -> bool:
        """Ask whether a message is a task. Where no handoff could follow, it is an ordinary message."""
        coordinator = self._coordinator
        if chat.access() != "allowed" or not chat.session.current() or not coordinator.can_ask(chat, typed):
            return coordinator.hold(home, chat, typed)
        if not self._is_repeat(home, chat, command):
            coordinator.ask(home, chat, typed, _task(chat, command.text, typed))
        return True

    def _spares_the_seed(self, home: Home, incoming: Incoming) -> bool:
        """Keep `/undo` and `/retry` from the seed, which Hermes would show or send again. True if nothing is left."""
        chat = self._gateway.chat(incoming)
        if chat is None or not (session_id := chat.session.current()) or chat.access() == "stranger":
            return False
        with home.database() as database:
            asked = database.last_asked(session_id, incoming.turns_taken_back + 2)
        turns = len(list(itertools.dropwhile(history.opens_like_a_seed, reversed(asked))))
        if turns == len(asked) or turns >= incoming.turns_taken_back:
            return False
        if turns:
            incoming.undo_only(turns)
            return False
        sender = Sender(home, chat)
        said = [sender.words("undo.failed", cause=Phrase("refusal.nothing_said")), sender.words("receipt.carry_on")]
        self._tasks.spawn("A chat command", home, sender.answer(" ".join(said)))
        return True

    def run(self, home: Home, chat: Chat, command: Command, typed: Incoming | None = None) -> bool:
        """Start `command` for the chat's sender. False for a stranger, whom Hermes turns away in its own manner."""
        access, spec = chat.access(), commands.spec_of(command)
        if access == "stranger":
            return False
        chat = self._quoted_conversation(chat) or chat
        if typed and self._is_repeat(home, chat, command):
            return True
        caller = self._caller(home, chat, typed)
        if access == "restricted":
            work = Sender(home, chat).answer(Phrase("access.restricted"))
        elif _is_outside_any_session(chat, spec):
            written = "handoff" if command.verb == "handoff" else f"handoff {command.verb}"
            work = Sender(home, chat).answer(Phrase("access.in_a_thread", command=written))
        elif spec.duration == "instant":  # now, so that the very next message is held
            commands.run(caller, command)
            return True
        else:
            work = self._answer(chat, caller, command)
        self._tasks.spawn("A chat command", home, work)
        return True

    def _caller(self, home: Home, chat: Chat, typed: Incoming | None) -> Caller:
        def stay() -> None:
            self._forks.revoke(home, chat)
            self._coordinator.stay(home, chat)

        def fork(verb: str, text: str) -> None:
            if verb == "thread":
                self._forks.thread(home, chat, _task(chat, text, typed) if text else None)
            else:
                self._forks.give(home, chat) if verb == "move" else self._forks.take(home, chat, text)

        name, user_id = typed.author if typed else (chat.sender, "")
        return Caller(
            home,
            chat.key,
            chat.platform,
            "direct" if chat.is_direct else "group",
            chat.session.current(),
            name,
            Sender(home, chat).words,
            hand_off=lambda task: self._coordinator.hand_off(home, chat, _task(chat, task, typed) if task else None),
            undo=lambda: self._coordinator.undo(home, chat),
            live_work=chat.session.live_work,
            stay=stay,
            fork=fork,
            user_id=user_id and f"{chat.platform}:{user_id}",
            is_admin=lambda: chat.is_admin(user_id),
        )

    def _is_repeat(self, home: Home, chat: Chat, command: Command) -> bool:
        if not chat.anchor:
            return False
        seen = (chat.key, chat.anchor, command.verb)  # an edited message keeps its id
        if self._seen.get((home, seen)):
            return True
        self._seen[home, seen] = True
        self._tasks.spawn("Noting a command", home, self._tasks.run_short(_note_seen, home.store, *seen))
        return False

    def _quoted_conversation(self, chat: Chat) -> Chat | None:
        """Where quoting a notice opens a thread, a command that begins one is for the conversation around it."""
        is_new = chat.in_thread and not chat.opens_thread and not chat.session.current()
        if not (is_new and traits_for(chat.platform).quotes_open_threads):
            return None
        around = self._gateway.chat_around(chat)
        return around if around and around.session.current() else None

    async def _answer(self, chat: Chat, caller: Caller, command: Command) -> bool:
        run = self._tasks.run_long if commands.spec_of(command).duration == "long" else self._tasks.run_short
        try:
            await run(caller.home.refresh)
            if command.verb == "auto on":
                await self._coordinator.readiness.require(caller.home, chat)
            sender = Sender(caller.home, chat)
            reply = await run(commands.run, replace(caller, words=sender.words), command)
            if isinstance(reply, Brief):
                return await _send_brief(caller.home, sender, reply)
            if not isinstance(reply, Path):
                is_told = await sender.answer(reply or "")
                if command.verb in ("auto on", "auto"):
                    await self._hand_off_if_late(caller.home, chat)
                return is_told
            if await sender.attach(reply, f"transcript-{reply.parent.name}.txt"):
                return True
            raise Refusal.of("file_not_sent")
        except Exception as error:
            report(f"handoff {command.verb}", error)
            return await Sender(caller.home, chat).answer(
                Phrase("common.not_done", cause=cause_for_chat(error, caller.home.path))
            )

    async def _hand_off_if_late(self, home: Home, chat: Chat) -> None:
        session_id, coordinator = chat.session.current() or "", self._coordinator
        if not coordinator.is_moving(chat.key) and await self._tasks.run_short(cannot_wait, home, chat.key, session_id):
            coordinator.note_due(chat.key, session_id)
            coordinator.start_automatically(home, chat)


async def _send_brief(home: Home, sender: Sender, brief: Brief) -> bool:
    """Adapters send only files. This one goes at once, since taking back would not reach it."""
    (outbox := home.data / _OUTBOX).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=outbox) as folder:
        path = Path(folder, "brief.md")
        await asyncio.to_thread(write_text, path, brief.text)
        if not await sender.attach(path, path.name):
            raise Refusal.of("brief_not_sent")
    return True


def _task(chat: Chat, task: str, typed: Incoming | None) -> Waiting:
    """The task of `handoff: <task>` as a message, with any quotation that stood above the command."""
    quoted = own_messages.without_gauges(grammar.quoted_lines(typed.typed_text)) if typed else ""
    text = f"{quoted.rstrip()}\n{task}" if quoted.strip("> \n") else task
    return Waiting(chat, chat.turns.task_message(text, typed))


def _is_outside_any_session(chat: Chat, spec: commands.CommandSpec) -> bool:
    """Where the conversations are in threads: a top-level message, a slash command, or the wrong thread."""
    if spec.is_about == "nothing" or chat.session.current():
        return False
    where = traits_for(chat.platform).threads_are_sessions
    threaded = where == "always" or (where == "in_groups" and not chat.is_direct)
    return chat.opens_thread or (threaded and (spec.is_about == "session" if chat.in_thread else not chat.anchor))


class TapRouter:
    """Authorises a tap, which Hermes does not, and runs its button's command. `homes` are those served now."""

    def __init__(
        self, gateway: Gateway, tasks: TaskRunner, router: CommandRouter, homes: Callable[[], Iterable[Home]]
    ) -> None:
        self._gateway, self._tasks, self._router, self._homes = gateway, tasks, router, homes

    def owns(self, button_id: str) -> bool:
        return self._home_of(button_id) is not None

    def tapped(self, tap: Tap) -> None:
        if home := self._home_of(tap.button_id):
            self._tasks.spawn("A tap", home, self._answer(home, tap))

    def _home_of(self, button_id: str) -> Home | None:
        return next((home for home in self._homes() if button_id.startswith(gauge.button_prefix(home))), None)

    async def _answer(self, home: Home, tap: Tap) -> None:
        try:
            refusal = await self._run(home, tap)
        except Exception as error:
            report("A tap", error)
            refusal = Phrase("common.not_done", cause=cause_for_chat(error, home.path))
        await tap.tell(for_chat(home, tap.platform).render(refusal or ""))
        if refusal is None:
            await tap.remove_buttons()

    async def _run(self, home: Home, tap: Tap) -> Phrase | None:
        """Start the button's command, or return why not."""
        run = self._tasks.run_short
        await run(home.refresh)
        button = await run(gauge.stored_button, home.store, tap.button_id)
        if not button.verb:
            return Phrase("button.moved_on")
        chat = self._gateway.chat_of_tap(json.loads(button.address), tap)
        # In most groups each member has a conversation of their own, under a key of their own.
        if chat is None or chat.key != button.conversation or (access := chat.access()) == "stranger":
            return Phrase("button.not_yours")
        if access == "restricted":
            return Phrase("access.restricted")
        if button.is_used:
            return Phrase("button.used")
        session_id = chat.session.current()
        if button.session_id not in await run(_lineage, home, chat):
            return Phrase("button.moved_on")
        if not await run(gauge.use_button, home.store, button.id):
            return Phrase("button.used")
        if chat.session.current() != session_id:
            return Phrase("button.moved_on")
        for verb in ("handoff", "auto on") if button.verb == "always" else (button.verb,):
            self._router.run(home, chat, Command(verb))
        return None


def _lineage(home: Home, chat: Chat) -> list[str]:
    """The ids that the chat's session has had; a compaction may give it a new one."""
    with home.database() as database:
        return database.lineage(chat.session.current() or "")


def _note_seen(store: Store, key: str, message_id: str, verb: str) -> None:
    with store.writing():
        row = store.execute("INSERT INTO seen_commands VALUES (?, ?, ?)", key, message_id, verb)
        store.execute("DELETE FROM seen_commands WHERE rowid <= ?", row - _SEEN_KEPT)
