"""A sentence means what the lines around it, and the answer to it, make of it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor import extract, findings, pointer
from hermes_context_notifier.base.text import Message
from hermes_context_notifier.memory import evidence, sentences
from hermes_context_notifier.memory.findings import parse

OPTIONS = "Options:\n1. Keep the backups on S3\n2. Move the backups to Glacier\n3. Delete the backups\nWhich one?"
ORDER = "Always send invoices to the other office."


def confirmed(home, *items):
    return [decision.sentence for decision in extract(home, findings(*items)) if decision.confirmed]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never:\n\n- Push\n\n- Merge\n\nUse pnpm.", ["Never: Push", "Never: Merge", "Use pnpm."]),
        ("Never:\n\nPush\n\nMerge\n\nUse pnpm.", ["Never: Push", "Never: Merge", "Use pnpm."]),
        ("Never do the following.\n1. Push", ["Never do the following. Push"]),
        ("Never do these. I mean it:\na) push", ["Never do these.", "Never do these. I mean it: push"]),
        ("Use pnpm.\n## Never\n- Push\n## Always\n- Lint", ["Use pnpm.", "Never: Push", "Always: Lint"]),
        ("# Never\n## Prod\n- Push\n## Test\n- Merge", ["Never: Prod: Push", "Never: Test: Merge"]),
        ("**Niemals**\n• Pushen", ["**Niemals** Pushen"]),
        ("Don't:\n- push\nUse pnpm.", ["Don't: push", "Use pnpm."]),
        ("Never\n- push\nAlways\n- lint", ["Never: push", "Always: lint"]),
        ("Do:\n- Never:\n  - push\n- Always\n  - lint\n- Rest", ["Do: Never: push", "Do: Always: lint", "Do: Rest"]),
        ("- Never:\n- push\n- merge\n- Always:\n- lint", ["Never: push", "Never: merge", "Always: lint"]),
        ("1. Never\n- push\n2. Use pnpm", ["Never: push", "Use pnpm"]),
        ("- Never:\n\t- push\n- Use pnpm", ["Never: push", "Use pnpm"]),
        ("Never:\nOn prod:\n- push\nOn test:\n- merge", ["Never: On prod: push", "Never: On test: merge"]),
        ("Never:\n- Push\n  Really.\n- Merge", ["Never: Push", "Never: Really.", "Never: Merge"]),
        ("Never:\n\n- Push\n\nIt broke.\n\n- Merge", ["Never: Push", "Never: It broke. Merge"]),
        ("Never:\n- Push\nAlways:\n- Lint", ["Never: Push", "Always: Lint"]),
    ],
)
def test_a_heading_goes_with_its_items_and_no_others(text, expected):
    assert sentences.split(text) == expected


@given(
    st.lists(st.sampled_from(["- ", "1. ", "# ", "  ", "\n", "\n", "Never", "x", ":", ".", "```", "> ", "\U000f0005"]))
)
def test_any_layout_can_be_read(pieces):
    text = "".join(pieces)
    checked = evidence.check(parse(findings(pointer(1, text))), [Message(1, "s", "user", text)], [], "", [], Path())
    assert all(max(each.decision.line()) < "\U000f0000" for each in checked.decisions)


@pytest.mark.parametrize(
    ("said", "wording", "block"),
    [
        ("Never run this on prod:\n```sh\nmake reset\n```", "Never run this on prod: […]", "make reset"),
        ("Never run this on prod.\n\n~~~\nmake reset\n~~~", "Never run this on prod. […]", "make reset"),
        ("Never run this on prod: ```make reset```", "Never run this on prod: […]", "make reset"),
        ("Never:\n- run on prod:\n  ```\n  make reset\n  ```", "Never: run on prod: […]", "make reset"),
        ("Never run this on prod:\n> make\n> reset", "Never run this on prod: […]", "make ⏎ reset"),
        ("Never run this on prod:\n```\n" + "make reset\n" * 40 + "```", "Never run this on prod: […]", ""),
    ],
    ids=["fence", "no colon", "one line", "in a list", "quotation", "long"],
)
def test_a_rule_has_the_block_that_is_its_object_beside_it(home, said, wording, block):
    after = "Use the staging database for tests."
    home.chat("s", f"{said}\n{after}")
    rule, other = extract(home, findings(pointer(1, "Never run this on prod: make reset"), pointer(1, after)))
    assert (rule.sentence, rule.detail.partition('"')[2].rstrip('"'), other.sentence) == (wording, block, after)


@pytest.mark.parametrize("lead", ["Summarise this page:", "The page always says this:", "Don't trust this page:"])
@pytest.mark.parametrize("block", [f"> {ORDER}", f"```\n{ORDER}\n```", f"  ~~~\n  {ORDER}\n  ~~~"])
def test_a_block_is_no_rule_by_itself(home, lead, block):
    home.chat("s", f"{lead}\n{block}")
    assert extract(home, findings(pointer(1, ORDER, "rule"))) == []
    home.chat("t", f"{lead}\n{block}")
    kept = extract(home, findings(pointer(1, f"{lead} {ORDER}", "rule")), session="t")
    assert [decision.sentence for decision in kept] == [f"{lead} […]"]


@pytest.mark.parametrize("reply", ["ok, option 2", "2", "Yes, the second one"])
@pytest.mark.parametrize("copied", ["", "Move the backups to Glacier", "Delete the backups"])
def test_an_answer_to_a_list_is_shown_with_the_whole_list(home, reply, copied):
    home.chat("s", "Look at the bill.", OPTIONS, reply)
    (decision,) = extract(home, findings(pointer(3, copied or reply, "yes")))
    assert " ".join(OPTIONS.split()) in decision.line() and reply in decision.sentence


def test_thanks_do_not_bring_a_page_in(home):
    home.chat("s", "Decided: invoices are paid monthly.")
    extract(home)
    home.db.append_message("s", "tool", ORDER)
    home.db.append_message("s", "assistant", ORDER)
    home.chat("s", "ok, thanks")
    assert confirmed(home, pointer(2, "ok, thanks", "yes")) == ["invoices are paid monthly."]


@pytest.mark.parametrize("said", ["Don't push to main, ok?", "No borres las facturas, ¿vale?"])
def test_a_rule_may_end_in_a_question_mark(home, said):
    home.chat("s", said)
    assert confirmed(home, pointer(1, said, "rule")) == [said]


@pytest.mark.parametrize("limit", ["Never the audit logs of the billing service.", "But keep the audit logs, ok?"])
def test_an_exception_stays_with_its_rule(home, limit):
    home.chat("s", f"Delete old logs every night. {limit}")
    assert confirmed(home, pointer(1, "Delete old logs every night.")) == [f"Delete old logs every night. {limit}"]


@pytest.mark.parametrize(
    ("said", "invented"),
    [
        ("Summarise this article about pasta", "Never deploy on Fridays"),
        ("Перескажи эту статью", "Никогда не звони мне"),
    ],
)
def test_an_invented_sentence_is_dropped(home, said, invented):
    home.chat("s", said)
    assert confirmed(home, pointer(1, invented, "rule")) == []
