import json

from format1 import snapshot

from hermes_context_notifier.store.migrations import MIGRATIONS


def test_the_released_migration_is_unchanged():
    assert list(MIGRATIONS[0]) == json.loads((snapshot.HERE / "released.json").read_bytes())["migration"]
