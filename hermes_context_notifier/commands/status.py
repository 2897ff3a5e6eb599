"""A session's status, for every front end."""

import shlex
from dataclasses import dataclass

from .. import history, ledger
from ..home import Home
from ..host import config
from ..messages import Phrase
from ..notices import policy, state
from ..notices.policy import Cycle
from ..usage.contents import Contents, contents_of
from ..usage.gain import Verdict, verdict
from ..usage.weight import Weight, weigh


@dataclass(frozen=True)
class Status:
    """How full a session is, what to do about it, and what its conversation has chosen."""

    weight: Weight
    verdict: Verdict
    reasons: list[Phrase]
    growth: int | None  # tokens a turn
    turns_left: int | None
    place_in_chain: int
    decisions: int
    costs: ledger.Costs
    notices: str  # "on", "quiet", "mute", or "off" by the settings
    auto_at: int | None
    contents: Contents
    terminal_command: str = ""  # opens the session in a terminal; only for a direct message


def status_of(home: Home, session_id: str, key: str = "", platform: str = "") -> Status:
    """The status of a session. Its conversation and platform are looked up where they are not given."""
    store = home.store
    with home.database() as database:
        weight, chain = weigh(home, database, session_id), history.chain_of(store, database, session_id)
        contents = contents_of(home, database, weight)
    chosen = state.get(store, key or history.sessions.get(store, session_id).conversation)
    settings, reading = home.settings(platform or weight.session.platform), weight.reading
    cycle = Cycle.load(chosen.cycle)
    cycle = cycle if cycle.session_id == session_id else Cycle()
    return Status(
        weight,
        *verdict(reading, weight.gain),
        growth=cycle.growth,
        turns_left=cycle.turns_left(reading.used, reading.limits.wall),
        place_in_chain=len(chain.parts),
        decisions=len(ledger.current(store, chain)),
        costs=ledger.costs(store, chain),
        notices=chosen.mode_under(settings) if settings.notices else "off",
        auto_at=policy.auto_threshold(chosen.auto, settings),
        contents=contents,
    )


def terminal_command(home: Home, session_id: str) -> str:
    """The command that opens the session in a terminal on the gateway's machine, whichever profile is active there.

    It is empty for a profile whose chats a multiplexing 0.19 keeps in the root's database, where no terminal looks.
    """
    if home.database_path.resolve().parent != home.path.resolve():
        return ""
    root = config.root_of(home.path)
    profile = home.path.name if root != home.path else "default" if (root / "profiles").is_dir() else ""
    return shlex.join(["hermes", *(("-p", profile) if profile else ()), "--resume", session_id])
