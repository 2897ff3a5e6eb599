"""What is stored after a turn. All of it blocks, so in a gateway it runs off the turn's thread."""

import json
from datetime import datetime

from ..errors import reported
from ..history import SEED_OPENINGS, without_gauges
from ..host import content
from ..memory import continuity, upkeep
from ..notices import tracking
from ..notices.tracking import Due
from ..paths import paths_touched
from .prompting import continuity_limits
from .turn import Turn


def record(turn: Turn, effort: dict[str, object] | None = None) -> None:
    """`effort` is the conversation's /reasoning choice."""
    home = turn.home
    with reported("Reading the settings"):
        home.refresh()
    with reported("Writing the continuity file"):
        _write_continuity(turn)
    with reported("Recording the turn"), home.store.writing():
        # Kept only for a continuation: any other session loses it on a restart, as Hermes intends.
        continued = effort and home.store.conversation(turn.key).effort is not None
        continued = continued or (effort and home.store.session(turn.session_id).began == "handoff")
        kept = json.dumps(effort) if continued else None
        home.store.update_conversation(turn.key, platform=turn.platform, session_id=turn.session_id, effort=kept)
        home.store.update_session(turn.session_id, conversation=turn.key)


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
    pressed = due.compacted or bool(reading and tracking.under_pressure(reading, settings))
    state = home.store.session(turn.session_id)
    is_long = state.began == "handoff" or bool(state.summary_told)
    if pressed or state.indexed_to:
        upkeep.index_soon(home, turn.key, turn.session_id)
    if settings.extract == "every_turn" or (settings.extract == "pressure" and (pressed or is_long)):
        now = settings.extract == "every_turn" or due.new_bucket or due.compacted
        at_least = 0 if now else upkeep.WORTH_A_CALL if pressed else None
        upkeep.extract_soon(home, turn.key, turn.session_id, turn.route, at_least=at_least)
    return due


def _write_continuity(turn: Turn) -> None:
    place = turn.place
    settings = turn.home.settings(place.platform)
    words = content.words_of(content.text_of(turn.user), shared=True)
    if not settings.continuity or turn.reply is None or not words.text or words.text.startswith(SEED_OPENINGS):
        return
    user = without_gauges(f"[{words.speaker}] {words.text}" if words.speaker else words.text)
    paths = paths_touched(content.last_turns_calls(turn.messages))
    exchange = continuity.Turn(turn.session_id, turn.model, user, content.text_of(turn.reply), paths, datetime.now())
    continuity.record(turn.home.locations, place, continuity_limits(settings), exchange)
