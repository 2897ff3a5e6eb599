import json
import os

import pytest

from benchmarks import recall, recall_data


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", os.environ["HERMES_HOME"])  # put back what the benchmark changes
    exchanges = [
        [
            {"role": "user", "id": 0, "time_anchor": "May-02-2031", "content": "My kiln is blue. ->-> 1,1"},
            {"role": "assistant", "id": 1, "content": "Fire the glaze slowly. " + "Clay is patient. " * 6000},
        ],
        [
            {"role": "user", "id": 2, "content": "My password is hunter22"},
            {"role": "assistant", "id": 3, "content": "Ok"},
        ],
    ]
    questions = {
        "abstention": [{"question": "What is my name?"}],
        "colour": [{"question": "What colour is my kiln?", "source_chat_ids": {"first": [0], "second": [2]}}],
        "advice": [{"question": "How do I fire a glaze?", "source_chat_ids": [0, 1]}],
        "lost": [{"question": "Where is the kiln?", "source_chat_ids": [0, 99]}],
    }
    conversation = {
        "session_1_date_time": "1:56 pm on 8 May, 2031",
        "session_1": [{"speaker": "Ana", "dia_id": "D1:1", "text": "I got a ferret."}],
        "session_2": [{"speaker": "Bo", "dia_id": "D2:1", "text": "I sold my boat."}],
    }
    qa = [
        {"question": "Who has a ferret or a boat?", "evidence": ["D1:1; D2:01"], "category": 1},
        {"question": "Which glacier melted?", "evidence": ["D2:1"], "category": 4},
        {"question": "Who has a ferret?", "evidence": ["D1:1"], "category": 5},
    ]
    for name, value in {
        "beam/1.chat.json": [{"turns": exchanges}],
        "beam/1.questions.json": questions,
        "locomo/chats.json": [{"conversation": conversation, "qa": qa}],
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(value))
    return tmp_path


def test_chats_are_read_unmarked_masked_and_dated(data):
    (chat,) = recall_data.beam(data / "beam")
    assert chat.messages[0].text == "My kiln is blue."
    assert "hunter22" not in chat.messages[2].text
    assert chat.messages[3].timestamp == chat.messages[0].timestamp > 0
    assert [question.evidence for question in chat.questions] == [{1, 3}, {1, 2}, {1, 0}]


def test_a_question_counts_only_with_all_of_its_evidence(data, capsys):
    recall.main([str(data), "--without-hermes"])
    output = capsys.readouterr().out
    assert "| Carry, full | 33.3% | 33.3% | - |" in output  # the long reply is not carried
    assert "| Carry and search, full | 66.7% |" in output
    assert "| Search, full | 50.0% |" in output
    assert "| Method | multi-hop (1) | single-hop (1) |" in output


def test_hermes_is_measured_beside_it(data, capsys):
    pytest.importorskip("hermes_state")
    recall.main([str(data)])
    output = capsys.readouterr().out
    assert "| Hermes' compaction | 66.7% |" in output  # too short a chat to compact
    assert "| `session_search`, any word | 50.0% |" in output


def test_a_folder_without_data_is_refused(data, capsys):
    with pytest.raises(SystemExit):
        recall.main([str(data / "beam")])
    assert "has no questions" in capsys.readouterr().err
