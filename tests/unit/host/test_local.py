"""Terminal turns that run inside the gateway. That Hermes is stood in for, as far as its source was read."""

import sys
from types import SimpleNamespace

import pytest

from hermes_context_notifier import plugin
from hermes_context_notifier.chat import hooks
from hermes_context_notifier.chat.gateway import GatewayApp
from hermes_context_notifier.host.agent import Agent
from hermes_context_notifier.host.gateway import Gateway

KEY = "agent:main:local:dm:local-1"
LONG = " It goes on for long enough to count as a substantive exchange." * 6


class Host:
    """Hermes' side of the plugin: its context, and the gateway with one session, `s`."""

    def __init__(self, home):
        self.shown, self.chat_turns, self.is_watched, self.key = [], [], True, KEY
        compressor = SimpleNamespace(context_length=200_000, threshold_tokens=150_000)
        agent = SimpleNamespace(session_id="s", context_compressor=compressor, _current_turn_id="t")
        gateway = SimpleNamespace(agent=lambda key: Agent(agent), session_id=lambda key: "s")
        self.plugin = plugin._Plugin(self)
        self.hooks = self.plugin._load()
        self.hooks._app = SimpleNamespace(gateway=gateway, home=lambda path: home, turn_ended=self.chat_turns.append)

    def inject_message(self, text):
        pytest.fail("started a turn")

    def post_message(self, text):
        self.shown += [text] * self.is_watched
        return SimpleNamespace(ok=True, result={"ok": True, "delivered": self.is_watched})

    def turn(self, tokens, platform="desktop"):
        self.hooks.pre_llm_call("s", "t", platform, "We build a lighthouse." + LONG, False, sender_id="uid:7")
        self.hooks.post_api_request("t", "m", {"prompt_tokens": tokens})
        self.hooks.post_llm_call("t", "Gladly.", [])
        self.hooks.on_session_end("s", "t")

    def carry(self, arguments):
        """A handler that takes any keyword is given them all."""
        return self.plugin.guarded("carry")(arguments, session_id="local-1", session_key=self.key, surface="tui")


@pytest.fixture
def host(home, monkeypatch):
    monkeypatch.setenv("HERMES_CONTEXT_NOTIFIER_EXTRACT", "off")
    monkeypatch.setattr("hermes_context_notifier.memory.indexing.index_soon", lambda *_: None)
    (home.path / "config.yaml").touch()
    home.refresh()
    home.chat("s", "We build a lighthouse." + LONG, "Gladly.", session_key=KEY)
    host = Host(home)
    monkeypatch.setattr(hooks, "turn_address", lambda: (host.key, ""))
    return host


@pytest.mark.parametrize("platform", ["cli", "tui", "desktop"])
def test_it_is_a_terminal_with_the_offer_alone(home, host, platform):
    for tokens in (80_000, 130_000, 130_100):
        host.turn(tokens, platform)
    assert len(host.shown) == 1 and "hermes carry continue s" in host.shown[0] and not host.chat_turns
    assert [file.name for file in (home.data / "state").glob("*.md")] == ["DIALOGUE-HANDOFF.md"]


def test_an_offer_that_no_screen_got_stays_due(host, monkeypatch, capsys):
    host.turn(80_000)
    host.is_watched = False
    host.turn(130_000)
    with monkeypatch.context() as earlier_host:
        earlier_host.delattr(Host, "post_message")
        host.turn(130_100)
    host.is_watched = True
    host.turn(130_200)
    assert len(host.shown) == 1 and "Context" not in capsys.readouterr().err


def test_the_terminals_settings_apply(home, host):
    (home.path / ".env").write_text("HERMES_CONTEXT_NOTIFIER_CLI_NOTICES=false")
    host.turn(80_000)
    host.turn(130_000)
    assert not host.shown


def test_a_hosted_room_is_left_alone_and_a_chat_stays_a_chat(home, host):
    host.turn(130_000, "bot_room")
    assert not host.chat_turns
    host.key = "agent:main:telegram:dm:1"
    host.turn(130_000, "tui")
    assert len(host.chat_turns) == 1 and not host.shown and not (home.data / "state").exists()
    assert host.carry("status").startswith("/carry is not available here")


def test_carry_answers_and_says_how_to_move(host):
    assert "hermes carry continue s" in host.carry("")
    assert "no way to move" in host.carry("undo")
    host.carry("remember: the lamp is green")
    assert "the lamp is green" in host.carry("decisions")
    host.turn(80_000)
    host.carry("mute")
    host.turn(130_000)
    assert not host.shown


def test_the_router_never_sees_its_messages():
    assert GatewayApp.dispatch(SimpleNamespace(), SimpleNamespace(platform="local")) is False


def test_a_gateway_under_construction_is_not_reported_as_lacking_a_loop(tmp_path, monkeypatch, caplog):
    module = SimpleNamespace(GatewayRunner=object, _gateway_runner_ref=lambda: SimpleNamespace(adapters={}))
    monkeypatch.setitem(sys.modules, "gateway.run", module)
    assert Gateway.find(tmp_path) is None and not caplog.records
