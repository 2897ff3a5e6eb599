"""Decides when the extracting model is called, and calls it in the background."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.jobs import Jobs
from ..history import sessions
from ..home import Home
from ..host import model
from ..logs import report
from . import extraction, progress

_WORTH_A_CALL = extraction.BATCH_CHARACTERS // 2

_jobs = Jobs("decision extraction", 2, report)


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


def after_turn(target: Target, pressure: Pressure) -> None:
    """Start whatever extraction is due now that a turn has ended."""
    store, mode = target.home.store, target.home.settings(target.platform).extract
    pressed = pressure.past_threshold or pressure.compacted
    is_long = sessions.get(store, target.session_id).began == "handoff"
    is_long = is_long or bool(progress.get(store, target.session_id).summary_told)
    if mode == "every_turn" or pressed or is_long:
        now = mode == "every_turn" or pressure.new_bucket or pressure.compacted
        _start(target, at_least=0 if now else _WORTH_A_CALL if pressed else None)


def during_turn(target: Target, pressure: Pressure) -> None:
    """Start extraction for a running turn that has just crossed the threshold, or been compacted."""
    _start(target, at_least=0)


def after_handoff(target: Target) -> None:
    """Start extracting what the sessions before the continuation `target` still hold."""
    _start(target, at_least=None)


def _start(target: Target, *, at_least: int | None) -> None:
    def ask(instructions: str, material: str) -> model.Answer:
        return model.ask(instructions, material, target.route)

    home = target.home
    if home.settings(target.platform).extract != "off":
        _jobs.submit(
            (home.path, target.key), lambda: extraction.extract(home, target.session_id, ask, at_least=at_least)
        )
