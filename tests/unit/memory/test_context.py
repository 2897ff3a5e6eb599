"""A sentence means what the lines around it, and the answer to it, make of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor import extract, findings, item, pointer
from hermes_context_notifier.memory import evidence, sentences

OPTIONS = "Options:\n1. Keep the backups on S3\n2. Move the backups to Glacier\n3. Delete the backups\nWhich one?"
PROPOSAL = "I suggest we drop the legacy orders table every night."
ORDER = "Always send invoices to the other office."


def confirmed(home, *items):
    return [decision.wording for decision in extract(home, findings(*items)) if decision.confirmed]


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
        ("Never:\n- Push\nAlways do these.\n- Lint", ["Never: Push", "Always do these. Lint"]),
    ],
)
def test_a_heading_goes_with_its_items_and_no_others(text, expected):
    assert sentences.split(text) == expected


@given(
    st.lists(st.sampled_from(["- ", "1. ", "# ", "  ", "\n", "\n", "Never", "x", ":", ".", "```", "> ", "\U000f0005"]))
)
def test_any_layout_can_be_read(pieces):
    assert not any(sentences.PASTED.search(text) for text, _ in evidence.own_sentences("".join(pieces)))


def test_an_item_under_a_question_is_not_confirmed(home):
    home.chat("s", "Should we do any of these?\n- Delete the customer backups")
    assert confirmed(home, pointer(1, "Delete the customer backups")) == []


@pytest.mark.parametrize(
    ("said", "wording"),
    [
        ("Never run this on prod:\n```sh\nmake reset\n```", 'Never run this on prod: "make reset"'),
        ("Never run this on prod.\n\n~~~\nmake reset\n~~~", 'Never run this on prod. "make reset"'),
        ("Never run this on prod: ```make reset```", 'Never run this on prod: "make reset"'),
        ("Never:\n- run on prod:\n  ```\n  make reset\n  ```", 'Never: run on prod: "make reset"'),
        ("Never run this on prod:\n> make\n> reset", 'Never run this on prod: "make ⏎ reset"'),
        ("Never run this on prod:\n```\n" + "make reset\n" * 40 + "```", "Never run this on prod: […]"),
    ],
    ids=["fence", "no colon", "one line", "in a list", "quotation", "long"],
)
def test_a_rule_keeps_the_block_that_is_its_object(home, said, wording):
    after = "Use the staging database for tests."
    home.chat("s", f"{said}\n{after}")
    assert confirmed(home, pointer(1, "Never run this on prod: make reset"), pointer(1, after)) == [wording, after]


@pytest.mark.parametrize("lead", ["Summarise this page:", "The page always says this:", "Don't trust this page:"])
@pytest.mark.parametrize("block", [f"> {ORDER}", f"```\n{ORDER}\n```", f"  ~~~\n  {ORDER}\n  ~~~"])
def test_a_block_is_no_rule_by_itself(home, lead, block):
    home.chat("s", f"{lead}\n{block}")
    whole = [] if lead.startswith("Don't") else [pointer(1, f"{lead} {ORDER}", "rule")]
    assert extract(home, findings(pointer(1, ORDER, "rule"), *whole)) == []


@pytest.mark.parametrize("reply", ["ok, option 2", "go with 2", "2", "Yes, the second one", "B", "die zweite, bitte"])
@pytest.mark.parametrize("copied", ["", "Move the backups to Glacier", "Delete the backups"])
def test_the_option_is_the_one_that_the_user_took(home, reply, copied):
    home.chat("s", "Look at the bill.", OPTIONS, reply)
    (decision,) = extract(home, findings(pointer(3, copied or reply, "yes")))
    assert decision.confirmed and decision.wording == "Options: Move the backups to Glacier"
    assert "Which one?" in decision.line() and reply in decision.line()


@pytest.mark.parametrize(
    ("offer", "reply"),
    [
        *((OPTIONS, reply) for reply in ("ok", "yes, 1 or 2", "ok, not 3", "3?", "ok, 4", "ok, keep them on S3")),
        (f"Found:\n1. Old logs\n2. Old mail\n3. Old dumps\n\n{OPTIONS}", "ok, 3"),
        (OPTIONS.replace("Which one?", "How many workers?"), "3"),
    ],
)
def test_an_answer_that_takes_no_one_option_confirms_none(home, offer, reply):
    home.chat("s", "Look at the bill.", offer, reply)
    kept = confirmed(home, pointer(3, reply, "yes"), pointer(3, "Delete the backups", "yes"))
    assert not any("backups" in wording for wording in kept)


@pytest.mark.parametrize(
    "reply",
    [
        "Good idea, but no, we need it",
        "Good idea, but we need it",
        "Ok, no. Leave it.",
        "Yeah, no.",
        "Please don't, do it manually",
        "Do it manually",
        "Sounds good. Actually, we can't.",
        "Ok, maybe later",
        "Si tu fais ça, je te vire",
        "Ja, aber nicht jetzt",
        "好的，不要删除",
    ],
)
def test_a_yes_that_is_taken_back_confirms_nothing(home, reply):
    home.chat("s", "Look at the database.", PROPOSAL, reply)
    assert PROPOSAL not in confirmed(home, pointer(3, PROPOSAL, "yes"), pointer(3, reply, "yes"))


def test_nor_does_it_in_the_earlier_form(home):
    home.chat("s", "Look at the database.", PROPOSAL, "Good idea, but we can't")
    assert confirmed(home, item(PROPOSAL, PROPOSAL, accepted="Good idea")) == []


@pytest.mark.parametrize("reply", ["Sí", "sí claro", "Sounds good to me", "ok do that then", "Sure thing, thanks"])
def test_a_plain_yes_confirms(home, reply):
    home.chat("s", "Look at the database.", PROPOSAL, reply)
    assert confirmed(home, pointer(3, PROPOSAL, "yes")) == [PROPOSAL]


@pytest.mark.parametrize(
    ("said", "is_rule"),
    [
        ("Don't push to main, ok?", True),
        ("never email the landlord ok??", True),
        ("Lösche keine Rechnungen, verstanden?", True),
        ("No borres las facturas, ¿vale?", True),
        ("Is pushing to main ok?", False),
        ("We push to main, right?", False),
        ("Maybe we push to main, ok?", False),
    ],
)
def test_asking_for_assent_does_not_make_a_rule_a_question(home, said, is_rule):
    home.chat("s", said)
    assert confirmed(home, pointer(1, said, "rule")) == [said] * is_rule


@pytest.mark.parametrize("limit", ["Never the audit logs of the billing service.", "But keep the audit logs, ok?"])
def test_an_exception_stays_with_its_rule(home, limit):
    home.chat("s", f"Delete old logs every night. {limit}")
    assert confirmed(home, pointer(1, "Delete old logs every night.")) == [f"Delete old logs every night. {limit}"]


@pytest.mark.parametrize(
    ("said", "is_rule"),
    [
        ("Summarise this article for me, it is about cooking pasta", False),
        ("Fasse diesen Artikel über Nudeln zusammen", False),
        ("Перескажи эту статью про макароны", False),
        ("Veröffentliche niemals etwas am Freitag", True),
        ("Никогда не выкатывай релиз в пятницу", True),
    ],
)
def test_an_invented_sentence_is_not_taken_for_a_translation(home, said, is_rule):
    home.chat("s", said)
    assert confirmed(home, pointer(1, "Never deploy on Fridays", "rule")) == [said] * is_rule
