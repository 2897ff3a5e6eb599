"""The one handoff engine, behind the chat word, the automatic trigger, the terminal and the command line.

The child is made, seeded and verified while the conversation is still on the parent. Then one
switch moves it. So wherever a failure strikes, `settle` need only ask where the conversation is:
on the child, and the records are completed, or not, and the child is removed.

A goal, a loop and a heartbeat are copied before the switch, and ended afterwards in whichever
session the conversation is not on. So no failure can lose one.

A fork is a handoff whose child is for another chat. The parent's chat stays on it. They share its rows so far.
"""

import contextlib
import dataclasses
import hashlib
import logging
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from ..base.errors import Refusal, at, cause_for_chat
from ..base.files import Busy, locked, read_json, write_json
from ..base.messages import Phrase
from ..base.text import clip
from ..carry import record
from ..host import messages, work_state
from ..host.config import uses_codex_runtime
from ..host.database import Database, Fork
from ..host.sessions import RunSettings, SessionWriter, TurnFailed, run_turn
from ..host.work_state import LiveWork
from ..memory import decisions, forgetting, indexing, remasking
from ..state import activity, conversations, history, sessions, usage
from ..state.home import Home
from ..state.logs import report, reported
from ..state.masking import mask
from . import chains, journal, live_work
from .export import INDEX, PACKET, Export, check_report, export, reading_request, require_room, session_packet
from .journal import JournalEntry
from .plan import Plan, Request, make_plan, measure, newest_stretch, require_words

log = logging.getLogger(__name__)

# Of the parent's `model_config`. All else there is the session's own: its approvals, or a thread at the provider.
_INHERITED = (
    *("model", "provider", "base_url", "api_mode", "gateway_runtime"),
    *("max_iterations", "max_tokens", "reasoning_config", "service_tier"),
)
# Which of work_state.STANDING go along. A loop and a heartbeat report to the chat that set them.
_GOES_ALONG = {"": tuple(work_state.STANDING), "thread": (), "take": ("goal",)}
_SIDE_THREAD = "This is a side thread. The work above goes on in the chat that it came from, so do not take it up here."


class SessionSwitcher(Protocol):
    """Where a conversation takes place, and how it is pointed at another session."""

    def current(self) -> str | None: ...

    def writer(self) -> SessionWriter: ...

    def live_work(self) -> LiveWork: ...

    def switch(self, session_id: str) -> None: ...


class Detached:
    """The command line's switcher. It moves nobody, so the parent keeps its goal and the child gets a copy."""

    def __init__(self, writer: SessionWriter, parent: str = "") -> None:
        self._writer, self._current = writer, parent

    def current(self) -> str | None:
        return self._current

    def writer(self) -> SessionWriter:
        return self._writer

    def live_work(self) -> LiveWork:
        return work_state.read(self._current, "", None)

    def switch(self, session_id: str) -> None:
        self._current = session_id


@dataclass(frozen=True)
class Handoff:
    """A continuation that is seeded and verified, and what went along when the conversation moved to it."""

    child: str
    plan: Plan
    export: Export
    size: int  # estimated
    read_in_full: bool
    run_settings: RunSettings
    moved: Collection[str] = ()  # which of work_state.STANDING the child now has
    warning: Phrase | None = None  # something after the switch failed


@dataclass(frozen=True)
class Undone:
    """A conversation is back on the session that it was handed off from."""

    title: str
    moved: list[str]
    open_todos: int


def hand_off(
    home: Home,
    switcher: SessionSwitcher,
    entry: JournalEntry,
    request: Request,
    progress: Callable[[int], None] | None = None,
) -> Handoff:
    """Move the conversation to a new, seeded session. If this raises, it is still on the parent.

    It blocks. The caller closes `entry` once the user knows. For a fork, `request` has the parent's live work.
    """
    with reported("Tidying earlier handoffs"):
        sweep(home, switcher.writer(), but=entry.id)
    with _alone(home, entry.parent), at(home.database_path, sqlite3.Error):  # our own database names itself
        is_detached = isinstance(switcher, Detached)
        try:
            request = (
                _for_fork(request, entry.fork)
                if entry.fork
                else dataclasses.replace(request, live=_live_work(switcher))
            )
            handoff = _make_child(home, switcher.writer(), entry, request, progress)
            # A loop or a heartbeat in two sessions would do everything twice.
            moved = _copy_standing(entry.parent, entry.child, ["goal"] if is_detached else _GOES_ALONG[entry.fork])
            plan = handoff.plan
            entry.reached(
                "verified", title=plan.title, weight=plan.weight.reading.used, moved=[] if is_detached else moved
            )
            _switch(switcher, entry.child, back_to=entry.left)
        except BaseException:
            with contextlib.suppress(Exception):  # the journal still has it, for the next start
                _settle(home, switcher, entry)
            raise
        try:
            work_state.clear_standing(entry.parent, entry.details["moved"])
            entry.reached("switched")
            warning = _record(home, entry)
        except Exception as error:
            report("Recording the handoff", error)
            warning = Phrase("receipt.recorded_later", cause=cause_for_chat(error, home.path))
    return dataclasses.replace(handoff, moved=moved, warning=warning)


def hand_off_here(
    home: Home, switcher: SessionSwitcher, request: Request, progress: Callable[[int], None] | None = None
) -> Handoff:
    """Like `hand_off`, for a terminal or the command line, where the user is told on the spot."""
    parent = switcher.current() or ""
    entry = journal.begin(home.store, conversations.terminal_key(parent), parent)
    try:
        return hand_off(home, switcher, entry, request, progress)
    finally:
        with reported("Closing the journal entry"):
            entry.close()


def settle(home: Home, switcher: SessionSwitcher, entry: JournalEntry) -> bool:
    """Complete or roll back an interrupted handoff, and return whether the conversation is on the child."""
    with _alone(home, entry.parent):
        return _settle(home, switcher, entry)


def sweep(home: Home, writer: SessionWriter, but: int = 0) -> None:
    """Settle the interrupted handoffs that nobody is waiting to hear about, except the entry `but`."""
    for entry in journal.unfinished(home.store):
        if not entry.has_listener and entry.id != but:
            with contextlib.suppress(Busy):  # not interrupted, only running elsewhere
                settle(home, Detached(writer), entry)
                entry.close()


def undo(home: Home, switcher: SessionSwitcher) -> Undone:
    """Move the conversation, with its live work, back to the session that it was handed off from."""
    current = switcher.current() or ""
    with home.database() as database:
        chain = forgetting.synced_chain(home, database, current)
        if len(chain.parts) < 2 or chain.parts[-1].began != "handoff":
            raise Refusal.of("not_a_continuation")
        if fork := chain.parts[-1].fork:
            return _undo_fork(home, database, switcher, fork)
        child, handed_off = chain.parts[-1].sessions[0], chain.parts[-2].sessions[-1]
        parent = database.session(database.newest_in_lineage(handed_off))
        if parent is None:
            raise Refusal.of("parent_deleted")
        listed = _live_work(switcher).todos or live_work.last_known_todos(home.store, database, chain.parts[-1])
        forgetting.note_seen(home.store, database, parent.id)
        decisions.take_notes_back(home.store, chain, history.chain_of(home.store, database, parent.id))
    home.changes.note()
    sessions.allow_auto(home.store, parent.id, False)  # or the next reply would hand it off again
    moved = _copy_standing(current, parent.id, work_state.STANDING)
    try:
        _switch(switcher, parent.id, back_to=current)
    except Exception:
        _hand_back(parent.id, current, moved)
        raise
    work_state.clear_standing(current, moved)
    with reported("Recording the undo"), home.database() as database:
        if listed is not None:
            live_work.hand_todos(home.store, database, parent.id, listed)
        activity.record(home.store, sessions.get(home.store, child).conversation, parent.id, "undo")
        chains.record_link(home.chains_file, chains.Link(handed_off, child, undone=True))
    return Undone(parent.title, moved, live_work.count_open(listed))


def _undo_fork(home: Home, database: Database, switcher: SessionSwitcher, fork: Fork) -> Undone:
    """Go back to what this chat had before. That is another conversation, so nothing goes along."""
    if not fork.returns_to:
        raise Refusal.of("side_thread")
    if (earlier := database.session(database.newest_in_lineage(fork.returns_to))) is None:
        raise Refusal.of("parent_deleted")
    _switch(switcher, earlier.id, back_to=(current := switcher.current() or ""))
    with reported("Recording the undo"):
        activity.record(home.store, sessions.get(home.store, current).conversation, earlier.id, "undo")
        chains.record_link(home.chains_file, chains.Link(fork.origin, database.lineage(current)[0], undone=True))
    return Undone(earlier.title, [], 0)


def _for_fork(request: Request, kind: str) -> Request:
    """`request` without the work that stays in the parent's chat."""
    if kind == "thread":
        return dataclasses.replace(request, live=LiveWork(todos=(), folder=request.live.folder), brief=_SIDE_THREAD)
    return dataclasses.replace(request, live=dataclasses.replace(request.live, loop="", heartbeat=""))


def export_session(
    home: Home, session_id: str, progress: Callable[[int], None] | None = None, *, whole_chain: bool = False
) -> Export:
    """Write a session out as files, with no handoff. A continuation in which nothing is said yet gives its chain."""
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
        if len(chain.parts) == 1:
            require_words(database, chain)
        has_words = (message.role == "user" for message in history.read(database, chain.parts[-1:]))
        parts = chain.parts if len(chain.parts) == 1 or whole_chain or not any(has_words) else chain.parts[-1:]
        with _alone(home, session_id):
            weight = usage.weigh(home, database, session_id)
            if not home.store.read_only:
                with reported("Noting the export for `forget`"):
                    sessions.touch(home.store, session_id, weight.session.key)
            sources = marks(database, parts)
            return export(
                home.export_folder(session_id), weight, history.read(database, parts), sources, progress=progress
            )


def marks(database: Database, parts: Iterable[history.Part]) -> dict[str, list[int]]:
    """By which a sweep can tell that a copy of `parts` holds something that was taken back."""
    return {each: forgetting.mark(database, each) for part in parts for each in part.sessions}


def run_headless_turn(
    home: Home, session_id: str, prompt: str, settings: RunSettings, *, only_reads: bool = False
) -> str:
    """Return the model's final reply, or refuse with Hermes' masked last line."""
    try:
        return run_turn(home.path, session_id, prompt, settings, only_reads=only_reads)
    except TurnFailed as failure:
        raise Refusal.of("turn_failed", detail=clip(mask(str(failure)).text, 200)) from None


def _make_child(
    home: Home, writer: SessionWriter, entry: JournalEntry, request: Request, progress: Callable[[int], None] | None
) -> Handoff:
    """Make the child that `entry` names, journalling each step up to "seeded". The parent is only read."""
    parent, child = entry.parent, entry.child
    with home.database() as database:
        last_row = database.row_span(parent)[1]
        weight, chain = measure(home, database, parent, forks=bool(entry.fork))
        if uses_codex_runtime(home.config, weight.session.provider):
            raise Refusal.of("codex_runtime")
        forgetting.follow(home, database, chain)
        remasking.follow(home, database, chain)
        in_full = home.settings(weight.session.platform).read == "full"
        entry.reached("measured")
        reader = history.Rereader(database)
        messages = newest_stretch(database, chain.parts[-1:]) or reader.messages(chain.parts[-1:])
        sources, of_chain = marks(database, chain.parts[-1:]), marks(database, chain.parts)
        files = export(home.export_folder(parent), weight, messages, sources, with_proofs=in_full, progress=progress)
        entry.reached("exported")
        plan = make_plan(home, database, weight, chain, request, reader)
    size = plan.size + (require_room(files, plan.size, weight.reading.limits.wall) if in_full else 0)
    settings = _run_settings(plan, request)
    files.index["packet_sources"] = of_chain
    _describe_seed(files, plan, entry, request, settings, history.secrets_at(home, parent))
    entry.reached("carried")

    platform = request.platform or weight.session.platform
    config = _inherited(weight.session.model_config, settings.effort)
    fork = Fork(parent, last_row, entry.left if entry.fork == "take" else "") if entry.fork else None
    writer.open_child(child, weight.session, platform=platform, config=config, workdir=settings.workdir, fork=fork)
    writer.set_title(child, plan.title)
    entry.reached("opened")
    writer.seed(child, plan.seed, record.ACKNOWLEDGEMENT)
    entry.reached("seeded")

    _verify_seed(home, files, child)
    if in_full:
        limited = dataclasses.replace(settings, max_turns=request.reading_turns or settings.max_turns)
        check_report(files, run_headless_turn(home, child, reading_request(files), limited, only_reads=True))
        writer.reopen(child)
    with home.database() as database, home.store.writing():
        if database.row_span(parent)[1] != last_row:
            raise Refusal.of("written_meanwhile")
        if database.compaction_mark(child):
            raise Refusal.of("compacted_while_reading")
        # Before the switch, so that the child's first turn finds its chain even if we are killed.
        sessions.begin(home.store, child, entry.conversation, "fork" if fork else "handoff", parent)
        if fork:
            decisions.adopt(
                home.store,
                history.chain_of(home.store, database, child),
                decisions.bequeathed(home.store, chain.own.sessions),
            )
            home.store.save_spare()
        usage.inherit(home.store, child, weight.reading)
        indexing.note_carried(home.store, child, plan.carry.whole)
        if plan.todos:
            live_work.hand_todos(home.store, database, child, plan.todos)
            entry.details["todos"] = plan.open_todos
    return Handoff(child, plan, files, size, in_full, settings)


def _run_settings(plan: Plan, request: Request) -> RunSettings:
    session, measured = plan.weight.session, plan.weight.reading
    iterations = session.model_config.get("max_iterations")
    return RunSettings(
        model=session.model or measured.model,
        provider=session.provider,
        base_url=session.base_url,
        effort=measured.effort,
        max_turns=iterations if isinstance(iterations, int) else None,
        workdir=request.workdir or session.workdir,
    )


def _inherited(config: dict[str, Any], effort: str) -> dict[str, Any]:
    kept = {key: value for key, value in config.items() if key in _INHERITED}
    if effort:
        kept["reasoning_config"] = {"enabled": False} if effort == "none" else {"enabled": True, "effort": effort}
    return kept


def _describe_seed(
    files: Export, plan: Plan, entry: JournalEntry, request: Request, settings: RunSettings, known: history.ChainSecrets
) -> None:
    files.index["seed"] = {"child": entry.child, **_fingerprint(plan.seed)}
    files.write_index()
    packet = session_packet(
        plan.carry.work,
        title=known.hide(plan.weight.session.title or plan.title),
        task=known.mask_new(request.task, entry.parent).text,
        seed=plan.seed,
        workdir=settings.workdir,
        redactions=files.index["counts"]["masked_secrets"],
    )
    write_json(files.folder / PACKET, packet | {"parent_session_id": entry.parent, "child_session_id": entry.child})


def _fingerprint(seed: str) -> dict[str, Any]:
    users, assistants = record.read_counts(seed)
    digest = hashlib.sha256(seed.encode("utf-8", "replace")).hexdigest()
    return {"user_entries": users, "assistant_entries": assistants, "sha256": digest}


def _verify_seed(home: Home, files: Export, child: str) -> None:
    """Compare what Hermes stored with what the export's index says, both read back from disk."""
    with home.database() as database:
        rows = [message.text for message in messages.read(database, [child])]
    expected = read_json(files.folder / INDEX)["seed"]
    if len(rows) != 2 or {"child": child, **_fingerprint(rows[0])} != expected:
        raise Refusal.of("seed_differs")


@contextlib.contextmanager
def _alone(home: Home, parent: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(home.lock_file(parent), wait=0))
        except Busy:
            try:
                with locked(home.sweep_lock, wait=60):  # it may only be a sweep that has it
                    stack.enter_context(locked(home.lock_file(parent), wait=0))
            except Busy:
                raise Busy.of("another_handoff") from None
        yield


def _live_work(switcher: SessionSwitcher) -> LiveWork:
    with reported("Reading the live work"):
        return switcher.live_work()
    return LiveWork()


def _copy_standing(old: str, new: str, kinds: Iterable[str]) -> list[str]:
    copied = []
    for kind in kinds:
        with reported(f"Moving the {kind}"):
            copied += [kind] if work_state.copy_standing(kind, old, new) else []
    return copied


def _hand_back(copy: str, original: str, kinds: Collection[str]) -> None:
    """After a switch that failed half-way: newer hosts end the heartbeat of a session as they leave it."""
    work_state.clear_standing(copy, _copy_standing(copy, original, kinds))


def _switch(switcher: SessionSwitcher, session_id: str, *, back_to: str) -> None:
    try:
        switcher.switch(session_id)
        if switcher.current() != session_id:
            raise Refusal.of("did_not_move")
    except Exception:
        if switcher.current() == session_id:  # moved in memory, but not on disk
            with contextlib.suppress(Exception):
                switcher.switch(back_to)
        raise


def _settle(home: Home, switcher: SessionSwitcher, entry: JournalEntry) -> bool:
    with home.database() as database:
        on_child = entry.has_reached("verified") and entry.child in database.lineage(switcher.current() or "")
        opened = database.session(entry.child)
        routed = database.routed_session(entry.conversation) == entry.child
        used = any(
            message.role == "user" for message in history.read(database, [history.Part((entry.child,), "handoff")])
        )
    if on_child or used or entry.has_reached("switched"):
        if not entry.has_reached("switched"):
            work_state.clear_standing(entry.parent, entry.details.get("moved", ()))
        _record(home, entry)
    elif not routed:  # or a restart would find the chat on nothing
        if opened:
            if switcher.current() == entry.parent:
                _hand_back(entry.child, entry.parent, entry.details.get("moved", ()))
            work_state.clear_standing(entry.child, work_state.STANDING)
            switcher.writer().discard(entry.child)
            forgetting.forget_sessions(home.store, [entry.child])
        entry.settled = True
    return on_child


def _record(home: Home, entry: JournalEntry) -> Phrase | None:
    """Returns a warning, if chains.json could not take the link."""
    details, warning = entry.details, None
    if entry.has_listener:
        conversations.touch(home.store, entry.conversation, session_id=entry.child)
        live_work.keep_effort(home.store, entry.conversation, details.get("effort"))
    link = chains.Link(
        entry.parent, entry.child, details.get("weight"), True, details.get("title", ""), datetime.now(UTC)
    )
    try:
        chains.record_link(home.chains_file, link)
    except Refusal as refusal:
        log.warning("The handoff is not in chains.json: %s", refusal)
        warning = Phrase("receipt.not_listed")
    if not entry.has_reached("recorded"):
        if entry.fork and details.get("todos"):  # or both chats would do them
            with home.database() as database:
                live_work.hand_todos(home.store, database, entry.parent, [])
            home.changes.note()
        activity.record(home.store, entry.conversation, entry.child, "handoff", details.get("weight") or 0)
    entry.reached("recorded")
    entry.settled = True
    return warning
