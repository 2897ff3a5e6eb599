"""Each conversation's choices about notices and automatic handoff, and what it has been told."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..history import conversations, sessions
from ..store import Store, Table
from .policy import Cycle


@dataclass(frozen=True)
class NoticeState:
    """A conversation's row."""

    key: str
    mode: str = "on"  # or "quiet", "mute"
    auto: int | None = None  # the conversation's own choice, if it has made one
    cycle: str = "{}"  # a Cycle as JSON
    compaction: str = ""  # the last compaction mark that was announced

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
forget_conversations = _TABLE.delete
forget_sessions = _AUTO.delete


def set_mode(store: Store, key: str, mode: str) -> None:
    """Choose all notices ("on"), one per emoji ("quiet") or none ("mute")."""
    _update(store, key, lambda row: replace(row, mode=mode))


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
