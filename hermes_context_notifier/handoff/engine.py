"""The one handoff engine, behind the chat word, the automatic trigger and the command line.

The child is made, seeded and verified while the conversation is still on the parent. Then one
switch moves it. So wherever a failure strikes, `settle` need only ask where the conversation is:
on the child, and the records are completed, or not, and the child is removed.
"""

import contextlib
import dataclasses
import hashlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from .. import history, ledger, recall
from ..carry import record
from ..core.errors import Refusal, cause
from ..core.files import Busy, locked, read_json, write_json
from ..home import Home
from ..host import messages as stored
from ..host.headless import RunSettings
from ..host.sessions import Sessions
from ..logs import report, reported
from ..masking import mask
from ..notices.state import allow_auto
from ..packets.session import session_packet
from ..usage import readings
from . import chains, full_read, journal, state
from .export import INDEX, PACKET, Export, export
from .headless_turn import run_turn
from .journal import Entry
from .plan import Plan, Request, make_plan, measure

log = logging.getLogger(__name__)


class Seat(Protocol):
    """Where a conversation takes place: a chat, a terminal, or nowhere."""

    def sessions(self) -> Sessions: ...

    def current(self) -> str | None: ...

    def switch(self, session_id: str) -> None: ...


@dataclass
class NoSeat:
    """The command line's: it points nothing at the child."""

    _sessions: Sessions
    _current: str | None = None

    def sessions(self) -> Sessions:
        return self._sessions

    def current(self) -> str | None:
        return self._current

    def switch(self, session_id: str) -> None:
        self._current = session_id


@dataclass(frozen=True)
class Handoff:
    parent: str
    child: str
    plan: Plan
    export: Export
    size: int  # the child's, estimated
    read_in_full: bool
    runtime: RunSettings
    warning: str  # something after the switch failed


def hand_off(
    home: Home, seat: Seat, entry: Entry, request: Request, progress: Callable[[int], None] | None = None
) -> Handoff:
    """Blocks. If it raises, the conversation is on the parent. The caller closes `entry` once the user knows."""
    with _alone(home, entry.parent):
        try:
            handoff = _prepare(home, seat.sessions(), entry, request, progress)
            _switch(seat, entry.child, back_to=entry.parent)
        except BaseException:
            with contextlib.suppress(Exception):  # the journal still has it, for the next start
                _settle(home, seat, entry)
            raise
        try:
            entry.reached("switched")
            warning = _record(home, entry)
        except Exception as error:
            report("Recording the handoff", error)
            warning = f"It will be recorded at the next start, because {cause(error)}."
    return dataclasses.replace(handoff, warning=warning)


def settle(home: Home, seat: Seat, entry: Entry) -> bool:
    """Complete or roll back an interrupted handoff. Returns whether the conversation is on the child."""
    with _alone(home, entry.parent):
        return _settle(home, seat, entry)


def undo(home: Home, seat: Seat) -> str:
    """Move the conversation back to the session that it was handed off from, and return that one's title."""
    current = seat.current() or ""
    with home.database() as database:
        chain = history.chain_of(home.store, database, current)
        if len(chain.parts) < 2 or chain.parts[-1].began != "handoff":
            raise Refusal("this session did not begin with a handoff")
        child, handed_off = chain.parts[-1].sessions[0], chain.parts[-2].sessions[-1]
        parent = database.session(database.newest_in_lineage(handed_off))
        if parent is None:
            raise Refusal("the earlier session has been deleted")
    allow_auto(home.store, parent.id, False)  # or the next reply would hand it off again
    _switch(seat, parent.id, back_to=current)
    with contextlib.suppress(Refusal, OSError):
        chains.record_link(home.chains_file, chains.Link(handed_off, child, undone=True))
    return parent.title


def export_session(home: Home, session_id: str, progress: Callable[[int], None] | None = None) -> Export:
    """An export on its own, with no handoff."""
    with home.database() as database:
        weight, chain = measure(home, database, session_id)
        with _alone(home, session_id):
            return export(
                home.export_folder(session_id), weight, history.read(database, chain.parts[-1:]), progress=progress
            )


def sweep(home: Home, sessions: Sessions) -> None:
    """Settle the interrupted handoffs that nobody is waiting to hear about."""
    for entry in journal.unfinished(home.store):
        if not entry.has_listener:
            with contextlib.suppress(Busy):  # not interrupted, only running elsewhere
                settle(home, NoSeat(sessions), entry)
                entry.close()


def hand_off_here(
    home: Home, seat: Seat, key: str, parent: str, request: Request, progress: Callable[[int], None] | None = None
) -> Handoff:
    """For the callers that tell the user on the spot."""
    sweep(home, seat.sessions())
    entry = journal.begin(home.store, key, parent)
    try:
        return hand_off(home, seat, entry, request, progress)
    finally:
        with reported("Closing the journal entry"):
            entry.close()


def runtime_of(plan: Plan, request: Request) -> RunSettings:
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


@contextlib.contextmanager
def _alone(home: Home, parent: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(home.lock_file(parent), wait=0))
        except Busy:
            raise Busy("another handoff of this session is under way") from None
        yield


def _prepare(
    home: Home, sessions: Sessions, entry: Entry, request: Request, progress: Callable[[int], None] | None
) -> Handoff:
    parent, child = entry.parent, entry.child
    with home.database() as database:
        last_row = database.row_span(parent)[1]
        weight, chain = measure(home, database, parent)
        in_full = home.settings(weight.session.platform).read == "full"
        entry.reached("measured")
        reader = history.Rereader(database)
        messages = reader.messages(chain.parts[-1:])
        files = export(home.export_folder(parent), weight, messages, with_proofs=in_full, progress=progress)
        entry.reached("exported")
        plan = make_plan(home, database, weight, chain, request, reader.messages(chain.parts))
    size = plan.size + (full_read.require_room(files, plan.size, weight.reading.limits.wall) if in_full else 0)
    runtime = runtime_of(plan, request)
    _describe_seed(files, plan, entry, request, runtime)
    entry.reached("carried")

    platform = request.platform or weight.session.platform
    config = _inherited(weight.session.model_config, runtime.effort)
    sessions.open_child(child, weight.session, platform=platform, config=config, workdir=runtime.workdir)
    sessions.set_title(child, plan.title)
    entry.reached("opened")
    sessions.seed(child, plan.seed, record.ACKNOWLEDGEMENT)
    entry.reached("seeded")

    _verify_seed(home, files, child)
    if in_full:
        limited = dataclasses.replace(runtime, max_turns=request.reading_turns or runtime.max_turns)
        full_read.check_report(files, run_turn(home, child, full_read.request(files), limited, only_reads=True))
        sessions.reopen(child)
    with home.database() as database:
        if database.row_span(parent)[1] != last_row:
            raise Refusal("the session was written to during the handoff")
        if database.compaction_mark(child):
            raise Refusal("Hermes compacted the new session while it was reading")
    # Before the switch, so that the child's first turn finds its chain even if we are killed.
    with home.store.writing():
        history.sessions.begin(home.store, child, entry.conversation, "handoff", parent)
        readings.inherit(home.store, child, weight.reading)
        recall.note_carried(home.store, child, plan.carry.whole)
        ledger.note_summary_told(home.store, child, plan.summary)
    entry.reached("verified", title=plan.title, weight=weight.reading.used)
    return Handoff(parent, child, plan, files, size, in_full, runtime, "")


def _inherited(config: dict[str, Any], effort: str) -> dict[str, Any]:
    """The parent's model settings. Its approvals are its own, as are the keys with an underscore."""
    kept = {key: value for key, value in config.items() if not key.startswith("_") and key != "yolo_mode"}
    if effort:
        kept["reasoning_config"] = {"enabled": False} if effort == "none" else {"enabled": True, "effort": effort}
    return kept


def _describe_seed(files: Export, plan: Plan, entry: Entry, request: Request, runtime: RunSettings) -> None:
    files.index["seed"] = {"child": entry.child, **_fingerprint(plan.seed)}
    files.write_index()
    task = mask(request.task).text
    packet = session_packet(
        goal=plan.weight.session.title or plan.title,
        next_task=task,
        resume_prompt=f"{plan.seed}\n\n{task}".strip(),
        workdir=runtime.workdir,
        redactions=files.index["counts"]["masked_secrets"],
        extra={"parent_session_id": entry.parent, "child_session_id": entry.child},
    )
    write_json(files.folder / PACKET, packet)


def _fingerprint(seed: str) -> dict[str, Any]:
    users, assistants = record.read_counts(seed)
    digest = hashlib.sha256(seed.encode("utf-8", "replace")).hexdigest()
    return {"user_entries": users, "assistant_entries": assistants, "sha256": digest}


def _verify_seed(home: Home, files: Export, child: str) -> None:
    """Compare what Hermes stored with what the export's index says, both read back from disk."""
    with home.database() as database:
        rows = [message.text for message in stored.read(database, [child])]
    expected = read_json(files.folder / INDEX)["seed"]
    if len(rows) != 2 or {"child": child, **_fingerprint(rows[0])} != expected:
        raise Refusal("the record that Hermes stored differs from the one that was built")


def _switch(seat: Seat, session_id: str, *, back_to: str) -> None:
    try:
        seat.switch(session_id)
        if seat.current() != session_id:
            raise Refusal("Hermes did not move to the other session")
    except Exception:
        if seat.current() == session_id:  # moved in memory, but not on disk
            with contextlib.suppress(Exception):
                seat.switch(back_to)
        raise


def _settle(home: Home, seat: Seat, entry: Entry) -> bool:
    with home.database() as database:
        moved = entry.has_reached("verified") and entry.child in database.lineage(seat.current() or "")
        opened = database.session(entry.child)
        routed = database.routed_session(entry.conversation) == entry.child
        part = history.Part((entry.child,), "handoff")
        used = any(message.role == "user" for message in history.read(database, [part]))
    if moved or used or entry.has_reached("switched"):
        _record(home, entry)
    elif not routed:  # or a restart would find the chat on nothing
        if opened:
            seat.sessions().discard(entry.child)
            for forget in (history.sessions.forget, readings.forget, recall.forget_sessions, ledger.forget_sessions):
                forget(home.store, [entry.child])
        entry.settled = True
    return moved


def _record(home: Home, entry: Entry) -> str:
    """Returns a warning, if chains.json could not take the link."""
    if entry.has_listener:
        history.conversations.touch(home.store, entry.conversation, session_id=entry.child)
        state.set_effort(home.store, entry.conversation, entry.details.get("effort"))
    details = entry.details
    link = chains.Link(
        entry.parent, entry.child, details.get("weight"), True, details.get("title", ""), datetime.now(UTC)
    )
    warning = ""
    try:
        chains.record_link(home.chains_file, link)
    except Refusal as refusal:
        log.warning("The handoff is not in chains.json: %s", refusal)
        warning = "It is not listed in chains.json, which cannot be read."
    entry.reached("recorded")
    entry.settled = True
    return warning
