import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import answers, answers_data, answers_grading, answers_models
from benchmarks.answers_data import Chat, Question

RULE = "Never book a flight before ten."
QUESTIONS = [Question("rule", "Which flights are out?", [RULE]), Question("gist", "What is this for?", ["Lisbon"])]


def invented_chat():
    said = [
        (role, RULE if (number, role) == (8, "user") else f"Step {number}. " + "On we go. " * length)
        for number in range(40)
        for role, length in (("user", 1), ("assistant", 600))
    ]
    messages = [{"role": role, "content": text, "timestamp": 1.7e9 + at} for at, (role, text) in enumerate(said)]
    return Chat("trip", True, messages, QUESTIONS)


def scripted(role, chat, messages):
    """Its summary forgets the rule, and its replies repeat whichever facts their prompt has."""
    text = messages[-1]["content"]
    if role == "summary":
        assert "The current date is 2023-11-14" in text
        return "## Goal\nPlanning a week in Lisbon."
    if role == "extraction":
        items = [{"sentence": RULE, "kind": "rule"}] if RULE in text else []
        return json.dumps({"items": items, "summary": "Planning a week in Lisbon."})
    if role == "questions":
        return "\n".join(f"=== {n} ===\n{fact if fact in text else '?'}" for n, fact in ((1, RULE), (2, "Lisbon")))
    return json.dumps({label: [int(reply != "?")] for label, reply in re.findall(r"Reply (\w+) ---\n(.*)", text)})


def test_a_chat_is_compacted_by_hermes_and_scored_under_each_condition():
    result = answers.measure(invented_chat(), scripted, sys.executable, together=True)
    assert result.scores == {"hermes": [0, 1], "plugin": [1, 1], "handoff": [1, 1]}
    assert result.compactions == 1 and result.sent["summary"] and result.sent["extraction"]
    assert "| After a handoff | 100.0% ± 0.0 | +50.0% ± 50.0 |" in answers.report([result])


def test_a_question_asked_alone_sees_only_what_was_added_to_it():
    chat = Chat("trip", True, [], QUESTIONS)
    first, second = answers_grading.answer(lambda *call: str(call), chat, [], ["one", "two"], together=False)
    assert "out?\\n\\none" in first and "for?\\n\\ntwo" in second and "out?" not in second


def test_grades_that_are_missing_are_refused():
    with pytest.raises(ValueError, match="reply 2A needs 1 marks"):
        answers_grading.grade(lambda *call: '{"1A": [1]}', Chat("trip", True, [], QUESTIONS), {"hermes": ["a", "b"]})


def test_a_reminder_is_cached_and_passages_are_not():
    sizes = {"added": 5000, "recalled": 3000, "asked": 100, "reply": 0}
    cycle = [{"prompt": prompt, **sizes} for prompt in (40_000, 50_000, 146_000)]
    assert answers.added_shares([cycle]) == pytest.approx((0.1, 0.06))
    assert answers.added_shares([cycle], cached=0) == pytest.approx((8100 / 58_100, 6100 / 58_100))


def test_a_prompt_file_has_short_lines_and_its_answer_is_used_again(tmp_path):
    messages = [{"role": "user", "content": "word " * 1000 + "x" * 3000}]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(answers_models.Files(tmp_path, 0.01), "summary", "trip", messages)
        while not (prompt := next(tmp_path.glob("summary-trip-1-*.prompt.txt"), None)) and not waiting.done():
            pass
        prompt.with_name(prompt.name.replace("prompt", "answer")).write_text("Done")
    assert waiting.result() == answers_models.Files(tmp_path, 0.01)("summary", "trip", messages) == "Done"
    text = prompt.read_text()
    assert max(map(len, text.splitlines())) <= 1400 and (text.count("word"), text.count("x")) == (1000, 3000)


def test_each_coding_session_has_nine_questions_of_each_kind():
    sessions = json.loads(answers_data.WORK_QUESTIONS.read_text())["sessions"]
    kinds = [sorted(question["kind"] for question in session["questions"]) for session in sessions]
    assert kinds == [["needed next"] * 9 + ["said and decided"] * 9] * 4
