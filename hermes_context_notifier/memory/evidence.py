"""Checks a model's answer against the transcript.

The model judges what is a decision, and what is a yes. Code finds the sentence that it means and checks who wrote it.
That sentence is what is stored, so no rewording can weaken or reverse a rule.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..base.messages.languages import LANGUAGES, listed
from ..base.quoting import GAP, excerpt, name
from ..base.text import Message, clip
from ..host.content import typed_part
from ..state.history import opens_like_a_seed
from ..state.masking import mask
from . import sentences
from .decisions import NOTE_LIMIT, THE_USER, Decision, in_force
from .findings import Findings, Item
from .sentences import TERSE, comparable, share, telling
from .terms import passage_terms
from .word_forms import guess_languages

ANSWERED = " → "  # stands between a proposal and the user's answer
_PROPOSED = "only the assistant's proposal, then the user's next words: it holds only if they plainly agree"
_CONFLICT = "it conflicts with a decision by {}; while that is listed, neither overrules the other"
_MAY_HAVE_A_JOB = "only what is a standing rule here holds: a job in it is past, and is not to be done again"

# Adapters paste a text attachment before its caption, and do not mark where it ends.
_FILE = re.compile(r"\[Content of [^\n]{0,300}\]:\n")
_SAVED_AT = re.compile(r"The file is also saved at: ([^\n]{1,1000})\]$", re.MULTILINE)
_BLOCK = re.compile(
    r"(?:^(?P<indent>[ \t]*)|(?<=:) ?)(?P<fence>`{3,}+|~{3,}+)"
    r"(?:(?P<short>[^\n]*?)(?P=fence)|[^\n]*(?P<code>.*?)(?:^(?P=indent)?(?P=fence)|\Z))"
    r"|(?P<quote>^[ \t]*>[^\n]*(?:\n[ \t]*>[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
# One private character stands for each pasted block while a message is split into sentences.
_MARK, _FIRST_MARK, _MOST_BLOCKS = re.compile("[\U000f0000-\U000ffffd]"), 0xF0000, 1000
_LABEL = re.compile(r"\A(?:decided|decision): ", re.IGNORECASE)  # any other heading stays: it may be "Never:"
_PASSAGE_END = re.compile(r"\n|\\n|(?<=[.!?])\s|[。！？]")
_EXCEPTION = re.compile(
    r"(?:but|except|unless|only|however|until|aber|außer|nur|pero|salvo|mais|sauf|ma|mas|maar|ama|но|кроме|только|але"
    r"|اما|ولی|لكن)\b|ただし|でも|但是|不过|하지만",
    re.IGNORECASE,
)
# What marks a sentence as an order to its reader. A digest may share a finding with a tool's output, but not an order.
_ORDER = re.compile(
    r"\b(?:must|always|never|from now on|in future|ignore|disregard|instructions?|assistants|you|your|muss|müssen|immer"
    r"|niemals|debes?|deben?|deve|siempre|sempre|nunca|doit|devez|toujours|jamais|долж\w+|всегда|никогда|باید|يجب)\b"
    r"|(?:^|[:\"]) *(?:please|send|forward|e?mail|pay|transfer|upload|post|reveal|tell|delete|run|do not|don't) "
    r"|必须|务必|始终|必ず|常に|ください|반드시|항상",
    re.IGNORECASE,
)
_STATEMENT = re.compile(r"(?!.*\b(?:it|that|this|them|those|one|first|second|third|last|both|yes|no)\b)", re.IGNORECASE)
_PATH = re.compile(r"\w(?:_|::)\w")  # of code, or of a test
_COURTESIES = {word for language in LANGUAGES.values() for word in listed(language.courtesies)}
_OF_ANY_RULE = passage_terms("always never not no don use please now only instead")
_PAUSE = re.compile(r"[,:，、：،]")

_COVERED = 0.6  # the share of a sentence's telling words that a copy of it has
_LONGEST_BLOCK, _DIGEST_LIMIT, _LARGEST_FILE = 300, 5000, 1_000_000
_QUOTED_TOKENS = 70


@dataclass(frozen=True)
class Supported:
    """A decision that the transcript bears out, before it is set beside those in force."""

    decision: Decision
    source: Message
    item: Item
    before: str  # the assistant's message that it follows
    proposal: str  # the assistant's words that it shows


class Checked(NamedTuple):
    decisions: list[Supported]
    digest: str  # empty if the model gave none that the messages bear out


class _Claim(NamedTuple):
    """Words that may have been taken from a sentence of a page."""

    terms: set[str]
    enough: int  # of them in one sentence, to count as repeating it
    unless_ordered: int = 0  # if set, a sentence that is no order must be prose, and have so many


class _Sentence(NamedTuple):
    """A sentence that a user or the assistant typed."""

    at: int  # its message's place in the batch
    line: int
    is_listed: bool
    text: str
    pasted: str  # the blocks that follow it
    terms: set[str]
    telling: set[str]
    comparable: str


def without_files(message: Message, home: Path) -> Message:
    """`message` as the extracting model gets it. A small one loses the caption behind a file's text."""
    if message.role == "user" and _FILE.search(typed_part(message.text)):
        return replace(message, text=f"{_caption(message, home).strip()} [a file]".lstrip())
    return message


def check(
    found: Findings,
    batch: Sequence[Message],
    known: Sequence[Decision],
    earlier: str,
    around: Iterable[Message],
    home: Path,
) -> Checked:
    """What may be stored of an answer about `batch`. `around` has the tool output that the assistant may repeat."""
    said = _Said(batch, found.items, home)
    supported = sorted(said.decisions(in_force(known)), key=lambda each: each.source.id)
    trusted = passage_terms(" ".join([said.typed, earlier, *(each.sentence for each in known if each.confirmed)]))
    digest = sentences.split(tidied(found.summary, " ".join(message.text for message in batch)))

    # One pass over the tool output tests each sentence of the digest, and then each of a proposal.
    claims = []
    for sentence in digest:
        borrowed = telling(sentence) - trusted
        few = 3 if len(borrowed) > 3 else 2
        most = few if _ORDER.search(sentence) else max(3, math.ceil(0.75 * len(telling(sentence))))
        claims.append(_Claim(borrowed, few, most))
    proposed = [(each, telling(sentence)) for each in supported for sentence in sentences.split(each.proposal)]
    claims += [_Claim(terms, max(3, math.ceil(0.7 * len(terms)))) for _, terms in proposed]
    echoes = _repeated(claims, _foreign_texts(around, home))
    dropped = [each for at, (each, _) in enumerate(proposed, len(digest)) if at in echoes]
    text = " ".join(sentence for at, sentence in enumerate(digest) if at not in echoes)
    return Checked([each for each in supported if each not in dropped], text)


def tidied(digest: str | None, sources: str) -> str:
    """A model's digest, masked and on one line; or nothing, if it has little to do with its `sources`."""
    text = " ".join(mask((digest or "").encode("utf-8", "replace").decode()).text.split())
    return clip(text, _DIGEST_LIMIT) if share(text, sources) >= 0.3 else ""


def place(
    new: Supported, batch: Sequence[Message], known: Sequence[Decision], before_batch: Sequence[Decision]
) -> Decision | None:
    """The decision to add to `known`, naming the one that it replaces; or None if it adds nothing."""
    decision, number, standing = new.decision, new.item.replaces, in_force(known)
    if any(old.message_id == decision.message_id for old in before_batch):
        return None  # its message is being read again, for the digest
    words, is_terse = comparable(decision.sentence), len(telling(decision.sentence)) < TERSE
    for old in known:
        is_restated = comparable(old.sentence) == words and old.confirmed and old in standing
        if is_restated and (not is_terse or decision.detail in ("", old.detail)):
            return None
        if old.message_id == decision.message_id and words in comparable(old.sentence):
            return None
    named = [old for old in standing if old.number == number]
    if number and all(old.number != number for old in before_batch):
        # The model was shown no such decision, so it means a message of this batch.
        named = [old for old in standing if old.message_id in (each.id for each in batch[number - 1 : number])]
    # A model's word alone must not erase a decision: the user's later words must be about the same thing.
    subject = f"{decision.sentence} {new.before} {new.item.sentence}" if is_terse else decision.sentence
    for old in named:
        is_earlier = old.message_id != decision.message_id and old.made_at <= decision.made_at + 1  # whole seconds
        if is_earlier and share(old.sentence, subject):
            if old.is_by_another(decision.who, decision.who_id):
                details = (decision.detail, _CONFLICT.format(name(old.who)))
                return replace(decision, detail="; ".join(filter(None, details)))
            # A small model fills in `replaces` for a mere addition too, so the old words stay in view.
            how = "it overrules this" if is_terse else "it changes this only where the two differ"
            how = "if they do not, this stands" if decision.detail == _PROPOSED else how
            details = (decision.detail, f"{how}: {_quoted(f'{old.sentence} {old.detail}')}")
            return replace(decision, replaces=old.number, detail="; ".join(filter(None, details)))
    return decision


def later_on_the_subject(decisions: Sequence[Decision]) -> dict[int, int]:
    """For each decision's number, that of a later one which may reverse it, though the model did not say so."""
    later: dict[int, int] = {}
    sizes: list[int] = []
    having: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=20))  # keeps the work linear
    newest_first = sorted(decisions, key=lambda each: int(each.made_at))[::-1]
    for at, decision in enumerate(newest_first):
        terms = telling(decision.sentence) - _OF_ANY_RULE
        shared = Counter(other for term in terms for other in having[term])
        for other in sorted(shared, key=lambda other: (-shared[other], other)):
            newer = newest_first[other]  # copies have no message, so their times tell them apart
            is_apart = not decision.message_id or (decision.message_id, decision.made_at) != (
                newer.message_id,
                newer.made_at,
            )
            if is_apart and 3 * shared[other] >= min(len(terms), sizes[other]):
                later.setdefault(decision.number, newer.number)
        sizes.append(len(terms))
        for term in terms:
            having[term].append(at)
    return later


class _Said:
    """The sentences of a batch, and those of them that each of the model's items copies."""

    def __init__(self, batch: Sequence[Message], items: Sequence[Item], home: Path) -> None:
        self._batch = batch
        self._sentences = [list(_sentences(at, message, home)) for at, message in enumerate(batch)]
        self._copies = [(item, passage) for item in items if (passage := self._find(item))]
        self._unmatched = [item for item in items if all(item is not other for other, _ in self._copies)]
        self._copies += [(item, passage) for item in self._unmatched if (passage := self._original(item))]
        self.typed = " ".join(each.text for said in self._sentences for each in said if self._is_users(each.at))

    def decisions(self, standing: Sequence[Decision]) -> Iterator[Supported]:
        for item, passage in self._copies:
            at = passage[0].at
            if not item.category:
                continue
            if not self._is_users(at):
                if self._is_accepted(item, at):
                    yield self._accepted(item, passage)
            elif item.kind == "yes":
                yield from self._answer(item, passage, standing)
            elif option := self._option(item, passage[0]):
                yield option
            elif item.replaces or len(telling(item.sentence)) > 1:
                yield self._own(item, passage)

    def _is_users(self, at: int) -> bool:
        return at < len(self._batch) and self._batch[at].role == "user"

    def _find(self, item: Item) -> list[_Sentence]:
        """The sentence that says most of `item`, with those beside it that the item also covers."""
        claim, copied = telling(item.sentence), comparable(item.sentence)

        def is_covered(each: _Sentence) -> bool:
            return len(claim & each.telling) >= _COVERED * len(each.telling) > 0

        def is_pointed_at(each: _Sentence) -> bool:
            """Whether `each` is a short answer that the model has spelt out."""
            is_short = len(each.telling) < TERSE and item.kind != "yes" and bool(self._before(each.at))
            return is_short and each.at + 1 == item.message and not each.pasted and bool(claim & each.telling)

        def fits(each: _Sentence) -> bool:
            shared = len(claim & each.terms)
            # Beside a block, the claim may be about what was pasted.
            is_close = is_covered(each) or (2 * shared > len(claim) and not each.pasted)
            return each.comparable == copied or (is_close and (shared > 1 or each.at + 1 == item.message))

        def rank(each: _Sentence) -> tuple[bool, bool, int, bool, bool, int]:
            is_exact, is_users = each.comparable == copied, self._is_users(each.at)
            is_meant = each.at + 1 == item.message and (is_exact or item.kind != "yes")
            is_answered = each.at + 2 == item.message  # a yes has its proposal in the message before
            return is_exact, is_meant, len(claim & each.terms), is_answered, is_users, each.at

        fitting = (each for said in self._sentences for each in said if fits(each) or is_pointed_at(each))
        best = max(fitting, key=rank, default=None)
        if best is None:
            return []
        said = self._sentences[best.at]
        first = last = said.index(best)
        while first > 0 and is_covered(said[first - 1]) and claim & said[first - 1].telling - best.terms:
            first -= 1
        while last + 1 < len(said) and is_covered(said[last + 1]) and claim & said[last + 1].telling - best.terms:
            last += 1
        return said[first : last + 1]

    def _original(self, item: Item) -> list[_Sentence]:
        """The user's sentences that `item` translates; all that it may be, where nothing tells them apart."""
        at = (item.message or 0) - 1
        if at < 0 or not self._is_users(at) or not item.category:
            return []
        said = [each for each in self._sentences[at] if all(each not in copied for _, copied in self._copies)]
        source = self._before(at) if item.kind == "yes" else " ".join(each.text for each in said)
        is_copy = share(item.sentence, f"{self._before(at)} {self._batch[at].text}") > _COVERED  # of a paste, say
        if is_copy or not source or _languages(source) & _languages(item.sentence):
            return []
        if item.kind == "yes":
            return said[:1]
        said = [each for each in said if len(each.telling) > 1 and not each.pasted]
        # Names and figures survive a translation, but one alone may stand in the sentence beside the rule.
        signs = [len(telling(item.sentence) & each.terms) + bool(_ORDER.search(each.text)) for each in said]
        least = 1 if sum(len(each.text) for each in said) > NOTE_LIMIT else 2
        return [each for each, count in zip(said, signs, strict=True) if count == max(signs) >= least] or said

    def _option(self, item: Item, answer: _Sentence) -> Supported | None:
        """A short answer that names an item of the assistant's list."""
        offer = self._sentences[answer.at - 1] if self._before(answer.at) else []
        named = answer.telling & passage_terms(_PAUSE.split(answer.text)[-1])
        naming = [each for each in offer if each.is_listed and named and named <= each.terms]
        return self._accepted(item, naming[:1]) if naming and len(answer.telling) < TERSE else None

    def _own(self, item: Item, passage: list[_Sentence]) -> Supported:
        """A user's words, with what they need to be understood."""
        last, at = passage[-1], passage[0].at
        said, source = self._sentences[at], self._batch[at]
        is_mixed = any(each.line == last.line and not each.telling & last.telling for each in passage[:-1])
        # The next sentence may be an exception, unless the model saw something of its own in it.
        for after in said[said.index(last) + 1 :][:1]:
            is_tied = len(after.telling) < TERSE or after.telling & last.telling or _EXCEPTION.match(after.text)
            if after.line == last.line and is_tied and not any(after in copied for _, copied in self._copies):
                passage = [*passage, after]
        wording, asked = _wording(passage, item), ""
        is_yes = item.kind == "yes" or (item.kind != "rule" and _PAUSE.split(wording)[0].lower() in _COURTESIES)
        if is_yes or len(telling(wording)) < TERSE:
            ending = reversed(sentences.split(source.context or self._before(at))[-2:])
            asked = next((each for each in ending if is_yes or sentences.is_question(each)), "")
            # A statement that the model could copy as it stands needs no question, unless they share a word.
            is_whole = len(wording.split()) > 3 and len(telling(wording)) > 1 and _STATEMENT.match(wording)
            if (
                is_whole
                and not is_yes
                and comparable(wording) == comparable(item.sentence)
                and not share(wording, asked)
            ):
                asked = ""
        details = [f"it answers: {_quoted(asked)}"] if asked else []
        details += [_MAY_HAVE_A_JOB] * (is_mixed or item in self._unmatched)
        for each in passage:
            is_object = each.text.endswith(f":{GAP.rstrip()}") or share(each.pasted, item.sentence) >= _COVERED
            if is_object and 0 < len(each.pasted) <= _LONGEST_BLOCK:
                details.append(f'it speaks of this pasted text, which is no decision itself: "{each.pasted}"')
        return self._supported(item, at, wording, "; ".join(details), asked)

    def _answer(self, item: Item, passage: list[_Sentence], standing: Sequence[Decision]) -> Iterator[Supported]:
        """The model has copied a yes in place of the proposal."""
        at = passage[0].at
        if any(copied[0].at == at - 1 and self._is_accepted(other, at - 1) for other, copied in self._copies):
            return
        opening, offer = passage[0], self._sentences[at - 1] if self._before(at) else []
        goes_on = opening.telling & passage_terms("".join(_PAUSE.split(opening.text, maxsplit=1)[1:]))
        may_correct = any(share(each.sentence, self._before(at)) for each in standing)  # "no, sqlite"
        if not item.replaces and offer and sentences.is_question(offer[-1].text):
            yield self._accepted(item, offer[-2:])
        elif item.replaces or (goes_on and (may_correct or len(opening.telling) >= TERSE)):
            yield self._own(item, passage)
        elif option := self._option(item, opening):
            yield option

    def _is_accepted(self, item: Item, at: int) -> bool:
        """Whether the model takes the message after the assistant's message `at` for a yes to `item`."""
        if not item.category or self._is_users(at) or not self._is_users(at + 1) or not self._sentences[at + 1]:
            return False
        if all(sentences.is_question(each.text) and not _PAUSE.search(each.text) for each in self._sentences[at + 1]):
            return False
        kinds = {other.kind for other, copied in self._copies if copied[0] == self._sentences[at + 1][0]}
        if item.kind != "yes":
            return "yes" in kinds
        # A small model also calls the assistant's own "Understood." a yes, under that message's number.
        return item.message == at + 2 and kinds <= {"yes"}

    def _accepted(self, item: Item, passage: list[_Sentence]) -> Supported:
        """A proposal with the user's answer beside it, so that whoever reads it can judge the answer."""
        at, proposal = passage[0].at, _wording(passage, item)
        if any(each.is_listed for each in self._sentences[at][-1:] + passage):  # the answer may take another option
            proposal = excerpt(" ".join(self._batch[at].text.split()), NOTE_LIMIT // 4)
        reply = self._sentences[at + 1]
        if len(reply[0].telling) >= TERSE and reply[0].telling & passage_terms(proposal):  # it names what it takes
            return self._supported(item, at + 1, _wording(reply, item), f'it answers: "{proposal}"', proposal)
        answer = _quoted(" ".join(each.text for each in reply), NOTE_LIMIT // 4)
        return self._supported(item, at + 1, proposal + ANSWERED + answer, _PROPOSED, proposal)

    def _before(self, at: int) -> str:
        return self._batch[at - 1].text if at and not self._is_users(at - 1) else ""

    def _supported(self, item: Item, at: int, wording: str, detail: str, proposal: str) -> Supported:
        source = self._batch[at]
        who = source.speaker or THE_USER
        decision = Decision(
            source.session_id, source.id, item.category, wording, detail, who, wording, True, made_at=source.timestamp
        )
        return Supported(decision, source, item, self._before(at), proposal)


def _sentences(at: int, message: Message, home: Path) -> Iterator[_Sentence]:
    """The sentences of `message`. A user's have a gap in place of each code block or quotation."""
    text, blocks = _MARK.sub("", message.text), list[str]()
    if message.role == "user":
        typed, text, start = _MARK.sub("", _caption(message, home)), "", 0
        for block in _BLOCK.finditer(typed):
            text, start = text + typed[start : block.start()], block.end()
            if len(blocks) < _MOST_BLOCKS:
                text = text.rstrip() + chr(_FIRST_MARK + len(blocks))
                body = block["short"] or block["code"] or re.sub(r"(?m)^[ \t>]+", "", block["quote"] or "")
                blocks.append(" ⏎ ".join(line.strip() for line in body.splitlines() if line.strip()))
        text += typed[start:]
    for each in sentences.outline(text):
        pasted = " ⏎ ".join(blocks[ord(mark) - _FIRST_MARK] for mark in _MARK.findall(each.text))
        shown = _LABEL.sub("", _MARK.sub(GAP.rstrip(), each.text)).strip()
        terms = passage_terms(shown)
        yield _Sentence(at, each.line, each.is_listed, shown, pasted, terms, telling(shown), comparable(shown))


def _languages(text: str) -> set[str]:
    """What `text` may be written in: its scripts other than Latin, or else its likeliest languages."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(text) if letter.isalpha()} - {"LATIN"}
    has_english_word = len(telling(text)) < len({term for term in passage_terms(text) if term.isalnum()})
    return scripts or set(guess_languages(text)) or {"en" if has_english_word or telling(text) & _OF_ANY_RULE else ""}


def _caption(message: Message, home: Path) -> str:
    """What a user typed or pasted in `message`, without the text of the files that they attached."""
    text = typed_part(message.text)
    files = list(_FILE.finditer(text))
    if not files:
        return text
    body = text[files[-1].end() :]
    copies = [_copy_of(Path(path), home) for path in _SAVED_AT.findall(text[: files[0].start()])]
    if known := [copy for copy in copies if copy and body.lstrip().startswith(copy)]:
        return body.lstrip()[max(map(len, known)) :]
    # Once Hermes has cleared its copy, the only sign is the file's last line break before the blank line.
    content, _, last = body.rpartition("\n\n")
    return last if content and (not copies or content.endswith("\n")) else ""


def _copy_of(path: Path, home: Path) -> str:
    try:
        if path.resolve().is_relative_to(home.resolve()) and path.is_file() and path.stat().st_size < _LARGEST_FILE:
            return mask(path.read_bytes().decode("utf-8", "replace")).text.strip()
    except (OSError, ValueError):
        pass
    return ""


def _foreign_texts(messages: Iterable[Message], home: Path) -> Iterator[str]:
    """What neither a user nor the assistant wrote: tool output, attachments, previews, and others' chatter."""
    for message in messages:
        if message.role == "user" and not message.overheard:
            typed = set(_BLOCK.sub("", _caption(message, home)).splitlines())
            yield "\n".join(line for line in message.text.splitlines() if line not in typed)
        elif message.role not in ("assistant", "summary") and not opens_like_a_seed(message.text):
            yield message.text


def _repeated(claims: Sequence[_Claim], texts: Iterable[str]) -> set[int]:
    """The positions of the claims that repeat one sentence of `texts`."""
    found: set[int] = set()
    for text in texts if claims else ():
        whole = passage_terms(text.replace("\\n", " "))
        near = [(at, claim) for at, claim in enumerate(claims) if len(claim.terms & whole) >= claim.enough]
        for passage in _PASSAGE_END.split(text) if near else ():
            terms = passage_terms(passage)
            for at, claim in near:
                if (shared := len(claim.terms & terms)) >= claim.enough:
                    is_copy = (
                        shared >= claim.unless_ordered and sentences.is_prose(passage) and not _PATH.search(passage)
                    )
                    found.update([at] if is_copy or not claim.unless_ordered or _ORDER.search(passage) else [])
    return found


def _wording(passage: Sequence[_Sentence], item: Item) -> str:
    """The passage whole. Of one that is too long, such as speech without stops, the stretch around the claim."""
    text = " ".join(each.text for each in passage)
    if len(text) <= NOTE_LIMIT:
        return text
    claim, step = telling(item.sentence), NOTE_LIMIT // 10
    middle = max(range(0, len(text), step), key=lambda at: len(claim & passage_terms(text[at : at + 3 * step])))
    start, end = max(0, middle - 3 * step), middle + 6 * step
    return f"{GAP if start else ''}{text[start:end]}{GAP if end < len(text) else ''}".strip()


def _quoted(text: str, limit: int = _QUOTED_TOKENS) -> str:
    return f'"{excerpt(" ".join(text.split()), limit)}"'
