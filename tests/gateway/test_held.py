"""Messages that arrive during a handoff, and commands that arrive twice."""

from rig import Reply

KEY = "sk-" + "Zq8xV3nT7bK1mW5rY9cL2dF6"


def hold(r, chat, *texts):
    for text in texts:
        before = len(r.state("select 1 from held_messages"))
        r.send(chat, text)
        r.wait_for(lambda before=before: len(r.state("select 1 from held_messages")) > before)


def said(r, chat):
    rows = r.db("select content from messages where session_id = ? and role = 'user' order by id", r.session_of(chat))
    return [row["content"] for row in rows if row["content"].startswith("held")]


def test_held_messages_survive_a_kill_in_order_and_one_with_a_secret_is_quoted_back(r):
    chats = {step: r.new_dm() for step in ("seeded", "switched")}
    for chat in chats.values():
        r.say(chat, "hello")
    parents = {step: r.session_of(chat) for step, chat in chats.items()}
    r.probe(pause={parent: step for step, parent in parents.items()})
    for step, chat in chats.items():
        r.send(chat, "handoff")
        r.wait_for((r.home / f"paused-{parents[step]}").exists)
        hold(r, chat, f"held 1 {step}", f"held 2 {step}", f"use {KEY} for it", f"held 3 {step}")
    assert all(KEY.encode() not in path.read_bytes() for path in r.data.glob("state.sqlite3*"))
    r.kill9()
    r.probe()
    r.start()
    r.wait_for(lambda: all(r.turns(f"held 3 {step}") for step in chats), 120)
    r.settle(1, 90)
    for step, chat in chats.items():
        assert said(r, chat) == [f"held {number} {step}" for number in (1, 2, 3)]
        (quoted,) = [text for text in r.texts(chat) if "may have had no answer" in text]
        assert "use [REDACTED] for it" in quoted and "held" not in quoted
    assert r.turns("[REDACTED] for it") == [] and r.state("select * from held_messages") == []


def test_a_new_message_does_not_overtake_held_ones(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    r.pause_handoff(chat, "seeded")
    hold(r, chat, "held first", "held second")
    r.model.script(Reply("slow answer", delay=2), when="held first")
    r.probe()
    r.wait_for(lambda: r.turns("held first"))
    r.send(chat, "held newest")
    r.wait_for(lambda: r.turns("held newest"))
    r.settle()
    assert said(r, chat) == ["held first", "held second", "held newest"] and "slow answer" in r.texts(chat)


def test_a_command_runs_once_however_often_it_is_delivered(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    commands = []
    for text in ("handoff remember: Use tabs.", "handoff", "handoff undo", "handoff forget 1", "handoff mute"):
        commands.append(r.send(chat, text))
        r.wait_for(lambda: len(r.texts(chat)) > len(commands))
        r.settle()
    r.say(chat, "handoff unmute")
    before = r.texts(chat), r.session_of(chat)
    for _ in range(2):
        for command in commands:
            r.telegram.deliver_again(command)
            r.settle(0.6)  # or the adapter joins them
        assert (r.texts(chat), r.session_of(chat)) == before
        assert r.tell(chat, "handoff status")[0].endswith("Notices: on. Automatic handoff: off.")
        if _ == 0:
            r.restart()
            r.settle(1, 90)
        before = r.texts(chat), r.session_of(chat)
