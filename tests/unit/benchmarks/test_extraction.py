import json

from benchmarks import extraction
from extractor import findings, item
from rig import Reply
from rig.model import ModelServer


def test_the_benchmark_scores_what_reaches_the_ledger(capsys, monkeypatch):
    def respond(request):
        first = json.loads(request.last_user)["messages"][0]["text"]
        return Reply(findings(item(first, first), item("Sell the house", "sell the house")))

    monkeypatch.setenv("HERMES_HOME", "restored afterwards")
    server = ModelServer({"m": 8000})
    server.responder = respond
    try:
        extraction.main(["--base-url", server.url + "/v1", "--model", "m"])
    finally:
        server.close()
    out = capsys.readouterr().out
    totals = {line[6:]: int(line[:4]) for line in out.splitlines() if line[:4].strip().isdigit()}
    assert totals["items offered"] == 2 * totals["answers"] and "Sell the house" not in out
    assert 0 < totals["expected and found"] < totals["expected"] and totals["in the ledger wrongly"] > 0
