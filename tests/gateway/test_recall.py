import json
import re

from rig import Reply

HASH = "9f3c2ab7d41e08c5b6a2f19d3e7c40b8a5d6e1f2"


def recall(r, chat, **arguments):
    r.say(chat, "look it up", [Reply("", tool_calls=[("recall_history", arguments)]), Reply("looked")], until="looked")
    return r.last_turn().messages[-1]["content"]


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
