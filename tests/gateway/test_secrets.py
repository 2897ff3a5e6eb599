import json

from rig import Reply

READ, READ_VENDOR = "Zq8xV3nT7bK1mW5rY9cL2dF6", "Hj4kP9wX2vB7nM3qR8tY5cZ1"
WRITTEN, WRITTEN_VENDOR = "Lm6sD1fG8hJ3kQ9wE4rT7yU2", "Vb5nC2xZ9aS4dF7gH1jK8pW3"


def env_file(name, key, vendors_key):
    return f"SERVICE={name}\nAZURE_OPENAI_KEY={key}\nghp_{vendors_key}\nPARTITION_KEY=customer_id\n"


def keys_in(text):
    return [key for key in (READ, READ_VENDOR, WRITTEN, WRITTEN_VENDOR) if key[4:16].lower() in text.lower()]


def test_keys_that_tools_read_and_write_reach_nothing_of_ours(r):
    chat, read, written = r.new_dm(), r.root / "work" / "app.env", r.root / "work" / "next.env"
    read.write_text(env_file("marigold", READ, READ_VENDOR))
    calls = [
        ("terminal", {"command": f"cat {read}"}),
        ("write_file", {"path": str(written), "content": env_file("larkspur", WRITTEN, WRITTEN_VENDOR)}),
    ]
    r.say(chat, "Copy the settings.", [Reply("", tool_calls=calls), Reply("copied")], until="copied")
    parent = r.session_of(chat)
    stored = r.db("select content, tool_calls from messages where session_id = ?", parent)
    assert len(keys_in(json.dumps([[row["content"], row["tool_calls"]] for row in stored]))) == 4
    assert WRITTEN in written.read_text()

    sent = r.say(chat, "handoff export")[-1].document[1].decode()
    r.hand_off(chat)
    carry = r.prompt(chat)
    search = Reply("", tool_calls=[("recall_history", {"query": "marigold larkspur AZURE_OPENAI_KEY"})])
    r.say(chat, "look it up", [search, Reply("looked")], until="looked")
    recalled = r.last_turn().messages[-1]["content"]
    exported = "".join(r.exported(parent).values())
    files = "".join(path.read_bytes().decode(errors="replace") for path in r.data.rglob("*") if path.is_file())

    for text in (sent, exported, recalled, files):
        assert "marigold" in text and "AZURE_OPENAI_KEY=[REDACTED]" in text and "PARTITION_KEY=customer_id" in text
    assert "larkspur" in sent and "Copy the settings." in carry
    assert [keys_in(text) for text in (sent, exported, recalled, files, carry, *r.texts(chat)) if keys_in(text)] == []
