"""What was taken back with `/undo`, `/retry` or a deletion, and how our stores lose it too.

`Remains` is the one judge. A store that copies from a transcript keeps `Remains.first_row` and `rewinds`, which cost
no reading, and when they differ it asks what became of each thing that it holds. The ledger does so in `follow`, the
index when it is next brought up to date, and a continuity file when it is read or written. An export keeps a `mark`.
`handoff/sweeping.py` has them all look, for a chat that does not write again.

`/undo` hides rows and `sessions delete` removes them. To `/retry`, Hermes 0.19 deletes every row of the session and
writes back only the prompt, less its last turn, under new ids. That also deletes what compaction had taken out of the
prompt, which nobody took back. Hermes' own sessions are never touched here.
"""

import itertools
import json
import time
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..host.database import Database
from ..state import history, sessions
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.masking import mask
from ..state.store import Store
from . import decisions, digests, index, progress
from .digests import Digest
from .index import Document

_COMPARED = 80  # characters; an exchange is clipped, and someone may have edited the rest
_TELLING = 40  # characters from which a reply alone shows that its exchange stands
_UNMADE = 24 * 3600  # seconds for which a session that Hermes lacks may be one that it has yet to store

# The tables whose rows belong to a session or to a conversation, each with the column that names it.
_LEDGER = dict.fromkeys(("decisions", "extracted", "ledger_progress", "ledger_digests"), "session_id")
_WITH_TEXT = _LEDGER | dict.fromkeys(("added", "moved_todos", "recall_kept", "recall_progress"), "session_id")
_BY_SESSION = {
    **dict.fromkeys(("activity", "auto_handoff", "buttons", "spending", "usage_readings"), "session_id"),
    **_WITH_TEXT,
    "sessions": "id",
}
_BY_CONVERSATION = {
    **dict.fromkeys(("activity", "buttons", "gauges", "held_messages", "journal", "seen_commands"), "conversation"),
    **dict.fromkeys(("conversations", "kept_efforts", "notice_state"), "key"),
    "move_codes": "conversation",
    "speakers": "conversation",
}


class _Said(NamedTuple):
    row: int
    at: float
    role: str
    source: bytes
    openings: tuple[str, str]  # without and with the speaker's name


@dataclass
class Outline:
    """The searchable messages that Hermes has of one session, without their text."""

    dropped: dict[int, bool] = field(default_factory=dict)  # by message id
    texts: set[int] = field(default_factory=set)
    dated_texts: set[int] = field(default_factory=set)
    has_summary: bool = False  # the one that the index last saw


class Remains:
    """What Hermes still has of one part of a chain. Its messages are read only if a question needs them."""

    def __init__(self, database: Database, part: Part) -> None:
        self._database, self.part = database, part
        self.first_row = database.row_span(part.sessions[-1])[0]  # a rewrite or a deletion changes it
        self.rewinds = database.rewinds(part.sessions)  # an `/undo` raises it

    @classmethod
    def around(cls, database: Database, session_id: str) -> "Remains":
        """Of a session and all that compaction has rotated it from or into."""
        return cls(database, Part(tuple(database.lineage(database.newest_in_lineage(session_id))), ""))

    def was_deleted(self, session_id: str, since: float = float("inf")) -> bool:
        """Whether the session is gone. Hermes makes it again if its chat goes on, so also if it began after `since`."""
        session = self._database.session(session_id)
        return session is None or 0 < since < session.started_at

    def was_made_again(self, since: float) -> bool:
        """Whether the whole part is younger than `since`, and is not a branch, which begins with copies."""
        first = self._database.session(self.part.sessions[0])
        if first is None or first.branched_from or not self.was_deleted(first.id, since):
            return False
        return all(each.at > since for each in self._said)

    @cached_property
    def _said(self) -> list[_Said]:
        return [
            _Said(m.id, m.timestamp, m.role, progress.source_of(m), _openings(m.text, m.speaker))
            for m in history.read(self._database, [self.part])
            if m.role in ("user", "assistant", "summary")
        ]

    def row_of(self, row: int, at: float, source: bytes | None) -> int | None:
        """The id that a message has now, or None if Hermes no longer has it."""
        said = [each for each in self._said if each.role != "summary"]
        if any(each.row == row for each in said):
            return row
        same = (each for each in said if (each.source == source and each.at >= at if source else each.at == at))
        return next((each.row for each in same), None)

    def latest(self, role: str) -> float:
        """When the last message in this role was written."""
        return max((each.at for each in self._said if each.role == role), default=0.0)

    def has_exchange(self, session_id: str, user: str, reply: str, ended_at: float, *, thorough: bool) -> bool:
        """Whether a message and its reply stand. Unless `thorough`, messages are read only after an `/undo`."""
        if self.was_deleted(session_id, since=ended_at):
            return False
        if thorough or self.rewinds:
            asked_at, is_answered = self._find_exchange(user, reply)
            if not any(each.at <= ended_at for each in self._said if each.role != "summary"):
                return False  # `/retry` has emptied the session
            if asked_at and not (is_answered or min(asked_at) <= ended_at):
                return False  # `/retry` has asked the same again, later
            if not asked_at and self.rewinds and not (is_answered and len(reply) >= _TELLING):
                return False
        return self._branches_have(user, reply, ended_at, thorough)

    def _find_exchange(self, user: str, reply: str) -> tuple[list[float], bool]:
        asked, answered = _openings(user)[0], _openings(reply)[0]
        return (
            [each.at for each in self._said if each.role == "user" and asked in each.openings],
            any(each.role == "assistant" and answered == each.openings[0] for each in self._said),
        )

    @cached_property
    def _branches(self) -> list[tuple[float, "Remains"]]:
        ids = (branch for each in self.part.sessions for branch in self._database.branches_of(each))
        found = filter(None, map(self._database.session, ids))
        return [(branch.started_at, Remains.around(self._database, branch.id)) for branch in found]

    def _branches_have(self, user: str, reply: str, ended_at: float, thorough: bool) -> bool:
        """`/branch` copies an exchange, and the copy can be taken back too."""
        return all(
            (not (thorough or branch.rewinds) or all(branch._find_exchange(user, reply)))
            and branch._branches_have(user, reply, ended_at, thorough)
            for started_at, branch in self._branches
            if started_at > ended_at - 1
        )

    def outlines(self, summary: set[int]) -> dict[str, Outline]:
        """An outline of each session. `summary` is the `fingerprint` of the last one that the index saw."""
        outlines = {session_id: Outline() for session_id in self.part.sessions}
        for message in history.read(self._database, [self.part]):
            found = outlines.setdefault(message.session_id, Outline())
            if summary and message.role != "tool" and not found.has_summary:
                found.has_summary = summary.issubset(map(_checksum, message.text.splitlines()))
            for document in index.documents_of(message):
                found.dropped[message.id] = message.dropped
                found.texts.add(hash(document.text))
                found.dated_texts.add(hash((document.text, document.timestamp)))
        return outlines

    def not_taken_back(
        self, session_id: str, stored: Iterable[Document], now: Outline, first_row: int, *, rewritten: bool
    ) -> list[Document]:
        """Those of `stored`, oldest first, that Hermes has deleted although nobody took them back.

        A rewrite takes back only the end of a chat. So whatever stood before a message that is still there was not
        taken back, nor was what a summary that is still there stands for.
        """
        kept: list[Document] = []
        unproven: list[Document] = []
        newest = 0.0
        for document in stored if first_row else ():
            newest = max(newest, document.timestamp or float("inf"))
            if document.message_id < first_row and (document.dropped or hash(document.text) not in now.texts):
                unproven.append(document)
            if document.message_id in now.dropped or hash((document.text, document.timestamp)) in now.dated_texts:
                kept += unproven
                unproven = []
        if self.was_deleted(session_id, since=newest):
            return []
        return kept + [document for document in unproven if document.dropped and (now.has_summary or not rewritten)]


def fingerprint(summary: str) -> list[int]:
    """Marks by which to know a compaction's summary again, whatever is put before or after it."""
    return [_checksum(line) for line in summary.splitlines()[1:-1] if line]


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode("utf-8", "replace"))


def _openings(text: str, speaker: str = "") -> tuple[str, str]:
    start = text[: 4 * _COMPARED]
    return " ".join(start.split())[:_COMPARED], " ".join(f"[{speaker}] {start}".split())[:_COMPARED]


def mark(database: Database, session_id: str) -> list[int]:
    """What to keep beside a copy of the session, for `has_lost`."""
    first, last = database.row_span(session_id)
    return [first, database.rewinds([session_id]), database.row_span(session_id, live=True)[1], last]


def has_lost(database: Database, session_id: str, then: Sequence[int]) -> bool:
    """Whether anything may have been taken back since `then`, a `mark`. Editing a message only hides the last rows."""
    first, rewinds, last_live, _ = then
    is_hidden = any(row and not database.holds(row, standing=row == last_live) for row in (first, last_live))
    return is_hidden or rewinds != database.rewinds([session_id])


def was_seeded(database: Database, session_id: str) -> bool:
    """Whether the session is still the one that a handoff made, and was not deleted, or deleted and made again."""
    session = database.session(session_id)
    return bool(session and (session.handed_off_from or history.seed_of(database, Part((session_id,), "handoff"))))


def drop_deleted(home: Home, database: Database, absent: Collection[str]) -> set[str]:
    """Those of `absent` that Hermes has deleted. Their text goes, and their place in a chain stays."""
    store, gone = home.store, set()
    for known in (sessions.get(store, session_id) for session_id in absent):
        first_row = progress.get(store, known.id).first_row
        # A terminal's session is stored with its first message, and may have been given notes before that.
        is_unmade = not first_row and known.updated_at > time.time() - _UNMADE and _has_only_notes(store, known.id)
        if not is_unmade and database.once_held(max(first_row, 1), known.updated_at):
            gone.add(known.id)
    holding = {row[0] for table in _WITH_TEXT for row in store.rows(f"SELECT DISTINCT session_id FROM {table}")}
    if doomed := sorted(gone & holding):
        with store.writing():
            _bequeath(store, database, doomed)
            forget_sessions(store, doomed, _WITH_TEXT)
        home.changes.note()
    return gone


def _has_only_notes(store: Store, session_id: str) -> bool:
    return {row[0] for row in store.rows("SELECT message_id FROM decisions WHERE session_id = ?", session_id)} == {0}


def _bequeath(store: Store, database: Database, gone: Collection[str]) -> None:
    """Give the decisions of deleted sessions to those that continue them, which were told them."""
    owners = [each for each in gone if decisions.bequeathed(store, [each])]
    keys = {sessions.get(store, each).conversation for each in owners} - {""}
    later = sessions.descending(store, owners).union(*map(database.sessions_of, keys))
    for heir in sorted(later - database.absent(later) - set(gone)):
        *earlier, own = history.chain_of(store, database, heir).own.parts
        is_first = heir == own.sessions[0] and (own.began != "handoff" or was_seeded(database, heir))
        past = [each for part in earlier for each in part.sessions]
        lost = database.absent(past) | set(gone)
        left = list(itertools.takewhile(lost.__contains__, reversed(past))) if is_first else []
        if given := decisions.bequeathed(store, left):
            decisions.adopt(store, Chain((replace(own, sessions=(heir,)),)), given)


def note_seen(store: Store, database: Database, session_id: str) -> None:
    """Note that Hermes has the session, before the ledger stores something that came from no message."""
    if database.session(session_id):
        first_row = database.row_span(session_id)[0] or -1
        progress.update(store, session_id, lambda row: replace(row, first_row=row.first_row or first_row))


def synced_chain(home: Home, database: Database, session_id: str) -> Chain:
    """The session's chain, once the ledger has followed it. A home that is only read stays as it is."""
    chain = history.chain_of(home.store, database, session_id)
    if not home.store.read_only:
        follow(home, database, chain)
    return chain


def follow(home: Home, database: Database, chain: Chain) -> None:
    """Take from the chain's decisions, digests and progress what was taken back. If nothing was, it only reads."""
    store, whole, chain = home.store, chain, chain.own
    for part in chain.parts:
        _inherit(home, database, part)
        # Deleting a session also deletes Hermes' word that the next was rotated from it.
        for earlier, later in itertools.pairwise(part.sessions):
            if (row := sessions.get(store, later)).updated_at and not row.previous:
                sessions.begin(store, later, row.conversation, "compaction", earlier)
    known = progress.get(store, chain.tip).first_row
    if known and known != (remains := Remains(database, chain.parts[-1])).first_row:
        made_at = [decision.made_at for decision in decisions.everything(store, Chain((remains.part,)))]
        made_at += [digest.last_at for digest in digests.of_sessions(store, [chain.tip])]
        since = max(made_at, default=0.0)
        if remains.was_deleted(chain.tip) or remains.was_made_again(since):
            with store.writing():
                if database.once_held(max(known, 1), since or time.time()):
                    _bequeath(store, database, [chain.tip])
                    _delete(store, _LEDGER, [chain.tip])
                else:  # Hermes' database was lost, which takes nothing back
                    given = decisions.bequeathed(store, [chain.tip])
                    _delete(store, _LEDGER, [chain.tip])
                    decisions.adopt(store, chain, given)
                    store.save_spare()
        else:
            _relocate(store, remains)
        home.changes.note()
    _recover(store, database, chain)
    decisions.catch_up(store, whole)
    if chain.undone:
        decisions.take_back(store, chain.sessions, chain.undone)
        for part in chain.parts:
            undone = [each for each in digests.of_sessions(store, part.sessions) if each.last_id in chain.undone]
            _rewind(store, part, undone)


def _recover(store: Store, database: Database, chain: Chain) -> None:
    """Take back in the decisions that the latest seed lists, if our database has lost them."""
    last = max((at for at, part in enumerate(chain.parts) if part.began == "handoff"), default=0)
    if seed := history.seed_of(database, part := chain.parts[last]):
        listed = decisions.in_seed(seed[1], database.require(part.sessions[0]).started_at)
        if lost := decisions.missing(store, chain, listed):
            masked = [
                replace(d, sentence=(s := mask(d.sentence).text), quote=s, detail=mask(d.detail).text) for d in lost
            ]
            decisions.adopt(store, Chain(chain.parts[: last + 1]), masked)


def _inherit(home: Home, database: Database, part: Part) -> None:
    """Give a branch copies of the decisions of the session that Hermes copied it from."""
    store, branch = home.store, database.session(part.sessions[0])
    origin = database.session(branch.branched_from) if branch and branch.branched_from else None
    if not branch or not origin or progress.get(store, branch.id).inherited:
        return
    with store.writing():
        if progress.get(store, branch.id).inherited:
            return
        progress.update(store, branch.id, lambda row: replace(row, inherited=True))
        decisions.copy(store, synced_chain(home, database, origin.id).parts[-1].sessions, branch.id)
        _relocate(store, Remains(database, part), is_copy=True)


def _relocate(store: Store, remains: Remains, *, is_copy: bool = False) -> None:
    """Find each message that we point at under its new id, and take back what came of one that is gone."""
    part, first_row, compacted_at = remains.part, remains.first_row, remains.latest("summary")
    with store.writing():
        for old, made_at, source in decisions.sources(store, part.sessions):
            if new := remains.row_of(old, made_at, source):
                decisions.move(store, part.sessions, old, new)
            # A rewrite also deletes what was undone and what was compacted, and only the first is taken back.
            elif remains.rewinds and not is_copy and made_at > compacted_at:
                decisions.take_back(store, part.sessions, {old})
            elif made_at >= remains.latest("user"):
                first_row = -1  # `/retry` has not written its message again yet, so look once more
        gone = []
        first = remains.first_row
        for digest in digests.of_sessions(store, part.sessions):
            if new := remains.row_of(digest.last_id, digest.last_at, digest.source):
                digests.move(store, digest, digest.first_id if new == digest.last_id else min(first, new), new)
                first = new + 1
            elif digest.last_at > compacted_at:
                gone.append(digest)
        _rewind(store, part, gone)
        progress.update(store, part.sessions[-1], lambda row: replace(row, first_row=first_row))


def _rewind(store: Store, part: Part, gone: list[Digest]) -> None:
    """Drop the digests from the first of `gone` on. What is left of their messages will be sent again."""
    if not gone:
        return
    first = part.sessions[0]
    with store.writing():
        every = digests.of_sessions(store, part.sessions)
        kept = [digest for digest in every if digest.id < gone[0].id]
        digests.remove(store, [digest for digest in every if digest not in kept])
        progress.unsend(store, first, gone[0].id if kept else 0)
        position = kept[-1].last_id if kept else 0
        progress.update(store, first, lambda row: replace(row, extracted_to=position, claim=""))
        progress.update(store, part.sessions[-1], lambda row: replace(row, topic_changed_at=0.0))


def forget_sessions(store: Store, session_ids: Sequence[str], tables: Mapping[str, str] = _BY_SESSION) -> None:
    """Remove every row that belongs to these sessions."""
    with store.writing() as connection:
        for session_id in session_ids:
            index.drop_session(connection, session_id)
        _delete(store, tables, session_ids)


def forget_all_but_notes(store: Store, session_ids: Sequence[str]) -> None:
    """Remove these sessions' text, but for what people told us to keep or to drop, and what replaced that."""
    forget_sessions(store, session_ids, {table: by for table, by in _WITH_TEXT.items() if table != "decisions"})
    store.execute(
        "DELETE FROM decisions WHERE session_id IN (SELECT value FROM json_each(?))"
        " AND message_id != 0 AND NOT forgotten AND replaces IS NULL",
        json.dumps(session_ids),
    )


def forget_all_but_own_notes(store: Store, session_ids: Sequence[str]) -> None:
    """For sessions that took up a chain which is being forgotten. Only what was noted in them stays."""
    sql = "DELETE FROM decisions WHERE session_id IN (SELECT value FROM json_each(?))"
    store.execute(f"{sql} AND (message_id != 0 OR chain GLOB '* adopted')", json.dumps(session_ids))
    forget_all_but_notes(store, session_ids)


def forget_conversations(store: Store, keys: Sequence[str]) -> None:
    """Remove every row that belongs to these conversations."""
    _delete(store, _BY_CONVERSATION, keys)


def _delete(store: Store, tables: Mapping[str, str], names: Sequence[str]) -> None:
    with store.writing():
        for table, column in tables.items():
            store.execute(f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))", json.dumps(names))
        digests.remove(store)
        store.save_spare()
