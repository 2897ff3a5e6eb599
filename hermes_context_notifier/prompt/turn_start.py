"""What is added to a user's message before the model sees it. The system prompt is never touched."""

from collections.abc import Sequence
from typing import NamedTuple

from .. import continuity, history
from ..core.bounded_dict import BoundedDict
from ..core.changes import Key
from ..handoff import todos
from ..history import conversations, sessions
from ..home import Home
from ..host.database import Database
from ..host.requests import AgentMessages
from ..ledger import reminder
from ..logs import reported
from ..turns.turn import Turn
from . import asking

ROOM = 9_900  # characters; past 10,000 Hermes shows the model only a preview


class _CompletePrompt(NamedTuple):
    """The last time that a session's prompt was found to lack nothing."""

    agent: tuple[int, int | None]  # which, and how often it had compacted
    prompt_length: int
    chain: history.Chain
    moment: int

    def still_holds(self, home: Home, agent: tuple[int, int | None], prompt_length: int) -> bool:
        summaries: list[Key] = [("summary", part.sessions[0]) for part in self.chain.parts[:-1]]
        return (
            agent == self.agent
            and agent[1] is not None
            and prompt_length > self.prompt_length
            and not home.changes.since(self.moment, [("decisions", self.chain.root), *summaries])
        )


class Prompter:
    """Gives a starting turn what its prompt lacks: decisions, the last exchanges, and a moved to-do list."""

    def __init__(self) -> None:
        self.begun_with_new: BoundedDict[str, bool] = BoundedDict(1000)
        self._served: BoundedDict[str, str] = BoundedDict(
            10_000
        )  # each conversation's last session, since this process began
        self._complete: BoundedDict[str, _CompletePrompt] = BoundedDict(10_000)

    def context(self, turn: Turn, prompt: AgentMessages, added: Sequence[str], is_first: bool) -> str:
        """The text to add, given the prompt and what is `added` to each request. Most turns touch no file."""
        home, running = turn.home, (turn.agent.identity if turn.agent else 0, turn.compactions_before)
        last, now = self._complete.pop(turn.session_id), home.changes.now()
        parts: list[str]
        chain: history.Chain | None
        if last and not is_first and last.still_holds(home, running, len(prompt)):
            parts, chain = [], last.chain
        else:
            parts, chain = self._lacking(turn, [*prompt.user_texts(), *added], is_first)
        self._served[turn.key] = turn.session_id
        if chain and not parts:  # otherwise look again next turn: this one may fail, or some may not have fitted
            self._complete[turn.session_id] = _CompletePrompt(running, len(prompt), chain, now)
        return "\n\n".join(filter(None, [*parts, asking.hint(turn)]))

    def _lacking(self, turn: Turn, prompt: Sequence[str], is_first: bool) -> tuple[list[str], history.Chain | None]:
        home, place = turn.home, turn.place
        settings = home.settings(place.platform)
        began, decisions = "new" if self.begun_with_new.get(turn.session_id) else "", ""
        room = ROOM - asking.LONGEST_HINT
        chain = since_new = None
        with reported("Reading the decisions"), home.database() as database:
            if is_first and not began:
                began = _beginning(turn, database, self._served.get(turn.key))
            chain = history.chain_of(home.store, database, turn.session_id)
            since_new = chain.sessions if "new" in (began, chain.parts[0].began) else None
            lacking = reminder(
                home,
                database,
                chain,
                [{"role": "user", "content": text} for text in prompt],
                room * 3 // 4 if is_first else room,
            )
            decisions = lacking.text
            if turn.agent and (listed := todos.to_restore(home.store, database, chain.parts[-1])) is not None:
                turn.agent.set_todos(listed)
            turn.carried_over = lacking.decisions if began == "reset" else 0
        recent = ""
        if is_first and settings.continuity:
            recent = continuity.injection(
                continuity.locations_of(home),
                place,
                turn.retention,
                exchanges=began != "new" or settings.continuity_after_new,
                room=room - len(decisions),
                only_from=None if settings.continuity_after_new else since_new,
                stands=continuity.still_stands(home),
            )
        return [part for part in (recent, decisions) if part], chain


def _beginning(turn: Turn, database: Database, last_served: str | None) -> str:
    """How an empty session came about. An automatic reset fires no hook, so it is linked to its chain here."""
    store = turn.home.store
    if began := sessions.get(store, turn.session_id).began:
        return began
    last = conversations.get(store, turn.key).session_id
    previous = database.session(database.newest_in_lineage(last)) if last and last != turn.session_id else None
    if previous is None:
        return ""
    never_used = sessions.get(store, previous.id).began == "new" and not database.row_span(previous.id)[0]
    # An overflow ends a session as `/new` does, but we would have heard of a `/new` since we served it.
    overflowed = previous.end_reason == "session_reset" and last_served in database.lineage(previous.id)
    closed_elsewhere = turn.in_gateway and previous.end_reason == "cli_close"  # by a terminal that had resumed it
    if never_used or not (previous.ended_by_itself or overflowed or closed_elsewhere):
        return "new" if never_used or previous.end_reason == "session_reset" else ""
    sessions.begin(store, turn.session_id, turn.key, "reset", previous.id)
    return "reset"
