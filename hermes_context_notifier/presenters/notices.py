"""The text of what nobody asked for: notices, and the lines after a compaction or a reset."""

from ..messages import Catalogue, Phrase
from ..messages.numbers import size
from ..notices.policy import Notice, emoji_of
from ..notices.tracking import Announcement, CarriedOver, Compaction
from ..usage.readings import Reading


def announcement(words: Catalogue, due: Announcement, offer: Phrase, *, says_how_to_mute: bool = False) -> str:
    """The text of `due`. `offer` says how to hand off here."""
    if isinstance(due, CarriedOver):
        return words("notice.carried_over", decisions=Phrase("count.decisions", count=due.decisions))
    return _compaction(words, due) if isinstance(due, Compaction) else _notice(words, due, offer, says_how_to_mute)


def gauge(words: Catalogue, percent: int, reading: Reading, basis: str) -> str:
    model = " ".join(filter(None, (reading.model.rstrip("/").rpartition("/")[2], reading.effort)))
    figures = {"percent": percent, "used": size(reading.used), "limit": size(reading.limit(basis))}
    return words("usage.gauge_with_model" if model else "usage.gauge", emoji=emoji_of(percent), model=model, **figures)


def outlook(words: Catalogue, reading: Reading, turns_left: int | None) -> str:
    limits = reading.limits
    if reading.is_limited_by_messages:
        return words("usage.message_limit", limit=limits.messages, rows=reading.messages)
    return words(
        "usage.wall" if limits.compacts else "usage.limit",
        wall=size(limits.wall),
        window=Phrase("notice.window", window=size(limits.window)) if limits.window != limits.wall else "",
        forecast=Phrase("notice.forecast", turns=Phrase("count.turns", count=turns_left)) if turns_left else "",
    )


def _notice(words: Catalogue, due: Notice, offer: Phrase, says_how_to_mute: bool) -> str:
    first = gauge(words, due.bucket, due.reading, due.once_sent.basis)
    sentences = (
        outlook(words, due.reading, due.turns_left),
        words("notice.good_time", reasons=due.reasons) if due.reasons else "",
        words.render(offer) if due.offer else "",
        words("notice.how_to_mute") if says_how_to_mute and due.is_first_offer else "",
    )
    return f"{first}\n{' '.join(filter(None, sentences))}" if due.explains else first


def _compaction(words: Catalogue, due: Compaction) -> str:
    things = [Phrase("notice.a_summary"), Phrase("count.messages", count=due.messages)]
    things += [Phrase("count.decisions", count=due.decisions)] if due.decisions else []
    kept = Phrase("common.and", first=things[:-1], last=things[-1])
    key = "usage.compacted" if due.before > due.after else "usage.compacted_to"
    return words(key, before=size(due.before), after=size(due.after), kept=kept)
