"""Every catalogue is whole, is chosen as Hermes chooses, and is recognised when it is quoted."""

import dataclasses
import json
import re
import string
import tomllib
import unicodedata

import pytest

from hermes_context_notifier import NAME
from hermes_context_notifier.base.messages import Catalogue, Phrase, Quoted, entries
from hermes_context_notifier.base.messages.languages import LANGUAGES, code_of, listed
from hermes_context_notifier.chat.commands import Command
from hermes_context_notifier.chat.grammar import parse
from hermes_context_notifier.chat.notices import Compaction
from hermes_context_notifier.chat.presenters import announcement, gauge_line, outlook, preview_text, status_text
from hermes_context_notifier.chat.status import status_of
from hermes_context_notifier.chat.terminal import carry
from hermes_context_notifier.handoff import plan
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.memory.progress import Costs
from hermes_context_notifier.state.own_messages import without_gauges
from hermes_context_notifier.state.settings import Configuration
from hermes_context_notifier.state.spending import today
from hermes_context_notifier.state.usage import Reading, Verdict
from support import CHECKOUT

FOLDER = CHECKOUT / "hermes_context_notifier" / "base" / "messages"
every = pytest.mark.parametrize("language", LANGUAGES)


def forms(entry):
    return {"": entry} if isinstance(entry, str) else entry


def placeholders(template):
    return sorted(name for _, name, *_ in string.Formatter().parse(template) if name)


def configuration(hermes=None, environ=None, **settings):
    config = {"display": {"language": hermes}, "plugins": {"entries": {NAME: {"settings": settings}}}}
    return Configuration(config, environ or {})


def test_there_is_a_catalogue_for_each_of_hermes_languages_under_each_of_its_names():
    from agent import i18n

    assert {path.stem for path in FOLDER.glob("*.toml")} == set(LANGUAGES) >= {*i18n.SUPPORTED_LANGUAGES, "ar"}
    assert {name: code_of(name) for name in i18n._LANGUAGE_ALIASES} == i18n._LANGUAGE_ALIASES
    assert [code_of(name) for name in ("pt_BR", " zh-Hant-TW", "ar-EG", "xx", "")] == [
        "pt",
        "zh-hant",
        "ar",
        None,
        None,
    ]


@every
def test_a_catalogue_has_every_key_plural_form_and_placeholder(language):
    text = (FOLDER / f"{language}.toml").read_text(encoding="utf-8")
    own = {f"{group}.{name}": entry for group, names in tomllib.loads(text).items() for name, entry in names.items()}
    assert list(own) == list(entries("en"))
    assert [character for character in text if unicodedata.category(character) == "Cf"] == []
    for key, english in entries("en").items():
        plurals = {""} if isinstance(english, str) else set(map(LANGUAGES[language].plural, range(200)))
        assert set(forms(own[key])) == plurals, key
        model = list(forms(english).values())[-1]
        for form, template in forms(own[key]).items():
            says_the_number = language == "ar" and form in ("one", "two")  # the word does
            wanted = [name for name in placeholders(model) if not (says_the_number and name == "count")]
            assert placeholders(template) == wanted, (key, form)
            for typed in re.findall(
                r"handoff (?:undo|mute)|\{word\} [a-z]+|(?<!\S)/[a-z]+|`[^`]+`|--\w+|\w+_\w+", model
            ):
                assert typed in template, (key, typed)


@every
def test_released_first_lines_are_the_same_in_every_language(language):
    for key in ("usage.gauge", "usage.gauge_with_model", "receipt.title", "receipt.title_automatic"):
        assert entries(language)[key] == entries("en")[key]
    for key in ("recovery.moved", "recovery.moved_earlier"):
        assert entries(language)[key].split("\n")[0] == entries("en")[key].split("\n")[0]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", {0: "0 messages", 1: "1 message", 1200: "1,200 messages"}),
        ("de", {1: "1 Nachricht", 1200: "1.200 Nachrichten"}),
        ("fr", {0: "0 message", 1: "1 message", 2: "2 messages"}),
        ("ru", {0: "0 сообщений", 11: "11 сообщений", 21: "21 сообщение", 22: "22 сообщения", 112: "112 сообщений"}),
        ("ga", {2: "2 theachtaireacht", 7: "7 dteachtaireacht", 11: "11 teachtaireacht"}),
        ("ar", {1: "رسالة واحدة", 2: "رسالتان", 11: "11 رسالة", 103: "103 رسائل"}),
        ("ja", {1: "メッセージ1件"}),
    ],
)
def test_plurals(language, expected):
    assert {count: Catalogue(language)("count.messages", count=count) for count in expected} == expected


@every
def test_peoples_words_and_names_stay_text(language):
    words = Catalogue(language, quote=lambda text: f"<{text}>", actor="{name} %s")
    text = words("decisions.forgot", number=1200, text=Quoted("{word}, {0}"))
    assert "<{word}, {0}>" in text and "<{name} %s>" in text and "1200" in text


@every
def test_the_offer_names_a_word_that_works_and_english_always_does(language):
    words, locale = configuration(language).settings("telegram").words, LANGUAGES[language]
    own = listed(locale.words) or ["handoff"]
    for key in ("notice.offer", "notice.offer_with_mention"):
        assert own[0] in Catalogue(language)(key) and "handoff" in Catalogue(language)(key)
    for courtesy in listed(locale.courtesies):
        assert parse(courtesy, words) is None
        for text in (*own, f"{courtesy}, {own[0]}", f"{own[0]} {courtesy}!", "yes handoff"):
            assert parse(text, words) == Command("handoff"), text
    assert parse("handoff status", words) == parse(f"{own[0]} status", words) == Command("status")


@pytest.mark.parametrize(
    ("language", "asking", "other"),
    [
        ("zh", ["好的，现在交接吧", "请交接一下"], ["不要交接", "交接是什么", "交接文档"]),
        ("ja", ["はい、引き継ぎお願いします", "引き継いでください"], ["引き継ぎしないで", "引き継ぎ資料"]),
        ("ko", ["네, 인계해 주세요"], ["인계하지 마세요", "인수인계"]),
        ("de", ["ÜBERGABE BITTE", "U\u0308bergabe"], ["nein, keine Übergabe", "Übergabeprotokoll"]),
        ("fr", ["Relais, s’il te plaît"], ["non, pas de relais"]),
        ("ru", ["Да, передача"], ["нет, передача не нужна", "передача данных"]),
    ],
)
def test_replies_as_people_write_them(language, asking, other):
    words = configuration(language).settings("telegram").words
    assert {parse(text, words) for text in asking} == {Command("handoff")}
    assert {parse(text, words) for text in other} == {None}


def test_the_language_follows_hermes_unless_a_setting_says_otherwise():
    assert configuration().settings("slack").language is None
    assert configuration("pt-BR").explain("slack")["language"] == ("pt", "display.language")
    assert configuration("de", {"HERMES_LANGUAGE": "ja"}).settings("slack").language == "ja"
    both = configuration("de", {"HERMES_LANGUAGE": "ja"}, language="French", platforms={"slack": {"language": "en"}})
    assert [both.settings(platform).language for platform in ("slack", "discord")] == ["en", "fr"]
    assert both.problems == [] and "Übergabe" not in both.settings("discord").words


def test_the_terminal_has_a_language_of_its_own(home):
    settings = {"language": "de", "platforms": {"cli": {"language": "es"}}}
    (home.path / "config.yaml").write_text(json.dumps({"plugins": {"entries": {NAME: {"settings": settings}}}}))
    home.refresh()
    assert carry(home, "status", print).startswith("/carry no está disponible")


@pytest.mark.parametrize("value", ["klingon", False, 7, ["de"], "../en"])
def test_an_unknown_language_is_named_and_english_is_used(value):
    found = configuration("de", language=value)
    (problem,) = found.problems
    assert problem.startswith("settings.language is ") and found.settings("slack").language == "en"
    assert len(configuration("klingon").problems) == 1 and configuration("klingon", language="en").problems == []


@every
def test_what_we_say_of_usage_is_left_out_when_quoted(language, home):
    home.chat("s", "hello", "hi")
    words, reading = Catalogue(language), Reading("s", 130_000, Limits(200_000, 150_000, True), "m", "high")
    reasons = [Phrase("verdict.share", percent=86), Phrase("verdict.topic_changed"), Phrase("verdict.hours", count=5)]
    after_gauge = [words("notice.good_time", reasons=reasons), words("notice.offer_with_mention")]
    notice = " ".join([outlook(words, reading, 2), *after_gauge, words("notice.how_to_mute")])
    status, uncompacted = status_of(home, "s"), Reading("s", 130_000, Limits(200_000, 200_000, False))
    full = {"growth": 1500, "turns_left": 21, "costs": Costs(1200, 9000, True, 2, True), "auto_at": 90}
    spent = {"chat": {"tokens": 1_234_567, "usd": 3.1, "unpriced_tokens": 5}, "added_tokens": 40_000}
    spent |= {"extraction": {"tokens": 900, "usd": 0.002, "unpriced_tokens": 0}}
    full |= {"verdict": Verdict.NOW, "reasons": reasons, "spent": spent, "days": {today(): status.spent}}
    texts = [
        f"{gauge_line(words, 85, reading, 'wall')}\n{notice}",
        f"{gauge_line(words, 85, reading, 'wall')}\n{outlook(words, uncompacted, None)}",
        f"{gauge_line(words, 25, reading, 'wall')}\n{words('usage.message_limit', limit=5000, rows=400)}",
        status_text(words, status),
        *(
            status_text(words, dataclasses.replace(status, costs=Costs(1, 9, False, needs=3000), cap=cap))
            for cap in (0, 50_000)
        ),
        status_text(words, dataclasses.replace(status, **full), resume="hermes -p work --resume s").replace("`", ""),
        announcement(words, Compaction("mark", 150_000, 40_000, 9, 2), Phrase("notice.offer")),
        announcement(words, Compaction("mark", 0, 40_000, 1, 0), Phrase("notice.offer")),
    ]
    for text in texts:
        assert without_gauges(f"Look: {text}\nThe model's limit is 128K, so send 90K.") == (
            "Look: \nThe model's limit is 128K, so send 90K."
        )
        for mark in ("> ", "&gt; ", ">> "):
            assert without_gauges(mark + text.replace("\n", f"\n{mark}") + f"\n{mark}Why?") == f"{mark}\n{mark}Why?"
    preview = preview_text(words, plan.preview(home, "s", plan.Request()), 0)
    lines = preview.split("\n")
    assert without_gauges(preview).split("\n") == [lines[0], *lines[2:]]
    assert without_gauges(f"🔁 Handed off: Plans\n{lines[1]}") == "🔁 Handed off: Plans"
    own_words = f"Hermes says: {notice} {lines[1]}"
    assert without_gauges(own_words) == own_words
