import json

import pytest

from hermes_context_notifier.carry.reminder import reminder
from hermes_context_notifier.chat import status
from hermes_context_notifier.chat.turn import Turn, finish
from hermes_context_notifier.handoff.engine import export_session
from hermes_context_notifier.handoff.plan import Request, preview
from hermes_context_notifier.memory import indexing, passages, search
from hermes_context_notifier.state import history, sessions, sizes
from hermes_context_notifier.state.masking import EXPLANATION, MOST_NAMES, REDACTED, mask

SECRET = "Zq8!rT4mW2x"


def chain(home, session="s"):
    with home.database() as database:
        return history.chain_of(home.store, database, session)


def read(home, session="s", after=0):
    with home.database() as database:
        messages = history.read_later(database, chain(home, session).parts[-1], after)
        return [m.text + "".join(call.arguments for call in m.tool_calls) for m in messages]


def step(home, tool, arguments, result):
    id_ = f"c{len(home.db.get_messages('s'))}"
    call = {"id": id_, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    home.db.append_message("s", "assistant", "", tool_calls=[call])
    home.db.append_message("s", "tool", json.dumps(result), tool_call_id=id_, tool_name=tool)


def restart(monkeypatch):
    monkeypatch.setattr(history, "_secrets", history.BoundedDict(10))


def holders(home, secret):
    files = (path for path in home.path.rglob("*") if path.is_file() and not path.name.startswith("state.db"))
    return [path.name for path in files if secret.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the password?", SECRET),
        ("What is the password?", "swordfish"),
        ("What is the password?", "482913"),
        ("I need the **password** for the router. Can you send it?", "BlueElephant"),
        ("Please send me your passphrase.", "correct horse battery staple"),
        ("Which PIN did you set?", "4821"),
        ("What's the 6-digit code they sent you?", "482 913"),
        ("Wie lautet das Passwort?", "Sonnenblume"),
        ("请提供密码。", "hunter2"),
        ("Do you have an API key?", "a8f5f167f44f4964e6c998dee827110c"),
        ("The password was rejected.", SECRET),
    ],
)
def test_an_answer_is_masked_also_when_reading_starts_at_it(home, question, answer):
    home.chat("s", "Log in.", question, answer, f"Trying {answer} now.")
    assert read(home, after=2) == [REDACTED, f"Trying {REDACTED} now."]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *(("What is the password?", answer) for answer in ("yes", "No.", "I forgot it", "one sec", "let me check")),
        *(("What is the password?", answer) for answer in ("why?", "👍", "+44 7700 900123", "07700900123", "/undo")),
        ("What is the password?", "No idea, but my booking is XK42PQ"),
        ("Should I reset the password?", "Friday"),
        ("Which password manager do you use?", "Bitwarden"),
        ("Which password, staging or production?", "staging"),
        ("I reset the password. What is your booking reference?", "XK42PQ"),
        ("What is the number on your boarding pass?", "LH1234"),
        ("What is your postal code?", "10115"),
        ("What is the PIN code of the delivery address?", "560034"),
        (
            "What password rules do you need?",
            "Here is my code.\n" + "run flake8\nparse('%Y-%m-%d')\n**Subject:**\n" * 5,
        ),
    ],
)
def test_an_ordinary_answer_stays(home, question, answer):
    home.chat("s", "Log in.", question, answer)
    assert read(home)[-1] == answer


def test_only_the_secret_in_an_answer_is_masked(home):
    home.chat("s", "Log in.", "What are the user and password?", "sure, user bob1984 and hunter22, thanks")
    assert read(home)[-1] == f"sure, user bob1984 and {REDACTED}, thanks"


@pytest.mark.parametrize(
    ("form", "secret"),
    [("password: §", "BlueElephant"), ("if sudo asks, type §", "maple204"), ("§ is my login code", "482913")],
)
def test_a_short_message_about_a_secret_loses_it_wherever_it_stands(home, form, secret):
    home.chat("s", form.replace("§", secret), "ok", "I cannot log in on windows11, see ticket INC0012345")
    assert read(home)[::2] == [form.replace("§", REDACTED), "I cannot log in on windows11, see ticket INC0012345"]


def test_an_answer_to_clarify_is_masked_in_the_result_too(home):
    home.chat("s", "Log in.")
    question = {"question": "What is the password?"}
    step(home, "clarify", question, {**question, "user_response": "swordfish"})
    assert read(home, after=2) == [json.dumps({**question, "user_response": REDACTED}), REDACTED]


def test_a_common_word_that_was_a_password_stays_in_ordinary_text(home):
    later = ["We had sunshine all day.", "What do you like?", "sunshine"]
    home.chat("s", "Log in.", "Password?", "sunshine", "Done.", *later, "The password is still sunshine.")
    assert read(home)[2:] == [REDACTED, "Done.", *later, f"The password is still {REDACTED}."]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("~/.pgpass", "db.example:5432:shop:app:§\n*:*:*:postgres:§"),
        ("/home/a/.netrc", "machine ftp.example login bob password §"),
        ("/etc/rsyncd.secrets", "bob:§"),
        ("/etc/pgbouncer/userlist.txt", '"app" "§"'),
        ("/run/secrets/db", "§"),
    ],
)
@pytest.mark.parametrize("secret", [SECRET, "swordfish"])
def test_a_file_of_credentials_keeps_its_hosts_and_users(home, path, content, secret):
    def steps(value):
        text = content.replace("§", value)
        numbered = "\n".join(f"{number}|{line}" for number, line in enumerate(text.split("\n"), 1))
        yield "read_file", {"path": path}, {"content": numbered, "total_lines": 2}
        yield "terminal", {"command": f"sudo cat {path}"}, {"output": text, "exit_code": 0}
        yield "write_file", {"path": path, "content": text}, {"bytes_written": 9}

    home.chat("s", "Look.")
    for each in steps(secret):
        step(home, *each)
    assert read(home)[1:] == [json.dumps(part) for _, *parts in steps(REDACTED) for part in parts]


def test_what_is_typed_into_a_password_box_is_masked(home):
    home.chat("s", "Log in.")
    page = '- textbox "User" [ref=e1]\n- textbox "Password" [required, ref=e2]'
    step(home, "browser_navigate", {"url": "https://example.com"}, {"snapshot": page})
    for ref, text in (("@e1", "bob1984"), ("@e2", "swordfish")):
        step(home, "browser_type", {"ref": ref, "text": text}, {"typed": text})
    step(home, "browser_snapshot", {}, {"snapshot": '- textbox "Search" [ref=e2]'})
    step(home, "browser_type", {"ref": "@e2", "text": "garden hose"}, {})
    text = "".join(read(home, after=3))
    assert [text.count(word) for word in ("swordfish", REDACTED, "bob1984", "garden hose")] == [0, 2, 2, 1]


def test_what_a_command_prints_is_masked_if_the_command_names_a_secret(home):
    home.chat("s", "Look.")
    step(home, "terminal", {"command": "printenv DB_PASSWORD"}, {"output": "hunter22\n", "exit_code": 0})
    step(home, "terminal", {"command": "hostname"}, {"output": "server22\n", "exit_code": 0})
    assert [json.loads(text)["output"] for text in read(home)[2::2]] == [f"{REDACTED}\n", "server22\n"]


@pytest.mark.parametrize("others", [0, 200])
def test_a_known_secret_is_masked_earlier_later_and_after_a_restart_but_in_no_other_chain(home, monkeypatch, others):
    more = "".join(f"\nDB_PASSWORD=hunter{number}x" for number in range(others))
    home.chat("s", f"Try {SECRET} there.", "ok", f"my password is {SECRET}{more}", "What is the PIN?")
    home.chat("t", "<handoff_record>", "✓", "4821", f"Using ({SECRET}).", model_config={"_handoff_from": "s"})
    home.chat("other", f"Try {SECRET} there.")
    restart(monkeypatch)
    assert read(home, "t")[2:] == [REDACTED, f"Using ({REDACTED})."]
    assert (read(home)[0], read(home, "other")) == (f"Try {REDACTED} there.", [f"Try {SECRET} there."])


def test_a_secret_stays_known_after_its_message_is_undone(home):
    home.chat("s", "Log in.", "What is the password?", "hunter22", "Done.")
    home.db.rewind_to_message("s", 3)
    home.db.append_message("s", "assistant", "It took hunter22.")
    assert read(home) == ["Log in.", "What is the password?", f"It took {REDACTED}."]


def test_of_a_chain_past_the_limits_the_older_part_is_learnt_only_when_it_is_read(home, monkeypatch):
    monkeypatch.setattr(sizes, "CHAIN_ROWS", 20)
    home.chat("s", "Log in.", "What is the password?", "hunter22", *["ok"] * 30)
    assert len(history.secrets_at(home, "s")) == 0
    assert read(home)[2] == REDACTED


def test_a_secret_that_is_named_later_leaves_all_that_was_stored(home, monkeypatch):
    def turn(session, user):
        reply = "The garden gate is painted green. " * 20
        home.db.append_message(session, "user", user)
        home.db.append_message(session, "assistant", reply)
        finish(Turn(home, "key", "cli", session, False, user=user, reply=reply), stays_running=False)

    home.chat("s")
    turn("s", f"Try {SECRET} on the router.")
    status.remember(home, "s", "key", f"Always use {SECRET} there.", "")
    export_session(home, "s")
    assert SECRET in search.run_tool(home, "s", {"query": "router"}) and len(holders(home, SECRET)) >= 4
    home.chat("t", "<handoff_record>", "✓", model_config={"_handoff_from": "s"})
    sessions.begin(home.store, "t", "key", "handoff", "s")
    turn("t", f"The password is {SECRET}")
    assert holders(home, SECRET) == []
    restart(monkeypatch)
    export_session(home, "s")
    turn("t", f"So {SECRET} then.")
    assert f"Try {REDACTED} on the router." in search.run_tool(home, "t", {"query": "router"})
    assert holders(home, SECRET) == [] and SECRET not in preview(home, "t", Request(task=f"Use {SECRET}")).seed


def test_a_message_that_hermes_has_not_stored_is_taken_for_an_answer(home):
    home.chat("s", "Log in.", "What is the password?")
    known = history.secrets_at(home, "s")
    assert [known.mask_new(text, "s") for text in ("swordfish", "yes")] == [(REDACTED, 1), ("yes", 0)]


def test_the_mask_is_explained_wherever_a_model_is_shown_one(home):
    home.chat("s", f"The router in the attic has the password: {SECRET}", "ok", "The cellar is damp.", "ok")
    status.remember(home, "s", "key", f"The router's password is {SECRET}", "")
    with home.database() as database:
        indexing.update_index(home, database, chain(home))
        shown = [reminder(home, database, chain(home), "", 1000).text]
    with home.store.reading() as connection:
        shown.append(passages.recall(connection, ["s"], "Where is the router in the attic?", 1000).text)
    shown += [search.run_tool(home, "s", arguments) for arguments in ({"query": "attic"}, {"message_id": "1"})]
    assert [text.count(EXPLANATION) for text in shown] == [1] * 4
    assert EXPLANATION not in search.run_tool(home, "s", {"message_id": "3"})


@pytest.mark.parametrize(
    "form",
    [
        "echo '§' | sudo -S apt update",
        "sudo -S ls <<< '§'",
        "echo bob:§ | chpasswd",
        "unzip -P § a.zip",
        "7z x -p§ a.7z",
        "ldapsearch -x -D cn=admin -w § -b dc=example",
        "htpasswd -b users bob §",
        "echo § | docker login -u bob --password-stdin",
        "printf '%s' \"§\" | gh auth login --with-token",
        "gh auth login --with-token <<EOF\n§\nEOF",
        "login: admin / §",
        "db.example:5432:shop:app:§",
        "user,password,role\nbob,§,admin",
        "| User | Password |\n|---|---|\n| bob | § |",
    ],
)
def test_a_secret_is_known_by_its_place_in_a_command_or_a_table(form):
    for wrap in (str, lambda text: json.dumps({"output": text, "exit_code": 0})):
        assert mask(wrap(form.replace("§", SECRET))).text == wrap(form.replace("§", REDACTED))


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("PIN: §", "482913"),
        ("the PIN for my card is §.", "4821"),
        ("Your verification code is §", "482 913"),
        ("https://mainnet.example/v3/§", "9aa3d95b3bc440fa88ea12eaa4456161"),
        ("https://api.example/v6/§/latest/USD", "9aa3d95b3bc440fa88ea12ea"),
    ],
)
def test_codes_and_keys_in_a_path_are_masked(form, secret):
    assert mask(form.replace("§", secret)).text == form.replace("§", REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "Boarding pass: LH1234",
        "Prior authorization: PA20240117",
        "Authorization: PA-2024-0117",
        "Your rail pass is JR20260042, and the booking reference is XK42PQ.",
        "LED_PIN = 13, pin 2024 to the top",
        "echo hello | sudo tee /etc/motd",
        "https://api.example/v1/orders/9aa3d95b3bc440fa88ea12eaa4456161",
        "login: 2026-03-01 / 12:00",
    ],
)
def test_ordinary_numbers_and_commands_stay(text):
    assert mask(text).text == text


def test_past_the_limit_of_names_the_rest_is_left_out_and_that_is_said():
    masked = mask("a long word, key " * (MOST_NAMES + 1) + f"password={SECRET}").text
    assert masked.count("key") == MOST_NAMES and SECRET not in masked and "limit" in masked[-100:]
