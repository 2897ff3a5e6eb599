import json
import sys

import pytest

from hermes_context_notifier.admin.cli import main


@pytest.fixture
def run(home, capsys, monkeypatch):
    # The command runs outside Hermes, whatever an earlier test has imported.
    monkeypatch.delitem(sys.modules, "hermes_cli.plugins", raising=False)
    monkeypatch.setattr("hermes_context_notifier.admin.check.rehearse", str)  # it takes a process; see test_rehearsal

    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        out, err = capsys.readouterr()
        if status == 2:
            assert out == "" and err.startswith("error: ") and err.count("\n") == 1
        return err if status == 2 else json.loads(out) if "--json" in arguments else out

    return run
