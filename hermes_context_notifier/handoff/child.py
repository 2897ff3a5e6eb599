"""Makes the continuation while the conversation is still on the parent: export, plan, open, seed and verify."""

import dataclasses
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .. import history, ledger, recall
from ..carry import record
from ..core.errors import Refusal
from ..core.files import read_json, write_json
from ..home import Home
from ..host import messages as stored
from ..host.config import uses_codex_runtime
from ..host.headless import RunSettings
from ..host.sessions import SessionWriter
from ..masking import mask
from ..packets.session import session_packet
from ..usage import readings
from . import full_read, todos
from .export import INDEX, PACKET, Export, export
from .headless_turn import run_turn
from .journal import JournalEntry
from .plan import Plan, Request, make_plan, measure

# Of the parent's `model_config`. All else there is the session's own: its approvals, or a thread at the provider.
_INHERITED = (
    *("model", "provider", "base_url", "api_mode", "gateway_runtime"),
    *("max_iterations", "max_tokens", "reasoning_config", "service_tier"),
)


@dataclass(frozen=True)
class Child:
    """A continuation that is seeded and verified."""

    id: str
    plan: Plan
    export: Export
    size: int  # estimated
    read_in_full: bool
    run_settings: RunSettings
    open_todos: int


def make_child(
    home: Home, writer: SessionWriter, entry: JournalEntry, request: Request, progress: Callable[[int], None] | None
) -> Child:
    """Make the child that `entry` names, journalling each step up to "seeded". The parent is only read."""
    parent, child = entry.parent, entry.child
    with home.database() as database:
        last_row = database.row_span(parent)[1]
        weight, chain = measure(home, database, parent)
        if uses_codex_runtime(home.config, weight.session.provider):
            raise Refusal.of("codex_runtime")
        ledger.sync(home, database, chain)
        if request.live.todos is None and (handed := todos.to_restore(home.store, database, chain.parts[-1])):
            request = dataclasses.replace(request, live=dataclasses.replace(request.live, todos=tuple(handed)))
        in_full = home.settings(weight.session.platform).read == "full"
        entry.reached("measured")
        reader = history.Rereader(database)
        messages = reader.messages(chain.parts[-1:])
        files = export(home.export_folder(parent), weight, messages, with_proofs=in_full, progress=progress)
        entry.reached("exported")
        plan = make_plan(home, database, weight, chain, request, reader.messages(chain.parts))
    size = plan.size + (full_read.require_room(files, plan.size, weight.reading.limits.wall) if in_full else 0)
    settings = _run_settings(plan, request)
    _describe_seed(files, plan, entry, request, settings)
    entry.reached("carried")

    platform = request.platform or weight.session.platform
    config = _inherited(weight.session.model_config, settings.effort)
    writer.open_child(child, weight.session, platform=platform, config=config, workdir=settings.workdir)
    writer.set_title(child, plan.title)
    entry.reached("opened")
    writer.seed(child, plan.seed, record.ACKNOWLEDGEMENT)
    entry.reached("seeded")

    _verify_seed(home, files, child)
    if in_full:
        limited = dataclasses.replace(settings, max_turns=request.reading_turns or settings.max_turns)
        full_read.check_report(files, run_turn(home, child, full_read.request(files), limited, only_reads=True))
        writer.reopen(child)
    with home.database() as database, home.store.writing():
        if database.row_span(parent)[1] != last_row:
            raise Refusal.of("written_meanwhile")
        if database.compaction_mark(child):
            raise Refusal.of("compacted_while_reading")
        # Before the switch, so that the child's first turn finds its chain even if we are killed.
        history.sessions.begin(home.store, child, entry.conversation, "handoff", parent)
        readings.inherit(home.store, child, weight.reading)
        recall.note_carried(home.store, child, plan.carry.whole)
        ledger.note_summary_told(home.store, child, plan.summary)
        if plan.todos:
            todos.hand_to(home.store, database, child, plan.todos)
    return Child(child, plan, files, size, in_full, settings, todos.count_open(plan.todos))


def discard_child(home: Home, writer: SessionWriter, child: str) -> None:
    """Remove a child that no conversation has moved to, and all that was stored for it."""
    writer.discard(child)
    for forget in (todos.forget, ledger.forget_sessions, recall.forget_sessions, readings.forget):
        forget(home.store, [child])
    history.sessions.forget(home.store, [child])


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


def _describe_seed(files: Export, plan: Plan, entry: JournalEntry, request: Request, settings: RunSettings) -> None:
    files.index["seed"] = {"child": entry.child, **_fingerprint(plan.seed)}
    files.write_index()
    task = mask(request.task).text
    packet = session_packet(
        goal=plan.weight.session.title or plan.title,
        next_task=task,
        resume_prompt=f"{plan.seed}\n\n{task}".strip(),
        workdir=settings.workdir,
        redactions=files.index["counts"]["masked_secrets"],
        work=plan.packet_work,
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
        raise Refusal.of("seed_differs")
