"""Decides when the extracting model is called, and calls it in the background."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .. import history
from ..core.jobs import Jobs
from ..history import Part, sessions
from ..home import Home
from ..host import model
from ..logs import report
from . import extraction, findings, progress, rewrites

# Percent of the wall. We extract at the first notice, at each of these, and at the compaction, and never in between.
_STEPS = (75, 90)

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
    """Start whatever extraction is due now that a turn has ended. It blocks on the databases, never on a model."""
    home, store = target.home, target.home.store
    if progress.get(store, target.session_id).first_row:
        with home.database() as database:
            rewrites.sync(home, database, history.chain_of(store, database, target.session_id))
    mode = home.settings(target.platform).extract
    if mode == "off":
        return
    state = _note_turn(target, pressure, is_due=mode == "every_turn")
    if state.due_to or state.summary_told or sessions.get(store, target.session_id).began == "handoff":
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


def _note_turn(target: Target, pressure: Pressure, *, is_due: bool = False) -> progress.Progress:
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


def _start(target: Target, up_to: int) -> None:
    """The job keeps to the rows that exist now: by the time that it runs, the chat may have another model."""
    home, session_id, route = target.home, target.session_id, target.route

    def ask(instructions: str, material: str) -> model.Answer:
        return model.ask(instructions, material, route, findings.SCHEMA)

    def may_send(part: Part) -> bool:
        if session_id in part.sessions or model.is_chosen():
            return True
        return route is not None and _endpoint_of(home, part) in ("", model.endpoint(route.get("base_url")))

    def job() -> float | None:
        if not sessions.get(home.store, session_id).updated_at:
            return None  # it has been forgotten meanwhile
        return extraction.extract(home, session_id, ask, up_to=up_to, may_send=may_send)

    _jobs.submit((home.path, target.key), job)


def _endpoint_of(home: Home, part: Part) -> str:
    """The server that an earlier session last talked to, by our record or else by Hermes'."""
    if ours := progress.get(home.store, part.sessions[-1]).endpoint:
        return ours
    with home.database() as database:
        session = database.session(part.sessions[-1])
    return model.endpoint(session.base_url if session else "")
