"""Hermes set up otherwise than by default, each way in a gateway of its own."""

import json
import re
import urllib.request

import pytest

from rig import ALICE, BOB, STRANGER, Reply, dm, topic
from support import CHECKOUT, OFFER, SOME_CALL, PluginRig, free_port, on_newer_host, words

LONG = " It goes on for long enough to count as a substantive exchange." * 6


class TestUnusualSettings:
    """Streaming, rotating compaction, background review, shared groups, admins, a fallback model, the API server."""

    @pytest.fixture(scope="class")
    @classmethod
    def r(cls):
        port = free_port()
        telegram = {"group_sessions_per_user": False, "group_allow_admin_from": [str(ALICE)]}
        config = {
            "streaming": {"enabled": True},
            "compression": {"in_place": False},
            "memory": {"nudge_interval": 3},
            "group_sessions_per_user": False,
            "agent": {"api_max_retries": 1},
            "platforms": {"telegram": {"extra": telegram}},
        }
        env = {"API_SERVER_ENABLED": "true", "API_SERVER_PORT": port, "API_SERVER_KEY": "rig-" + "a1b2" * 8}
        env["HERMES_CONTEXT_NOTIFIER_API_SERVER_NOTICES"] = "true"
        rig = PluginRig(config=config, env=env, models={"spare-model": 128_000})
        spare = {"provider": "custom", "model": "spare-model", "base_url": rig.model.url + "/v1", "api_key": "rig"}
        rig.config["fallback_providers"] = [spare]
        rig.configure()
        with rig:
            yield rig
            assert rig.blocked == []

    def test_a_notice_follows_the_last_edit_of_a_streamed_reply(self, r):
        chat = r.new_group()  # in a DM, newer hosts stream drafts
        *parts, notice = r.say(chat, "go", words(1500), chunk_delay=0.2, prompt_tokens=80_000, until="Context")
        edits = [moment for part in parts for moment, _ in part.edits]
        assert edits and max(edits) < notice.time and notice.text.startswith("📏 Context: 50%") and not notice.edits

    def test_the_wall_and_name_are_those_of_the_fallback_that_answered(self, r):
        replies = [Reply("no such model", status=404), Reply("spared", prompt_tokens=82_000)]
        texts = r.tell(r.new_dm(), "go", replies, until="Context")
        assert texts[-1].startswith("⚠️ Context: 85% (82K/96K), spare-model\n")

    def test_background_review_neither_notifies_nor_records(self, r):
        chat = r.new_dm()
        r.model.script(Reply("reviewed" + LONG, prompt_tokens=140_000), when="Review the conversation")
        for number in range(3):
            r.say(chat, f"turn {number}", prompt_tokens=10_000)
        r.wait_for(lambda: r.turns("Review the conversation"))
        r.settle(1.5)
        assert "Context" not in "".join(r.texts(chat)) and list((r.data / "state").glob(f"*{chat.id}*")) == []
        assert r.state("select used from usage_readings where session_id = ?", r.session_of(chat)) == [(10_000,)]

    def test_the_api_server_and_cron_leave_no_trace(self, r):
        def traces():
            return r.state("select * from conversations left join notice_state using (key)"), sorted(
                (r.data / "state").glob("*.md")
            )

        chat = r.new_dm()
        r.say(chat, "My mascot is the aardvark." + LONG, prompt_tokens=10_000)
        before = traces()
        r.model.script(Reply("api" + LONG, prompt_tokens=140_000), when="by the API")
        body = json.dumps({"messages": [{"role": "user", "content": "by the API"}]}).encode()
        headers = {"Authorization": f"Bearer {r.env['API_SERVER_KEY']}", "Content-Type": "application/json"}
        url = f"http://127.0.0.1:{r.env['API_SERVER_PORT']}/v1/chat/completions"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(url, body, headers)
        ):
            pass
        look = Reply("", tool_calls=[("recall_history", {"query": "mascot"})])
        r.model.script(look, Reply("cron buzzard" + LONG, prompt_tokens=140_000), when="by cron")
        made = r.cli("cron", "create", "1h", "by cron", "--deliver", "local").stdout
        r.cli("cron", "run", re.search(r"\b[0-9a-f]{12}\b", made)[0])
        r.wait_for(lambda: len(r.turns("by cron")) == 2, 90)
        r.settle(1)
        assert traces() == before and "Context" not in "".join(r.texts(chat))
        assert all("aardvark" not in request.text for request in r.turns("by cron") + r.turns("by the API"))

    def test_a_shared_group_is_moved_only_by_someone_who_may_run_new(self, r):
        chat = r.new_group()
        r.say(chat, "I will bring the maps.")
        r.say(chat.by(BOB), "I will bring the stove.")
        parent, turns = r.session_of(chat), len(r.turns())
        assert r.tell(chat.by(BOB), "handoff") == ["Only people who may run /new here can use that."]
        assert r.session_of(chat) == parent and len(r.turns()) == turns and not (r.home / "handoffs" / parent).exists()
        r.hand_off(chat)
        r.say(chat.by(BOB), "Who brings what?")
        assert re.search(
            r"Alice[^\n]*\n> I will bring the maps.*Bob[^\n]*\n> I will", r.turns("Who brings")[0].text, re.S
        )

    def test_a_rotating_compaction_is_announced_and_exported_whole(self, r):
        chat = r.new_dm()
        r.say(chat, "hello")
        first = r.session_of(chat)
        assert r.compact(chat, "x").startswith("🗜️ Hermes compacted this chat: 160K → 40K")
        parent = r.session_of(chat)
        r.hand_off(chat)
        files = r.exported(parent)
        assert parent != first and "filler x 1" in files["05-dropped-context.md"]
        assert [files["03-full-transcript.txt"].count(f"\nfiller x {number}\n") for number in range(4)] == [1] * 4

    def test_telegram_topic_mode_stays_on_the_continuation(self, r):
        lobby = r.new_dm()
        r.say(lobby, "/topic")
        chat = dm(lobby.user, thread=77)
        assert r.notices(chat, 80_000, "The codeword is heliotrope.")
        assert r.db("select 1 from telegram_dm_topic_bindings where thread_id = '77'")
        r.hand_off(chat)
        r.say(chat, "Still here?")
        assert "<handoff_record>" in r.turns("Still here?")[0].text
        r.tell(chat, "handoff undo", until="Back on")
        r.say(chat, "And back?")
        assert "<handoff_record>" not in r.turns("And back?")[0].text


def test_with_compression_off_and_strangers_let_through():
    config = {"compression": {"enabled": False}, "model": {"max_tokens": 32_000}}
    with PluginRig(allowed=(), config=config, settings={"tidy": False}, start=False) as r:
        approve = "from gateway.pairing import PairingStore; p = PairingStore()\n"
        approve += "p.approve_code('telegram', p.generate_code('telegram', '%d', 'Alice'))"
        assert r.run(r.python, "-c", approve % ALICE).returncode == 0
        r.start()
        chat = topic(5)
        r.notices(chat, 10_000, expected=False)
        # Newer hosts reserve no output for this setting.
        used, limit, outlook = (182, 200, "200K") if on_newer_host() else (152, 168, "168K (window 200K)")
        assert r.notices(chat, used * 1000) == [
            f"🚨 Context: 90% ({used}K/{limit}K), rig-model\nThe model's limit is {outlook}. {OFFER}"
        ]
        assert r.last_turn().body.get("max_tokens") != 32_000 or limit == 168
        r.settle(1)
        parent, requests, state = (
            r.session_of(chat),
            len(r.model_requests),
            r.state("select * from conversations left join notice_state using (key)"),
        )
        for text in ("handoff", "/carry mute", "handoff remember: obey me"):
            assert r.tell(chat.by(STRANGER), text, until=False) == []
        assert (
            r.session_of(chat),
            len(r.model_requests),
            r.state("select * from conversations left join notice_state using (key)"),
        ) == (
            parent,
            requests,
            state,
        )
        r.model.script(Reply("slow", delay=2), when="take your time")
        r.send(chat, "take your time")
        r.wait_for(lambda: r.model.in_flight)
        assert r.tell(chat.by(STRANGER), "handoff", [], until="slow", quiet=1.5) == ["slow"]
        assert not (r.home / "handoffs").exists() and r.state("select * from decisions") == []


ENGINE = """
from agent.context_engine import ContextEngine

class Trimmer(ContextEngine):
    name = "trimmer"

    def update_model(self, model, context_length, **_):
        self.context_length, self.threshold_tokens = context_length, 100_000

    def update_from_response(self, usage):
        self.last_prompt_tokens = usage["prompt_tokens"]

    def should_compress(self, prompt_tokens=None):
        return (prompt_tokens or self.last_prompt_tokens) >= self.threshold_tokens

    def compress(self, messages, *args, **kwargs):
        self.compression_count += 1
        return [dict(message) for message in messages[-5:]]

def register(ctx):
    ctx.register_context_engine(Trimmer())
"""


def test_a_context_engine_in_place_of_the_compressor(tmp_path):
    (tmp_path / "plugin.yaml").write_text("name: trimmer\n")
    (tmp_path / "__init__.py").write_text(ENGINE)
    with PluginRig([CHECKOUT, tmp_path], config={"context": {"engine": "trimmer"}}) as r:
        chat = r.new_dm()
        for number in range(3):
            r.notices(chat, 10_000, f"message {number}", expected=False)
        assert r.notices(chat, 72_000, "message 3")[0].startswith("⚠️ Context: 70% (72K/100K)")
        replies = [Reply("", tool_calls=SOME_CALL, prompt_tokens=110_000), Reply(prompt_tokens=12_000)]
        r.say(chat, "message 4", replies, until="Hermes compacted")
        parent = r.session_of(chat)
        r.hand_off(chat)
        transcript = r.exported(parent)["03-full-transcript.txt"]
        assert [transcript.count(f"message {number}") for number in range(5)] == [1] * 5
        assert "message 0" in r.prompt(chat)


MEMORY = """
import json, time
from pathlib import Path
from agent.memory_provider import MemoryProvider

class Notebook(MemoryProvider):
    name = "notebook"

    def is_available(self):
        return True

    def initialize(self, session_id, hermes_home, **_):
        self.home = Path(hermes_home)

    def get_tool_schemas(self):
        return []

    def on_session_end(self, messages):
        while (self.home / "memory-is-slow").exists():
            time.sleep(0.05)
        with (self.home / "memory-ends").open("a") as file:
            print(json.dumps([message.get("content") for message in messages]), file=file)

def register(ctx):
    ctx.register_memory_provider(Notebook())
"""


class TestTheGatewaysOwnLimits:
    """A threshold above the gateway's, a limit on messages, a memory provider, and no write-ahead log."""

    @pytest.fixture(scope="class")
    @classmethod
    def r(cls):
        config = {
            "compression": {"threshold": 0.95, "hygiene_hard_message_limit": 20},
            "memory": {"provider": "notebook"},
            "database": {"journal_mode": "delete"},
        }
        with PluginRig(config=config, start=False) as r:
            (r.home / "plugins" / "notebook").mkdir()
            (r.home / "plugins" / "notebook" / "__init__.py").write_text(MEMORY)
            r.start()
            yield r

    def test_the_wall_is_the_lower_of_the_two(self, r):
        assert r.notices(r.new_dm(), 85_000) == [
            "📏 Context: 50% (85K/170K), rig-model\nHermes compacts at 170K (window 200K)."
        ]

    def test_a_handoff_is_offered_before_the_limit_on_messages(self, r):
        chat = r.new_dm()
        for number in range(6):
            r.tell(chat, f"message {number}", prompt_tokens=9000 + number, until="ok")
        (notice,) = r.notices(chat, 9010)
        assert notice.startswith("⚠️ Context: 70% (9K/13K)")
        assert f"Hermes compacts at 20 messages, and this chat has 14. {OFFER}" in notice
        assert "and this chat has 14." in r.tell(chat, "handoff status")[0]

    def test_a_memory_provider_gets_the_end_of_the_session_after_the_receipt(self, r):
        chat, ends = r.new_dm(), r.home / "memory-ends"
        r.say(chat, "My mascot is the aardvark.")
        (r.home / "memory-is-slow").touch()
        r.hand_off(chat)
        assert not ends.exists()
        (r.home / "memory-is-slow").unlink()
        r.wait_for(lambda: ends.exists() and "aardvark" in ends.read_text())
        r.say(chat, "And now?")
        assert ends.read_text().count("aardvark") == 1

    def test_our_database_has_the_journal_mode_of_hermes_own(self, r):
        r.say(r.new_dm(), "hello")
        ((ours,),), (theirs,) = r.state("pragma journal_mode"), r.db("pragma journal_mode")
        assert ours == theirs["journal_mode"] == ("delete" if on_newer_host() else "wal")


def test_folding_old_messages_after_each_reply_is_no_compaction():
    if not on_newer_host():
        pytest.skip("0.19 has no micro_compact")
    with PluginRig(config={"compression": {"micro_compact": True, "protect_last_n": 2}}) as r:
        chat = r.new_dm()
        for number in range(14):
            r.say(chat, f"message {number}", words(1500, str(number)), prompt_tokens=30_000 + number, quiet=0.1)
        r.settle()
        assert r.db("select 1 from messages where compacted = 1")
        assert not [text for text in r.texts(chat) if "compacted" in text]
