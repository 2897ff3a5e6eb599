"""Takes what was undone or deleted out of all that we wrote, whether or not its chat ever writes again.

Hermes tells no plugin of an `/undo`, and a session may be deleted by another process. So `is_due` looks, and `sweep`
has each store ask `memory/forgetting.py`. Whatever Hermes' database cannot prove gone stays.
"""

import contextlib
import os
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from ..base.files import Busy, leftovers, locked, read_json, write_json
from ..base.jobs import Jobs
from ..host import config
from ..host import database as hermes
from ..host.database import Database
from ..memory import continuity, continuity_paths, forgetting, indexing
from ..state import history, sessions, usage
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.logs import report, reported
from ..state.masking import mask
from . import chains
from .engine import marks
from .export import FILES, INDEX, PACKET, export, read_index

_WATCHED = 50  # the sessions used last, in which an `/undo` is noticed at once
_TO_MASK = "files to mask"  # a note that an upgrade leaves

_jobs = Jobs("sweeping", 1, report)


def is_due(home: Home, chain: Chain | None = None, *, everywhere: bool = True) -> bool:
    """Whether something was taken back since the last sweep: in `chain`, or `everywhere`. It only reads."""
    own = [sessions.get(home.store, each) for part in chain.parts[-2:] for each in part.sessions] if chain else []
    others = sessions.latest(home.store) if everywhere else []
    with home.database() as database:
        absent = database.absent([each.id for each in own + others])
        if any((each.id in absent) != (each.swept == sessions.ABSENT) for each in own + others if each.updated_at):
            return True
        watched = [each for each in own + others[:_WATCHED] if each.updated_at and each.id not in absent]
        if any(each.swept != database.rewinds([each.id]) for each in watched):
            return True
        indexes = filter(None, (read_index(home.export_folder(each.id)) for each in own))
        return bool(chain and home.store.note(_TO_MASK)) or any(any(_stale(database, each)) for each in indexes)


def sweep_soon(home: Home) -> None:
    """Sweep in the background."""
    _jobs.submit(home.path, lambda: sweep(home))


def sweep(home: Home) -> None:
    """Bring every store and file of `home` in line with Hermes' database. Without one, only tidy up."""
    store = home.store
    _remove_leftovers(home)
    if not home.database_path.exists():
        return
    with home.database() as database, contextlib.ExitStack() as afterwards:
        known = sessions.latest(store)
        absent = database.absent([each.id for each in known])
        now = {each.id: sessions.ABSENT if each.id in absent else database.rewinds([each.id]) for each in known}
        changed = {each.id for each in known if each.swept != now[each.id]}
        for session_id in changed:  # after a failure too, so that one which lasts is tried only now and then
            afterwards.callback(sessions.note_swept, store, session_id, now[session_id])
        gone = forgetting.drop_deleted(home, database, _in_neither(home, absent))
        undone = {each for each, rewinds in now.items() if rewinds > 0}
        recent = (Chain((Part((each.id,), ""),)) for each in known[:_WATCHED] if each.id not in absent)
        for session_id in undone & changed | {
            each.tip for each in recent if not indexing.is_sound(store, database, each)
        }:
            with reported("Following the transcript"):
                chain = forgetting.synced_chain(home, database, database.newest_in_lineage(session_id))
                if indexing.is_due(home, chain.tip, under_pressure=False):
                    indexing.update_index(home, database, chain)
        retitled = set(gone)
        for index in sorted(home.exports.glob(f"*/{INDEX}")):
            with reported("Sweeping an export"), contextlib.suppress(Busy):
                retitled |= _sweep_export(home, database, index.parent)
        with reported("Sweeping the continuity files"):
            mask_all, lost = bool(store.note(_TO_MASK)), gone | (undone & changed)
            continuity.sweep(home, continuity_paths.locations_of(home), lost, mask_all=mask_all)
            if mask_all:
                store.set_note(_TO_MASK, "")
    store.save_spare()
    if changed:
        store.empty_log()
    with contextlib.suppress(Refusal):  # `check` names a broken file
        chains.clear_titles(home.chains_file, retitled)


def require_standing(packet: Path) -> None:
    """Refuse a handoff's packet, and remove it, if it holds anything that was taken back."""
    if not (packet.exists() and read_index(packet.parent)):
        return
    home = Home(packet.parents[2], read_only=True, traceless=True)
    for for_chats in (True, False):
        home.find_database(for_chats=for_chats)
        with contextlib.ExitStack() as stack:
            try:
                database = stack.enter_context(home.database())
            except Refusal:  # nothing shows that anything is gone
                continue
            retitled = _sweep_export(home, database, packet.parent)
        with contextlib.suppress(Refusal):
            chains.clear_titles(home.chains_file, retitled)
    if not packet.exists():
        raise Refusal(f"{packet} held text that has since been undone or deleted, so it was removed")


def _in_neither(home: Home, absent: Collection[str]) -> set[str]:
    """A multiplexing 0.19 keeps a profile's chats in the root's database, and its terminals in its own."""
    left = set(absent)
    for path in {home.path / "state.db", config.root_of(home.path) / "state.db"} - {home.database_path}:
        if left and path.exists():
            try:
                with hermes.reading(path) as other:
                    left = other.absent(left)
            except Refusal as refusal:
                if refusal.__cause__:  # unreadable, and not merely without sessions
                    return set()
    return left


def _stale(database: Database, index: Mapping[str, Any]) -> tuple[bool, bool]:
    """Whether an export's text, and whether its packet, must be made again or go. An earlier release's has no marks."""
    counts, sources = index["counts"], index.get("sources", {})
    last_row = max((mark[-1] for mark in sources.values()), default=counts["user_messages"])
    if not database.once_held(last_row, datetime.fromisoformat(index["exported_at"]).timestamp()):
        return False, False

    def has_lost(marks: Mapping[str, list[int]]) -> bool:
        return any(forgetting.has_lost(database, *each) for each in marks.items())

    has_child = "seed" not in index or forgetting.was_seeded(database, index["seed"]["child"])
    return not sources or has_lost(sources), not has_child or has_lost(index.get("packet_sources", {}))


def _sweep_export(home: Home, database: Database, folder: Path) -> set[str]:
    """Write the export again, or remove it with its session. Returns that session if its packet went."""
    index = read_index(folder)
    session_id = str(index.get("session_id"))
    if folder.name != home.export_folder(session_id).name or not any(_stale(database, index)):
        return set()
    is_gone = database.session(session_id) is None
    if is_gone and not _in_neither(home, [session_id]):
        return set()
    with locked(home.sweep_lock, wait=60), locked(home.lock_file(session_id), wait=0):
        index, age = read_index(folder), (folder / INDEX).stat().st_mtime
        text_is_stale, packet_is_stale = _stale(database, index)
        chain = history.chain_of(home.store, database, session_id)
        if (
            is_gone
            or database.require(session_id).started_at > datetime.fromisoformat(index["exported_at"]).timestamp()
        ):
            for path in (*leftovers(folder), *(folder / name for name in FILES)):
                path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # someone has put more there
                folder.rmdir()
            return {session_id}
        if "packet_sources" not in index and (folder / PACKET).exists():  # an earlier release's
            packet_is_stale = packet_is_stale or bool(chain.undone)
            index["packet_sources"] = marks(database, chain.parts)
            write_json(folder / PACKET, _masked(read_json(folder / PACKET)))
        if packet_is_stale:
            (folder / PACKET).unlink(missing_ok=True)
            index = {key: value for key, value in index.items() if key not in ("seed", "packet_sources")}
        write_json(folder / INDEX, index)
        if text_is_stale:
            for name in set(FILES) - {INDEX, PACKET}:  # first, in case it cannot be written again
                (folder / name).unlink(missing_ok=True)
            parts = [part for part in chain.parts[:-1] if part.sessions[0] in index.get("sources", ())]
            parts.append(chain.parts[-1])
            weight, sources = usage.weigh(home, database, session_id), marks(database, parts)
            export(folder, weight, history.read(database, parts), sources)
        os.utime(folder / INDEX, (age, age))  # `keep_days` goes by it
    return {session_id} if packet_is_stale else set()


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each) for each in value]
    return mask(value).text if isinstance(value, str) else value


def _remove_leftovers(home: Home) -> None:
    """Remove the pieces that a killed export left. Only a folder of ours has a lock file."""
    locks = {folder: home.lock_file(folder.name) for folder in home.exports.glob("*/")}
    for folder, lock in (locks | {home.exports: chains.lock_of(home.chains_file)}).items():
        if leftovers(folder) and (lock.exists() or read_index(folder)):
            with contextlib.suppress(Busy, OSError), locked(home.sweep_lock, wait=60), locked(lock, wait=0):
                for path in leftovers(folder):
                    path.unlink()
                if folder != home.exports:
                    folder.rmdir()  # if it was the first
    if leftovers(home.data):
        with home.store.writing():  # as `save_spare` holds it
            for path in leftovers(home.data):
                path.unlink()
