"""The routes in a real `hermes dashboard`, beside a real gateway."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from formats import snapshot

from dashboard.invented import inventing
from support import NAME

ROUTES = (
    ("GET", "conversations"),
    ("GET", "gateway"),
    ("GET", "conversation"),
    ("GET", "conversation/preview"),
    ("POST", "conversation/transcript"),
    ("DELETE", "conversation/decisions/1"),
)


def key_of(chat):
    return f"agent:main:telegram:dm:{chat.id}"


def test_hermes_lists_the_tab_and_guards_every_route(dashboard):
    tabs = dashboard.client.get(f"{dashboard.url}/api/dashboard/plugins").json()
    assert [tab["label"] for tab in tabs if tab["name"] == NAME] == ["Context"]
    with httpx.Client(base_url=dashboard.client.base_url, trust_env=False) as without_token:
        assert {without_token.request(method, route).status_code for method, route in ROUTES} == {401}


def test_a_real_conversation_from_its_first_notice_to_its_undo(dashboard):
    r = dashboard.rig
    chat = r.new_dm()
    r.notices(chat, 80_000, "Decided: the codeword is heliotrope, and password=hunter2222")
    r.compact(chat, "dashboard")
    r.hand_off(chat)
    r.say(chat, "And the roses?", prompt_tokens=20_000)
    page = dashboard.get("conversation", key=key_of(chat))
    assert [part["began"] for part in page["chain"]] == ["", "handoff"] and sum(page["contents"].values()) == 20_000
    carried = dashboard.get("conversation/preview", key=key_of(chat))
    transcript = dashboard.client.post("conversation/transcript", params={"key": key_of(chat)})
    assert transcript.headers["content-disposition"].startswith("attachment")
    for text in (json.dumps(page["decisions"]), carried["text"], transcript.text):
        assert "heliotrope" in text and "hunter" not in text
    assert "And the roses?" in carried["text"] and "And the roses?" in transcript.text

    r.tell(chat, "handoff undo")
    events = dashboard.get("conversation", key=key_of(chat))["events"]
    shown = [(event["kind"], event["tokens"]) for event in events if event["kind"] != "extraction"]
    assert shown[:2] == [("reading", 80_000), ("notice", 80_000)]
    assert shown[-5:] == [
        ("compaction", 160_000),
        ("reading", 40_000),
        ("handoff", 40_000),
        ("reading", 20_000),
        ("undo", 0),
    ]
    listing = dashboard.get("conversations")
    assert listing == json.loads(r.carry("list", "--json").stdout)
    assert [row["used"] for row in listing["conversations"] if row["key"] == key_of(chat)] == [40_000]
    assert all(listing["totals"].values())
    assert dashboard.get("gateway") == {"state": "running", "profile": "default"}


def test_a_dropped_decision_reaches_the_running_gateways_next_turn(dashboard):
    r = dashboard.rig
    chat = r.new_dm()
    r.say(chat, "hello")
    r.tell(chat, "handoff remember: Paint the shed green")
    for _ in range(3):  # by now the gateway takes the prompt for complete, and looks at no file
        r.prompt(chat)
    assert r.last_turn().text.count("Paint the shed green") == 1
    query = {"key": key_of(chat), "session_id": r.session_of(chat)}
    assert dashboard.client.delete("conversation/decisions/1", params=query).json() == {"dropped": 1}
    assert "Paint the shed green" not in r.prompt(chat) and dashboard.get("conversation", **query)["decisions"] == []
    assert dashboard.client.delete("conversation/decisions/1", params=query).status_code == 409

    r.tell(chat, "/new")
    assert "nothing" in dashboard.get("conversation/preview", 409, **query)["detail"]["problem"].lower()
    r.say(chat, "hello again")
    r.tell(chat, "handoff remember: Paint the gate red")
    assert dashboard.client.delete("conversation/decisions/1", params=query).status_code == 409  # from an old page
    assert len(dashboard.get("conversation", **query)["decisions"]) == 1


def test_a_decision_dropped_while_its_message_is_in_the_prompt_is_taken_back(dashboard):
    r = dashboard.rig
    chat = r.new_dm()
    r.notices(chat, 80_000, "Decided: the shed is painted green")
    query = {"key": key_of(chat), "session_id": r.session_of(chat)}
    r.wait_for(lambda: dashboard.get("conversation", **query)["decisions"], 30, "the decision")
    assert "withdrawn" not in r.prompt(chat)
    dashboard.client.delete("conversation/decisions/1", params=query).raise_for_status()
    for _ in range(2):
        _, told = r.prompt(chat).split("D1 [withdrawn]")
        assert "no longer holds" in told and "the shed is painted green" in told


def test_a_decision_is_dropped_while_the_page_is_being_read(dashboard):
    r = dashboard.rig
    chat = r.new_dm()
    r.say(chat, "hello")
    for number in range(6):
        r.tell(chat, f"handoff remember: Rule {number} holds")
    query = {"key": key_of(chat), "session_id": r.session_of(chat)}
    with ThreadPoolExecutor(3) as threads:
        pages = [threads.submit(dashboard.get, "conversation", **query) for _ in range(30)]
        drops = [dashboard.client.delete(f"conversation/decisions/{n}", params=query) for n in range(1, 7)]
    assert [drop.status_code for drop in drops] == [200] * 6 and all(page.result() for page in pages)


def test_a_chat_that_has_moved_since_its_last_turn_is_listed_where_it_is(dashboard):
    r = dashboard.rig
    chat = r.new_dm()
    r.say(chat, "hello", prompt_tokens=149_000, until="Context")
    r.tell(chat, "/title Returned to")
    left = r.session_of(chat)
    r.tell(chat, "/new")
    r.say(chat, "hello again", prompt_tokens=20_000)
    r.tell(chat, f"/resume {left}")
    (row,) = dashboard.get("conversations", search=key_of(chat))["conversations"]
    assert row["session_id"] == r.session_of(chat) == left and row["used"] == 149_000
    for query in ({"limit": 1}, {"search": "Returned to"}):
        assert dashboard.get("conversations", **query)["conversations"] == [row]


@pytest.mark.parametrize("shares_database", [False, True])
def test_a_profile_sees_only_its_own(dashboard, profile, shares_database):
    r = dashboard.rig
    chat = r.new_dm()
    r.say(chat, "hello")
    database = (r.home if shares_database else profile) / "state.db"
    with inventing(r, profile, database_path=database) as inventor:
        theirs = inventor.conversation("Carol", "slack", "", [(profile.name, [20_000])], profile=profile.name)
        inventor.store.set_note("gateway", json.dumps({"database": str(database)}))
    assert [row["key"] for row in dashboard.get("conversations", profile=profile.name)["conversations"]] == [theirs]
    assert dashboard.get("conversations", search="Carol")["conversations"] == []
    for method, route in ROUTES[2:]:
        for query in ({"key": theirs}, {"key": key_of(chat), "profile": profile.name}):
            assert dashboard.client.request(method, route, params=query | {"session_id": "s"}).status_code == 404


def test_bad_parameters_are_named(dashboard):
    unknown = dashboard.client.get("conversations", params={"profile": "nobody"})  # a newer host answers by itself
    assert unknown.status_code == 404 and "nobody" in unknown.text
    for name, value in (("sort", "colour"), ("limit", 0)):
        assert name in dashboard.get("conversations", 422, **{name: value})["detail"][0]["loc"]


def test_an_empty_home_is_left_empty(dashboard, profile):
    assert dashboard.get("conversations", profile=profile.name)["conversations"] == []
    assert not (profile / "plugin-data").exists()


@pytest.mark.parametrize("kept", [0, 8192], ids=["all", "all-but-the-start"])
@pytest.mark.parametrize(
    ("name", "remedy"), [("state.db", "hermes doctor"), (f"plugin-data/{NAME}/state.sqlite3", "move the file aside")]
)
def test_a_damaged_database_is_named_and_left_and_a_mended_one_is_seen(dashboard, profile, name, remedy, kept):
    with inventing(dashboard.rig, profile) as inventor:
        key = inventor.conversation("Carol", "slack", "", [("Plans", [20_000])])
    sound = (profile / name).read_bytes()
    damaged = sound[:kept].ljust(len(sound), b"x")
    (profile / name).write_bytes(damaged)
    for route in ("conversations", "conversation"):
        detail = dashboard.get(route, 503, profile=profile.name, key=key)["detail"]
        assert remedy in detail["remedy"] and os.path.basename(name) in detail["problem"] + detail["remedy"]
    assert (profile / name).read_bytes() == damaged
    (profile / name).write_bytes(sound)
    assert dashboard.get("conversations", profile=profile.name)["live"] == 1


def test_a_home_of_format_1_is_shown_without_being_migrated(dashboard):
    old = dashboard.rig.home / "profiles" / "old"
    snapshot.unpack(1, old, dashboard.rig.model.url)
    store = old / "plugin-data" / NAME / "state.sqlite3"
    before = store.read_bytes()
    page = dashboard.get("conversation", profile="old", key="agent:main:telegram:dm:2000")
    assert len(page["chain"]) == 2 and page["decisions"] and page["events"] and store.read_bytes() == before
    assert snapshot.MISSED_SECRET not in json.dumps(page)
