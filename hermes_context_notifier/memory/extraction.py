"""Sends a chain's new messages to the extracting model: in the background, in batches, and each once."""

import logging
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..base.jobs import Jobs
from ..base.text import Message, tokens
from ..host import model
from ..host.model import Answer, NoModel, Refused
from ..state import activity, conversations, history, sessions, spending
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.logs import report, reported
from ..state.spending import AtCap
from . import decisions, digests, evidence, findings, forgetting, progress
from .findings import Findings, Unreadable
from .progress import Progress

log = logging.getLogger(__name__)

Ask = Callable[[str, str], Answer]  # takes the instructions and the material

BATCH_TOKENS = 40_000  # of what was said in a stretch, before it is shortened
# The model is sent a quarter of a stretch, tool output counted; Hermes sends about a third for its own summary.
_SENT_SHARE, _LEAST_ROOM = 0.25, 2000
_MOST_HALVINGS = 3
_UNREADABLE_TRIES = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 30.0, 6 * 3600.0
_LONGEST_ASKED = 24 * 3600.0
# Percent of the wall. We extract at the first notice, at each of these, and at the compaction, and never in between.
_STEPS = (75, 90)
_ANSWER_TOKENS = 1000  # reserved under the daily cap, until the real count is known
_LOOK_AT_CAP = 30.0  # seconds

_jobs = Jobs("decision extraction", 2, report)
_held = Jobs("waiting under the daily cap", 1, report)


@dataclass(frozen=True)
class Target:
    """The session to extract from."""

    home: Home
    key: str
    platform: str
    session_id: str
    route: Mapping[str, Any] | None  # where the chat's own requests go, if this process has seen one


@dataclass(frozen=True)
class Pressure:
    """How near a session is to its compaction."""

    share: float = 0.0  # percent of the wall
    past_threshold: bool = False  # of the first notice
    new_bucket: bool = False
    compacted: bool = False


class _Overtaken(Exception):
    """The messages in hand were undone, deleted or forgotten, or another extraction has taken them."""


class _CutShort(Unreadable):
    """The model ran out of room for its answer."""


def after_turn(target: Target, pressure: Pressure) -> None:
    """Start whatever extraction is due now that a turn has ended. It blocks on the databases, never on a model."""
    home, store = target.home, target.home.store
    mode = home.settings(target.platform).extract
    if mode == "off":
        return
    state = _note_turn(target, pressure, is_due=mode == "every_turn")
    if state.due_to or sessions.get(store, target.session_id).began == "handoff":
        _start(target, state.due_to)


def during_turn(target: Target, pressure: Pressure) -> None:
    """Start extraction for a running turn that has just crossed the threshold, or been compacted."""
    if target.home.settings(target.platform).extract != "off":
        state = _note_turn(target, replace(pressure, past_threshold=pressure.past_threshold or not pressure.compacted))
        if state.due_to:
            _start(target, state.due_to)


def after_handoff(target: Target) -> None:
    """Start extracting what the sessions before the continuation `target` still hold."""
    if target.home.settings(target.platform).extract != "off":
        sessions.touch(target.home.store, target.session_id)
        _start(target, 0)


def after_fork(origin: Target) -> None:
    """Start extracting all that `origin` holds. Only its own chat does that; the other gets copies of the decisions."""
    if origin.home.settings(origin.platform).extract != "off":
        _start(origin, _note_turn(origin, Pressure(), is_due=True).due_to)


def after_restart(home: Home) -> None:
    """Take up what the daily cap was holding. Without a chosen model, that waits for each chat's next turn."""
    for key in {sessions.get(home.store, row.session_id).conversation for row in progress.held(home.store)}:
        if (chat := conversations.get(home.store, key)).session_id:
            target = Target(home, key, chat.platform, chat.session_id, None)
            _hold(target, progress.get(home.store, chat.session_id).due_to, 1, delay=0)


def _note_turn(target: Target, pressure: Pressure, *, is_due: bool = False) -> Progress:
    """Record which server answered and how far extraction is owed, so that a failure or a restart loses neither."""
    home, session_id = target.home, target.session_id
    state = progress.get(home.store, session_id)
    step = 1 + sum(pressure.share >= mark for mark in _STEPS) if pressure.past_threshold else 0
    due_to = state.due_to
    if is_due or pressure.compacted or step > state.step:
        with home.database() as database:
            due_to = max(database.row_span(each)[1] for each in database.lineage(session_id))
    step = step if pressure.compacted else max(step, state.step)
    endpoint = model.endpoint(target.route.get("base_url")) if target.route else state.endpoint
    if (step, due_to, endpoint) != (state.step, state.due_to, state.endpoint):
        progress.update(home.store, session_id, lambda row: replace(row, step=step, due_to=due_to, endpoint=endpoint))
    return replace(state, due_to=due_to)


def _start(target: Target, up_to: int, *, replaces: bool = True) -> None:
    """The job keeps to the rows that exist now: by the time that it runs, the chat may have another model."""
    home, session_id, route = target.home, target.session_id, target.route

    def ask(instructions: str, material: str) -> Answer:
        return model.ask(instructions, material, route, findings.SCHEMA)

    def may_send(part: Part) -> bool:
        if session_id in part.sessions or model.is_chosen():
            return True
        return route is not None and _endpoint_of(home, part) in ("", model.endpoint(route.get("base_url")))

    def job() -> float | None:
        if not sessions.get(home.store, session_id).updated_at:
            return None  # it has been forgotten meanwhile
        try:
            return extract(home, session_id, ask, up_to=up_to, may_send=may_send)
        except AtCap as cap:
            _hold(target, up_to, cap.needs, _LOOK_AT_CAP)
            return None

    _jobs.submit((home.path, target.key), job, replaces=replaces)


def _hold(target: Target, up_to: int, needs: int, delay: float, *, replaces: bool = True) -> None:
    """Start again once the cap has room: on a new day, or because it was raised."""

    def look() -> None:
        with reported("Reading the settings"):
            target.home.refresh()
        if spending.left_today(target.home) < needs:
            _hold(target, up_to, needs, _LOOK_AT_CAP, replaces=False)
        elif target.home.settings(target.platform).extract != "off":
            _start(target, up_to, replaces=False)

    _held.submit((target.home.path, target.key), look, delay, replaces=replaces)


def _endpoint_of(home: Home, part: Part) -> str:
    """The server that an earlier session last talked to, by our record or else by Hermes'."""
    if ours := progress.get(home.store, part.sessions[-1]).endpoint:
        return ours
    with home.database() as database:
        session = database.session(part.sessions[-1])
    return model.endpoint(session.base_url if session else "")


def extract(
    home: Home,
    session_id: str,
    ask: Ask,
    *,
    up_to: int = sys.maxsize,
    may_send: Callable[[Part], bool] = lambda part: True,
) -> float | None:
    """Bring the ledger up to date. After a failure, returns the seconds until the next try. May raise AtCap.

    The chain's last part is read as far as the row `up_to`, and its last reply waits for the user's answer to it.
    """
    store = home.store
    sessions.touch(store, session_id)
    with home.database() as database:
        chain = forgetting.synced_chain(home, database, session_id).own
    for part in chain.parts:
        run = _Run(home, chain, part, ask)
        try:
            run.wait_under_cap()
            while batch := run.next_batch(up_to):
                if (pause := run.state.retry_at - time.time()) > 0:
                    return pause
                run.claim()
                if not may_send(part):
                    raise NoModel("it was said to another model")
                run.send(*run.within_cap(batch))
                run.merge()
            if run.state.needs:  # what it was for has been taken back
                progress.update(store, part.sessions[0], lambda row: replace(row, needs=0))
        except _Overtaken:
            return None
        except AtCap as cap:
            run.hold(cap)
            raise
        except NoModel:
            if not run.update(lambda row: replace(row, waiting=True)) or part is chain.parts[-1]:
                return None
        except Exception as error:  # whatever the provider's client raises
            return run.fail(error)
    if 0 < progress.get(store, session_id).due_to <= up_to:
        progress.update(store, session_id, lambda row: replace(row, due_to=row.due_to if row.due_to > up_to else 0))
    return None


def _unsent(home: Home, part: Part) -> Iterator[Message]:
    """What was said and has not been sent, with the tool output between, which never is."""
    first = part.sessions[0]
    with home.database() as database:
        for message in history.read_later(database, part, progress.get(home.store, first).extracted_to):
            if message.steered or message.overheard or history.opens_like_a_seed(message.text):
                continue  # a tool could imitate a steer, and a copied seed quotes the assistant too
            is_said = message.role in ("user", "assistant") and message.text.strip()
            if message.role == "tool" or (is_said and not progress.was_sent(home.store, first, message)):
                yield message


def _ends(batch: Sequence[Message]) -> list[int]:
    """Where `batch` may be split, so that a proposal stays with its answer."""
    return [at + 1 for at, message in enumerate(batch[:-1]) if message.role == "user"]


def _estimate(instructions: str, material: str) -> int:
    return tokens(instructions + material) + _ANSWER_TOKENS


class _Run:
    """The extraction of one part. It writes only while its claim stands, so a late answer brings nothing back."""

    def __init__(self, home: Home, chain: Chain, part: Part, ask: Ask) -> None:
        self._home, self._store, self._chain, self._part, self._ask = home, home.store, chain, part, ask
        self._first, self._claim = part.sessions[0], secrets.token_hex(8)
        self.state = progress.get(self._store, self._first)
        self.room = 0  # the tokens that the last batch may be sent in

    def next_batch(self, up_to: int) -> list[Message]:
        is_open = self._part is self._chain.parts[-1]
        if is_open and not up_to:
            return []
        self.state = progress.get(self._store, self._first)
        limit = BATCH_TOKENS >> min(self.state.failures // 2, _MOST_HALVINGS)  # a slow model may manage less
        batch: list[Message] = []
        size = output = 0
        for message in _unsent(self._home, self._part):
            if is_open and message.id > up_to:
                break
            if message.role == "tool":
                output += len(message.text) // 4
                continue
            batch.append(message)
            size += tokens(message.text)
            self.room = max(_LEAST_ROOM, min(int(_SENT_SHARE * (size + output)), limit // 2))
            # End on a user's message where possible, so that a proposal stays with its answer.
            if size >= (limit if message.role == "user" else limit * 5 // 4):
                return batch
        while is_open and batch and batch[-1].role != "user":
            batch.pop()
        return batch

    def claim(self) -> None:
        with self._store.writing():
            is_known = sessions.get(self._store, self._chain.tip).updated_at
            if not is_known or progress.get(self._store, self._first).extracted_to != self.state.extracted_to:
                raise _Overtaken
            progress.update(self._store, self._first, lambda row: replace(row, claim=self._claim))

    def update(self, change: Callable[[Progress], Progress]) -> bool:
        """Change the part's row, and return whether the claim still stood."""
        with self._store.writing():
            if stands := progress.get(self._store, self._first).claim == self._claim:
                progress.update(self._store, self._first, change)
        return stands

    def fail(self, error: Exception) -> float:
        pause: float = min(_FIRST_PAUSE * 2 ** min(self.state.failures, 20), _LONGEST_PAUSE)
        pause = min(model.asked_wait(error) or pause, _LONGEST_ASKED)
        # The type alone: a provider's message may quote the chat.
        log.warning("Decisions were not extracted (%s); next try in %d s", type(error).__name__, pause)
        self.update(lambda row: replace(row, failures=row.failures + 1, retry_at=time.time() + pause, waiting=False))
        return pause

    def wait_under_cap(self) -> None:
        """Raise AtCap without reading anything, unless the call is one that no day has room for: it may be undone."""
        needs, cap = self.state.needs, self._home.settings("").daily_tokens
        if needs and needs > spending.left_today(self._home) and not (cap and needs > cap):
            raise AtCap(needs)

    def hold(self, cap: AtCap) -> None:
        """If the cap came between a bad answer and its second try, that counts, or each day would go the same way."""
        failed = isinstance(cap.__context__, Refused | Unreadable)
        if failed or cap.needs != self.state.needs:
            self.update(lambda row: replace(row, needs=cap.needs, failures=row.failures + failed, waiting=False))

    def within_cap(self, batch: Sequence[Message]) -> tuple[Sequence[Message], int]:
        """As much of `batch` as today's cap has room for, but at least one message of the user's; and its room."""
        left, room = spending.left_today(self._home) >> min(self.state.failures, _MOST_HALVINGS), self.room
        while self._home.settings("").daily_tokens is not None and (ends := _ends(batch)):
            if _estimate(findings.INSTRUCTIONS, self._material(batch, room)[0]) <= left:
                break
            batch, room = batch[: ends[(len(ends) - 1) // 2]], max(room // 2, _LEAST_ROOM)
        return batch, room

    def _material(self, batch: Sequence[Message], room: int) -> tuple[str, str]:
        """What the model is sent of `batch`, and the digest before it."""
        so_far = replace(self._chain, parts=self._chain.parts[: self._chain.parts.index(self._part) + 1])
        earlier = "".join(each.text for each in digests.of_chain(self._store, so_far)[-1:])
        known = decisions.current(self._store, self._chain)
        shown = [evidence.without_files(message, self._home.path) for message in batch]
        return findings.material(shown, known, earlier, room), earlier

    def send(self, batch: Sequence[Message], room: int, halvings: int = 0) -> None:
        """Extract from `batch`. If it is refused or its answer is cut short, try its halves, and skip what still is."""
        material, earlier = self._material(batch, room)
        try:
            self._record(batch, self._call(material), earlier)
        except (Refused, Unreadable) as error:
            ends = _ends(batch)
            can_halve = bool(ends) and halvings < _MOST_HALVINGS
            is_too_long = can_halve and isinstance(error, _CutShort)
            if isinstance(error, Unreadable) and not is_too_long and self.state.failures + 1 < _UNREADABLE_TRIES:
                raise
            if not halvings:  # an empty account or a wrong model name is refused too, and is not this batch's fault
                self._call(self._material([], room)[0])
            if can_halve:
                middle = ends[len(ends) // 2]
                self.send(batch[:middle], room // 2, halvings + 1)
                self.send(batch[middle:], room // 2, halvings + 1)
            else:
                log.warning("Skipped %d messages that the extracting model refuses (%s)", len(batch), error)
                self._record(batch, None, earlier)

    def merge(self) -> None:
        """Merge old digests if they have outgrown their room. After a failure, the next stretch tries again."""
        if not (run := digests.to_merge(digests.of_chain(self._store, self._chain))):
            return
        material = findings.merging(run)
        try:
            text = evidence.tidied(self._call(material, findings.MERGING).summary, material)
        except (Refused, Unreadable, AtCap):
            return
        with self._store.writing():
            shown = digests.of_chain(self._store, self._chain)  # one may have been taken back meanwhile
            if 0.1 < len(text) / sum(len(each.text) for each in run) < 0.8 and all(each in shown for each in run):
                digests.merge(self._store, run, text)

    def _call(self, material: str, instructions: str = findings.INSTRUCTIONS) -> Findings:
        if progress.get(self._store, self._first).claim != self._claim:
            raise _Overtaken
        reserved = _estimate(instructions, material)
        day = spending.reserve(self._home, reserved)
        try:
            answer = self._ask(instructions, material)
        except Exception as error:
            if not model.may_be_billed(error):
                spending.settle(self._store, self._chain.tip, day, reserved)
            raise
        spent = answer.tokens_in + answer.tokens_out
        spending.settle(self._store, self._chain.tip, day, reserved, spent, answer.usd)
        if not self.update(lambda row: replace(row, calls=row.calls + 1, tokens=row.tokens + spent, needs=0)):
            raise _Overtaken
        activity.record(self._store, "", self._first, "extraction", spent)
        if answer.is_cut_short:
            raise _CutShort("the answer was cut short")
        return findings.parse(answer.text)

    def _record(self, batch: Sequence[Message], found: Findings | None, earlier: str) -> None:
        """Store what the transcript supports of `found`, which is None for a batch that is skipped."""
        home, store, last, tip = self._home, self._store, batch[-1], self._part.sessions[-1]
        every = decisions.everything(store, self._chain)
        with home.database() as database:
            # Tool output from before the batch counts too: the assistant may repeat a page some turns later.
            since = [0, 0, *(each.last_id for each in digests.of_sessions(store, self._part.sessions))][-2]
            around = history.read_later(database, self._part, since)
            checked = evidence.check(found or Findings(items=[]), batch, every, earlier, around, home.path)
            chain = history.chain_of(store, database, self._chain.tip)
            first_row = database.row_span(last.session_id)[0]
        if last.id in chain.undone or not 0 < first_row <= last.id:
            raise _Overtaken
        skipped = int(found is None)
        with store.writing():
            done = self.update(
                lambda row: replace(
                    row, extracted_to=last.id, failures=0, retry_at=0.0, waiting=False, skipped=row.skipped + skipped
                )
            )
            if not done:
                raise _Overtaken
            for supported in checked.decisions:
                signed = replace(supported, decision=decisions.with_author(store, supported.decision))
                known = [decisions.with_author(store, each) for each in decisions.everything(store, chain)]
                if decision := evidence.place(signed, batch, known, every):
                    decisions.add(store, chain, decision, progress.source_of(supported.source))
            progress.note_sent(store, self._first, batch, digests.add(store, tip, checked.digest, batch))
            # Only a change in the newest messages is a reason to hand off now.
            changed = time.time() if found and found.topic_changed and earlier else 0.0
            progress.update(store, tip, lambda row: replace(row, topic_changed_at=changed))
            progress.update(store, last.session_id, lambda row: replace(row, first_row=row.first_row or first_row))
        for later in sessions.descending(store, self._part.sessions) if checked.decisions else ():
            if sessions.get(store, later).began == "fork":  # now, or a `forget` here would reach that chat too
                with home.database() as database:
                    decisions.catch_up(store, history.chain_of(store, database, later))
        # A digest concerns only the prompts of later sessions.
        if checked.decisions or self._part != chain.parts[-1] or sessions.following(store, self._part.sessions):
            home.changes.note()
