import base64
import json
import re

from rig import Reply
from support import SOME_CALL

HASH = "9f3c2ab7d41e08c5b6a2f19d3e7c40b8a5d6e1f2"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def recall(r, chat, **arguments):
    r.say(chat, "look it up", [Reply("", tool_calls=[("recall_history", arguments)]), Reply("looked")], until="looked")
    return r.last_turn().messages[-1]["content"]


def test_an_answer_from_three_compactions_ago_is_in_the_prompt_unasked(r, tmp_path):
    chat, other = r.new_dm(), r.new_dm()
    r.say(other, "My ferry booking reference is OTHER1.")
    for text in ("Hello", "thanks", "Decided: answer briefly"):
        r.say(chat, text)
    r.say(chat, "Book the ferry to Tallinn.", "Done. The ferry's booking reference is QX7P4M.")
    for seed in "abc":
        r.compact(chat, seed)
    assert "<recalled>" not in (plain := r.prompt(chat, "thanks")) and "QX7P4M" not in plain
    assert plain.count("answer briefly (by") == plain.count("The recall_history tool searches") == 1
    first = len(r.turns())
    r.say(chat, "my booking reference?", [Reply("", tool_calls=SOME_CALL), Reply("here")], until="here")
    r.prompt(chat, "ok")
    before, asked, again, after = (each.messages for each in r.turns()[first - 1 :])
    assert re.search(r"\[#\d+ assistant 20[-\d]+\]\n> Done. .* QX7P4M", asked[-1]["content"])
    assert asked[: len(before)] == before and again[: len(asked)] == asked
    assert after[: len(asked)] == [*asked[:-1], {"role": "user", "content": "my booking reference?"}]

    (photo := tmp_path / "ticket.png").write_bytes(base64.b64decode(PIXEL))
    r.telegram.inject(chat, "Is this the ferry booking?", photo=photo)
    (seen,) = r.wait_for(lambda: r.turns("Is this the ferry"))
    r.settle()
    assert "QX7P4M" in seen.last_user and "image_url" in [part["type"] for part in seen.messages[-1]["content"]]
    r.say(chat, "/undo", [])
    r.say(chat, "/approve", [], quiet=0.3)
    shown = r.prompt(chat, "Which ferry did you book?")
    assert "QX7P4M" in shown and "Is this the ferry" not in shown and "OTHER1" not in shown
    assert r.state("select passage_tokens > 0 from added where session_id = ?", r.session_of(chat)) == [(1,)]
    assert not re.search("<recalled>|<decisions>", str(r.db("select * from messages where role = 'user'")))
    assert r.state("select 1 from recall_passages where text like '%<recalled>%'") == []


def test_forms_names_and_hashes_are_found_after_a_handoff(r):
    chat = r.new_dm()
    r.say(chat, "Проблема с сервером. Die Rechnungen sind nicht bezahlt.", "Jadę do Krakowa, please come.")
    r.say(chat, f"computeFreightQuote broke in {HASH}")
    r.hand_off(chat)
    wanted = {"сервер": "сервером", "Rechnung": "Rechnungen", "Kraków": "Krakowa", "9f3c2ab": HASH}
    for query, text in {**wanted, "freight quote": "computeFreightQuote"}.items():
        found = recall(r, chat, query=query)
        assert text in found and "handoff_record" not in found
    assert recall(r, chat, query="comment").startswith("Nothing found")


def test_a_tools_call_and_result_open_by_number(r, tmp_path):
    chat, log = r.new_dm(), tmp_path / "run.log"
    log.write_text('FAILED test_tariff\nassert "é" == 4\n')
    r.say(chat, "read it", [Reply("", tool_calls=[("read_file", {"path": str(log)})]), Reply("read")], until="read")
    rows = r.db("select id from messages where session_id = ? and role = 'tool'", r.session_of(chat))
    r.hand_off(chat)
    result = recall(r, chat, message_id=rows[0]["id"])
    assert "tool output read_file" in result and re.search(r'FAILED test_tariff\n> .*assert "é" == 4', result)
    call = recall(r, chat, message_id=rows[0]["id"] - 1)
    assert "tool call read_file" in call and f"path: {log}" in call and json.dumps(str(log)) not in call


def test_what_a_reply_quoted_is_found_as_a_quotation(r):
    chat = r.new_dm()
    digest = " ".join(f"{n}. Nothing to report today." for n in range(1, 12)) + " 12. Call the orthodontist."
    (shown,) = r.say(chat, "digest", digest)
    r.say(chat, "/new")
    r.say(chat, "Remind me about number 12", reply_to=shown)
    r.hand_off(chat)
    found = recall(r, chat, query="orthodontist")
    number = re.search(r"\[#(\d+) quotation \(not the sender's own words\)", found)[1]
    assert re.search(
        rf"> Remind me about number 12\n\[#{number} quotation.*\n> {digest}", recall(r, chat, message_id=int(number))
    )


def test_compacted_history_outlives_a_retry_and_the_retried_reply_does_not(r):
    chat = r.new_dm()
    for text in ("hello", "more", "and more"):
        r.say(chat, text, quiet=0.1)
    r.say(chat, "Pick a code word.", "The boathouse code word is pelican.")
    r.compact(chat, "retry")
    r.say(chat, "Name a tree.", "A tamarisk.", prompt_tokens=80_000)  # a new bucket, so that it is indexed
    assert "pelican" not in r.last_turn().text
    indexed = "select 1 from recall_passages where text = 'A tamarisk.'"
    r.wait_for(lambda: r.state(indexed))
    r.say(chat, "/retry", "A hornbeam.", until="A hornbeam.")
    assert recall(r, chat, query="boathouse").count("code word is pelican") == 1
    assert recall(r, chat, query="tamarisk").startswith("Nothing found")
    assert recall(r, chat, query="tree").count("Name a tree.") == 1
    r.say(chat, "My pet is a marmot.", prompt_tokens=100_000)
    r.wait_for(lambda: r.state("select 1 from recall_passages where text = 'My pet is a marmot.'"))
    r.say(chat, "/undo")
    assert recall(r, chat, query="marmot").startswith("Nothing found")
    r.hand_off(chat)
    assert "code word is pelican" in recall(r, chat, query="boathouse")
