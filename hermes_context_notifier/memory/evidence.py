"""Whose words are whose: what a user typed, what only came with their message, and what repeats a page.

Checks a model's answer against the transcript.

The model only points. Code finds the sentence that it means, and that sentence is what is stored, so no rewording
can weaken or reverse a rule.
"""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..base.quoting import GAP, excerpt
from ..base.text import Message, clip
from ..host.content import typed_part
from ..state.history import opens_like_a_seed
from ..state.masking import mask
from . import findings, replies, sentences
from .decisions import A_FILE, ASSISTANT, DETAIL_LIMIT, NOTE_LIMIT, THE_USER, Decision, in_force
from .findings import Findings, Item
from .sentences import comparable, share, telling
from .terms import passage_terms

# Adapters paste a text attachment before its caption, and do not mark where it ends.
_FILE = re.compile(r"\[Content of [^\n]{0,300}\]:\n")
_SAVED_AT = re.compile(r"The file is also saved at: ([^\n]{1,1000})\]$", re.MULTILINE)
_NOT_THEIRS = re.compile(
    r"(?:^(?P<indent>[ \t]*)|(?<=:) ?)(?P<fence>`{3,}+|~{3,}+)"
    r"(?:(?P<short>[^\n]*?)(?P=fence)|[^\n]*(?P<code>.*?)(?:^(?P=indent)?(?P=fence)|\Z))"
    r"|(?P<quote>^[ \t]*>[^\n]*(?:\n[ \t]*>[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
_LONGEST_OBJECT = 300
_MOST_BLOCKS = 1000
_LARGEST_FILE = 1_000_000
_PASSAGE_END = re.compile(r"\n|\\n|(?<=[.!?])\s|[。！？]")


def split_message(message: Message, home: Path) -> tuple[str, str]:
    """What a user typed or pasted in `message`, and the text of the files that they attached."""
    text = typed_part(message.text)
    files = list(_FILE.finditer(text))
    if not files:
        return text, ""
    body = text[files[-1].end() :]
    copies = [_copy_of(Path(path), home) for path in _SAVED_AT.findall(text[: files[0].start()])]
    if known := [copy for copy in copies if copy and body.lstrip().startswith(copy)]:
        caption = body.lstrip()[max(map(len, known)) :]
    else:  # once Hermes has cleared its copy, the only sign is the file's last line break before the blank line
        content, _, last = body.rpartition("\n\n")
        caption = last if content and (not copies or content.endswith("\n")) else ""
    return caption, text[files[0].end() : len(text) - len(caption)]


def own_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence that a user typed in `text`, and if it introduces a pasted block, its words before that.

    A short block stays, in quotation marks, as the object of a rule. Any other leaves at most a gap.
    """
    text = sentences.PASTED.sub("", text)
    blocks: list[str] = []
    pieces, start = [], 0
    for block in _NOT_THEIRS.finditer(text):
        before, start = text[start : block.start()], block.end()
        if len(blocks) < _MOST_BLOCKS and replies.points_ahead(before.rstrip().rpartition("\n")[2]):
            before = before.rstrip() + chr(0xF0000 + len(blocks))
            lines = (block["short"] or block["code"] or re.sub(r"(?m)^[ \t>]+", "", block["quote"] or "")).splitlines()
            blocks.append(" ⏎ ".join(line.strip() for line in lines if line.strip()))
        pieces.append(before)

    def shown(mark: re.Match[str]) -> str:
        block, lead = blocks[ord(mark[0]) - 0xF0000], mark.string[: mark.start()]
        return f' "{block}"' if len(block) <= _LONGEST_OBJECT and replies.lays_down(lead) else f" {GAP.strip()}"

    for sentence in sentences.split("".join(pieces) + text[start:]):
        lead, *rest = sentences.PASTED.split(sentence)
        yield sentences.PASTED.sub(shown, sentence), lead if rest and not rest[-1] else ""


def without_files(message: Message, home: Path) -> Message:
    """`message` as the extracting model gets it. A small one loses the caption behind a file's text."""
    caption, attached = split_message(message, home) if message.role == "user" else ("", "")
    return replace(message, text=f"{caption.strip()} [a file]".lstrip()) if attached else message


def _copy_of(path: Path, home: Path) -> str:
    try:
        if path.resolve().is_relative_to(home.resolve()) and path.is_file() and path.stat().st_size < _LARGEST_FILE:
            return mask(path.read_bytes().decode("utf-8", "replace")).text.strip()
    except (OSError, ValueError):
        pass
    return ""


def foreign_texts(messages: Iterable[Message], home: Path) -> Iterator[str]:
    """What neither a user nor the assistant wrote: tool output, attachments, previews, and others' chatter."""
    for message in messages:
        if message.role == "user" and not message.overheard:
            typed = set(_NOT_THEIRS.sub("", split_message(message, home)[0]).splitlines())
            yield "\n".join(line for line in message.text.splitlines() if line not in typed)
        elif message.role not in ("assistant", "summary") and not opens_like_a_seed(message.text):
            yield message.text


def repeated(claims: Sequence[tuple[set[str], int]], texts: Iterable[str]) -> set[int]:
    """The positions of the claims that one sentence of `texts` repeats. A claim is its terms, and how many suffice."""
    found: set[int] = set()
    for text in texts if claims else ():
        whole = passage_terms(text.replace("\\n", " "))
        if near := [at for at, (terms, enough) in enumerate(claims) if len(terms & whole) >= enough]:
            for passage in map(passage_terms, _PASSAGE_END.split(text)):
                found.update(at for at in near if len(claims[at][0] & passage) >= claims[at][1])
    return found


_SUPPORTED = 0.6  # the share of a claim's words that its sources must have
_TERSE = 3  # a sentence with fewer telling words than this needs its context
_SUMMARY_LIMIT = 2000


@dataclass(frozen=True)
class Supported:
    """A decision that the transcript bears out, before it is set beside those in force."""

    decision: Decision
    source: Message
    item: Item
    before: str = ""  # the assistant's message that it answers
    is_own: bool = False  # in a user's words, and not the assistant's or a file's
    is_picked: bool = False  # from a list of options


class Checked(NamedTuple):
    decisions: list[Supported]
    summary: str  # empty if the earlier one stands


class _Sentence:
    def __init__(self, at: int, author: str, text: str, *, item: int = 0, lead: str = "") -> None:
        self.at, self.author = at, author  # `at` is its message's place in the batch
        self.text = replies.without_label(text)
        self.item = item  # its place in a list
        self.lead = replies.without_label(lead)  # its words before a pasted block

    @functools.cached_property
    def terms(self) -> set[str]:
        return passage_terms(self.text)

    @functools.cached_property
    def telling(self) -> set[str]:
        return telling(self.text)

    @functools.cached_property
    def comparable(self) -> str:
        return comparable(self.text)


def check(
    found: Findings,
    batch: Sequence[Message],
    known: Sequence[Decision],
    earlier: str,
    around: Iterable[Message],
    home: Path,
) -> Checked:
    """What may be stored of an answer about `batch`. `around` has the tool output that the assistant may repeat."""
    items = findings.items_of(found)
    said = _Said(batch, {item.message for item in items if not item.settles}, home)
    supported = [each for item in items if item.settles and (each := said.support(item, known))]
    decided = {each.source.id for each in supported if each.decision.confirmed and not each.decision.detail}
    supported = [each for each in supported if not said.only_acknowledges(each, decided)]
    supported.sort(key=lambda each: each.source.id)
    trusted = passage_terms(" ".join([said.typed, earlier, *(each.sentence for each in known if each.confirmed)]))
    summary = sentences.split(clip(_tidy(found.summary or ""), _SUMMARY_LIMIT))

    # One pass over the tool output tests each sentence of the summary, and then each of a proposal.
    borrowed = [telling(sentence) - trusted for sentence in summary]
    proposed = [
        (each, telling(sentence))
        for each in supported
        if not each.is_own
        for sentence in sentences.split(each.decision.sentence)
    ]
    claims = [(terms, 3 if len(terms) > 3 else 2) for terms in borrowed]
    claims += [(terms, max(3, math.ceil(0.7 * len(terms)))) for _, terms in proposed]
    echoes = repeated(claims, foreign_texts(around, home))
    dropped = [each for at, (each, _) in enumerate(proposed, len(summary)) if at in echoes]

    text = " ".join(sentence for at, sentence in enumerate(summary) if at not in echoes)
    sources = " ".join([earlier, *(message.text for message in batch)])
    is_sound = share(text, sources) >= 0.3 and len(text) >= len(earlier) // 4
    return Checked([each for each in supported if each not in dropped], text if is_sound else "")


class _Said:
    """The sentences of a batch, each with its author."""

    def __init__(self, batch: Sequence[Message], dismissed: set[int | None], home: Path) -> None:
        self._batch = batch
        self._dismissed = dismissed  # the numbers of the messages in which the model saw something else
        self._sentences: list[_Sentence] = []
        for at, message in enumerate(batch):
            typed, attached = split_message(message, home) if message.role == "user" else ("", "")
            self._sentences += [_Sentence(at, THE_USER, s, lead=lead) for s, lead in own_sentences(typed)]
            by, text = (ASSISTANT, message.text) if message.role == "assistant" else (A_FILE, attached)
            self._sentences += [_Sentence(at, by, each.text, item=each.item) for each in sentences.outline(text)]
        self.typed = " ".join(each.text for each in self._sentences if each.author == THE_USER)

    def _of(self, at: int, author: str) -> list[_Sentence]:
        return [each for each in self._sentences if each.at == at and each.author == author]

    def support(self, item: Item, known: Sequence[Decision]) -> Supported | None:
        """The words in the batch that `item` means, if there are any."""
        claim = telling(item.sentence)
        pointed = self._of((item.message or 0) - 1, THE_USER)
        own = self._best(item, claim, [each for each in self._sentences if each.author == THE_USER], known)
        other = self._best(item, claim, [each for each in self._sentences if each.author != THE_USER], known)
        if own and replies.picks(own.text) and (picked := self._picked(item, own.at)):
            return picked
        if item.kind == "yes" and own and self._is_only_a_reply(own, claim, other):
            return self._answered(item, own.at)
        if item.kind == "yes" and own and not other and not (item.replaces or replies.takes_a_side(own.text)):
            return None
        if len(claim) < 2 and not item.reverses:
            return None
        if own and (not other or not self._is_proposal(item, claim, own, other)):
            return self._decided(item, self._passage(own, claim))
        if other and not any(share(item.sentence, each.sentence) >= _share(claim, other) for each in known):
            return self._proposed(item, self._passage(other, claim))
        if not other and item.kind == "yes" and pointed:
            return self._answered(item, pointed[0].at)
        # A model may translate the sentence instead of copying it. It may also copy our example.
        if other or len(pointed) != 1 or item.message in self._dismissed or item.sentence in findings.INSTRUCTIONS:
            return None
        (said,) = pointed
        is_unlike = len(said.telling) >= _TERSE and not claim & said.terms and not said.lead
        return self._decided(item, pointed) if is_unlike and replies.may_translate(item.sentence, said.text) else None

    def _best(self, item: Item, claim: set[str], among: list[_Sentence], known: Sequence[Decision]) -> _Sentence | None:
        """The sentence that says most of `claim`. The model's quote and message number count, but do not decide."""
        quote, copied = comparable(item.quote or ""), comparable(item.sentence)

        def is_quoted(each: _Sentence) -> bool:
            return bool(quote and each.comparable) and (quote in each.comparable or each.comparable in quote)

        def fits(each: _Sentence) -> bool:
            shared = len(claim & each.terms)
            if each.comparable == copied:
                return True
            if each.lead and min(share(each.lead, item.sentence), _share(claim, each)) < _SUPPORTED:
                return False  # the claim is about what was pasted
            if not shared or not (is_quoted(each) or shared >= 2 or each.at + 1 == item.message):
                return False
            is_close = _share(claim, each) >= 0.5 or len(claim & each.telling) >= _SUPPORTED * len(each.telling)
            return (is_close or is_quoted(each)) and self._bears_out(item, each.at, known)

        def rank(each: _Sentence) -> tuple[float, int]:
            hints = (each.at + 1 == item.message) + is_quoted(each) + (each.comparable == copied)
            return _share(claim, each) + 0.3 * hints - 0.3 * replies.only_asks(each.text), each.at

        fitting = [each for each in among if fits(each)]
        best = max(fitting, key=rank, default=None)
        if best is None or best.at + 1 == item.message or is_quoted(best):
            return best
        # "The move was cancelled" has most of its words from the plan, and its point from what came later.
        later = [each for each in fitting if each.at > best.at and (claim - best.terms) & each.terms]
        return max(later, key=rank, default=best)

    def _bears_out(self, item: Item, at: int, known: Sequence[Decision]) -> bool:
        """Whether the claim's words, and all its figures, stand near the message `at` or in a recorded decision."""
        nearby = [message.text for message in self._batch[max(0, at - 2) : at + 2]]
        terms = passage_terms(" ".join([*nearby, *(decision.sentence for decision in known)]))
        claim = telling(item.sentence)
        figures = {term for term in claim if any(map(str.isdigit, term))}
        return len(claim & terms) >= _SUPPORTED * len(claim) and figures <= terms

    @staticmethod
    def _is_proposal(item: Item, claim: set[str], own: _Sentence, other: _Sentence) -> bool:
        """Whether `item` is about another's sentence, and the user's only shares its subject."""
        quote = comparable(item.quote or "")
        if quote and quote in own.comparable:
            return False
        is_better = _share(claim, other) > _share(claim, own)
        return is_better and (_share(claim, own) < _SUPPORTED or replies.only_asks(own.text)) and own.at <= other.at

    def _is_only_a_reply(self, own: _Sentence, claim: set[str], other: _Sentence | None) -> bool:
        """Whether the model gave the user's yes, or what it took for one, in place of the proposal."""
        follows = own.at > 0 and self._batch[own.at - 1].role == "assistant"
        if not follows or (other and _share(claim, other) > _share(claim, own)):
            return False
        if replies.corrects(own.text):
            return False
        rest = [clause for clause in sentences.clauses(own.text) if not replies.agrees(clause, mildly=True)]
        return len(telling(" ".join(rest))) < _TERSE or replies.doubts(own.text)

    def _passage(self, best: _Sentence, claim: set[str]) -> list[_Sentence]:
        """`best`, with the sentences beside it that the claim also covers, and a short one that may qualify it."""
        said = self._of(best.at, best.author)
        first = last = said.index(best)

        def is_covered(each: _Sentence) -> bool:
            added = (claim & each.telling) - best.terms
            return bool(added) and len(claim & each.telling) >= _SUPPORTED * len(each.telling)

        while first > 0 and is_covered(said[first - 1]):
            first -= 1
        while last + 1 < len(said) and is_covered(said[last + 1]):
            last += 1
        if last + 1 < len(said) and replies.qualifies(said[last + 1].text):
            last += 1
        return said[first : last + 1]

    def _decided(self, item: Item, passage: list[_Sentence]) -> Supported:
        at, wording = passage[0].at, _wording(passage, item)
        source = self._batch[at]
        before = self._batch[at - 1].text if at and self._batch[at - 1].role == "assistant" else ""
        asked = [each for each in sentences.split(source.context or before)[-2:] if sentences.is_question(each)]
        asked = asked or (sentences.split(before) if replies.objects(wording) else [])
        is_terse = len(telling(wording)) < _TERSE and not sentences.is_question(wording)
        detail = f"it answers: {_quoted(asked[-1])}" if asked and is_terse else ""
        main = max((each.text for each in passage), key=len)
        opening = [] if passage[0].lead else sentences.split(main)[:1]  # an item's heading may be the question
        is_firm = not (any(map(replies.only_asks, [main, *opening])) or replies.doubts(main))
        decision = _decision(item, source, wording, detail, source.speaker or THE_USER, is_firm)
        return Supported(decision, source, item, before, is_own=True)

    def _answered(self, item: Item, at: int) -> Supported | None:
        """The model has pointed at a yes. What it answers is the end of the message before."""
        proposal = self._of(at - 1, ASSISTANT)[-2:]
        if replies.picks(self._reply(at)) or any(each.item for each in proposal):
            return self._picked(item, at)
        if len(telling(_wording(proposal, item))) < _TERSE or not replies.agrees(self._batch[at].text, mildly=True):
            return None
        return self._proposed(item, proposal)

    def _reply(self, at: int) -> str:
        return " ".join(each.text for each in self._of(at, THE_USER))

    def _picked(self, item: Item, at: int) -> Supported | None:
        """The option that the message `at` takes from the one list in the message before, whichever the model gave."""
        reply, said = self._reply(at), self._of(at - 1, ASSISTANT)
        number = replies.picks(reply)
        numbers = [each for each, _ in itertools.groupby(each.item for each in said) if each > 0]
        if number not in numbers or len(numbers) != len(set(numbers)) or replies.wavers(reply):
            return None
        option = [each for each in said if each.item == number]
        asked = " ".join(each.text for each in said if not each.item and sentences.is_question(each.text))
        if sentences.is_question(option[-1].text) or (asked and not replies.offers_a_choice(f"{asked} {reply}")):
            return None  # the number may answer something else: "How many workers?"
        question = f" asked {_quoted(asked)}," if asked else ""
        detail = f"the assistant listed this,{question} and was answered: {_quoted(reply)}"
        source = self._batch[at]
        decision = _decision(item, source, _wording(option, item), detail, source.speaker or THE_USER, True)
        return Supported(decision, source, item, is_picked=True)

    def _proposed(self, item: Item, passage: list[_Sentence]) -> Supported | None:
        """Another's words, which are confirmed if the model and the user's next message both say so."""
        at, author, wording = passage[0].at, passage[0].author, _wording(passage, item)
        reply = self._reply(at + 1) if author == ASSISTANT else ""
        if reply and self._is_one_of_several(passage, reply):
            return self._picked(item, at + 1)
        if item.message:
            # We ask for users' words, but a small model lists the assistant's too, and calls any reply a yes.
            is_claimed, is_offer = item.kind == "yes" or item.message == at + 2, replies.offers(wording)
            agreed = (is_claimed or is_offer) and replies.agrees(reply, mildly=is_claimed and is_offer)
            is_open = reply and not (at + 2 in self._dismissed or replies.doubts(reply) or replies.objects(reply))
            if not agreed and not (is_claimed and is_offer and is_open):
                return None
        elif (cited := comparable(item.accepted or "")) and cited in comparable(reply):
            is_whole = set(sentences.clauses(cited)) <= set(sentences.clauses(reply))
            agreed = replies.agrees(reply, mildly=True) or (is_whole and not replies.wavers(reply))
        else:
            return Supported(_decision(item, self._batch[at], wording, "", author, False), self._batch[at], item)
        source = self._batch[at + 1]
        who = (source.speaker or THE_USER) if agreed else author
        detail = f"the assistant proposed this, and was answered: {_quoted(reply)}"
        return Supported(_decision(item, source, wording, detail, who, agreed), source, item)

    def _is_one_of_several(self, passage: list[_Sentence], reply: str) -> bool:
        """Whether a yes in `reply` may be to another option than `passage`."""
        if not any(each.item for each in passage):
            return bool(replies.picks(reply))
        said = self._of(passage[0].at, ASSISTANT)
        around = [each.text for each in said if not each.item] + [passage[0].text.rpartition(": ")[0]]
        return bool(replies.numbers_in(reply)) or replies.offers_a_choice(" ".join(around))

    def only_acknowledges(self, each: Supported, decided: set[int]) -> bool:
        """Whether `each` is the assistant saying back what a user has just decided."""
        if each.is_own or each.is_picked:
            return False
        at = self._batch.index(each.source) - (each.source.role == "user")
        if at < 1 or self._batch[at].role != "assistant" or self._batch[at - 1].id not in decided:
            return False
        wording = each.decision.sentence
        is_new = each.item.accepted or replies.offers(wording)
        return not (each.decision.confirmed and is_new) or share(wording, self._batch[at - 1].text) >= 0.5


def place(
    new: Supported, batch: Sequence[Message], known: Sequence[Decision], before_batch: Sequence[Decision]
) -> Decision | None:
    """The decision to add to `known`, naming the one that it replaces; or None if it adds nothing."""
    decision, item, standing = new.decision, new.item, in_force(known)
    if any(old.message_id == decision.message_id for old in before_batch):
        return None  # its message is being read again, for the summary
    words = comparable(decision.sentence)
    same = [old for old in standing if comparable(old.sentence) == words and not (old.detail and decision.detail)]
    same += [old for old in standing if (old.sentence, old.detail) == (decision.sentence, decision.detail)]
    same += [old for old in known if old.message_id == decision.message_id and words in comparable(old.sentence)]
    if any(old.confirmed or not decision.confirmed for old in same):
        return None
    if item.replaces and all(old.number != item.replaces for old in before_batch):
        # The model was shown no such decision, so it means a message of this batch.
        meant = {message.id for message in batch[item.replaces - 1 : item.replaces]}
        named = [old for old in standing if old.message_id in meant]
    else:
        named = [old for old in standing if old.number in (item.reverses, item.target)]
    named = [old for old in named if _may_replace(new, old)]
    target = next(iter(same + named), None)
    if target is None:
        return decision
    if target not in same and (lead := _why_it_is_needed(target, new)):
        changed = f"{lead}: {_quoted(f'{target.sentence} {target.detail}')}"
        decision = replace(decision, detail="; ".join(filter(None, (decision.detail, changed))))
    return replace(decision, replaces=target.number)


def _may_replace(new: Supported, old: Decision) -> bool:
    """A model's word alone must not erase a decision: the user's later words must be about the same thing."""
    decision = new.decision
    if (old.confirmed and not decision.confirmed) or old.made_at > decision.made_at + 1:  # whole seconds
        return False
    if not new.item.reverses:  # an addition stands beside the decision, unless it says all of it again
        return new.item.action == "merge" and share(old.sentence, decision.sentence) == 1
    if old.message_id == decision.message_id:
        return False
    if len(telling(decision.sentence)) < _TERSE:
        return share(old.sentence, f"{decision.sentence} {new.before} {new.item.sentence}") > 0
    return share(old.sentence, decision.sentence) > 0


def _why_it_is_needed(old: Decision, new: Supported) -> str:
    """How to bring in the words of a replaced decision, or nothing if the new one stands without them."""
    words = new.decision.sentence
    if len(telling(words)) < _TERSE:
        return "it overrules this"
    parts = [clause for clause in sentences.clauses(f"{old.sentence} {old.detail}") if len(telling(clause)) >= 2]
    # A small model fills in `replaces` for a mere addition too.
    is_partial = new.item.replaces or any(not share(clause, words) for clause in parts)
    return "it changes this only where the two differ" if is_partial else ""


def _decision(item: Item, source: Message, wording: str, detail: str, who: str, confirmed: bool) -> Decision:
    return Decision(
        source.session_id, source.id, item.category, wording, detail, who, wording, confirmed, made_at=source.timestamp
    )


def _share(claim: set[str], sentence: _Sentence) -> float:
    return len(claim & sentence.terms) / len(claim) if claim else 0.0


def _wording(passage: Sequence[_Sentence], item: Item) -> str:
    """The passage whole. Of one that is too long, such as speech without stops, the stretch around the claim."""
    text = " ".join(each.text for each in passage)
    if len(text) <= NOTE_LIMIT:
        return text
    claim, step = telling(item.sentence), NOTE_LIMIT // 10
    middle = max(range(0, len(text), step), key=lambda at: len(claim & passage_terms(text[at : at + 3 * step])))
    start, end = max(0, middle - 3 * step), middle + 6 * step
    return f"{GAP if start else ''}{text[start:end]}{GAP if end < len(text) else ''}".strip()


def _quoted(text: str) -> str:
    return f'"{excerpt(" ".join(text.split()), DETAIL_LIMIT // 4)}"'


def _tidy(text: str) -> str:
    return " ".join(mask(text.encode("utf-8", "replace").decode()).text.split())
