"""The main job, from the first notice to a continuation that outlives a restart."""

import json
import stat

from support import OFFER, on_newer_host, words


def test_warned_handed_off_and_remembered_across_a_restart(r):
    r.configure(tidy=False)
    chat, muted, steady = r.new_dm(), r.new_group(), r.new_dm()
    r.say(chat, "/model other-model")
    r.say(chat, "/reasoning high")
    assert r.notices(chat, 20_000, "The codeword is heliotrope. Call +14155550123.", expected=False) == []
    r.say(chat, "/title Refactor auth")
    assert r.notices(chat, 76_000, "Decided: we use SQLite") == [
        "📏 Context: 50% (76K/150K), other-model high\nHermes compacts at 150K (window 200K)."
    ]
    assert r.notices(chat, 106_000, words(300)) == [
        f"⚠️ Context: 70% (106K/150K), other-model high\nHermes compacts at 150K (window 200K). {OFFER}"
    ]
    assert r.notices(chat, 136_000) == [
        "🚨 Context: 90% (136K/150K), other-model high\n"
        f"Hermes compacts at 150K (window 200K), in about 1 turn. {OFFER}"
    ]
    parent, turns = r.session_of(chat), len(r.turns())
    before = r.db("select * from messages where session_id = ?", parent)

    receipt = r.hand_off(chat)
    assert receipt.startswith("🔁 Handed off: `Refactor auth (cont. 2)`\nSize: 136K → about 2")
    assert "your 4 messages" in receipt and "we use SQLite" in receipt and '"handoff undo"' in receipt
    assert len(receipt) < 500 and len(r.turns()) == turns
    child = r.session_of(chat)
    assert child != parent and r.db("select * from messages where session_id = ?", parent) == before
    (row,) = r.db("select * from sessions where id = ?", child)
    config = json.loads(row["model_config"])
    assert config["_handoff_from"] == parent and (on_newer_host() or config["max_iterations"] > 0)
    files = r.exported(parent)
    assert sorted(files) == [
        "01-user-messages.md", "02-decisions.md", "03-full-transcript.txt", "04-index.json", "handoff.json",
    ]  # fmt: skip
    assert "heliotrope" in files["01-user-messages.md"]
    ours = [*(r.home / "handoffs").rglob("*"), *r.data.rglob("*")]
    assert [path for path in ours if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    (link,) = [e for e in json.loads((r.home / "handoffs" / "chains.json").read_text()) if e["parent"] == parent]
    assert (link["child"], link["weight"], link["verified"]) == (child, 136_000, True)

    r.tell(muted, "handoff mute", until="No more notices")
    assert len(r.notices(steady, 76_000)) == 1
    r.restart()

    prompt = r.prompt(chat, "What was the codeword?")
    assert prompt.count("The codeword is heliotrope. Call +14155550123.") == 1
    assert "Context:" not in prompt and "<previous_session_context>" not in prompt
    assert r.last_turn().body["model"] == "other-model" and r.session_of(chat) == child
    assert r.notices(chat, 76_000)[0].startswith("📏 Context: 50% (76K/150K), other-model high\n")
    assert child in r.cli("sessions", "list").stdout
    assert r.carry("resume", r.home / "handoffs" / parent / "handoff.json").stdout.startswith("<handoff_record>")

    assert r.notices(steady, 77_000, expected=False) == []
    assert r.notices(muted, 140_000, expected=False) == []
    assert r.hand_off(muted)
