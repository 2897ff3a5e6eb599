from hermes_context_notifier.base.changes import Changes


def test_a_change_shows_in_this_process_and_in_another(tmp_path):
    gateway, dashboard = Changes(tmp_path / "changes"), Changes(tmp_path / "changes")
    marks = [gateway.mark()]
    for process in (gateway, dashboard, dashboard):
        process.note()
        marks.append(gateway.mark())
    assert len(set(marks)) == 4 and gateway.mark() == marks[-1]


def test_a_file_that_cannot_be_written_fails_no_change(tmp_path):
    changes = Changes(tmp_path / "missing" / "changes")
    before = changes.mark()
    changes.note()
    assert changes.mark() != before
