"""A released migration never changes: not its SQL, and not what it makes of an earlier home."""

import pytest
from formats import snapshot

from hermes_context_notifier.state.migrations import MIGRATIONS

*EARLIER, LATEST = snapshot.FORMATS
RELEASED = snapshot.released(LATEST)
COUNT = len(RELEASED["migrations"])


def test_the_released_statements_are_unchanged():
    assert snapshot.statements(MIGRATIONS[:COUNT]) == RELEASED["migrations"]
    assert list(MIGRATIONS[0]) == snapshot.released(1)["migration"]


@pytest.mark.parametrize("number", EARLIER)
def test_they_make_the_same_rows_of_an_earlier_home(number):
    assert snapshot.migrated(number, MIGRATIONS[:COUNT]) == RELEASED["migrated"][str(number)]
