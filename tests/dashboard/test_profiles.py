"""A multiplexing gateway, whose profiles share one of Hermes' databases on 0.19."""

import json
import shutil

from dashboard.server import Dashboard
from rig import dm
from rig.telegram import TelegramServer
from support import PROBE, PluginRig


def test_each_profile_lists_only_its_own_chat():
    config = {"gateway": {"multiplex_profiles": True}, "multiplex_profiles": True}
    with PluginRig(services=[TelegramServer()], config=config, start=False) as r:
        work = r.add_profile("work", TelegramServer(platform="work"))
        shutil.copytree(r.home / "plugins", work / "plugins", ignore=shutil.ignore_patterns(PROBE.name))
        r.start()
        r.say(dm().on("work"), "/new")  # or 0.19 itself would adopt the same user's open session
        r.notices(dm(), 80_000)
        r.notices(dm().on("work"), 90_000)
        with Dashboard(r) as dashboard:
            for profile, used in (("default", 80_000), ("work", 90_000)):
                listing = dashboard.get("conversations", profile=profile)
                assert [row["used"] for row in listing["conversations"]] == [used] and listing["totals"]["notices"] == 1
                assert dashboard.get("gateway", profile=profile) == {"state": "running"}
                weighed = r.carry("--profile", profile, "weigh", "--list", "--json")
                assert weighed.returncode == 0, (profile, weighed.stderr)
                assert [row["tokens"] for row in json.loads(weighed.stdout)] == [used]
