"""Each conversation's choices about notices and automatic handoff, and what it has been told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..history import conversations, sessions
from ..settings.configuration import Settings
from ..store import Store, Table
from . import buttons, gauges
from .policy import Cycle

Offers = Literal["", "open", "ignored"]


@dataclass(frozen=True)
class NoticeState:
    """A conversation's row."""

    key: str
    mode: str = "on"  # or "quiet", "mute"
    auto: int | None = None  # the conversation's own choice, if it has made one
    cycle: str = "{}"  # a Cycle as JSON
    compaction: str = ""  # the last compaction mark that was announced
    offers: Offers = ""  # since the last handoff or choice: none, made in this cycle, or left until a cycle ended

    def mode_under(self, settings: Settings) -> str:
        """The mode in force: a conversation that has ignored a cycle's offers is as quiet."""
        return "quiet" if self.mode == "on" and self.offers == "ignored" and settings.tidy else self.mode

    @property
    def has_chosen(self) -> bool:
        """Whether someone has changed a default here."""
        return self.mode != "on" or self.auto is not None


@dataclass(frozen=True)
class _AutoHandoff:
    session_id: str
    ruled_out: int = 0


_TABLE, _AUTO = Table("notice_state", NoticeState), Table("auto_handoff", _AutoHandoff)
get = _TABLE.get


def forget_conversations(store: Store, keys: Sequence[str]) -> None:
    """Remove these conversations' choices, gauges and buttons."""
    for forget in (_TABLE.delete, gauges.forget, buttons.forget):
        forget(store, keys)


def forget_sessions(store: Store, session_ids: Sequence[str]) -> None:
    """Remove what is stored of these sessions."""
    _AUTO.delete(store, session_ids)
    buttons.forget_sessions(store, session_ids)


def set_mode(store: Store, key: str, mode: str) -> None:
    """Choose all notices ("on"), one per emoji ("quiet") or none ("mute")."""
    _update(store, key, lambda row: replace(row, mode=mode, offers=""))


def note_offers(store: Store, key: str, offers: Offers) -> None:
    """Record what has become of the conversation's offers. Once ignored, they are so until this is given ""."""
    _update(store, key, lambda row: row if offers and row.offers == "ignored" else replace(row, offers=offers))


def set_auto(store: Store, key: str, on: bool) -> None:
    """Choose whether the conversation hands off unasked."""
    _update(store, key, lambda row: replace(row, auto=int(on)))


def set_cycle(store: Store, key: str, cycle: Cycle) -> None:
    """Record what the conversation has been told."""
    _update(store, key, lambda row: replace(row, cycle=cycle.dump()))


def set_compaction(store: Store, key: str, mark: str) -> None:
    """Record that the compaction `mark` needs no further announcing."""
    _update(store, key, lambda row: replace(row, compaction=mark))


def allow_auto(store: Store, session_id: str, allowed: bool) -> None:
    """Say whether this session may be handed off unasked."""
    with store.writing():
        sessions.touch(store, session_id)
        _AUTO.put(store, _AutoHandoff(session_id, int(not allowed)))


def allows_auto(store: Store, session_id: str) -> bool:
    """Whether this session may be handed off unasked."""
    return not _AUTO.get(store, session_id).ruled_out


def _update(store: Store, key: str, change: Callable[[NoticeState], NoticeState]) -> None:
    with store.writing():
        conversations.touch(store, key)
        _TABLE.update(store, key, change)
