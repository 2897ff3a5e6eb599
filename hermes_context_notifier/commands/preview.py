"""What a handoff would carry and leave, for every front end."""

import dataclasses
from dataclasses import dataclass

from .. import history
from ..carry.record import Carry
from ..handoff import todos
from ..handoff.plan import Request, make_plan, measure
from ..home import Home
from ..host import work_state
from ..host.work_state import LiveWork
from ..usage.contents import contents_of


@dataclass(frozen=True)
class Preview:
    """A handoff that has not happened. Sizes are in tokens, and all text is masked."""

    title: str
    size_before: int
    size_after: int  # estimated
    text: str  # what the new session would be given
    carry: Carry  # the counts of what goes, and of the totals
    masked: int  # secrets
    open_todos: int
    goes_along: list[str]  # of work_state.STANDING
    stays: list[str]  # of "approvals" and "yolo"
    messages_left: int  # users'
    replies_left: int
    decisions_left: int
    tool_output: int  # in the session now; only the lines that the work has used go
    ledger_is_behind: bool
    is_shared: bool  # several people write in the session


def preview_of(home: Home, session_id: str, live: LiveWork | None = None, platform: str = "") -> Preview:
    """Plan the session's handoff, and change nothing. Without `live`, the work is what the transcript shows."""
    live = live or LiveWork()
    with home.database() as database:
        weight, chain = measure(home, database, session_id)
        if live.todos is None and (handed := todos.to_restore(home.store, database, chain.parts[-1])):
            live = dataclasses.replace(live, todos=tuple(handed))
        request = Request(platform=platform, live=live)
        plan = make_plan(home, database, weight, chain, request, history.read(database, chain.parts))
        contents = contents_of(home, database, weight)
    carry = plan.carry
    return Preview(
        title=plan.title,
        size_before=weight.reading.used,
        size_after=plan.size,
        text=plan.seed,
        carry=carry,
        masked=plan.masked,
        open_todos=todos.count_open(plan.todos),
        goes_along=[kind for kind in work_state.STANDING if getattr(live, kind)],
        stays=["approvals"] * live.has_approvals + ["yolo"] * live.has_yolo,
        messages_left=carry.user_omitted,
        replies_left=carry.assistant_total - carry.assistant_carried,
        decisions_left=len(plan.decisions) - carry.decisions,
        tool_output=contents.tool_output,
        ledger_is_behind=plan.ledger_is_behind,
        is_shared=weight.session.shared,
    )
