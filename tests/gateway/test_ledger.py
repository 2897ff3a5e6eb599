import threading

import pytest

from extractor import is_extraction, minutes, take_minutes
from rig import Reply
from rig.model import ModelServer
from support import SOME_CALL, PluginRig, on_newer_host


def extractions(server, containing):
    return [request for request in server.requests if is_extraction(request) and containing in request.last_user]


def stored(r, word):
    texts = r.state("select sentence from decisions union all select text from ledger_digests")
    return [text for (text,) in texts if word in text]


def listed(r, chat):
    return "\n".join(r.tell(chat, "handoff decisions"))


def test_the_turns_from_the_first_notice_to_the_wall_take_three_calls(r):
    chat = r.new_dm()
    for turn in range(25):
        text = f"Decided: heron rule {turn} holds"
        r.say(chat, text, f"reply {turn}", prompt_tokens=76_000 + 2_900 * turn, until=f"reply {turn}", quiet=0.05)
    r.wait_for(lambda: stored(r, "heron rule 21 "))
    assert len(extractions(r.model, "heron")) <= 3


def test_undo_after_retry_takes_a_decision_and_the_summary_back(r):
    r.configure(extract="every_turn")
    r.model.responder = lambda request: (
        Reply(
            minutes(
                request.last_user, summary="We keep " + ("walruses." if "walrus" in request.last_user else "leeks.")
            )
        )
        if is_extraction(request)
        else None
    )
    chat = r.new_dm()
    for word in ("leeks", "walruses"):
        r.say(chat, f"Decided: we keep {word}")
        r.wait_for(lambda word=word: len(stored(r, word)) == 2)
    r.say(chat, "/retry", "again", until="again", quiet=0.8)
    r.say(chat, "/undo")
    r.hand_off(chat)
    prompt = r.prompt(chat)
    assert "walrus" not in prompt and "D1 [decisions] we keep leeks" in prompt


def test_a_branch_keeps_what_was_remembered(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    r.say(chat, "handoff remember: Water the quinces at dusk.")
    origin = r.session_of(chat)
    r.say(chat, "/branch --here" if on_newer_host() else "/branch")
    assert r.session_of(chat) != origin and "D1 [decisions] Water the quinces at dusk." in r.prompt(chat)
    assert "quinces" in listed(r, chat)


@pytest.mark.parametrize("command", [("carry", "forget"), ("sessions", "delete", "--yes")])
def test_an_answer_that_comes_after_forgetting_or_deleting_is_dropped(r, command):
    chat, gone, word = r.new_dm(), threading.Event(), f"narwhals{command[1]}"

    def slow(request):
        if is_extraction(request):
            gone.wait(60)
        return take_minutes(request)

    r.model.responder = slow
    r.model.script(Reply("ok", prompt_tokens=80_000), when=word)
    r.send(chat, f"Decided: we keep {word}")
    r.wait_for(lambda: extractions(r.model, word) and "Context" in "".join(r.texts(chat)))
    result = r.cli(*command, r.session_of(chat))
    gone.set()
    assert result.returncode == 0, result.stderr
    r.wait_for(lambda: not r.model.in_flight)
    r.settle(1)
    assert stored(r, word) == [] and len(extractions(r.model, word)) == 1


def test_a_rule_is_extracted_while_its_turn_still_runs(r):
    chat = r.new_dm()
    replies = [Reply("", tool_calls=SOME_CALL, prompt_tokens=90_000), Reply("finished", prompt_tokens=91_000, delay=4)]
    r.model.script(*replies, when="ibis")
    r.send(chat, "Decided: never touch the ibis folder")
    r.wait_for(lambda: stored(r, "ibis"))
    assert "finished" not in r.texts(chat)
    r.wait_for(lambda: "finished" in r.texts(chat))


def test_a_local_chat_reaches_no_other_provider_across_a_restart_and_a_failure():
    local = ModelServer({"local-model": 200_000})
    entry = {"name": "local", "base_url": local.url + "/v1", "api_key": "placeholder", "model": "local-model"}
    r = PluginRig(config={"custom_providers": [entry]}, start=False)
    r.env["RIG_ALLOWED_PORTS"] += f",{local.port}"
    r.env |= {"OPENAI_BASE_URL": r.model.url + "/v1", "OPENAI_API_KEY": "placeholder"}  # what Hermes falls back on
    try:
        r.start()
        chat = r.new_dm()
        r.say(chat, "/model local-model --provider custom:local")
        r.say(chat, "Decided: the diary is about pelicans")
        assert any("pelicans" in request.last_user for request in local.requests)
        r.restart()
        local.responder = lambda request: Reply("no credit left", status=402) if is_extraction(request) else None
        r.hand_off(chat)
        r.wait_for(lambda: r.state("select 1 from ledger_progress where waiting or failures"))
        r.say(chat, "go on")
        r.wait_for(lambda: r.state("select 1 from ledger_progress where failures"))
        local.responder = take_minutes
        r.state("update ledger_progress set retry_at = 0")
        r.say(chat, "and on")
        r.wait_for(lambda: stored(r, "pelicans"))
        assert [request for request in r.model.requests if "pelicans" in request.text] == [] and r.blocked == []
    finally:
        r.close()
        local.close()
