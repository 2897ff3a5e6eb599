"""Greetings, thanks and assent in Hermes' languages. A long chat shows these by its use of them; a short one cannot."""

import re

from .terms import fold, passage_terms

_SPACED = """hi, hello, hey, bye, goodbye, good morning, good afternoon, good evening, good night, good day, nice day,
    thanks, thank you, thx, cheers, a lot, please, sorry, welcome, no problem, no worries, never mind, see you later,
    see you, take care, how are you doing today, how are you doing, how are you today, it going, ok, okay, yes, yeah,
    yep, no, nope, sure, right, really, alright, fine, good, great, nice, cool, perfect, awesome, wow, lol, haha, well,
    done, got it, i see, sounds, looks good, makes sense, that works, noted, understood, go on, go ahead, continue, try,
    next, proceed, wait, stop, ready, hmm, oh, ah, lovely, brilliant, excellent, exactly, agreed, will do,
    hallo, guten morgen, guten tag, guten abend, gute nacht, danke, vielen dank, bitte, ja, nein, gut, das ist, super,
    alles klar, wie geht es dir heute, wie geht es dir, wie geht, weiter, dankie, goeie môre, totsiens,
    hola, buenos días, buenas tardes, buenas noches, muchas gracias, gracias, por favor, sí, vale, bien, perfecto,
    qué tal, cómo estás, olá, bom dia, boa tarde, boa noite, obrigado, obrigada, tudo bem,
    bonjour, bonsoir, bonne nuit, salut, merci beaucoup, merci, oui, non, d'accord, ça va, parfait,
    ciao, buongiorno, buonasera, grazie mille, grazie, va bene, come stai, dia duit, go raibh maith agat,
    szia, jó reggelt, köszönöm, köszi, rendben, merhaba, günaydın, teşekkürler, teşekkür ederim, tamam, nasılsın,
    привет, доброе утро, добрый день, добрый вечер, спокойной ночи, спасибо, пожалуйста, да, нет, хорошо, отлично,
    как дела, привіт, доброго ранку, дякую, добре, як справи, مرحبا, شكرا, صباح الخير, كيف حالك, نعم,
    안녕하세요, 안녕, 감사합니다, 고마워요, 고마워, 좋아요"""
_UNSPACED = """你好吗, 你好嗎, 你好, 早上好, 早安, 晚安, 谢谢你, 谢谢, 謝謝你, 謝謝, 好的, 再见, 再見,
    おはようございます, おはよう, こんにちは, こんばんは, おやすみ, ありがとうございます, ありがとう, 了解, はい"""


def _any_of(phrases: str) -> str:
    return "|".join(sorted((fold(each.strip()) for each in phrases.split(",")), key=len, reverse=True))


_PHRASE = re.compile(rf"\b(?:{_any_of(_SPACED)})\b|{_any_of(_UNSPACED)}")


def terms_in(message: str) -> set[str]:
    """The search terms that `message` owes to small talk."""
    return passage_terms(" ".join(_PHRASE.findall(fold(message))))
