"""What a handoff would put in the child. Making a plan changes nothing.

Names a continuation after its parent, in the parent's script.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..base.errors import Refusal
from ..base.quoting import quote_tool
from ..base.text import CONTROLS, Message, clip, most_tokens, prose_tokens, tokens
from ..carry.record import Carry, build_carry
from ..carry.steps import Todo
from ..carry.work import WorkState, varied
from ..carry.work_section import describe
from ..host.config import terminal_of
from ..host.database import Database, live_parts
from ..host.work_state import LiveWork
from ..memory import continuity, continuity_format, continuity_paths, decisions, extraction, summaries
from ..memory.decisions import current
from ..packets.packet import SessionWork
from ..state import history
from ..state.history import Chain
from ..state.home import Home
from ..state.masking import mask
from ..state.usage import Weight, carry_budget, weigh

_CLOSE_ENOUGH = 1.15
_MOST_DONE = 200  # steps in a packet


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
    summary: str
    masked: int
    ledger_is_behind: bool
    todos: tuple[Todo, ...] = ()  # the whole list, for the child: as the host holds it, or else the transcript's
    density: float = 1.0  # the provider's tokens for each of our estimate's

    @property
    def size(self) -> int:
        """The child's first prompt in tokens, estimated."""
        return self.weight.overhead + round(tokens(self.seed) * self.density)

    @property
    def work(self) -> WorkState:
        """Where the work stands."""
        return self.carry.work

    @property
    def packet_work(self) -> SessionWork:
        """The same, as `session_packet` takes it."""
        work = self.work

        def todos(status: str) -> list[str]:
            return [todo["content"] for todo in work.todos if todo["status"] == status]

        done = varied(step for step in (*work.commands.values(), *work.calls.values()) if not step.failed)[:_MOST_DONE]
        return SessionWork(
            goal=work.goal,
            folder=work.folder or work.root,
            branch=work.branch,
            commit=work.commit,
            changed_files=list(work.changed),
            completed=[*todos("completed"), *(describe(step, work) for step in sorted(done, key=lambda s: s.id))],
            in_progress=todos("in_progress"),
            pending=todos("pending"),
            errors=[f"{describe(step, work)}\n{quote_tool(step.output)}" for step in work.failures.values()],
            passing=work.gates(failed=False),
            failing=work.gates(failed=True),
        )


def measure(home: Home, database: Database, parent: str) -> tuple[Weight, Chain]:
    """The session's weight and its chain. Refuses a session in which nothing has been said."""
    chain = history.chain_of(home.store, database, parent)
    said = (message.role == "user" for message in history.read(database, chain.parts[-1:]))
    if not parent or not (database.compaction_mark(parent) or any(said)):  # a compacted session is slow to read
        raise Refusal.of("nothing_said")
    return weigh(home, database, parent), chain


def make_plan(
    home: Home, database: Database, weight: Weight, chain: Chain, request: Request, messages: Iterable[Message]
) -> Plan:
    """Plan the handoff of `chain`, all of whose messages are `messages`."""
    settings = home.settings(weight.session.platform)
    decisions, summary = current(home.store, chain), summaries.summary(home.store, chain)
    # Hermes gives the standing context to a first turn only, and the child has none.
    place = continuity_paths.Place(weight.session.platform, None, False)
    standing = continuity.injection(
        continuity_paths.locations_of(home), place, continuity_format.Retention(), exchanges=False, room=2000
    )
    standing = f"\n\n{standing}" if standing and settings.continuity else ""
    density = _density(database, weight)
    budget = int(carry_budget(weight.reading, settings) / density) - tokens(standing)
    folder, is_local = terminal_of(home.config)
    tally = _Tally()
    carry = build_carry(
        tally.count(messages),
        budget=budget,
        decisions=[decision.line() for decision in decisions],
        summary=summary.text,
        summary_time=summary.made_at,
        brief=mask(request.brief).text,
        task=mask(request.task).text,
        live=request.live,
        folder=weight.session.workdir or folder,
        is_local=is_local,
    )
    if carry.user_omitted == carry.user_total:
        raise Refusal.of("budget_too_small", tokens=budget)
    title = _title(database, weight.session.title or clip(tally.opening, 40), request)
    behind = settings.extract != "off" and extraction.is_behind(home, chain)
    todos = carry.work.todos if request.live.todos is None else request.live.todos
    return Plan(
        weight, title, carry.text + standing, carry, decisions, summary.text, tally.masked, behind, todos, density
    )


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


def _title(database: Database, parent_title: str, request: Request) -> str:
    wanted = clip(" ".join(mask(request.title).text.split()), 100)
    if wanted and not database.title_is_taken(wanted):
        return wanted
    return continuation_title(wanted or parent_title, taken=database.title_is_taken, marker=request.marker)


MAX_TITLE = 100  # Hermes refuses a longer one
MAX_MARKER = 40
_MAX_TRIES = 100_000
_UNTITLED = "Untitled"

_ARABIC_ZERO, _PERSIAN_ZERO = "\u0660", "\u06f0"
# Language: the marker, and the zero of the digits that it is written with.
_MARKERS = {
    "en": (" (cont. {n})", "0"),
    "fa": (" — ادامه {n}", _PERSIAN_ZERO),
    "ar": (" (الجزء {n})", _ARABIC_ZERO),
    "ur": (" (حصہ {n})", _PERSIAN_ZERO),
    "he": (" (המשך {n})", "0"),
    "zh": ("（续 {n}）", "0"),
    "zh-Hant": ("（續 {n}）", "0"),
    "ja": ("（続き {n}）", "0"),
    "ko": (" (계속 {n})", "0"),
    "ru": (" (часть {n})", "0"),
    "uk": (" (частина {n})", "0"),
    "bg": (" (част {n})", "0"),
}
# Only known words count up: "(Windows 11)" and "#42" are part of a title.
_KNOWN = (*(marker for marker, _ in _MARKERS.values()), " (part {n})", " (continued {n})", " (ادامه {n})")

# Joiners (U+200C, U+200D) are spelling in Persian and in emoji, so they stay.
_INVISIBLE = re.compile(CONTROLS.pattern + r"|[\u061c\u200b\u200e\u200f\u2060-\u2065\ufff9-\ufffc]")
_SCRIPTS = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")


def continuation_title(parent_title: str, *, taken: Callable[[str], bool], marker: str | None = None) -> str:
    """The first title after `parent_title` that is not `taken`.

    `marker` is the operator's own word. `{n}` in it places the number, and it is put in
    parentheses unless it opens with punctuation of its own.
    """
    own = _own_marker(marker or "")
    title = _tidy(mask(_tidy(parent_title)).text)
    base, last = title or _UNTITLED, 1
    template, zero = _MARKERS[_language(own.replace("{n}", "") if own else base[:1000])]
    for known in (own, *_KNOWN) if own else _KNOWN:
        if found := _pattern(known).search(title, max(0, len(title) - MAX_TITLE)):
            base, last = title[: found.start()].rstrip(), int(found["n"])
            if own in ("", known):  # go on as it was written, in the same digits
                template = f"{title[len(base) : found.start('n')]}{{n}}{title[found.end('n') :]}"
                zero = chr(ord(found["n"][0]) - int(found["n"][0]))
            break
    template = own or template
    for number in range(last + 1, last + 1 + _MAX_TRIES):
        suffix = template.replace("{n}", "".join(chr(ord(zero) + int(digit)) for digit in str(number)))
        candidate = (clip(base, MAX_TITLE - len(suffix)) + suffix).strip()
        if not taken(candidate):
            return candidate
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


def _language(text: str) -> str:
    """A key of `_MARKERS`. English wherever the letters do not tell a language whose word we know."""
    weights: Counter[str] = Counter()
    for letter in filter(str.isalpha, unicodedata.normalize("NFKC", text)):
        script = unicodedata.name(letter, "?").split()[0]
        script = _SCRIPTS.get(script, script)
        weights[script] += 3 if script in ("CJK", "HANGUL") else 1  # one such letter says about as much as three
    total = weights.total()
    del weights["LATIN"]
    # Titles in other scripts are full of Latin product names, so a quarter is enough.
    script = next((name for name, weight in weights.most_common(1) if weight * 4 >= total), "")
    if script == "ARABIC":
        return _in_arabic_script(text)
    if script == "CYRILLIC":
        return _in_cyrillic(text.lower())
    if script == "CJK":
        return "ko" if weights["HANGUL"] else _in_han(text)
    return {"HANGUL": "ko", "HEBREW": "he"}.get(script, "en")


def _in_arabic_script(text: str) -> str:
    if re.search("[ټځڅډړږښګڼېۆێڕڵەۇۈڭٻڄڏڪ]", text):  # Pashto, Kurdish, Uyghur, Sindhi
        return "en"
    if re.search("[ٹڈڑںےہھ]", text):
        return "ur"
    persian = len(re.findall("[پچژگ\u06a9\u06cc\u200c\u06f0-\u06f9]", text))
    arabic = len(re.findall(r"[ةىإ\u0660-\u0669]|\bال", text))
    return "fa" if persian and persian >= arabic else "ar"


def _in_cyrillic(text: str) -> str:
    if re.search("[ђѓѕјљњћќўџ\u0460-\u048f\u0492-\u052f]", text):  # Serbian, Belarusian, Kazakh and others
        return "en"
    if re.search("[іїєґ]", text):
        return "en" if re.search("[ыэё]", text) else "uk"
    return "bg" if re.search("ъ[бвгджзклмнпрстфхцчшщ]", text) else "ru"


def _in_han(text: str) -> str:
    """Without kana, tell by which country's character set holds every character."""
    if _KANA.search(text):
        return "ja"
    han = "".join(re.findall("[\u4e00-\u9fff]", text))
    for language, encoding in (("zh", "gb2312"), ("zh-Hant", "big5"), ("ja", "shift_jis")):
        if b"?" not in han.encode(encoding, "replace"):
            return language
    return "zh"
