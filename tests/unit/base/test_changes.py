from hermes_context_notifier.base.changes import Changes

OURS, OTHER = ("decisions", "ours"), ("decisions", "other")


def test_a_change_in_this_process_concerns_its_key_and_one_in_another_concerns_all(tmp_path):
    gateway, dashboard = Changes(tmp_path / "changes"), Changes(tmp_path / "changes")
    moment = gateway.now()
    gateway.note(OTHER)
    assert gateway.since(moment, [OTHER]) and not gateway.since(moment, [OURS])
    dashboard.note(OURS)
    gateway.note(OTHER)  # which must not hide it
    assert gateway.since(moment, [OURS]) and gateway.since(moment, [OURS])
    assert not gateway.since(gateway.now(), [OURS])


def test_a_file_that_cannot_be_written_fails_no_change(tmp_path):
    changes = Changes(tmp_path / "missing" / "changes")
    moment = changes.now()
    changes.note(OURS)
    assert changes.since(moment, [OURS])
