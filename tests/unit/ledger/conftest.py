import pytest

from hermes_context_notifier.core.bounded_dict import BoundedDict
from hermes_context_notifier.history import chains


@pytest.fixture(autouse=True)
def _nothing_undone_yet(monkeypatch):
    """Every test here has a session "s", and that cache goes by a session's id."""
    monkeypatch.setattr(chains, "_undone_rows", BoundedDict(10), raising=False)
