"""A multiplexing gateway, whose profiles share one of Hermes' databases on 0.19."""

import json
import re
import shlex
import shutil
import time

import pytest

from dashboard.server import Dashboard
from rig import BOB, Reply, dm
from rig.telegram import TelegramServer
from support import PROBE, PluginRig, on_newer_host

LONG = " It goes on for long enough to count as a substantive exchange." * 6


@pytest.fixture(scope="module")
def r():
    """The default profile speaks Spanish. The profile "work" speaks French, and warns early."""
    options = {"config": {"gateway": {"multiplex_profiles": True}, "multiplex_profiles": True}, "start": False}
    with PluginRig(services=[TelegramServer()], settings={"continuity_after_new": True}, **options) as r:
        work = r.add_profile("work", TelegramServer(platform="work"))
        config = json.loads((work / "config.yaml").read_text())
        with (work / ".env").open("a") as variables:
            variables.write("HERMES_CONTEXT_NOTIFIER_TELEGRAM_START=30\n")
        config.setdefault("display", {})["language"] = "fr"
        (work / "config.yaml").write_text(json.dumps(config))
        with (r.home / ".env").open("a") as variables:
            variables.write("HERMES_LANGUAGE=es\nHERMES_CONTEXT_NOTIFIER_TELEGRAM_BASIS=window\n")
        shutil.copytree(r.home / "plugins", work / "plugins", ignore=shutil.ignore_patterns(PROBE.name))
        yield r.start()
        assert r.blocked == []


def assert_listed_apart(r, **expected):
    """The dashboard and the command line list one chat in each profile, with these tokens and notices."""
    with Dashboard(r) as dashboard:
        for profile, (used, notices) in expected.items():
            listing = dashboard.get("conversations", profile=profile)
            assert [row["used"] for row in listing["conversations"]] == [used]
            assert listing["totals"]["notices"] == notices
            assert dashboard.get("gateway", profile=profile) == {"state": "running", "profile": profile}
            weighed = r.carry("--profile", profile, "weigh", "--list", "--json")
            assert weighed.returncode == 0, (profile, weighed.stderr)
            assert [row["tokens"] for row in json.loads(weighed.stdout)] == [used]


def test_profiles_keep_apart(r):
    """First, while these are the only chats."""
    at_home, at_work = dm(), dm().on("work")
    r.say(at_work, "/new")  # or 0.19 itself would adopt the same user's open session from the other profile
    assert r.notices(at_home, 48_000, "My mascot is the aardvark." + LONG, expected=False) == []
    assert r.notices(at_work, 50_000, "My mascot is the buzzard." + LONG)[0].startswith("📏 Context: 30%")
    assert_listed_apart(r, default=(48_000, 0), work=(50_000, 1))
    for profile, expected in (("default", [50, "window"]), ("work", [30, "wall"])):
        settings = json.loads(r.carry("check", "--json", "--profile", profile).stdout)["settings"]["telegram"]
        assert [settings[key]["value"] for key in ("start", "basis")] == expected

    r.model.script(Reply("slow", delay=2.5), when="take your time")
    r.send(at_work, "take your time")
    r.wait_for(lambda: r.turns("take your time"))
    time.sleep(0.3)
    r.hand_off(at_work, reply=[])
    assert len(list(r.home.glob("profiles/work/handoffs/*/handoff.json"))) == 1 and not (r.home / "handoffs").exists()
    for chat, own, other in ((at_work, "buzzard", "aardvark"), (at_home, "aardvark", "buzzard")):
        r.say(
            chat,
            "look",
            [Reply("", tool_calls=[("recall_history", {"query": "mascot"})]), Reply("seen")],
            until="seen",
        )
        assert own in r.last_turn().messages[-1]["content"] and other not in r.last_turn().text
        r.say(chat, "/new")
        prompt = r.prompt(chat)
        assert own in prompt and other not in prompt
    assert "verified" in r.carry("chains", "--profile", "work").stdout


def test_each_profile_and_the_terminal_follow_their_own_language(r):
    assert "esta lista" in r.tell(dm(BOB), "handoff help", [])[0]
    assert "cette liste" in r.tell(dm(BOB).on("work"), "handoff help", [])[0]
    r.tell(dm(BOB).on("work"), "/new", [])
    r.tell(dm(BOB).on("work"), "Le mot est genièvre.")
    commands = re.findall("`hermes (.+?)`", r.tell(dm(BOB).on("work"), "handoff status", [])[0])
    assert len(commands) == on_newer_host()
    for arguments in commands:
        assert r.cli(*shlex.split(arguments), "chat", "-Q", "-q", "Quel mot ?").returncode == 0
        assert "genièvre" in r.turns("Quel mot")[0].text
    for text, tokens, arguments in (("uno", 20_000, ()), ("dos", 130_000, ("-c",))):
        r.model.script(Reply("ok", prompt_tokens=tokens), when=text)
        done = r.cli("chat", "-Q", "-q", text, *arguments)
    assert "para seguir en una sesión nueva" in done.stderr
