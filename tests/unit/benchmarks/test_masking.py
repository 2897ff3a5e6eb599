import sysconfig
from pathlib import Path

import pytest

from benchmarks import masking, masking_forms


@pytest.mark.parametrize("forms", [masking_forms.TUNING, masking_forms.HELD_OUT], ids=["tuning", "held-out"])
def test_nearly_every_generated_secret_is_masked_also_in_json(forms):
    total, missed = masking.missed_forms(forms, seed=7, rounds=1)
    assert total > 4000 and missed.total() <= total * 0.005


def test_whole_chats_are_masked_and_their_near_misses_stay():
    total, missed, altered = masking.chat_errors(masking.ours, seed=7, each=8)
    assert total > 900 and missed.total() <= total * 0.01 and len(altered) <= 1
    _, missed, altered = masking.chat_errors(lambda chat: [text + "." for _, text in chat], seed=7, each=8)
    assert missed.total() == total and len(altered) > 300


def test_modules_that_are_about_passwords_and_tokens_stay_as_they_are():
    names = ["ftplib", "getpass", "hmac", "imaplib", "netrc", "poplib", "secrets", "smtplib", "ssl", "tokenize"]
    sources = [Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text() for name in names]
    assert [line for source in sources for line in masking.altered_lines(source)] == []


def test_the_benchmark_sees_both_errors():
    assert masking.missed_forms("the colour is §", seed=1, rounds=1) == (45, {"the colour is §": 45})
    assert masking.altered_lines("a = 1\npassword = 'hunter2'\n") == [("password = 'hunter2'", True)]
    assert masking.altered_lines("password = hunter2\n") == [("password = hunter2", False)]
