"""The stem of an English word, after Porter's rules, but leaving short words whole: "comment" is not "come"."""

import re

_IRREGULAR = {
    form: forms.split()[0]
    for forms in """agree agreed, become became, begin began begun, break broke broken, bring brought,
    build built, buy bought, catch caught, child children, choose chose chosen, come came, die died dying,
    draw drew drawn, drink drank, drive drove driven, eat ate eaten, feel felt, fight fought, find found,
    free freed, fly flew flown, foot feet, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go goes going went gone,
    grow grew grown, hear heard, hide hid hidden, hold held, index indices, keep kept, knife knives, know knew known,
    lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid payment, ride rode ridden,
    run ran, say said, see seen, sell sold, send sent, shelf shelves, show shown, sing sang sung, sleep slept,
    speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught, tell told,
    think thought, throw threw thrown, tie tied, tooth teeth, understand understood, wear wore worn, wife wives,
    win won, woman women, write wrote written""".split(",")  # noqa: SIM905
    for form in forms.split()
}
_NOT_INFLECTED = frozenset({"news", "evening", "earring", "herring", "series", "species", "business", "department"})
_TENSE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DERIVED = re.compile(r"(.{4,}?)(?:ation|ate|ment|ness|ly|(?<=.{4}[st])ion)")
_SHORT = re.compile(r"(?:[^aeiou]*u?[aeiou][^aeiouwxy])")  # one syllable, in which a silent e makes another word


def stem(word: str) -> str:
    """What the forms of the lower-case `word` have in common. It need not be a word itself."""
    word = _IRREGULAR.get(word) or _IRREGULAR.get(word.removesuffix("s"), word)
    if len(word) > 4 and word.endswith(("ies", "ied")) and word not in _NOT_INFLECTED:
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) and word not in _NOT_INFLECTED:
        word = word[:-1]
    if word in _NOT_INFLECTED:
        return word
    if tense := _TENSE.fullmatch(word):
        word = tense[1]
        if _SHORT.fullmatch(word) or word.endswith("at"):
            word += "e"  # "hoping" is "hope"
        elif len(word) > 3 and word[-1] == word[-2] and word[-1] not in "eflsz":
            word = word[:-1]  # and "hopping" is "hop"
    while derived := _DERIVED.fullmatch(word):
        word = derived[1]
    silent_e = len(word) > 3 and word.endswith("e") and not _SHORT.fullmatch(word[:-1])
    if silent_e or (len(word) > 5 and word.endswith("ll")):
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word.endswith("y") else word  # "movies" was taken for "movy"
