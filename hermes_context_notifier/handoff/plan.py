"""What a handoff would put in the child, and the child's title. Making a plan changes nothing."""

import itertools
import random
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..base.errors import Refusal
from ..base.text import CONTROLS, Message, clip, most_tokens, prose_tokens, tokens
from ..carry.prompt import ROOM
from ..carry.record import Carry, build_carry
from ..carry.steps import Todo
from ..host.config import terminal_of
from ..host.database import Database, live_parts
from ..host.work_state import LiveWork
from ..memory import continuity, continuity_format, continuity_paths, decisions, digests
from ..memory.decisions import current
from ..state import history, sizes
from ..state.history import Chain, Part, Rereader
from ..state.home import Home
from ..state.masking import mask
from ..state.usage import Weight, carry_budget, weigh
from . import live_work

Holder = Literal["chain", "other"] | None  # who has a title

_CLOSE_ENOUGH = 1.15
_FULL = 0.85  # of the budget. A carry that is smaller had room to spare, or had a smaller budget.
_TOO_LARGE = "[Earlier messages are left out: the conversation is past the size limit. Hermes still has them.]"

MAX_TITLE = 100  # Hermes refuses a longer one
MAX_MARKER = 40
_MAX_TRIES = 100_000
_UNTITLED = "Untitled"

# By language: the marker that a chain's first session would have. Any other language counts as English does.
_MARKERS = {
    "en": " (cont. 1)",
    "ar": " (الجزء \u0661)",
    "zh": "（续 1）",
    "zh-hant": "（續 1）",
    "ja": "（続き 1）",
    "ko": " (계속 1)",
    "ru": " (часть 1)",
    "uk": " (частина 1)",
}
# Only known words count up: "(Windows 11)" and "#42" are part of a title.
_KNOWN = (
    *(re.sub(r"\d", "{n}", marker) for marker in _MARKERS.values()),
    *(" (part {n})", " (continued {n})", " — ادامه {n}", " (ادامه {n})", " (حصہ {n})", " (המשך {n})", " (част {n})"),
)
# Joiners (U+200C, U+200D) are spelling in Persian and in emoji, so they stay.
_INVISIBLE = re.compile(CONTROLS.pattern + r"|[\u061c\u200b\u200e\u200f\u2060-\u2065\ufff9-\ufffc]")


@dataclass(frozen=True)
class Request:
    """What the one who asks for a handoff gives it."""

    task: str = ""
    brief: str = ""
    title: str = ""
    marker: str | None = None
    workdir: str = ""
    platform: str = ""  # of the child; the parent's when empty
    reading_turns: int | None = None
    live: LiveWork = LiveWork()


@dataclass(frozen=True)
class Plan:
    """All that a handoff would put in the child, and what went into it."""

    weight: Weight
    title: str
    seed: str
    carry: Carry
    decisions: list[decisions.Decision]
    masked: int
    is_partial: bool  # the chain is past the limits, so only its newest stretch was read
    live: LiveWork
    todos: tuple[Todo, ...] = ()  # the whole list, for the child: as the host holds it, or else the transcript's
    density: float = 1.0  # the provider's tokens for each of our estimate's

    @property
    def size(self) -> int:
        """The child's first prompt in tokens, estimated."""
        return self.weight.overhead + round(tokens(self.seed) * self.density)

    @property
    def open_todos(self) -> int:
        return live_work.count_open(self.todos)


def preview(home: Home, session_id: str, request: Request) -> Plan:
    """The plan that a handoff of the session would follow now."""
    with home.database() as database:
        weight, chain = measure(home, database, session_id)
        return make_plan(home, database, weight, chain, request)


def measure(home: Home, database: Database, parent: str, *, forks: bool = False) -> tuple[Weight, Chain]:
    """The session's weight and its chain. Refuses one in which nothing was said, unless it `forks` a past."""
    chain = history.chain_of(home.store, database, parent)
    if not (forks and len(chain.parts) > 1):
        require_words(database, chain)
    return weigh(home, database, parent), chain


def require_words(database: Database, chain: Chain) -> None:
    """Refuse a chain in whose last part nothing has been said."""
    said = (message.role == "user" for message in history.read(database, chain.parts[-1:]))
    if not chain.parts or not (database.compaction_mark(chain.tip) or any(said)):  # a compacted one is slow to read
        raise Refusal.of("nothing_said")


def newest_stretch(database: Database, parts: Sequence[Part]) -> Iterator[Message] | None:
    """What to read in place of `parts` if they are past the limits. It begins with a note that says so."""
    if not (start := sizes.newest(database, [session for part in parts for session in part.sessions])):
        return None
    session_id, row = start
    first, *later = itertools.dropwhile(lambda part: session_id not in part.sessions, parts)

    def read() -> Iterator[Message]:
        yield Message(0, session_id, "system", _TOO_LARGE, database.require(session_id).started_at)
        if not later and 0 < (asked := max(map(database.last_request, first.sessions))) < row:  # the job in hand
            yield from itertools.islice(history.read_later(database, first, asked - 1), 1)
        yield from history.read_later(database, first, row - 1)
        yield from history.read(database, later)

    return read()


def make_plan(
    home: Home, database: Database, weight: Weight, chain: Chain, request: Request, reader: Rereader | None = None
) -> Plan:
    """Plan the handoff of `chain`. `reader` may hold a part of it already."""
    settings = home.settings(weight.session.platform)
    decisions, live = current(home.store, chain), request.live
    if live.todos is None and (handed := live_work.todos_to_restore(home.store, database, chain.parts[-1])):
        live = replace(live, todos=tuple(handed))
    # Hermes gives the standing context to a first turn only, and the child has none.
    place = continuity_paths.Place(weight.session.platform, None, False)
    standing = continuity.injection(
        continuity_paths.locations_of(home), place, continuity_format.Retention(), exchanges=False, room=ROOM
    )
    standing = f"\n\n{standing}" if standing and settings.continuity else ""
    density = _density(database, weight)
    budget = int(carry_budget(weight.reading, settings) / density)
    budget -= min(tokens(standing), budget // 2)
    folder, is_local = terminal_of(home.config)
    tally, newest = _Tally(), newest_stretch(database, chain.parts)
    known = history.secrets_of(database, chain.parts[-1])
    passed_over = {} if newest or request.task else _passed_over(database, chain, budget)  # a task may want any of it
    parts = [replace(part, unread=tuple(passed_over.get(part, ()))) for part in chain.parts]
    carry = build_carry(
        tally.count(newest or (reader.messages(parts) if reader else history.read(database, parts))),
        unread={row: role for rows in passed_over.values() for row, role in rows.items()},
        budget=budget,
        decisions=decisions,
        digests=digests.of_chain(home.store, chain),
        brief=known.mask(request.brief).text,
        task=known.mask_new(request.task, chain.tip).text,
        live=live,
        folder=weight.session.workdir or folder,
        is_local=is_local,
    )
    carry = replace(carry, text=known.hide(carry.text))  # in the ledger and the live work too
    if carry.user_omitted == carry.user_total and not newest:
        raise Refusal.of("budget_too_small", tokens=budget)
    language = home.settings(request.platform or weight.session.platform).language or "en"
    title = _title(database, chain, known.hide(weight.session.title) or clip(tally.opening, 40), request, language)
    todos = carry.work.todos if live.todos is None else live.todos
    return Plan(
        weight, title, carry.text + standing, carry, decisions, tally.masked, bool(newest), live, todos, density
    )


def _passed_over(database: Database, chain: Chain, budget: int) -> dict[Part, dict[int, str]]:
    """By part, the role of each old message for which the last two carries had no room, so that this one has none.

    Tools' calls and Hermes' reports are never among them, since the state of the work is made of all of those.
    """
    seeds = [seed for part in chain.parts[-2:] if (seed := history.seed_of(database, part))]
    if len(seeds) < 2 or any(tokens(text) < _FULL * budget for _, text in seeds):
        return {}
    shown = {int(number) for _, text in seeds for number in re.findall(r"#(\d{1,18})", text)}
    found = {}
    for part in chain.parts[:-2]:
        if not database.compaction_mark(part.sessions[-1]):  # or some of its rows are copies
            # A part's ends stay, by which a seed is known to hold nothing lost, and so does what a message answers.
            pairs = itertools.pairwise(database.talk(part.sessions[0])[2:])
            found[part] = {
                row: role for (row, role), (after, _) in pairs if row < seeds[0][0] and shown.isdisjoint((row, after))
            }
    return found


def _density(database: Database, weight: Weight) -> float:
    """By how much the provider counts this session's text higher than we estimate it.

    Its count also holds images and reasoning, which no carry has. So it is believed only as far as a wasteful
    tokenizer would explain it, and not at all where even that falls far short.
    """
    counted = weight.reading.used - weight.overhead
    text = "".join(map("".join, live_parts(database, weight.session.id))) if weight.is_counted else ""
    if counted <= prose_tokens(text) * _CLOSE_ENOUGH or counted <= (estimate := tokens(text)) * _CLOSE_ENOUGH:
        return 1.0
    most = most_tokens(text)
    return min(counted, most) / estimate if counted < 2 * most else 1.0


class _Tally:
    masked = 0
    opening = ""

    def count(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            if message.role in ("user", "assistant"):
                self.masked += message.masked
            if message.role == "user" and not self.opening:
                self.opening = " ".join(message.text[:200].split())
            yield message


def _title(database: Database, chain: Chain, parent_title: str, request: Request, language: str) -> str:
    def holder(title: str) -> Holder:
        if session := database.session_titled(title):
            return "chain" if {session.id, session.handed_off_from} & {*chain.sessions} else "other"
        return None

    wanted = clip(" ".join(mask(request.title).text.split()), MAX_TITLE)
    if wanted and not holder(wanted):
        return wanted
    return continuation_title(
        wanted or parent_title, holder=holder, seed=chain.root, marker=request.marker, language=language
    )


def continuation_title(
    parent_title: str,
    *,
    holder: Callable[[str], Holder],
    seed: str = "",
    marker: str | None = None,
    language: str = "en",
) -> str:
    """The first title after `parent_title` that has no `holder`.

    Hermes' titles are unique among all users. Only the chain's own are counted; where another chat has the title, it
    gets letters made from `seed`.
    It counts with the operator's `marker`, or else as the title already does, or else in `language`.
    `{n}` in `marker` places the number, and it is put in parentheses unless it opens with punctuation of its own.
    """
    own = _own_marker(marker or "")
    title = _tidy(mask(_tidy(parent_title)).text)
    base, first = title or _UNTITLED, _MARKERS.get(language, _MARKERS["en"])
    template, last = (own, "1") if own else (re.sub(r"\d", "{n}", first), re.sub(r"\D", "", first))
    for known in filter(None, (own, *_KNOWN)):
        if found := _pattern(known).search(title, max(0, len(title) - MAX_TITLE)):
            base, last = title[: found.start()].rstrip(), found["n"]
            if own in ("", known):
                template = f"{title[len(base) : found.start('n')]}{{n}}{title[found.end('n') :]}"
            else:
                last = str(int(last))
            break
    zero = ord(last[0]) - int(last[0])  # go on in the same digits
    number, tag, letters = int(last) + 1, "", random.Random(seed)
    for _ in range(_MAX_TRIES):
        suffix = tag + template.replace("{n}", "".join(chr(zero + int(digit)) for digit in str(number)))
        candidate = (clip(base, MAX_TITLE - len(suffix)) + suffix).strip()
        if not (held_by := holder(candidate)):
            return candidate
        if held_by == "chain":
            number += 1
        else:
            tag = f" · {''.join(letters.choices('bcdfghjkmnpqrstvwxz', k=4))}"
    raise Refusal.of("titles_taken")


def _tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", " ".join(text.split())).split())


def _own_marker(word: str) -> str:
    word = _tidy(word)
    if not word:
        return ""
    if len(word) > MAX_MARKER:
        raise Refusal(f"the marker is longer than the limit of {MAX_MARKER} characters")
    if word.count("{n}") > 1:
        raise Refusal("the marker can place the number only once, but has {n} more than once")
    if "{n}" not in word:
        return f" ({word} {{n}})"
    if word.startswith("{n}") or not unicodedata.category(word[0]).startswith("P"):
        return f" ({word})"
    return word if unicodedata.east_asian_width(word[0]) in "FW" else f" {word}"


def _pattern(template: str) -> re.Pattern[str]:
    """Matches the marker at a title's end, also as people retype it."""
    loose = {" ": " ?", ".": r"\.?", "—": "[—–-]"} | dict.fromkeys("(（", "[(（]") | dict.fromkeys(")）", "[)）]")
    before, after = ("".join(loose.get(c, re.escape(c)) for c in part) for part in template.split("{n}"))
    return re.compile(rf"{before}(?P<n>\d{{1,9}}){after}$", re.IGNORECASE)
