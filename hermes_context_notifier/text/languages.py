"""How the languages that Hermes speaks inflect their words, and how each can be told from the others.

Words and patterns are folded (see `terms.fold`): no accents, and й and ї are written и and і.
English's own forms are in `english.py`. Chinese, Japanese and Korean are found by their characters.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """A word is a prefix, a stem and an ending. Two words are forms of one if they can have the same stem."""

    snowball: str  # its name in snowballstemmer
    endings: str  # a pattern
    changes: tuple[tuple[str, str], ...] = ()  # how the end of a stem varies, as patterns and their replacements
    prefixes: tuple[tuple[str, str], ...] = ()  # how a word may begin, and how its stem then does
    shortest_stem: int = 3
    common_words: str = ""  # frequent in it, and not in English or in code
    letters: str = ""  # typical of it; not folded


_ARABIC_PREFIXES = "ال وال بال فال کال لل ولل و ب ل ف ی ت ن سی ست سن وی وت"
_IRISH_MUTATIONS = (
    *((f"{letter}h", letter) for letter in "bcdfgmpst"),
    *((eclipsed, eclipsed[-1]) for eclipsed in ("mb", "gc", "nd", "bhf", "ng", "bp", "dt", "ts")),
    *((f"h{vowel}", vowel) for vowel in "aeiou"),
)

LANGUAGES = {
    "af": Language(
        "",
        r"e|s|te|de|ers?|ste|ens|(?:tj|j|etj|p|k)?ies?",
        changes=((r"([aeou])\1([^aeiou])$", r"\1\2"), (r"([^aeiou])\1$", r"\1"), ("f$", "w")),
        prefixes=(("ge", ""),),
        common_words="die nie het ek jy ons vir hulle baie asseblief wat hierdie sal moet van op was gister",
    ),
    "ar": Language(
        "arabic",
        r"(?:ت|ات|ی|و|تی)?(?:ه|ها|هم|هما|هن|ک|کم|نا|ی)?|ت?(?:ان|ین)|ون|وا|ا|تم",
        prefixes=tuple((prefix, "") for prefix in _ARABIC_PREFIXES.split()),
    ),
    "de": Language(
        "german",
        r"(?:er|e?st|e?t|end)?(?:e[mnrs]?)?|e?s|n|ern|nen|sen?|e?te[ts]t?",
        prefixes=(("ge", ""),),
        common_words="der die das und ist nicht ich wir ein eine einen mit fur auf dem den sind bitte wurde von zu im"
        " habe haben hat noch auch nach bei aus sie es wo wie",
        letters="äöüß",
    ),
    "en": Language(  # the endings that foreign words bring into an English text
        "",
        r"[aiou]|e[mn]|ern|ie|ow|owi|ami|ach|(?<!l)l[ae]r(?:i|in|d[ae]n?)?|b[ae]n|n[ae]k|[eo]k|anna",
        shortest_stem=5,
        common_words="the and of that this with for you it are be have not from my what please at your can should they",
    ),
    "es": Language(
        "spanish",
        r"[aeo]s?|s|[aei]r(?:l[aeo]s?|se|me|nos|e|a[ns]?|emos|ia[ns]?)?|[aei]mos|[ae]n|[ai]d[ao]s?|(?:a|ie)ndo"
        r"|(?:ab|i)a(?:n|s|mos)?|(?:a|ie)ron|[ai]ste|io?|[ae]is",
        changes=(("z$", "c"), ("qu$", "c"), ("gu$", "g"), ("ue([^aeiou]+)$", r"o\1"), ("ie([^aeiou]+)$", r"e\1")),
        common_words="el la los las que de y en un una por para con es esta estan del se lo mi pero ya muy ayer hay",
        letters="ñ¿¡áéíóú",
    ),
    "fr": Language(
        "french",
        r"e{0,2}s?|x|[ei]?r(?:e|a|ai[st]?|as|ons|ez|ont|aient)?|(?:iss)?(?:i?ons|i?ez|ent|ai[st]|aient|ant)"
        r"|[iu]e?s?|it|eons",
        changes=(("(?<!e)au$", "al"), ("ail$", "al"), (r"([lnt])\1$", r"\1"), ("v$", "f"), ("eus$", "eu")),
        common_words="le la les des de du et est un une que pas pour dans sur avec je nous vous il elle sont au aux ce"
        " cette ces mon mes ont",
        letters="çéèêàùâîôûœ",
    ),
    "ga": Language(
        "irish",
        r"[aei]|e?anna|e?acha|t[ae]|th[ae]|a?i|e?a[dm]h|a?igh|e?ann|a?ionn|f?a?idh|e?amar|a?ithe",
        changes=(("(?<=[aou])i([^aeiou]+)$", r"\1"), ("ea([^aeiou]+)$", r"i\1"), ("e?ach$", "")),
        prefixes=_IRISH_MUTATIONS,
        common_words="agus ta na ar ag bhi leis sa seo nil bhfuil mo ach le ni go chuig faoi anseo",
        letters="áéíóú",
    ),
    "hu": Language(
        "hungarian",
        r"(?:[aeo]?[kmd]|j?[ae]?i(?:m|d|nk|k)?|j?[ae]|u?nk|j?uk)?"
        r"(?:[aeo]?t|b[ae]n?|[brt]ol|r[ae]|n[ae][kl]|h[eo]z|v?[ae]l|[eo]?n|ert|ig|kent)?"
        r"|ni|(?:[eo]?t)?t(?:[ae][mdk]?|un?k)?|sz|j[ae]k",
        changes=((r"([^aeiou])\1$", r"\1"), ("(?<=[^aeiou])[eo]([glmr])$", r"\1"), ("ssz$", "sz")),
        shortest_stem=2,
        common_words="az es hogy nem egy van meg volt ez csak mar kell vagy kerem hol vannak tegnap",
        letters="őűáéíóöúü",
    ),
    "it": Language(
        "italian",
        r"[aeio]|[aei]r(?:e|l[aeio]|si|o|a|emo|anno|ono)|[aiu]t[aeio]|iamo|ete|[ao]no|[ae]ndo|[aei]v(?:[aio]|ano|amo)"
        r"|isc(?:[eio]|ono)|issim[aeio]",
        changes=(("([cg])h$", r"\1"),),
        common_words="il lo la gli le di che e un una per con non sono del della dei delle nel nella ho ha abbiamo"
        " questo questa sul ieri",
        letters="àèìòù",
    ),
    "pl": Language(
        "polish",
        r"i?(?:[aeouy]|em|om|ow|owi|owie|ami|ach|ego|emu|ej)|i|[iy](?:mi?|ch)"
        r"|(?:ow)?[aeiy](?:c|l[aoiy]?|l[ae][ms]|lismy|m|sz|my|cie|ja?|n[aeoy])|uj(?:[ae]|esz|emy)?",
        changes=(
            *(("rz$", "r"), ("dz$", "g"), ("c$", "k"), ("ci$", "t"), ("sci$", "st"), ("dzi$", "d")),
            ("(?<=[^aeiouy])i?e([kcnlr])$", r"\1"),
        ),
        common_words="w z na sie nie jest ze jak od dla czy sa juz oraz jestem prosze mam ale wczoraj",
        letters="ąćęłńśźżó",
    ),
    "pt": Language(
        "portuguese",
        r"[aeo]s?|s|[aei]r(?:am|a|ao|ei|emos|ia)?|[aei]mos|[ae]m|[ai]d[ao]s?|[aei]ndo|(?:av|i)am?|[eio]u|e?i",
        changes=(("(?:oe|ae)$", "ao"), ("(?<=[aeou])i$", "l"), ("m$", "n"), ("qu$", "c"), ("gu$", "g")),
        common_words="o que de da das dos em um uma para com nao e foi sao esta estao na voce meu minha ontem",
        letters="ãõçáéêíóôú",
    ),
    "ru": Language(
        "russian",
        r"[аеиоуыьюя]|[аяыи]ми|[аеиоыя]м|[аиыя]х|[ое][вию]|[ое](?:го|му)|[иы][еи]|ая|яя|[ую]ю|ь[еюяи]|ьми"
        r"|и(?:[яюи]|ем|еи|ям|ями|ях)"
        r"|(?:(?:ова|[аеияы])(?:ть|л[аио]?)|[аеуя]?(?:е(?:шь|те?|м)|ю|ют|ите?|и)|ут|и(?:шь|м)|[ая]т)(?:ся|сь)?"
        r"|[ае]нн?(?:[аоы]|ы[еих]|ая|ое)?",
        changes=(("(?<=[^аеиоуыюя])[ое]([кцнл])$", r"\1"), ("(?<=[бвмп])л$", "")),
    ),
    "tr": Language(
        "turkish",
        r"(?:l[ae]r)?(?:[iu]?[mn](?:[iu]z)?|s?[iu])?(?:[yn]?[aeiu]|n?[dt][ae](?:n|ki)?|n?[iu]n|y?l[ae])?(?:[dt][iu]r)?"
        r"|m[ae]k|(?:m[aeiu])?(?:[dt][iu](?:[mnk]|n[iu]z)?|(?:[iu]?yor|y?[ae]c[ae][kg]|m[iu]s)(?:[iu][mz]|s[iu]n)?)"
        r"(?:l[ae]r)?",
        changes=(("b$", "p"), ("d$", "t"), ("g$", "k")),
        shortest_stem=2,
        common_words="ve bir bu icin ile cok ama degil mi daha ben biz yok lutfen nerede dun yarin olarak",
        letters="ğışİçöü",
    ),
    "uk": Language(
        "ukrainian",
        r"[аеиіоуьюяє]|[аяиі]ми|[аеиіояє]м|[аиіяь]х|[оеє](?:ю|ві)|ів|[еиі]и|ь?о(?:го|му|і)"
        r"|(?:(?:ува|юва|[аиія])(?:ти|в|л[аио])|[аую]?(?:є(?:ш|мо|те)?|ю|ють)|и(?:ш|ть|мо|те)|[уая]ть)(?:ся|сь)?",
        changes=(
            *((r"і([^аеиіоуюя]+)$", rf"{vowel}\1") for vowel in "оеє"),
            *(("ц$", "к"), ("з$", "г"), ("(?<=[^аеиіоуюя])[ое]([кцн])$", r"\1"), ("(?<=[бвмп])л$", "")),
        ),
    ),
}
