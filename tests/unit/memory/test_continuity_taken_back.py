from datetime import datetime, timedelta
from functools import partial

import pytest

from hermes_context_notifier.memory import continuity, continuity_format, continuity_paths, forgetting
from hermes_context_notifier.state import sessions

PLACE, RETENTION = continuity_paths.Place("telegram", "chat", False), continuity_format.Retention(min_characters=1)


@pytest.fixture
def chat(home):
    class Chat:
        locations = continuity_paths.locations_of(home)

        def say(self, text, reply, ago=0):
            moment = datetime.now() - timedelta(seconds=ago)
            for role, said in (("user", text), ("assistant", reply)):
                home.db.append_message("s", role, said, timestamp=moment.timestamp())
            turn = continuity.CompletedTurn("s", "m", text, reply, [f"{reply}.txt"], moment)
            continuity.record(
                self.locations, PLACE, RETENTION, turn, partial(continuity.standing, home, thorough=False)
            )

        def given(self):
            sift = partial(continuity.standing, home)
            return continuity.injection(self.locations, PLACE, RETENTION, exchanges=True, room=5000, sift=sift)

        def undo(self):
            home.db.rewind_to_message("s", home.db.get_messages("s")[-2]["id"])

        def drop_last_turn(self):
            """The first half of `/retry`."""
            home.db.replace_messages("s", home.db.get_messages_as_conversation("s")[:-2])

    home.db.create_session("s", "telegram")
    home.db._execute_write(lambda connection: connection.execute("update sessions set started_at = started_at - 99"))
    sessions.touch(home.store, "s", "chat")
    made = Chat()
    made.file = continuity_paths.file_for(made.locations, PLACE)
    made.say("keep the heron", "ok", ago=30)
    return made


def test_an_undone_exchange_is_not_given_and_leaves_the_file_with_the_next(chat):
    chat.say("drop the marmot", "marmot")
    chat.undo()
    assert "heron" in chat.given() and "marmot" not in chat.given()
    chat.say("go on", "ok")
    assert "heron" in chat.file.read_text() and "marmot" not in chat.file.read_text()


def test_it_stays_gone_when_a_retry_erases_the_undone_rows(chat):
    chat.say("second", "first reply", ago=20)
    chat.say("drop the marmot", "ok", ago=10)
    chat.undo()
    chat.drop_last_turn()
    chat.say("second", "better reply")
    assert [word in chat.given() for word in ("heron", "better", "marmot", "first reply")] == [True, True, False, False]


def test_a_deleted_session_is_gone_even_once_hermes_has_made_it_again(chat, home):
    home.db.delete_session("s")
    assert chat.given() == ""
    home.db.create_session("s", "telegram")
    assert chat.given() == ""


def test_edits_by_hand_and_other_programs_sessions_stay(chat, home):
    chat.file.write_text(chat.file.read_text().replace("keep the heron", "keep the egret"))
    assert "egret" in chat.given()
    forgetting.forget_sessions(home.store, ["s"])
    home.db.delete_session("s")
    assert "egret" in chat.given()
