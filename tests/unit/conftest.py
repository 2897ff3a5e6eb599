import json
import shutil

import pytest
from hermes_state import SessionDB

from hermes_context_notifier.state.home import Home


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Making Hermes' schema takes longer than most tests, so each starts from a copy."""
    path = tmp_path_factory.mktemp("empty") / "state.db"
    SessionDB(db_path=path).close()
    return path


@pytest.fixture
def home(tmp_path, monkeypatch, empty_database):
    """A Hermes home with a database made by Hermes' own code, which is `home.db`."""
    path = tmp_path / "hōme #1?"
    path.mkdir()
    (path / "config.yaml").write_text(json.dumps({"model": {"default": "m", "context_length": 200_000}}))
    monkeypatch.setenv("HERMES_HOME", str(path))
    monkeypatch.setenv("HOME", str(tmp_path))
    home = Home(path)
    shutil.copy(empty_database, path)
    home.db = SessionDB(db_path=path / "state.db")

    def chat(session_id, *texts, **row):
        """Users' and the assistant's messages in turn."""
        home.db.create_session(session_id, row.pop("source", "cli"), model="m", **row)
        for number, text in enumerate(texts):
            home.db.append_message(session_id, "assistant" if number % 2 else "user", text)

    home.chat = chat
    yield home
    home.db.close()
    home.store.close()
