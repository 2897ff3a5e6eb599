"""What is stored after a turn. It blocks, so in a gateway it runs off the turn's thread."""

import contextlib
import json
import time
from collections.abc import Mapping
from datetime import datetime

from .. import activity, continuity, history, ledger, recall
from ..core.errors import Refusal
from ..handoff import effort
from ..home import Home
from ..host import private
from ..logs import reported
from ..notices import state, tracking
from ..notices.tracking import CarriedOver, Due
from ..text.touched_files import paths_touched
from ..usage import readings
from ..usage.weight import weigh
from .turn import Turn


def finish(turn: Turn, chosen_effort: Mapping[str, object] | None = None, *, stays_running: bool = True) -> Due:
    """Store what `turn` has shown, start the background work, and return what the user is to be told.

    `chosen_effort` is the conversation's /reasoning choice. A process that is about to exit starts no work.
    """
    with turn.home.one_connection():
        return _finish(turn, chosen_effort, stays_running)


def _finish(turn: Turn, chosen_effort: Mapping[str, object] | None, stays_running: bool) -> Due:
    home, store, reading, due = turn.home, turn.home.store, turn.reading, Due()
    with reported("Reading the settings"):
        home.refresh()
    with reported("Writing the continuity file"):
        _write_continuity(turn)
    share, now = reading.share if reading else _estimated_share(turn), time.time()
    with store.writing():
        effort.follow(store, turn.key, turn.session_id, chosen_effort)
        history.conversations.touch(store, turn.key, platform=turn.platform, session_id=turn.session_id, share=share)
        history.sessions.touch(store, turn.session_id, turn.key)
        last = readings.get(store, turn.session_id)
        if reading:
            activity.record(store, turn.key, turn.session_id, "reading", reading.used, reading.limits.wall, now)
        if (missed := private.missed_so_far()) or not turn.in_gateway:  # for `check`
            store.set_note("missed in chats" if turn.in_gateway else "missed in terminals", json.dumps(sorted(missed)))
    if reading:
        due = tracking.track(home, turn.key, turn.platform, reading, offers_only=not turn.in_gateway, peak=turn.peak)
        if due.compacted:
            _note_compaction(turn, last, now)
    if turn.carried_over and turn.in_gateway and state.get(store, turn.key).mode != "mute":
        due.announcements.insert(0, CarriedOver(turn.carried_over))
    if stays_running:
        pressed = bool(reading and tracking.under_pressure(reading, home.settings(turn.platform)))
        if due.compacted or due.new_bucket or recall.is_due(home, turn.session_id, under_pressure=pressed):
            recall.index_soon(home, turn.key, turn.session_id)
        pressure = ledger.Pressure(reading.share if reading else 0, pressed, due.new_bucket, due.compacted)
        ledger.after_turn(turn.ledger_target, pressure)
    return due


def note_new(home: Home, session_id: str, replaced: str | None) -> None:
    """Record that `/new` has begun a chain of its own."""
    with home.store.writing():
        key = history.sessions.get(home.store, replaced or "").conversation
        history.sessions.begin(home.store, session_id, key, "new")
        if key:
            history.conversations.touch(home.store, key, session_id=session_id)
            effort.keep(home.store, key, None)


def _estimated_share(turn: Turn) -> float | None:
    """Ranks a conversation whose turn brought no count."""
    with contextlib.suppress(Refusal), turn.home.database() as database:
        return weigh(turn.home, database, turn.session_id).reading.share
    return None


def _note_compaction(turn: Turn, last: readings.StoredReading, read_at: float) -> None:
    """Record a compaction before the reading that showed it, unless it is known, or older than our first reading."""
    store = turn.home.store
    is_known = readings.get(store, turn.session_id).used_at == last.used_at
    counts = [event.tokens for event in activity.of(store, turn.key) if event.kind == "reading"]
    if not is_known and (len(counts) > 1 or turn.peak > counts[-1]):
        activity.record(store, turn.key, turn.session_id, "compaction", max(turn.peak, *counts[-2:]), at=read_at - 1e-3)


def _write_continuity(turn: Turn) -> None:
    place, user = turn.place, history.said_in_turn(turn.user)
    if not turn.home.settings(place.platform).continuity or turn.reply is None or not user:
        return
    paths = paths_touched(turn.messages.last_turns_calls())
    completed = continuity.CompletedTurn(turn.session_id, turn.model, user, turn.reply, paths, datetime.now())
    still_stands = continuity.still_stands(turn.home, thorough=False)
    continuity.record(continuity.locations_of(turn.home), place, turn.retention, completed, still_stands)
