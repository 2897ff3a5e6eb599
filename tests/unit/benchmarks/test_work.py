import json

from benchmarks import work, work_measure


def test_the_benchmark_scores_the_products_carry_and_hermes_compaction(tmp_path, monkeypatch, capsys):
    def step(name, arguments, result):
        call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        yield {"role": "assistant", "content": "", "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": name, "name": name, "content": json.dumps(result)}

    messages = [
        {"role": "user", "content": "Mend it"},
        *step("read_file", {"path": "a.py"}, {"content": "def freight_quote(): ..."}),
        *step("web_extract", {"urls": ["u"]}, {"content": "only_on_the_page"}),
        *step("terminal", {"command": "pytest"}, {"output": "1 failed", "exit_code": 1}),
        {"role": "user", "content": "Go on"},
        *step("patch", {"path": "a.py", "old_string": "freight_quote", "new_string": "only_on_the_page"}, {}),
    ]
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "1.json").write_text(json.dumps({"messages": messages}))
    monkeypatch.setattr(work_measure, "CUTS", (10,))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path))
    work.main([str(tmp_path), "--save", str(tmp_path / "carries")])
    printed = capsys.readouterr().out
    assert "| Carry, at most 11,250 tokens | 100.0% | 50.0% | 100.0% | - | - |" in printed
    assert "| Hermes' compaction | 100.0% | 100.0% | 100.0% |" in printed
    assert len(list((tmp_path / "carries").iterdir())) == 2
