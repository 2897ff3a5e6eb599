"""The languages that have a catalogue: their names, their plurals, and the words that ask for a handoff."""

from collections.abc import Callable
from dataclasses import dataclass


# CLDR's rules for whole numbers. Its "many" for millions in French, Italian, Portuguese and Spanish is left to "other".
def _invariant(count: int) -> str:
    return "other"


def _singular_at_one(count: int) -> str:
    return "one" if count == 1 else "other"


def _singular_below_two(count: int) -> str:
    return "one" if count < 2 else "other"


def _east_slavic(count: int) -> str:
    last = 0 if 11 <= count % 100 <= 14 else count % 10
    return "one" if last == 1 else "few" if 2 <= last <= 4 else "many"


def _irish(count: int) -> str:
    if not 1 <= count <= 10:
        return "other"
    return "one" if count == 1 else "two" if count == 2 else "few" if count <= 6 else "many"


def _arabic(count: int) -> str:
    if count <= 2:
        return ("zero", "one", "two")[count]
    return "few" if 3 <= count % 100 <= 10 else "many" if count % 100 >= 11 else "other"


@dataclass(frozen=True)
class Locale:
    """What code must know of a language. Its lists are separated by commas."""

    names: str  # what else Hermes accepts for it in a setting
    words: str  # its own word for a handoff, and other spellings of that
    courtesies: str  # its yes, ok, please and now, which may stand around a command
    plural: Callable[[int], str] = _singular_at_one
    thousands: str = ","


_SPACE = "\u00a0"
LANGUAGES = {
    "en": Locale("english", "", "yes,yeah,yep,sure,ok,okay,please,pls,plz,now,thanks,thank you"),
    "zh": Locale("chinese,mandarin", "交接", "是,是的,好,好的,可以,请,现在,吧,一下", _invariant),
    "zh-hant": Locale(
        "traditional-chinese,zh-tw,zh-hk,zh-mo", "交接", "是,是的,好,好的,可以,請,現在,吧,一下", _invariant
    ),
    "ja": Locale(
        "japanese,jp",
        "引き継ぎ,引継ぎ,引き継いで",
        "はい,うん,今,今すぐ,お願い,お願いします,をお願いします,して,ください",
        _invariant,
    ),
    "de": Locale("german,deutsch", "Übergabe,Uebergabe", "ja,bitte,jetzt,gern,gerne", thousands="."),
    "es": Locale("spanish,español,espanol", "relevo", "sí,si,vale,por favor,porfa,ahora,ya", thousands="."),
    "fr": Locale(
        "french,français,france",
        "relais",
        "oui,d'accord,s'il te plaît,s'il vous plaît,stp,svp,maintenant",
        _singular_below_two,
        _SPACE,
    ),
    "tr": Locale("turkish,türkçe", "devret", "evet,tamam,lütfen,şimdi", thousands="."),
    "uk": Locale(
        "ukrainian,ukrainisch,українська,ua", "передача", "так,ок,добре,будь ласка,зараз", _east_slavic, _SPACE
    ),
    "af": Locale("afrikaans", "oordrag", "ja,goed,asseblief,asb,nou", thousands=_SPACE),
    "ko": Locale("korean,한국어", "인계", "네,예,응,지금,해,줘,주세요,부탁해,부탁해요,부탁합니다", _invariant),
    "it": Locale("italian,italiano", "staffetta", "sì,si,va bene,per favore,ora,adesso", thousands="."),
    "ga": Locale("irish,gaeilge", "aistriú", "sea,ceart go leor,le do thoil,anois", _irish),
    "pt": Locale(
        "portuguese,português,portugues,brazilian,brasileiro",
        "transição,transicao",
        "sim,por favor,agora,já",
        thousands=".",  # European, as Hermes' own is: zero takes the plural
    ),
    "ru": Locale("russian,русский", "передача", "да,ок,хорошо,давай,пожалуйста,сейчас", _east_slavic, _SPACE),
    "hu": Locale("hungarian,magyar", "átadás", "igen,oké,rendben,kérlek,kérem,most", thousands=_SPACE),
    "ar": Locale("arabic,العربية", "تسليم", "نعم,حسنا,حسنًا,حسناً,من فضلك,لو سمحت,الآن", _arabic),
}


def code_of(name: str) -> str | None:
    """The language that `name` means, read as Hermes reads it: a code, a regional tag or a name."""
    name = name.strip().lower().replace("_", "-")
    while name:
        for code, language in LANGUAGES.items():
            if name == code or name in listed(language.names):
                return code
        name = name.rpartition("-")[0]
    return None


def listed(text: str) -> list[str]:
    """The items of one of a Locale's lists."""
    return text.split(",") if text else []
