import re

from hermes_context_notifier.host.private import NEEDS
from support import CHECKOUT


def test_the_manual_lists_each_private_name_once():
    listed = re.findall(r"`(_\w+)`", (CHECKOUT / "docs" / "hosts.md").read_text())
    assert sorted(listed) == sorted({name for need in NEEDS.values() for name in need.names})
