"""Tells a yes from a no, and a polite request from a question, in Hermes' languages.

These words only decide whether something is marked as confirmed. In any other language it is still shown, in its
author's words, and marked as unconfirmed.
"""

import re

from . import sentences
from .sentences import NEGATION, any_of, comparable
from .word_forms import LANGUAGES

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
# After these a clause may go on. After other words of agreement it may turn: "do it by hand", "si tu fais ça".
_PLAIN_YES = any_of("yes, yeah, yep, yup, ja, oui, sim, evet, igen, はい, 好的, 是的, 没问题, 沒問題, 좋아요")
_FILLER = any_of(
    """please, thanks, thank you, then, now, that, this, it, is, that's, thing, to me, by me, for me, with, go, use,
    let's, do, take, pick, choose, i, we, i'll, we'll, the, one, option, number, bitte, danke, so, das, die, nimm,
    variante, por favor, gracias, claro, la, el, le, opción, merci, пожалуйста, спасибо, вариант, конечно"""
)
_HEDGE = any_of(
    """(?:but|however|though|aber|pero|mais|ma|mas|maar|но|але)(?! only| nur| solo| seulement| только), wait, stop,
    hold on, hold off, later, instead, rather, leave it, forget it, skip it, cancel, kidding, später, lieber, warte,
    más tarde, plus tard, потом, позже, подожди, اما, ولی, لكن, でも, 但是, 不过, 하지만"""
)
_TAG = any_of(
    """ok, okay, alright, all right, understood, understand, got it, clear, is that clear, agreed, deal, verstanden,
    klar, vale, entendido, de acuerdo, d'accord, compris, capito, va bene, tamam, ок, хорошо, ладно, понял, понятно,
    ясно, добре, باشه, 好吗, 明白吗, 知道吗, いいですね, 알겠지"""
)
_ORDER = any_of(
    """(?:please |and |also |you must |you should )?(?:always|never|don't|do not|must not|avoid|from now on),
    ab jetzt, a partir de ahora, désormais"""
)
_LASTING = any_of(
    """immer, nie, niemals, siempre, nunca, toujours, jamais, sempre, asla, her zaman, mindig, soha, всегда, никогда,
    завжди, ніколи, همیشه, هرگز, دائما, أبدا, 必ず, 絶対に, 不要, 总是, 永远, 항상, 절대"""
)
_RECURRING = any_of(
    """каждый, каждую, каждое, решили, кожен, щодня, вирішили, هر, تصمیم, كل, قررنا, 毎日, 毎週, 毎月, 今後, ことにし,
    每天, 每周, 每月, 以后, 决定, 매일, 매주, 앞으로, every, each, decided"""
)
_THIS = any_of("this, these, following, below, dies, folgende[ns]?, esto, siguiente, ceci, suivante?, это, следующее")
_CHOICE = any_of(
    """options?, alternatives?, which, either, or, choose, pick, prefer, optionen, welche[nrs]?, oder, opciones, cuál,
    quel, quelle, laquelle, ou, варианты?, какой, или, どれ, どちら, 选项, 哪个"""
)
_ORDINALS = [
    any_of(f"{number}, #{number}, {words}")
    for number, words in enumerate(
        (
            "a$, first, 1st, former, erste, primer[ao]?, premier, première, первый",
            "b, second, 2nd, zweite, segund[ao], deuxième, второй",
            "c, third, 3rd, dritte, tercer[ao]?, troisième, третий",
            "d$, fourth, 4th",
            *("fifth", "sixth", "seventh", "eighth", "ninth"),
        ),
        1,
    )
]
_EXCEPTION = re.compile(r"^(?:just )?(?:not|never) (?:the|on|in|for|to|when|if|without|before)\b|\bthough$")
_ENGLISH = any_of(LANGUAGES["en"].common_words.replace(" ", ","))
_CLEAR, _MILD, _REFUSAL, _REQUEST, _LIMIT, _DOUBT, _OFFER, _LABEL = map(
    any_of, (_YES, _MILD_YES, _NO, _PLEASE, _BUT, _UNSURE, _SUGGEST, _LABELS)
)


def _besides(text: str, *patterns: re.Pattern[str]) -> str:
    """The words that `text` has besides those of `patterns`."""
    for pattern in patterns:
        text = pattern.sub(" ", text)
    return " ".join(re.findall(r"[\w']+", text))


def agrees(reply: str, *, mildly: bool) -> bool:
    """Whether one of the reply's first clauses is a yes, or with `mildly` an "ok", and nothing takes that back."""
    return not wavers(reply) and any(
        len(rest.split()) <= 3 if _PLAIN_YES.match(clause) else not _besides(rest, _CLEAR, _MILD, _FILLER)
        for clause, rest in _after_a_yes(reply, mildly)
    )


def _after_a_yes(reply: str, mildly: bool) -> list[tuple[str, str]]:
    """Each of the first two clauses that opens with a yes, and the rest of it."""
    words = (_CLEAR, _MILD) if mildly else (_CLEAR,)
    opening = sentences.clauses(reply[:500])[:2]
    return [(clause, clause[found.end() :]) for clause in opening for each in words if (found := each.match(clause))]


def wavers(reply: str) -> bool:
    """Whether the reply has a no, a doubt or a "but" anywhere."""
    words = _CLEAR.sub(" ", comparable(reply[:2000]))
    return objects(reply) or any(each.search(words) for each in (NEGATION, _REFUSAL, _HEDGE, _DOUBT))


def objects(reply: str) -> bool:
    """Whether the reply opens with a no or a question, or has a clause that is only a no: "Yeah, no." """
    first = "".join(sentences.split(reply[:500])[:1])
    said = [_besides(clause, _CLEAR, _MILD, _REQUEST, _LIMIT) for clause in sentences.clauses(reply[:500])]
    is_bare = any(_REFUSAL.search(clause) and not _besides(clause, _REFUSAL, _FILLER) for clause in said)
    return is_bare or any(map(_REFUSAL.match, said[:1])) or sentences.is_question(first)


def numbers_in(reply: str) -> set[int]:
    """The places in a list that the reply may name."""
    said = sentences.clauses(reply[:500])
    return {number for number, words in enumerate(_ORDINALS, 1) if any(map(words.search, said))}


def picks(reply: str) -> int:
    """The option that the reply opens by taking, as in "ok, the second one", or 0."""
    numbers = numbers_in(reply)
    if len(numbers) != 1:
        return 0
    said = (_besides(clause, _CLEAR, _MILD, _FILLER) for clause in sentences.clauses(reply[:500]))
    number = numbers.pop()
    return number if _ORDINALS[number - 1].fullmatch(next(filter(None, said), "")) else 0


def offers_a_choice(text: str) -> bool:
    return bool(_CHOICE.search(comparable(text)))


def points_ahead(line: str) -> bool:
    """Whether a block under `line` may be what it speaks of."""
    return line.rstrip("*_")[-1:] in (":", "：") or line[-1:].isalnum() or bool(_THIS.search(comparable(line)))


def lays_down(words: str) -> bool:
    """Whether `words` say that something is always or never to be done. "It always fails" does not."""
    is_order = any(map(_ORDER.match, sentences.clauses(words))) or bool(_LASTING.search(comparable(words)))
    return is_order and not only_asks(words)


def may_translate(claim: str, sentence: str) -> bool:
    """Whether `claim` may be `sentence` in another language, and that says by itself that it is to last."""
    if set(re.findall(r"\d+", comparable(claim))) - set(re.findall(r"\d+", comparable(sentence))):
        return False
    if _is_latin(claim) != _is_latin(sentence):
        return lays_down(sentence) or bool(_RECURRING.search(comparable(sentence)))
    return lays_down(claim) and bool(_LASTING.search(comparable(sentence))) and not _ENGLISH.search(sentence.lower())


def _is_latin(text: str) -> bool:
    letters = [letter for letter in comparable(text) if letter.isalpha()]
    return 2 * sum(map(str.isascii, letters)) > len(letters)


def corrects(reply: str) -> bool:
    """Whether the reply is a no followed by something else: "no, sqlite"."""
    said = sentences.clauses(reply)
    return len(said) > 1 and bool(_REFUSAL.fullmatch(said[0])) and not _REFUSAL.match(said[1])


def takes_a_side(reply: str) -> bool:
    """Whether the reply opens with a yes or a no, whatever follows."""
    return (bool(_after_a_yes(reply, True)) and not objects(reply)) or corrects(reply)


def _untagged(sentence: str) -> str:
    """`sentence` without an ", ok?" at its end, which asks for nothing but assent."""
    if not sentences.is_question(sentence):
        return sentence
    words = comparable(sentence).rstrip("?؟! ")
    tag = next((each for each in _TAG.finditer(words) if each.end() == len(words)), None)
    before = words[: tag.start()].rstrip(" ¿") if tag else ""
    return before if before.endswith((",", "،", "、", "-", ";")) or _ORDER.match(before) else sentence


def only_asks(sentence: str) -> bool:
    """Whether `sentence` is a question, and not a request in the form of one."""
    return sentences.is_question(_untagged(sentence)) and not _REQUEST.search(comparable(sentence))


def doubts(sentence: str) -> bool:
    """Whether every clause of `sentence` opens with a doubt. "If you are not sure, ask" has none."""
    said = sentences.clauses(_untagged(sentence))
    return bool(said) and all(map(_DOUBT.match, said))


def offers(text: str) -> bool:
    """Whether the assistant's `text` puts something forward, and does not only report."""
    return sentences.is_question(text) or bool(_OFFER.search(comparable(text)))


def without_label(sentence: str) -> str:
    """`sentence` without a "Decision:" before it. Any other heading stays, because it may be "Never:"."""
    label, colon, rest = sentence.partition(": ")
    return rest if colon and _LABEL.fullmatch(comparable(label)) else sentence


def qualifies(sentence: str) -> bool:
    """Whether `sentence` may limit or take back the one before it: "Not on Fridays.", "But ask first." """
    sentence = _untagged(sentence)
    words = comparable(sentence)
    is_limit = bool(_LIMIT.match(words) or _EXCEPTION.search(words))
    return not sentences.is_question(sentence) and (is_limit or len(sentences.telling(words)) < 3)
