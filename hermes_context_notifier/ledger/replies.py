"""Tells a yes from a no, and a polite request from a question, in Hermes' languages.

These words only decide whether something is marked as confirmed. In any other language it is still shown, in its
author's words, and marked as unconfirmed.
"""

import re

from . import sentences

_YES = """yes, yeah, yep, yup, sure, agreed, i agree, approved, deal, absolutely, definitely, of course, go ahead,
    go for it, do it, do that, do so, please do, let's do, let's go, sounds good, good idea, works for me, lgtm,
    no problem, no objection, ja, einverstanden, mach das, gerne, kein problem, sí, adelante, de acuerdo, hazlo, vale,
    oui, d'accord, vas-y, allez-y, va bene, procedi, sim, pode ser, combinado, evet, olur, igen, rendben, is ea, cinnte,
    да, давай, согласен, согласна, так, згоден, згодна, بله, آره, موافقم, نعم, موافق, 👍,
    はい, お願いします, そうしましょう, 好的, 可以, 同意, 是的, 没问题, 沒問題, 네, 예, 좋아요"""
# These also follow a plain report, where they agree to nothing.
_MILD_YES = """ok, okay, fine, good, great, perfect, alright, gut, passt, bien, perfecto, parfait, bene, ótimo, tamam,
    goed, jó, хорошо, ладно, ок, добре, باشه, حسنا, 好, 行, 了解"""
_NO = """no, nope, nah, not, never, wait, stop, don't, do not, nein, nicht, non, não, nee, hayır, nem, ní hea, нет, не,
    ні, نه, لا, いいえ, いや, 不, 不要, 不行, 아니, 아니요"""
_PLEASE = """please, pls, can you, could you, would you, will you, bitte, kannst du, könntest du, können sie,
    por favor, puedes, podrías, plaît, peux-tu, tu peux, pouvez-vous, per favore, puoi, potresti, pode, poderia, lütfen,
    kérlek, asseblief, do thoil, пожалуйста, можешь, можете, будь ласка, можеш, لطفا, میشه, من فضلك,
    ください, くれ, もらえ, いただけ, 请, 請, 能不能, 麻烦, 주세요, 줄래, 주실"""
_BUT = """but, except, unless, only, however, until, otherwise, aber, außer, nur, pero, salvo, solo, mais, sauf, ma,
    tranne, mas, exceto, ama, maar, ach, но, кроме, только, але, крім, اما, ولی, لكن,
    ただし, でも, 但是, 不过, 하지만"""
_UNSURE = """maybe, perhaps, not sure, let me think, i wonder, what if, hm, hmm, vielleicht, mal sehen, quizá, quizás,
    tal vez, peut-être, forse, talvez, belki, talán, miskien, может быть, не уверен, можливо, شاید, ربما,
    たぶん, 也许, 아마"""
_SUGGEST = """suggest, propose, recommend, could, should, shall, can, would, let's, how about, schlage, vorschlag,
    empfehle, könnten, propongo, sugiero, recomiendo, podríamos, suggère, pourrait, consiglio, sugiro, proponho,
    öneririm, javaslom, предлагаю, советую, можно, пропоную, پیشنهاد, أقترح,
    提案, おすすめ, ましょう, 建议, 建議, 제안"""
# What such a word and a colon add to a sentence, the ledger says anyway.
_LABELS = "decided, decision, rule, note, remember, entschieden, regel, decidido, regla, décidé, решено, 决定"


def _any_of(listed: str) -> str:
    words = sorted((sentences.comparable(word) for word in listed.split(",")), key=len, reverse=True)
    # Scripts from U+3000 on have no spaces to tell where a word ends.
    return "|".join(word if len(word) > 1 and word >= "\u3000" else rf"(?<!\w){word}(?!\w)" for word in words)


_CLEAR, _MILD, _REFUSAL, _REQUEST, _LIMIT, _DOUBT, _OFFER, _LABEL = (
    re.compile(_any_of(words)) for words in (_YES, _MILD_YES, _NO, _PLEASE, _BUT, _UNSURE, _SUGGEST, _LABELS)
)


def agrees(reply: str, *, mildly: bool) -> bool:
    """Whether one of the reply's first clauses is a yes, or with `mildly` an "ok", and little else."""
    words = (_CLEAR, _MILD) if mildly else (_CLEAR,)
    opening = sentences.clauses(reply[:500])[:2]
    rests = [clause[found.end() :] for clause in opening for pattern in words if (found := pattern.match(clause))]
    return any(len(rest.split()) <= 3 and not _REFUSAL.search(rest) for rest in rests) and not objects(reply)


def objects(reply: str) -> bool:
    """Whether the reply opens with a no, or with a question."""
    first = "".join(sentences.split(reply[:500])[:1])
    refuses = any(_REFUSAL.match(clause) and not _CLEAR.match(clause) for clause in sentences.clauses(first)[:1])
    return refuses or sentences.is_question(first)


def corrects(reply: str) -> bool:
    """Whether the reply is a no followed by something else: "no, sqlite"."""
    said = sentences.clauses(reply)
    return len(said) > 1 and bool(_REFUSAL.fullmatch(said[0])) and not _REFUSAL.match(said[1])


def takes_a_side(reply: str) -> bool:
    """Whether the reply opens with a yes or a no, whatever follows."""
    return agrees(reply, mildly=True) or corrects(reply)


def only_asks(sentence: str) -> bool:
    """Whether `sentence` is a question, and not a request in the form of one."""
    return sentences.is_question(sentence) and not _REQUEST.search(sentences.comparable(sentence))


def doubts(sentence: str) -> bool:
    """Whether every clause of `sentence` opens with a doubt. "If you are not sure, ask" has none."""
    said = sentences.clauses(sentence)
    return bool(said) and all(map(_DOUBT.match, said))


def offers(text: str) -> bool:
    """Whether the assistant's `text` puts something forward, and does not only report."""
    return sentences.is_question(text) or bool(_OFFER.search(sentences.comparable(text)))


def without_label(sentence: str) -> str:
    """`sentence` without a "Decision:" before it. Any other heading stays, because it may be "Never:"."""
    label, colon, rest = sentence.partition(": ")
    return rest if colon and _LABEL.fullmatch(sentences.comparable(label)) else sentence


def qualifies(sentence: str) -> bool:
    """Whether `sentence` may limit or take back the one before it: "Not on Fridays.", "But ask first." """
    words = sentences.comparable(sentence)
    return not sentences.is_question(sentence) and (bool(_LIMIT.match(words)) or len(sentences.telling(words)) < 3)
