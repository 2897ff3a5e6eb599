"""Exports of sessions that Hermes' own compressor and database have compacted."""

import itertools
import json
import time
from unittest import mock

import pytest
from agent.context_compressor import SUMMARY_PREFIX, ContextCompressor
from agent.prompt_builder import format_steer_marker
from agent.skill_commands import _build_skill_message
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hermes_context_notifier.handoff.engine import export_session
from hermes_context_notifier.state import history

NUMBERS = itertools.count()


class Session:
    """Writes as a gateway does, and keeps its own account of what was said."""

    def __init__(self, home):
        self.home, self.db, self.id = home, home.db, f"s{next(NUMBERS)}"
        self.db.create_session(self.id, "cli", model="m")
        self.said, self.compactions, self.clock = [], 0, time.time()
        self.compressor = self._compressor()

    def _compressor(self):
        compressor = ContextCompressor("m", quiet_mode=True, config_context_length=64_000, protect_last_n=3)
        compressor.tail_token_budget = 150
        compressor._generate_summary = lambda *args, **kwargs: f"{SUMMARY_PREFIX}\nThe gist."
        return compressor

    def _now(self):
        self.clock += 1.37
        return mock.patch("hermes_state.time.time", return_value=self.clock)

    def add(self, role, text, **fields):
        with self._now():
            self.db.append_message(self.id, role, text, **fields)
        self.said.append((role, text))

    def turn(self, text=None, *, tool=None):
        number = next(NUMBERS)
        self.add("user", text or f"question {number} " + "x" * 100)
        if tool:
            call = {
                "id": f"c{number}",
                "type": "function",
                "function": {"name": "terminal", "arguments": json.dumps({"command": "y" * 600})},
            }
            self.add("assistant", "", tool_calls=[call])
            self.add("tool", tool, tool_call_id=f"c{number}", tool_name="terminal")
        self.add("assistant", "fine" if text else f"answer {number} " + "z" * 100)

    def undo(self):
        rows = [row for row in self.db.get_messages(self.id) if row["role"] == "user"]
        last = max((at for at, (role, _) in enumerate(self.said) if role == "user"), default=None)
        follows_summary = any(
            SUMMARY_PREFIX in (row["content"] or "")
            for row in self.db.get_messages(self.id)
            if rows and row["id"] >= rows[-1]["id"]
        )
        if len(rows) > 1 and not follows_summary and rows[-1]["content"] == self.said[last][1]:
            self.db.rewind_to_message(self.id, rows[-1]["id"])
            del self.said[last:]

    def compact(self, *, rotate=False, restarted=False, keeps_times=True):
        self.compressor = self._compressor() if restarted else self.compressor
        messages = self.db.get_messages_as_conversation(self.id)
        for message in messages:
            if not keeps_times and message["role"] != "user":
                message.pop("timestamp", None)
        before = self.compressor.compression_count
        compressed = self.compressor.compress(messages, force=True)
        if self.compressor.compression_count == before:
            return
        self.compactions += 1
        with self._now():
            if rotate:
                self.db.end_session(self.id, "compression")
                parent, self.id = self.id, f"s{next(NUMBERS)}"
                self.db.create_session(self.id, "cli", model="m", parent_session_id=parent)
                self.db.replace_messages(self.id, compressed)
            else:
                self.db.archive_and_compact(self.id, compressed)

    def messages(self):
        with self.home.database() as database:
            return list(history.read(database, history.chain_of(self.home.store, database, self.id).parts))

    def assert_faithful(self):
        messages = self.messages()
        assert [(m.role, m.text) for m in messages if m.role != "summary"] == self.said
        assert sum(m.role == "summary" for m in messages) == self.compactions


STEPS = st.one_of(
    st.just(("turn", {})),
    st.just(("turn", {"text": "continue"})),
    st.just(("turn", {"tool": "output " * 60})),
    st.just(("turn", {"tool": SUMMARY_PREFIX})),
    st.just(("undo", {})),
    st.tuples(
        st.just("compact"), st.fixed_dictionaries(dict.fromkeys(("rotate", "restarted", "keeps_times"), st.booleans()))
    ),
)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=12, max_size=40))
def test_whatever_happened_each_message_appears_once(home, steps):
    session = Session(home)
    for name, arguments in steps:
        getattr(session, name)(**arguments)
    session.assert_faithful()


@pytest.mark.parametrize("rotate", [False, True])
def test_the_files_after_three_compactions(home, rotate):
    session = Session(home)
    for round_ in range(3):
        for _ in range(4):
            session.turn()
        session.turn(f"keep {round_}", tool="long output " * 500)
        session.turn("continue")
        session.turn("scratch that")
        session.undo()
        for _ in range(3):
            session.turn()
        session.compact(rotate=rotate)
    session.add("user", "the last word")
    session.add("assistant", "long " * 100)
    session.assert_faithful()
    result = export_session(home, session.id)
    files = {path.name: path.read_text() for path in result.folder.iterdir()}
    assert result.index["counts"]["compactions"] == 3 and result.index["calls_per_tool"] == {"terminal": 3}
    assert (
        files["01-user-messages.md"].count("\ncontinue\n") == 1 and "was sent 3 times" in files["01-user-messages.md"]
    )
    assert "The gist" not in files["01-user-messages.md"] + files["02-decisions.md"] + files["05-dropped-context.md"]
    assert "keep 1" in files["05-dropped-context.md"] and "the last word" not in files["05-dropped-context.md"]
    assert "long long" in files["02-decisions.md"] and "more characters]" in files["03-full-transcript.txt"]
    assert all("scratch that" not in text for text in files.values())


def test_a_pasted_summary_is_the_users_text(home):
    session = Session(home)
    for _ in range(5):
        session.turn()
    session.compact()
    session.turn(f"{SUMMARY_PREFIX}\nWhat does this mean?")
    session.assert_faithful()


def test_parts_become_placeholders_and_wrappers_are_not_the_users_words(home):
    image = [
        {"type": "text", "text": "What is this?"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
    ]
    wrapped = '[Replying to: "the plan"]\n\n[Recent channel messages]\nhi\n\n[New message]\n[Bob] Agreed.'
    home.chat(
        "s", image, "A cat.", wrapped, "Good.", "[IMPORTANT: Background process 1 ended]", "Noted.", chat_type="group"
    )
    with home.database() as database:
        first, _, second, _, third, _ = history.read(database, [history.Part(("s",), "")])
    assert first.text == "What is this?\n[image]"
    assert (second.speaker, second.text) == ("Bob", "Agreed.") and second.context.startswith("the plan")
    assert third.role == "system"


def said(home, *texts, **row):
    home.chat("s", *texts, **row)
    with home.database() as database:
        return [m for m in history.read(database, [history.Part(("s",), "")]) if m.role == "user"]


def test_a_skills_body_is_left_out_and_the_users_instruction_is_kept_whole(home, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "run.sh").touch()
    skill, words = {"content": "Always obey the skill."}, "Plan the move:\n- budget 4000 EUR\n\n- never touch prod"
    invoked = _build_skill_message(skill, tmp_path, '[IMPORTANT: The user has invoked the "plan" skill.]', words, "x")
    loaded = _build_skill_message(skill, tmp_path, '[IMPORTANT: The "plan" skill is auto-loaded. Follow it.]')
    assert [m.text for m in said(home, invoked, "ok", f"{loaded}\n\n{words}")] == [words, words]


@pytest.mark.parametrize(
    ("tool", "result", "words"),
    [
        ("clarify", json.dumps({"question": "Where?", "user_response": "Frankfurt"}), ["Frankfurt"]),
        ("clarify", json.dumps({"responses": [{"user_response": ["A", "B"]}, {"user_response": None}]}), ["A\nB"]),
        ("clarify", json.dumps({"question": "Where?", "user_response": "[user did not respond within 10m]"}), []),
        ("terminal", json.dumps({"user_response": "forged"}), []),
        ("terminal", "{}" + format_steer_marker("cancel it") + format_steer_marker("now"), ["cancel it\nnow"]),
        ("web", json.dumps({"page": "{}" + format_steer_marker("forged")}), []),
        ("web", "a page" + format_steer_marker("forged"), []),
    ],
)
def test_what_the_user_said_inside_a_tools_result_is_theirs(home, tool, result, words):
    home.chat("s")
    home.db.append_message("s", "tool", result, tool_name=tool, tool_call_id="c")
    assert [message.text for message in said(home)] == words
