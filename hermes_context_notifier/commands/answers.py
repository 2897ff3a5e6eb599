"""The commands that only read or set something, for chats and terminals alike. Each blocks, and returns the reply."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import history, ledger
from ..core.errors import Refusal
from ..home import Home
from ..messages.numbers import size
from ..notices import policy, state, wording
from ..notices.policy import Cycle
from ..notices.wording import count
from ..text.transcript import clip
from ..usage import gain
from ..usage.weight import weigh
from .grammar import Command

HELP = """\
{word}: continue in a fresh session
{word}: <task>: the same, then start the task
{word} undo: back to the earlier session
{word} status: how full this session is
{word} decisions: what is settled
{word} forget <n>: drop a decision
{word} remember: <text>: add one
{word} export: the transcript as a file
{word} mute, quiet, unmute: no notices, fewer, all
{word} auto on, auto off: hand off unasked
{word} help: this list"""

_MODES = {
    "mute": ("mute", '🔕 No more notices here. "{word}" still works, and "{word} unmute" brings them back.'),
    "quiet": ("quiet", "🔉 Fewer notices here: one each for 📏, ⚠️ and 🚨."),
    "unmute": ("on", "🔔 Notices are back to normal here."),
}
_MOST_LISTED = 60


@dataclass(frozen=True)
class Asker:
    home: Home
    key: str
    platform: str
    session_id: str | None
    name: str
    quote: Callable[[str], str]
    word: str = "handoff"


def answer(asker: Asker, command: Command) -> str:
    store, verb = asker.home.store, command.verb
    if verb in (*_MODES, "auto on", "auto off"):
        history.conversations.touch(store, asker.key, platform=asker.platform)
    if verb in ("help", "unknown"):
        lines = HELP.format(word=asker.word).replace("<", "‹").replace(">", "›").splitlines()
        listed = "\n".join("• {} — {}".format(*line.rsplit(": ", 1)) for line in lines)
        return listed if verb == "help" else f"That is not one of my commands:\n{listed}"
    if verb in _MODES:
        mode, reply = _MODES[verb]
        state.set_mode(store, asker.key, mode)
        turned_off = verb != "mute" and not asker.home.settings(asker.platform).notices and asker.word == "handoff"
        return reply.format(word=asker.word) + (" The settings turn them off on this platform." if turned_off else "")
    if verb in ("auto on", "auto off"):
        return _set_auto(asker, verb == "auto on")
    if asker.session_id is None:
        raise Refusal("nothing has been said in this session yet")
    if verb == "status":
        return _status(asker, asker.session_id)
    with asker.home.database() as database:
        chain = history.chain_of(store, database, asker.session_id)
    if verb == "decisions":
        return _decisions(asker, ledger.current(store, chain))
    if verb == "forget":
        reply = f"Forgot decision {command.text}: {_quoted(asker, ledger.forget(store, chain, int(command.text)))}"
    else:
        decision = ledger.remember(store, chain, command.text, asker.name)
        history.sessions.touch(store, asker.session_id, asker.key)
        reply = f"Remembered as decision {decision.number}: {_quoted(asker, decision)}"
    asker.home.changes.note(("decisions", chain.root))
    return reply


def _set_auto(asker: Asker, on: bool) -> str:
    state.set_auto(asker.home.store, asker.key, on)
    if not on:
        return "Automatic handoff is off here."
    if asker.session_id:
        history.sessions.touch(asker.home.store, asker.session_id, asker.key)
        state.allow_auto(asker.home.store, asker.session_id, True)
    threshold = policy.auto_threshold(1, asker.home.settings(asker.platform))
    return f"Automatic handoff is on here: after a reply, at {threshold}% or on a change of topic above {gain.GATE}%."


def _quoted(asker: Asker, decision: ledger.Decision) -> str:
    return asker.quote(clip(decision.wording, ledger.SENTENCE_LIMIT))


def _decisions(asker: Asker, decisions: list[ledger.Decision]) -> str:
    if not decisions:
        return f'No decisions are recorded yet. "{asker.word} remember: …" adds one.'
    older = f" (the latest {_MOST_LISTED})" if len(decisions) > _MOST_LISTED else ""
    lines = [
        f"D{decision.number} {_quoted(asker, decision)}{'' if decision.confirmed else ' (unconfirmed)'}"
        for decision in decisions[-_MOST_LISTED:]
    ]
    return "\n".join(
        [f"{count(len(decisions), 'decision')}{older}:", *lines, f'"{asker.word} forget" and a number drops one.']
    )


def _status(asker: Asker, session_id: str) -> str:
    home, store = asker.home, asker.home.store
    with home.database() as database:
        weight, chain = weigh(home, database, session_id), history.chain_of(store, database, session_id)
    reading, conversation = weight.reading, state.get(store, asker.key)
    cycle = Cycle.load(conversation.cycle)
    cycle = cycle if cycle.session_id == session_id else Cycle()
    verdict, reason = gain.verdict(reading, weight.gain)
    settings = home.settings(asker.platform)
    notices = {"on": "on", "quiet": "quiet", "mute": "muted"}[conversation.mode] if settings.notices else "off"
    auto = policy.auto_threshold(conversation.auto, settings)
    costs = ledger.costs(store, chain)
    calls, spent, failing = costs.calls, costs.tokens, " The last try failed." if costs.failing else ""
    lines = (
        wording.gauge(int(reading.share), reading, "wall"),
        wording.bar(reading.share) + ("" if weight.is_counted else " (an estimate, until the next reply)"),
        wording.outlook(reading.limits, cycle.turns_left(reading.used, reading.limits.wall)),
        f"Growth: about {size(cycle.growth)} a turn." if cycle.growth else "",
        f"Verdict: {verdict} ({reason}).",
        f"Session {len(chain.parts)} of its chain, with {count(len(ledger.current(store, chain)), 'decision')}.",
        f"Extraction has cost {count(calls, 'call')} and {size(spent)} tokens.{failing}",
        f"Notices: {notices}. Automatic handoff: {f'at {auto}%' if auto else 'off'}."
        if asker.word == "handoff"
        else "",
    )
    return "\n".join(filter(None, lines))
