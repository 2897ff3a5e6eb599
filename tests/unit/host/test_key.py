"""The agent's key is taken only where Hermes could not find it by itself. Clients are built here, and never called."""

import socket
from types import SimpleNamespace

import pytest
from agent import secret_scope

from hermes_context_notifier.host import model
from hermes_context_notifier.host.agent import Agent

SERVERS = {"deepseek": "https://api.deepseek.com/v1", "openrouter": "https://openrouter.ai/api/v1"}


@pytest.fixture(autouse=True)
def keys(home, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", pytest.fail)
    monkeypatch.setattr(socket.socket, "connect", pytest.fail)
    for provider in (*SERVERS, "openai"):
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"key of {provider}")


def route(provider, base_url, api_key):
    return Agent(SimpleNamespace(model="m", provider=provider, base_url=base_url, api_key=api_key)).route


@pytest.mark.parametrize("provider", SERVERS)
def test_hermes_finds_a_providers_own_key(provider):
    own = route(provider, SERVERS[provider], f"key of {provider}")
    assert "api_key" not in own
    client = model._connect(model._route(own))[1]
    assert client.api_key == f"key of {provider}" and str(client.base_url).startswith(SERVERS[provider])


def test_a_key_that_has_gone_is_not_replaced_by_another_providers(monkeypatch):
    own = route("deepseek", SERVERS["deepseek"], "key of deepseek")
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    with pytest.raises(model.NoModel):
        model._connect(model._route(own))


@pytest.mark.parametrize(
    ("provider", "base_url", "key", "multiplexed"),
    [
        ("custom", "http://127.0.0.1:9/v1", "key of the server", False),
        ("openrouter", "http://127.0.0.1:9/v1", "key of openrouter", False),
        ("deepseek", SERVERS["deepseek"], "key of this chat", False),
        ("deepseek", SERVERS["deepseek"], "key of deepseek", True),
    ],
)
def test_elsewhere_the_agents_key_is_passed_on(provider, base_url, key, multiplexed):
    secret_scope.set_multiplex_active(multiplexed)
    try:
        own = route(provider, base_url, key)
    finally:
        secret_scope.set_multiplex_active(False)
    assert model._connect(model._route(own))[1].api_key == key
