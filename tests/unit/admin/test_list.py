import json
import time
from dataclasses import replace

import pytest

from hermes_context_notifier.chat import notices
from hermes_context_notifier.chat.turn import Turn, finish, note_new
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.memory import progress
from hermes_context_notifier.state import activity, conversations, spending
from hermes_context_notifier.state.home import Home

LIMITS = Limits(200_000, 150_000, True)


def turn(home, key, session_id, used, platform="telegram", peak=0):
    finish(Turn(home, key, platform, session_id, True, used=used, peak=peak, limits=LIMITS), stays_running=False)


def chat(home, name, *counts, platform="telegram", profile="main", of=None, title="", user=""):
    key = f"agent:{profile}:{platform}:dm:{name}"
    home.chat(name, "hello", "ok", source=platform, session_key=key)
    origin = json.dumps({"user_name": user or name.title()})
    home.db.record_gateway_session_peer(name, source=platform, session_key=key, chat_type="dm", origin_json=origin)
    home.db._conn.execute("update sessions set title = ? where id = ?", (title or None, name))
    for used in counts:
        turn(of or home, key, name, used, platform)
    return key


def sessions(listing):
    return [row["session_id"] for row in listing["conversations"]]


def test_the_fullest_is_first_however_long_ago_it_spoke_and_a_short_list_says_so(home, run):
    key = chat(home, "ada", 130_500, 134_500, 138_500, 142_500, title="Seed catalogue")
    notices.set_mode(home.store, key, "mute")
    for number in range(35):
        chat(home, f"user{number}", 20_000 + number, platform="slack")
    listing = run("list", "--json")
    expected = {"key": key, "platform": "telegram", "user": "Ada", "used": 142_500, "wall": 150_000, "percent": 95}
    assert listing["conversations"][0].items() >= (expected | {"turns_left": 2, "muted": True}).items()
    assert sessions(listing)[1:3] == ["user34", "user33"] and len(sessions(listing)) == 30
    assert (listing["matching"], listing["near_wall"], listing["platforms"]) == (36, 1, {"slack": 35, "telegram": 1})
    text = run("list")
    assert " ".join(text.splitlines()[1].split()).endswith(
        "catalogue ██████████ 95% 143K/150K 2 turns just now muted 0 ~0 0 ada"
    )
    assert "Showing 30 of 36; --limit 36 shows all." in text and "Showing" not in run("list", "--limit", 36)
    assert sessions(run("list", "--platform", "Telegram", "--json")) == ["ada"]
    assert "There are some on: slack, telegram." in run("list", "--platform", "irc")


def test_the_table_lines_up_wide_letters_and_takes_no_markup(home, run):
    chat(home, "wide", 9000, title="种子" * 30)
    chat(home, "marked", 8000, title="[bold]:smile:[/x]")
    heading, wide, marked = run("list").splitlines()[:3]
    assert "[bold]:smile:[/x]" in marked and "…" in wide
    assert heading.index("SESSION") == marked.rindex("marked") == wide.rindex("wide") + 15


def test_search_and_each_order(home, run):
    chat(home, "cy", 90_000, 100_000, 110_000, 120_000, title="ÉTÉ plans")
    chat(home, "ada", 137_000, 138_000, 139_000, 140_000, title="100% done")
    chat(home, "bo", 10_000, platform="slack")
    orders = {"forecast": "cy ada bo", "recent": "bo ada cy", "user": "ada bo cy", "platform": "bo ada cy"}
    for order, expected in (orders | {"title": "ada cy bo", "fullest": "ada cy bo"}).items():
        assert sessions(run("list", "--sort", order, "--json")) == expected.split(), order
    for words, expected in {"été CY": ["cy"], "%": ["ada"], "slack": ["bo"], "' or 1": []}.items():
        assert sessions(run("list", "--search", words, "--json")) == expected


def test_a_search_finds_no_secret_and_no_part_of_an_id(home, run):
    key = chat(home, "session7", 9000, user="Émile", title="password=hunter2222")
    for words, found in {"emile password": 1, "hunter2": 0, "main": 0, "session": 0, "session7": 1, key: 1}.items():
        assert run("list", "--search", words, "--json")["matching"] == found, words


@pytest.mark.parametrize("in_place", [True, False])
def test_a_compaction_between_turns_is_ranked_and_counted_at_once_and_only_once(home, run, in_place):
    key = chat(home, "ada", 120_000, 124_000, 128_000, 132_000)
    for name in ("bo", "cy"):
        chat(home, name, 10_000, 20_000, 30_000, 60_000)
    if in_place:
        home.db.archive_and_compact("ada", [{"role": "user", "content": "summary"}])
    else:
        home.db.end_session("ada", "compression")
        home.chat("ada2", "summary", source="telegram", session_key=key, parent_session_id="ada")
    for order in ("fullest", "forecast"):
        listing = run("list", "--json", "--limit", 1, "--sort", order)
        assert (listing["near_wall"], listing["totals"]["compactions"]) == (0, 1)
    listing = run("list", "--json", "--sort", "forecast")
    assert listing["conversations"][-1]["key"] == key
    turn(home, key, "ada" if in_place else "ada2", 40_000)
    assert run("list", "--json")["totals"]["compactions"] == 1


def test_only_live_conversations_are_listed_on_the_session_that_they_are_on(home, run):
    keys = {name: chat(home, name, 140_000) for name in ("reset", "deleted", "closed", "renewed", "returned")}
    home.db.end_session("reset", "session_reset")
    home.db.delete_session("deleted")
    home.db.end_session("closed", "agent_close")
    home.chat("terminal", "hello")
    turn(home, "terminal:terminal", "terminal", 140_000, "cli")
    home.db.end_session("terminal", "cli_close")
    home.chat("fresh", source="telegram", session_key=keys["renewed"])
    note_new(home, "fresh", "renewed")
    for session_id in ("elsewhere", "returned"):
        conversations.touch(home.store, keys["returned"], session_id=session_id)
    listing = run("list", "--json")
    assert sorted(sessions(listing)[:2]) == ["closed", "returned"] and sessions(listing)[2:] == ["fresh"]
    assert (listing["live"], listing["near_wall"], listing["conversations"][2]["estimated"]) == (3, 2, True)


def test_a_row_follows_the_limit_on_messages_and_a_chat_that_has_turned_quiet(home, run):
    chat(home, "tokens", 60_000)
    key = chat(home, "messages", 18_000, 19_000, 20_000, 21_000)
    conversations.touch(home.store, key, share=83.3)
    notices.note_offers(home.store, key, "ignored")
    first, second = run("list", "--json")["conversations"]
    assert (first["percent"], first["turns_left"], first["notices"], second["percent"]) == (83, None, "quiet", 40)


def test_a_provider_that_gives_no_count_is_ranked_by_an_estimate(home, run):
    key = chat(home, "uncounted")
    home.db.append_message("uncounted", "user", "x" * 560_000)
    turn(home, key, "uncounted", None)
    for name in "abc":
        chat(home, name, 5000)
    (row,) = run("list", "--limit", 1, "--json")["conversations"]
    assert (row["session_id"], row["estimated"], row["percent"] > 90) == ("uncounted", True, True)


@pytest.mark.parametrize("arguments", [["list"], ["list", "--json"], ["weigh", "--list"], ["weigh"], ["chains"]])
def test_names_and_titles_stay_text_without_their_secrets(home, run, arguments):
    chat(home, "s", 9000, title="\x1b[2Jok password=hunter2222", user="\x1b]0;x\x07Eve\n\u202etoken=hunter3333")
    run("continue", "s", "--force")
    text = str(run(*arguments))
    assert "[REDACTED]" in text and not [bad for bad in ("hunter", "\x1b", "\\x1b", "\x07", "\u202e") if bad in text]


def test_multiplexed_profiles_see_only_their_own(home, run, monkeypatch):
    folder = home.path / "profiles" / "work"
    folder.mkdir(parents=True)
    work = Home(folder, database_path=home.database_path)
    work.store.set_note("gateway", json.dumps({"database": str(home.database_path)}))
    chat(home, "ours", 9000)
    chat(home, "theirs", 9000, profile="work", of=work)
    for profile, own in (("default", "ours"), ("work", "theirs")):
        assert sessions(run("-p", profile, "list", "--json")) == [own]
        assert [row["session_id"] for row in run("-p", profile, "weigh", "--list", "--json")] == [own]
        assert run("-p", profile, "weigh", "--json")["session_id"] == own
    type(home.db)(db_path=folder / "state.db").close()  # as a terminal or the dashboard makes one
    assert sessions(run("-p", "work", "list", "--json")) == ["theirs"]
    work.store.close()


def test_an_empty_or_missing_home(home, run, monkeypatch, tmp_path):
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "new"))
    assert "no Hermes home" in run("list", status=2)
    (tmp_path / "new").mkdir()
    assert run("list").startswith("No live conversations.") and not any((tmp_path / "new").iterdir())


def test_a_parent_is_handed_off_until_it_is_used_again_and_its_chain_has_an_owner_and_a_date(home, run):
    chat(home, "ada", 9000, 140_000)
    child = run("continue", "ada", "--json")["child"]
    parent = run("weigh", "--list", "--json")[-1]
    assert (parent["session_id"], parent["verdict"], parent["handed_off_to"]) == ("ada", "HANDED OFF", child)
    assert "HAND OFF" not in run("weigh", "--list")
    root, link = run("chains").splitlines()
    assert root == "ada (Ada on telegram)" and time.strftime("] %Y-") in link
    assert run("chains", "--json")[0]["user"] == "Ada"
    home.db.append_message("ada", "user", "I stayed.")
    assert run("weigh", "--list", "--json")[0]["verdict"] == "HAND OFF NOW"


def test_a_compaction_is_recorded_once_before_its_reading_and_totals_follow_the_platform(home, run):
    key = chat(home, "ada", 140_000)
    home.db.archive_and_compact("ada", [{"role": "user", "content": "summary"}])
    turn(home, key, "ada", 40_000, peak=155_000)
    turn(home, key, "ada", 41_000)  # the announcement was not sent, so it is due again
    activity.record(home.store, "", "ada", "extraction", 1200)
    assert [(event.kind, event.tokens) for event in activity.of(home.store, key)] == [
        ("reading", 140_000),
        ("compaction", 155_000),
        ("reading", 40_000),
        ("reading", 41_000),
        ("extraction", 1200),
    ]
    assert "0 notices, 0 handoffs, 1 compaction, 1,200 extraction tokens." in run("list", "--platform", "telegram")
    assert set(run("list", "--platform", "slack", "--json")["totals"].values()) == {0}


def test_forget_and_age_remove_events(home, run):
    ada, bo = chat(home, "ada", 9000), chat(home, "bo", 9000)
    activity.record(home.store, bo, "bo", "notice", 8000, at=time.time() - 40 * 86400)
    run("forget", ada)
    assert activity.of(home.store, ada, ["ada"]) == [] and len(activity.of(home.store, bo)) == 2
    run("forget", "--older-than", 30)
    assert [event.kind for event in activity.of(home.store, bo)] == ["reading"]


def test_spending_is_shown_by_conversation_and_by_day_with_the_cap(home, run, monkeypatch):
    monkeypatch.setenv("HERMES_CONTEXT_NOTIFIER_DAILY_TOKENS", "5000")
    key = chat(home, "ada")
    home.db.update_token_counts("ada", input_tokens=90_000, estimated_cost_usd=1.5, model="m")
    finish(Turn(home, key, "telegram", "ada", True, used=9000, limits=LIMITS, added=2000), stays_running=False)
    spending.settle(home.store, "ada", spending.reserve(home, 3000), 3000, 4000, 0.02)
    progress.update(home.store, "ada", lambda row: replace(row, needs=3000))
    lines = [" ".join(line.split()) for line in run("list").splitlines()]
    assert lines[1].endswith("90K ($1.50) ~2K 4K ($0.02) ada")
    assert lines[-2] == f"{spending.today()} 90K ($1.50) ~2K 4K ($0.02)"
    assert lines[-1].startswith("Today's cap: 4,000 of 5,000 tokens used. Extraction has reached the daily cap")
