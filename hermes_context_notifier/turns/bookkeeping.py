"""What is stored after a turn. All of it blocks, so in a gateway it runs off the turn's thread."""

from datetime import datetime

from .. import continuity, ledger, recall
from ..handoff import state
from ..history import SEED_OPENINGS, conversations, sessions, without_gauges
from ..host import content
from ..logs import reported
from ..notices import tracking
from ..notices.tracking import Due
from ..prompt.prompting import continuity_limits
from ..text.touched_files import paths_touched
from .turn import Turn


def record(turn: Turn, effort: dict[str, object] | None = None) -> None:
    """`effort` is the conversation's /reasoning choice."""
    home = turn.home
    with reported("Reading the settings"):
        home.refresh()
    with reported("Writing the continuity file"):
        _write_continuity(turn)
    with reported("Recording the turn"), home.store.writing():
        state.follow_effort(home.store, turn.key, turn.session_id, effort)
        conversations.touch(home.store, turn.key, platform=turn.platform, session_id=turn.session_id)
        sessions.touch(home.store, turn.session_id, turn.key)


def assess(turn: Turn, offer: str, *, stays_running: bool = True) -> Due:
    """What the user is to be told. Starts the background work, in a process that will live to finish it."""
    home, reading, due = turn.home, turn.reading, Due()
    settings = home.settings(turn.platform)
    if reading:
        due = tracking.track(
            home, turn.key, turn.platform, reading, offer=offer, offers_only=not turn.in_gateway, peak=turn.peak
        )
    if not stays_running:
        return due
    pressed = bool(reading and tracking.under_pressure(reading, settings))
    if pressed or due.compacted or recall.is_indexed(home.store, turn.session_id):
        recall.index_soon(home, turn.key, turn.session_id)
    ledger.after_turn(
        ledger.Target(home, turn.key, turn.platform, turn.session_id, turn.route),
        ledger.Pressure(reading.share if reading else 0, pressed, due.new_bucket, due.compacted),
    )
    return due


def _write_continuity(turn: Turn) -> None:
    place = turn.place
    settings = turn.home.settings(place.platform)
    words = content.words_of(content.text_of(turn.user), shared=True)
    if not settings.continuity or turn.reply is None or not words.text or words.text.startswith(SEED_OPENINGS):
        return
    user = without_gauges(f"[{words.speaker}] {words.text}" if words.speaker else words.text)
    paths = paths_touched(content.last_turns_calls(turn.messages))
    exchange = continuity.CompletedTurn(
        turn.session_id, turn.model, user, content.text_of(turn.reply), paths, datetime.now()
    )
    continuity.record(continuity.locations_of(turn.home), place, continuity_limits(settings), exchange)
