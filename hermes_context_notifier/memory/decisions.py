"""The decisions of a chain. Rows are only added: a later decision names the one that it replaces."""

import dataclasses
import functools
import json
import re
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..base import quoting
from ..base.errors import Refusal
from ..base.text import clip
from ..state import sessions, speakers
from ..state.history import Chain, Part
from ..state.masking import mask
from ..state.store import Store
from . import digests, progress

CATEGORIES = ("structure", "behavior", "relationships", "decisions")
ASSISTANT, A_FILE, THE_USER = "the assistant", "a file", "the user"  # authors without a name
SENTENCE_LIMIT = 200  # what a list in a chat shows of each
QUOTE_LIMIT, NOTE_LIMIT = 300, 1000

_OF_SESSIONS = "session_id IN (SELECT value FROM json_each(?))"
_ERASE = "UPDATE decisions SET forgotten = 1, sentence = '', detail = '', quote = ''"
_LINE = re.compile(
    rf"^D(\d{{1,9}}) \[({'|'.join(CATEGORIES)})\] (.*) \((?:by ([^;\n]{{1,40}})|unconfirmed: [^;\n]*)"
    r"(?:; replaces D(\d{1,9}))?(?:; (.*))?\)(?: \[[^\]\n]*\])?$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Decision:
    """Something settled, in the words in which it was said.

    `detail` is what those words need to be understood, such as the question that they answer.
    """

    session_id: str
    message_id: int  # 0 when the user wrote it with `remember`; -1 when its message is not to be had
    category: str
    sentence: str
    detail: str
    who: str
    quote: str
    confirmed: bool
    replaces: int | None = None
    forgotten: bool = False
    made_at: float = 0.0
    number: int = 0
    who_id: str | None = ""  # the author's platform and id there, where that is known

    @property
    def has_name(self) -> bool:
        return self.who not in ("", A_FILE, ASSISTANT, THE_USER)

    def is_by_another(self, who: str, who_id: str | None) -> bool:
        """Whether its author is known not to be this person: by id where both have one, or else by name."""
        if self.who_id and who_id:
            return self.who_id != who_id
        return self.has_name and who != THE_USER and not speakers.is_same_name(self.who, who)

    def line(self) -> str:
        """As a model reads it."""
        remarks = [
            f"by {quoting.name(self.who)}" if self.confirmed else "unconfirmed: the user has not agreed",
            f"replaces D{self.replaces}" if self.replaces else "",
            self.detail,
        ]
        line = f"D{self.number} [{self.category}] {self.sentence} ({'; '.join(filter(None, remarks))})"
        return quoting.one_line(line).replace("<", "‹")


_COLUMNS = [field.name for field in dataclasses.fields(Decision)]


def everything(store: Store, chain: Chain) -> list[Decision]:
    """The chain's decisions, the replaced and the forgotten among them, but none that was undone."""
    sql = f"SELECT {', '.join(_COLUMNS)} FROM decisions WHERE {_OF_SESSIONS} ORDER BY number, id"
    rows = store.rows(sql, json.dumps(chain.own.sessions))
    return [
        Decision(**{**row, "confirmed": bool(row["confirmed"]), "forgotten": bool(row["forgotten"])})
        for row in rows
        if row["message_id"] not in chain.undone
    ]


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    replaced = {decision.replaces for decision in decisions}
    return [decision for decision in decisions if not decision.forgotten and decision.number not in replaced]


def current(store: Store, chain: Chain) -> list[Decision]:
    """The decisions in force."""
    return in_force(everything(store, chain))


def add(store: Store, chain: Chain, decision: Decision, source: bytes | None = None) -> Decision:
    """Store `decision` under the chain's next number. `source` tells its message, should the row id change."""
    chain = chain.own
    with store.writing():
        # By session too: a chain's root changes when Hermes deletes its oldest session.
        last = store.rows(
            f"SELECT max(number) FROM decisions WHERE chain = ? OR {_OF_SESSIONS}",
            chain.root,
            json.dumps(chain.sessions),
        )[0][0]
        decision = dataclasses.replace(decision, number=(last or 0) + 1, made_at=decision.made_at or time.time())
        _insert(store, chain.root, decision, source)
    return decision


def _insert(store: Store, root: str, decision: Decision, source: bytes | None = None) -> None:
    sql = f"INSERT INTO decisions (chain, source, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})"
    store.execute(sql, root, source, *dataclasses.astuple(decision))


def in_seed(seed: str, made_at: float) -> list[Decision]:
    """The decisions that a seed lists, read back from their lines."""
    return [
        Decision(
            "", -1, kind, said, detail, who or ASSISTANT, said, bool(who), int(old or 0) or None, False, made_at, n
        )
        for number, kind, said, who, old, detail in _LINE.findall(seed.partition("\n</handoff_record>")[0])
        for n in [int(number)]
    ]


def missing(store: Store, chain: Chain, given: Sequence[Decision]) -> list[Decision]:
    """Those of `given` whose numbers the chain lacks, dated no later than any that it has with a higher one."""
    times = {known.number: known.made_at for known in everything(store, Chain(chain.parts))} if given else {}
    return [
        dataclasses.replace(each, made_at=min([each.made_at, *(at for n, at in times.items() if n > number)]))
        for number, each in {each.number: each for each in given if each.number not in times}.items()
    ]


def adopt(store: Store, chain: Chain, given: Sequence[Decision]) -> None:
    """Make those of `given` that the chain lacks its last session's own, under the numbers that they have."""
    with store.writing():
        sessions.touch(store, chain.tip)
        for each in missing(store, chain, given):
            # Not under the chain's root, where the session that it came from may still have that number.
            _insert(store, f"{chain.tip} adopted", dataclasses.replace(each, session_id=chain.tip))


def catch_up(store: Store, chain: Chain) -> None:
    """Copy what other chats have extracted since from the past that `chain` shares with them."""
    for last_row in sorted(set(chain.borrowed.values())):
        theirs = everything(store, Chain((Part(tuple(s for s, row in chain.borrowed.items() if row == last_row), ""),)))
        seen = {(each.made_at, each.who) for each in everything(store, chain)}
        shared = (each for each in theirs if 0 < each.message_id <= last_row and not each.forgotten)
        if not (late := [each for each in shared if (each.made_at, each.who) not in seen]):
            continue
        with store.writing():
            sessions.touch(store, chain.own.root)
            for each in late:
                ours = {(d.made_at, d.who, d.sentence): d.number for d in everything(store, chain)}
                old = next(
                    (ours.get((d.made_at, d.who, d.sentence)) for d in theirs if d.number == each.replaces), None
                )
                if (each.made_at, each.who, each.sentence) not in ours:  # another thread may have been quicker
                    add(store, chain, dataclasses.replace(each, session_id=chain.own.root, message_id=-1, replaces=old))


def with_author(store: Store, decision: Decision) -> Decision:
    """`decision` with the id of whoever had its author's name when it was made, if it has no id."""
    if decision.who_id:
        return decision
    key = sessions.get(store, decision.session_id).conversation
    return dataclasses.replace(decision, who_id=speakers.behind(store, key, decision.who, decision.made_at))


def bring(store: Store, chain: Chain, given: Sequence[Decision]) -> int:
    """Give the chain its own copies of another's decisions, apart from those that it has. Returns how many."""
    with store.writing():
        known = {(each.sentence, each.detail) for each in current(store, chain)}
        new = [with_author(store, each) for each in given if (each.sentence, each.detail) not in known]
        for each in new:
            copy = dataclasses.replace(each, session_id=chain.tip, message_id=each.message_id and -1, replaces=None)
            add(store, chain, copy)
        store.save_spare()
    return len(new)


def remember(store: Store, chain: Chain, text: str, who: str, who_id: str = "") -> Decision:
    """Record `text` as it stands, without a model. The same words twice are one decision."""
    text = " ".join(mask(text).text.split())
    if len(text) > NOTE_LIMIT:
        raise Refusal.of("note_too_long", length=len(text), limit=NOTE_LIMIT)
    with store.writing():
        same = next((known for known in current(store, chain) if known.sentence == text and known.confirmed), None)
        note = Decision(
            chain.tip, 0, "decisions", text, "", who or THE_USER, clip(text, QUOTE_LIMIT), True, who_id=who_id
        )
        if same:  # from now on it does not depend on the message that it came from
            sql = "UPDATE decisions SET message_id = 0, source = NULL WHERE session_id = ? AND number = ?"
            store.execute(sql, same.session_id, same.number)
        note = same or add(store, chain, note)
        store.save_spare()
    return note


def forget(store: Store, chain: Chain, number: int) -> Decision:
    """Erase a decision's words, from the digests too. The row stays, so that a prompt which holds it can be told."""
    with store.writing():
        decisions = everything(store, chain)
        found = next((decision for decision in in_force(decisions) if decision.number == number), None)
        if found is None:
            successor = next((later.number for later in decisions if later.replaces == number), None)
            raise Refusal.of(
                "decision_replaced" if successor else "no_such_decision", number=number, successor=successor
            )
        store.execute(f"{_ERASE} WHERE session_id = ? AND number = ?", found.session_id, number)
        digests.strike(store, chain, found.sentence)
        for part in chain.parts:  # a request in flight holds the words, and its digest could bring them back
            progress.update(store, part.sessions[0], lambda row: dataclasses.replace(row, claim=""))
        store.save_spare()
    return found


def sources(store: Store, session_ids: Sequence[str]) -> list[tuple[int, float, bytes | None]]:
    """The id, time and digest of each message of these sessions that a decision came from."""
    sql = f"SELECT DISTINCT message_id, made_at, source FROM decisions WHERE {_OF_SESSIONS} AND message_id > 0"
    return [tuple(row) for row in store.rows(sql, json.dumps(session_ids))]


def move(store: Store, session_ids: Sequence[str], old: int, new: int) -> None:
    sql = f"UPDATE decisions SET message_id = ? WHERE {_OF_SESSIONS} AND message_id = ?"
    store.execute(sql, new, json.dumps(session_ids), old)


def take_back(store: Store, session_ids: Sequence[str], message_ids: Collection[int]) -> None:
    """Erase the decisions that came from these messages. What they replaced is in force again."""
    for message_id in {source[0] for source in sources(store, session_ids) if source[0] in message_ids}:
        sql = f"{_ERASE}, replaces = NULL, source = NULL, message_id = 0 WHERE {_OF_SESSIONS} AND message_id = ?"
        store.execute(sql, json.dumps(session_ids), message_id)


def copy(store: Store, session_ids: Sequence[str], branch: str) -> None:
    """Give `branch` its own copies of these sessions' decisions, numbered after any that it has."""
    shift = store.rows("SELECT max(number) FROM decisions WHERE session_id = ?", branch)[0][0] or 0
    same = ", ".join(column for column in _COLUMNS if column not in ("session_id", "number", "replaces"))
    store.execute(
        f"INSERT OR IGNORE INTO decisions (chain, session_id, number, replaces, source, {same})"
        f" SELECT ?, ?, number + ?, replaces + ?, source, {same} FROM decisions WHERE {_OF_SESSIONS} ORDER BY id",
        *(branch, branch, shift, shift, json.dumps(session_ids)),
    )
    store.save_spare()


def take_notes_back(store: Store, chain: Chain, earlier: Chain) -> None:
    """Move to `earlier`, which a conversation is returning to, the notes that are in force in its `chain`."""
    with store.writing():
        for note in missing(store, earlier, [each for each in current(store, chain) if not each.message_id]):
            sql = "UPDATE decisions SET session_id = ? WHERE session_id = ? AND number = ?"
            store.execute(sql, earlier.tip, note.session_id, note.number)
        store.save_spare()


def bequeathed(store: Store, session_ids: Sequence[str]) -> list[Decision]:
    """What lives on of the decisions of deleted sessions: those in force, and of the others only their numbers."""
    every = everything(store, Chain((Part(tuple(session_ids), ""),)))
    standing = {each.number for each in in_force(every)}
    erased = functools.partial(dataclasses.replace, forgotten=True, sentence="", detail="", quote="")
    every = [dataclasses.replace(each, message_id=each.message_id and -1) for each in every]
    return [each if each.number in standing else erased(each) for each in every]
