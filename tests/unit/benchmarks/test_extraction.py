import json

import pytest

from benchmarks import extraction
from extractor import findings, pointer
from rig import Reply
from rig.model import ModelServer


@pytest.fixture(autouse=True)
def _own_home(monkeypatch):
    monkeypatch.setenv("HERMES_HOME", "restored afterwards")


def test_the_benchmark_scores_what_reaches_the_ledger(capsys, monkeypatch, tmp_path):
    def respond(request):
        first = json.loads(request.last_user)["messages"][0]["text"]
        return Reply(findings(pointer(1, first), pointer(1, "Sell the house")))

    few = json.loads(extraction.CASES.read_text(encoding="utf-8"))["cases"][:3]
    monkeypatch.setattr(extraction, "CASES", tmp_path / "cases.json")
    extraction.CASES.write_text(json.dumps({"cases": few}))
    server, record = ModelServer({"m": 8000}), str(tmp_path / "answers.json")
    server.responder = respond
    try:
        totals = extraction.main(["--base-url", server.url + "/v1", "--model", "m", "--record", record])["tuning"]
    finally:
        server.close()
    assert "Sell the house" not in capsys.readouterr().out and totals[extraction.UNSAID] == 0
    assert 0 < totals["expected and confirmed"] < totals["expected"] and totals["confirmed wrongly"] > 0
    assert extraction.main(["--replay", record])["tuning"] == totals


def test_the_recorded_answers_give_the_published_figures(capsys):
    totals = extraction.main(["--replay", str(extraction.CASES.with_name("extraction_answers.json"))])
    page = extraction.CASES.with_name("README.md").read_text(encoding="utf-8")
    for part, name in (("set-aside", "set aside"), ("tuning", "used for tuning")):
        chats, *figures = (totals[part][counted] for counted in extraction.COUNTED[:5])
        assert f"| {chats} {name} | {' | '.join(map(str, figures))} |" in page and not totals[part][extraction.UNSAID]
    shown = capsys.readouterr().out
    assert "4471" not in shown and "paste.example" not in shown
