"""Keeps the ledger in step with what Hermes does to a transcript: `/undo`, `/retry`, `/branch` and deletion."""

from dataclasses import replace

from ..host.database import Database
from ..state import history
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.store import Store
from . import decisions, progress, summaries
from .summaries import Summary


def sync(home: Home, database: Database, chain: Chain) -> None:
    """Bring the chain's decisions and summaries in step with its transcript. It writes only if they are not."""
    store = home.store
    for part in chain.parts:
        _inherit(home, database, part)
    part = chain.parts[-1]
    known = progress.get(store, chain.tip).first_row
    if known and known != database.row_span(chain.tip)[0]:
        if database.session(chain.tip):
            _follow(store, database, part)
        elif known > 0:
            decisions.forget_sessions(store, [chain.tip])
        home.changes.note(("decisions", chain.root))
    if chain.undone:
        decisions.take_back(store, chain.sessions, chain.undone)
        for part in chain.parts:
            undone = [each for each in summaries.of_sessions(store, part.sessions) if each.message_id in chain.undone]
            _rewind(store, part, undone)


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
        chain = history.chain_of(store, database, origin.id)
        sync(home, database, chain)
        decisions.copy(store, chain.parts[-1].sessions, branch.id)
        _follow(store, database, part, is_copy=True)


def _follow(store: Store, database: Database, part: Part, *, is_copy: bool = False) -> None:
    """Find each message that we point at under its new id, and take back what came of one that is gone."""
    tip, first_row = part.sessions[-1], database.row_span(part.sessions[-1])[0]
    said: list[tuple[int, float, bytes]] = []
    compacted_at = last_asked = 0.0
    for message in history.read(database, [part]):
        if message.role == "summary":
            compacted_at = max(compacted_at, message.timestamp)
        elif message.role in ("user", "assistant"):
            said.append((message.id, message.timestamp, progress.source_of(message)))
            last_asked = message.timestamp if message.role == "user" else last_asked

    def locate(old: int, made_at: float, source: bytes | None) -> int | None:
        if any(row == old for row, _, _ in said):
            return old
        same = (row for row, at, text in said if (text == source and at >= made_at if source else at == made_at))
        return next(same, None)

    # A rewrite also deletes what was undone and what was compacted, and only the first of these is taken back.
    was_undone = not is_copy and database.rewinds(part.sessions) > 0
    with store.writing():
        for old, made_at, source in decisions.sources(store, part.sessions):
            if new := locate(old, made_at, source):
                decisions.move(store, part.sessions, old, new)
            elif was_undone and made_at > compacted_at:
                decisions.take_back(store, part.sessions, {old})
            elif made_at >= last_asked:
                first_row = -1  # `/retry` has not written its message again yet, so look once more
        gone = []
        for summary in summaries.of_sessions(store, part.sessions):
            if new := locate(summary.message_id, summary.made_at, summary.source):
                summaries.move(store, summary, new)
            elif summary.made_at > compacted_at:
                gone.append(summary)
        _rewind(store, part, gone)
        progress.update(store, tip, lambda row: replace(row, first_row=first_row))


def _rewind(store: Store, part: Part, gone: list[Summary]) -> None:
    """Drop the summaries from the first of `gone` on. What is left of their messages will be sent again."""
    if not gone:
        return
    first = part.sessions[0]
    with store.writing():
        every = summaries.of_sessions(store, part.sessions)
        kept = [summary for summary in every if summary.id < gone[0].id]
        summaries.remove(store, [summary for summary in every if summary not in kept])
        progress.unsend(store, first, gone[0].id if kept else 0)
        position = kept[-1].message_id if kept else 0
        progress.update(store, first, lambda row: replace(row, extracted_to=position, claim=""))
        progress.update(store, part.sessions[-1], lambda row: replace(row, topic_changed_at=0.0))
