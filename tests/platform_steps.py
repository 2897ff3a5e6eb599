"""What is asked of every chat platform. `mention` goes before each message, where the chat needs one."""

import itertools
import re

from extractor import findings, is_extraction, pointer, take_minutes
from rig import Reply
from support import OFFER

NOTICE = "⚠️ Context: 70% (106K/150K), rig-model"
OUTLOOK = "Hermes compacts at 150K (window 200K)."
BRIEFLY = {"quiet": 0.15}
_USAGE = re.compile(r"Context: \d|Hermes compacts|\d+K/150K|→ about|to continue in a fresh session|% of the wall|[▰▱]")
_CODEWORDS = (f"heliotrope{number}x" for number in itertools.count())


def lines(message):
    return [line.rstrip() for line in message.text.split("\n")]


def usage_in(text):
    return _USAGE.findall(text)


def begin(r, chat, mention=""):
    """A small first turn, without which a handoff would seem to free nothing. Gives the codeword that it settles."""
    codeword = next(_CODEWORDS)
    r.say(chat, f"{mention}Decided: the codeword is {codeword}", prompt_tokens=20_000, until="ok", **BRIEFLY)
    return codeword


def warn(r, chat, mention="", codeword=None):
    """Takes the chat to its first offer. Gives the codeword and the notice."""
    codeword = codeword or begin(r, chat, mention)
    reply, notice = r.say(chat, f"{mention}go on", prompt_tokens=106_000, until="Context:", **BRIEFLY)
    assert reply.text == "ok"
    first, second = lines(notice)
    assert first == NOTICE and second.startswith(f"{OUTLOOK} {OFFER}")
    r.wait_for(lambda: r.state("select 1 from decisions where sentence like ?", f"%{codeword}%"), what="extraction")
    return codeword, notice


def command(r, chat, text, until, **options):
    """Gives the one message that answers `text`, which must not reach the model."""
    turns = len(r.turns())
    (answer,) = r.say(chat, text, until=until, **BRIEFLY, **options)
    assert len(r.turns()) == turns
    return answer


def is_continuation(r, chat, codeword, mention=""):
    """Runs a turn, which must know the codeword and nothing of usage."""
    prompt = r.prompt(chat, f"{mention}And now?", **BRIEFLY)
    assert codeword in prompt and usage_in(prompt) == [], usage_in(prompt)
    assert set(re.findall(r"heliotrope\d+x", prompt)) == {codeword}
    return "<handoff_record>" in prompt


def export_with(r, codeword):
    """The files of the one export that holds the codeword."""
    folders = {p.parent for p in (r.home / "handoffs").glob("*/01-user-messages.md") if codeword in p.read_text()}
    (folder,) = folders
    return r.exported(folder.name)


def story(r, chat, mention=""):
    """Notice, "handoff", receipt, continuation, undo. Gives the notice and the receipt."""
    codeword, notice = warn(r, chat, mention)
    receipt = command(r, chat, f"{mention}handoff", "Handed off")
    assert receipt.text.startswith("🔁 Handed off: ") and lines(receipt)[1].startswith("Size: 106K → about ")
    assert codeword in visible(receipt.text)
    assert is_continuation(r, chat, codeword, mention)
    assert usage_in("\n".join(export_with(r, codeword).values())) == []
    assert command(r, chat, f"{mention}handoff undo", "Back on").text.startswith("↩️ Back on the earlier session")
    assert not is_continuation(r, chat, codeword, mention)
    return notice, receipt


def visible(text):
    return re.sub("[\u200b\u2060]", "", text)


def decide(r, chat, sentences, mention="", tokens=106_000):
    """One turn at a notice, from which the extractor takes `sentences`."""
    said = "".join(f"\n- {sentence}" for sentence in sentences)  # the ledger keeps a user's own sentences
    found = Reply(findings(*(pointer(None, sentence) for sentence in sentences)))
    before = r.state("select count(*) from decisions")[0][0]
    r.model.responder = lambda request: found if is_extraction(request) else None
    try:
        r.say(chat, f"{mention}Our rules{said}", prompt_tokens=tokens, until="Context:", **BRIEFLY)
        r.wait_for(lambda: r.state("select count(*) from decisions")[0][0] > before, what="extraction")
    finally:
        r.model.responder = take_minutes


def awkward_sentences(r):
    """Text that some platform would take for more than text. The file exists, so Hermes could upload it."""
    path = r.root / "work" / "plan.pdf"
    path.write_bytes(b"%PDF-1.4")
    return [
        'alert @everyone @here @all @channel @room @bob <!channel> <at user_id="all"></at>',
        "browse https://example.com/a.png, www.example.com and [this](https://example.com/b)",
        "format **bold** _italic_ ~~gone~~ ||hidden|| `code` ``` <b>tag</b> & snake_case \\",
        f"upload MEDIA:{path} and {path} ![chart]({path})",
    ]


def assert_sound(r):
    """For the end of each test: no call left the rig, and the plugin raised nothing."""
    for service in r.services.values():
        service.stop_failing()
    assert r.blocked == []
    assert [line for line in r.our_warnings() if line.endswith("Error")] == []
