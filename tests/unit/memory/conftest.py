import pytest

from hermes_context_notifier.base.bounded_dict import BoundedDict
from hermes_context_notifier.state import history


@pytest.fixture(autouse=True)
def _nothing_undone_yet(monkeypatch):
    """Every test here has a session "s", and that cache goes by a session's id."""
    monkeypatch.setattr(history, "_undone_rows", BoundedDict(10), raising=False)
