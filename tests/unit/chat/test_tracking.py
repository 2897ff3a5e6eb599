import json

import pytest

from extractor import chain
from hermes_context_notifier.chat import notices
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.state.usage import Reading


def is_taken_for_a_compaction(home, before, after):
    def track(used):
        reading = Reading("s", used, Limits(200_000, 150_000, True))
        return notices.track(home, chain(home), "key", "telegram", reading, offers_only=False, peak=used)

    home.chat("s", "one", "two", "three")
    track(before)
    home.db.archive_and_compact("s", home.db.get_messages_as_conversation("s")[1:])
    return track(after).compacted


@pytest.mark.parametrize("trimming", [{"micro_compact": True}, {"proactive_prune_tokens": 20_000}, {}])
@pytest.mark.parametrize(("before", "after"), [(25_000, 10_000), (120_000, 110_000), (145_000, 40_000)])
def test_where_hermes_trims_early_only_a_fall_from_near_the_wall_is_a_compaction(home, trimming, before, after):
    (home.path / "config.yaml").write_text(json.dumps({"compression": trimming}))
    home.refresh()
    assert is_taken_for_a_compaction(home, before, after) == (not trimming or before == 145_000)


def test_a_compaction_happens_once_although_its_notice_stays_due(home):
    assert is_taken_for_a_compaction(home, 145_000, 40_000)
    reading = Reading("s", 41_000, Limits(200_000, 150_000, True))
    due = notices.track(home, chain(home), "key", "telegram", reading, offers_only=False, peak=41_000)
    assert not due.compacted and [type(each) for each in due.announcements] == [notices.Compaction]
