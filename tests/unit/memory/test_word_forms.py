import pytest

from benchmarks.recall_index import add_messages, indexed
from benchmarks.recall_words import TUNING, trials
from hermes_context_notifier.base.text import Message
from hermes_context_notifier.memory import word_forms
from hermes_context_notifier.memory.search import search

# A vowel that changes in the first syllable is looked for one way round only, and "Haut" could be a verb's form.
KNOWN_ERRORS = {("poder", "puede"), ("fir", "fear"), ("Haus", "Haut"), ("Haut", "Haus")}
HASH = "9f3c2ab7d41e08c5b6a2f19d3e7c40b8a5d6e1f2"


def finds(query, text, role="user"):
    return bool(search(indexed(":memory:", [[Message(1, "s", role, text)]]), ["s"], query).text)


@pytest.mark.parametrize("language", TUNING)
def test_forms_of_a_word_are_found_and_other_words_are_not(language):
    wrong = {
        (trial.query, trial.text) for trial in trials(language, TUNING[language]) if trial.found != trial.same_word
    }
    assert wrong <= KNOWN_ERRORS


@pytest.mark.parametrize("sentence", ["{}", "We talked about the {} again."])
def test_a_word_is_found_where_its_language_cannot_be_told(sentence):
    pairs = "сервер=сервером Rechnung=Rechnungen Kraków=Krakowa fatura=faturalar comment/come plan/planet corn/corner"
    assert [trial for trial in trials("en", pairs, sentence) if trial.found != trial.same_word] == []


def test_a_short_message_is_read_in_the_language_of_its_chat():
    index = indexed(":memory:", [[Message(1, "s", "user", "Das ist nicht mein Problem.")]])
    add_messages(index, [Message(2, "s", "user", "Kinder abholen")])
    assert 2 in search(index, ["s"], "Kind").message_ids


def test_a_stray_word_does_not_give_a_long_text_its_language():
    assert word_forms.guess_languages("el " + "job finished " * 30) == [word_forms.ENGLISH]
    assert word_forms.guess_languages("Bu fatura için çok bekledik ve ödeme yapılmadı ama sorun değil. " * 12) == ["tr"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("freight quote", "total = computeFreightQuote(order)"),
        ("freight quotes", "def compute_freight_quote(order):"),
        ("compute_freight_quote", "computeFreightQuote"),
        ("computeFreightQuote", "COMPUTE_FREIGHT_QUOTE"),
        ("computefreightquote", "computeFreightQuote"),
        ("server", "class HTTPServerError:"),
        ("encode", "base64Encode(data)"),
        ("сумма", "ПолучитьСумму()"),
        ("FreightQuote", "freight_quote"),
        ("9f3c2ab", f"commit {HASH}"),
        ("9F3C", f"sha256:{HASH}"),
        (HASH[:12], f"the fix is in {HASH}."),
        (HASH, "9f3c2ab Fix the build"),
        ("1234567", "commit 1234567abcdef0123456"),
        ("01HZX3", "id 01HZX3K9QW8V7T6R5P4N3M2B1A"),
    ],
)
@pytest.mark.parametrize("role", ["user", "tool"])
def test_parts_of_names_and_starts_of_hashes(query, text, role):
    assert finds(query, text, role)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("9f3c2ac", HASH),
        ("c2ab7d4", HASH),
        ("2024", "2024abcdef0123"),
        ("face", "face0123456789"),
        ("JavaScript", "a script in Java"),
        ("eight", "computeFreightQuote"),
    ],
)
def test_what_only_resembles_them_is_not_found(query, text):
    assert not finds(query, text)


@pytest.mark.parametrize(
    ("query", "text", "decoy"),
    [
        ("computeFreightQuote", "see computeFreightQuote here", "compute a quote for freight"),
        ("Rechnung", "Das ist die Rechnung da", "Das sind die Rechnungen"),
    ],
)
def test_the_very_word_comes_before_its_parts_and_forms(query, text, decoy):
    index = indexed(":memory:", [[Message(1, "s", "user", text), Message(2, "t", "user", decoy)]])
    assert search(index, ["s", "t"], query).message_ids == (1, 2)
