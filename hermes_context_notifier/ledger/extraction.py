"""Sends a chain's new messages to the extracting model, in batches and each once."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from .. import history
from ..history import Chain, Part
from ..home import Home
from ..host.model import Answer
from ..text.transcript import Message
from . import decisions as ledger
from . import findings, progress
from .findings import Batch

log = logging.getLogger(__name__)

Ask = Callable[[str, str], Answer]

BATCH_CHARACTERS = 32_000
_TOOL_OUTPUT_CHARACTERS = 4_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 30.0, 6 * 3600.0


def extract(home: Home, session_id: str, ask: Ask, *, at_least: int | None = 0) -> float | None:
    """Bring the ledger up to date. After a failure, returns the seconds until the next try.

    The newest messages wait until there are `at_least` characters of them, and the last reply waits
    for the user's answer to it. With None, only earlier sessions are read.
    """
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
    for part in chain.parts:
        is_open = part is chain.parts[-1]
        if is_open and at_least is None:
            break
        while batch := _next_batch(home, part, at_least if is_open and at_least else 0, is_open):
            state = progress.get(home.store, part.sessions[0])
            if state.retry_at > time.time():
                return state.retry_at - time.time()
            try:
                _extract_batch(home, chain, part, batch, ask)
            except Exception as error:  # whatever the provider's client raises
                pause: float = min(_FIRST_PAUSE * 2 ** min(state.failures, 20), _LONGEST_PAUSE)
                # The type alone: a provider's message may quote the chat.
                log.warning("Decisions were not extracted (%s); next try in %d s", type(error).__name__, pause)
                _note_failure(home, state.session_id, pause)
                return pause
    return None


def _note_failure(home: Home, session_id: str, pause: float) -> None:
    retry_at = time.time() + pause
    progress.update(home.store, session_id, lambda row: replace(row, failures=row.failures + 1, retry_at=retry_at))


def is_behind(home: Home, chain: Chain) -> bool:
    """Whether the chain has a user's message that the model has not seen."""
    return any(message.role == "user" for part in reversed(chain.parts) for message in _unsent(home, part))


def _unsent(home: Home, part: Part) -> Iterator[Message]:
    first = part.sessions[0]
    with home.database() as database:
        for message in history.read_later(database, part, progress.get(home.store, first).extracted_to):
            if message.role == "tool":
                yield message
            elif message.steered or message.text.startswith(history.SEED_OPENINGS):
                continue  # a tool could imitate a steer, and a copied seed quotes the assistant too
            elif message.role in ("user", "assistant") and message.text.strip():
                # `/retry` gives every row a new id, so the position alone is not enough.
                sql = "SELECT 1 FROM extracted WHERE session_id = ? AND digest = ?"
                if not home.store.rows(sql, first, _digest(message)):
                    yield message


def _next_batch(home: Home, part: Part, at_least: int, is_open: bool) -> Batch | None:
    said: list[Message] = []
    output: list[str] = []
    size = output_size = 0
    for message in _unsent(home, part):
        if message.role == "tool":
            output.append(message.text)
            output_size += len(message.text)
            continue
        said.append(message)
        size += findings.sent_length(message)
        # End on a user's message where possible, so that a proposal stays with its answer.
        full = size >= (BATCH_CHARACTERS if message.role == "user" else 2 * BATCH_CHARACTERS)
        if full or output_size >= _TOOL_OUTPUT_CHARACTERS:
            return Batch(said, output)
    while is_open and said and said[-1].role != "user":
        said.pop()
    return Batch(said, output) if said and size >= at_least else None


def _extract_batch(home: Home, chain: Chain, part: Part, batch: Batch, ask: Ask) -> None:
    store, first, last = home.store, part.sessions[0], batch.messages[-1]
    earlier = progress.summary_of(store, chain.sessions[: chain.sessions.index(part.sessions[-1]) + 1])
    answer = ask(findings.INSTRUCTIONS, findings.material(batch, ledger.current(store, chain), earlier))
    state, spent = progress.get(store, first), answer.tokens_in + answer.tokens_out
    progress.update(store, first, lambda row: replace(row, calls=row.calls + 1, tokens=row.tokens + spent))
    found = findings.parse(answer.text)
    summary = findings.checked_summary(found, batch, earlier)
    added = []
    with store.writing():
        if progress.get(store, first).extracted_to != state.extracted_to:
            return  # another process got there first
        for item in findings.items_of(found):
            if decision := findings.check(item, batch, ledger.current(store, chain)):
                added.append(ledger.add(store, chain, decision))
        for message in batch.messages:
            store.execute("INSERT OR IGNORE INTO extracted VALUES (?, ?)", first, _digest(message))
        progress.update(store, first, lambda row: replace(row, extracted_to=last.id, failures=0, retry_at=0.0))
        # Only a change in the newest messages is a reason to hand off now.
        changed = time.time() if found.topic_changed and earlier else 0.0
        progress.update(store, part.sessions[-1], lambda row: replace(row, summary=summary, topic_changed_at=changed))
    if added:
        home.changes.note(("decisions", chain.root))
    home.changes.note(("summary", first))


def _digest(message: Message) -> bytes:
    text = f"{message.role} {message.timestamp} {message.text}"
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=12).digest()
