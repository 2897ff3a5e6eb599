"""Asks the chat's own model, or the one that the operator chose for the ledger, and never another.

Hermes' `call_llm` turns to any provider that has a key when the first one fails or cannot be set up. So Hermes
only builds the client here. We check where it points, and call it ourselves.
"""

import contextlib
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..base.text import tokens
from . import AUXILIARY_TASK, AUXILIARY_TIMEOUT, costs, imported, private
from .config import section

_REFUSALS = (400, 403, 413, 422, 451)
_BAD_OPTION = (400, 404, 422, 500, 501)  # how servers answer an option that they do not know
_SIGNED_IN = ("nous", "openai-codex", "xai-oauth")  # Hermes uses its own sign-in, whatever key it is given

_takes_no_options: set[tuple[str, str]] = set()


class NoModel(Exception):
    """No model is known that may see this chat."""


class Refused(Exception):
    """The provider will not answer this request, however often it is sent."""


class Answer(NamedTuple):
    """A model's text, and what it cost."""

    text: str
    tokens_in: int
    tokens_out: int
    is_cut_short: bool = False
    usd: float = 0.0  # 0 where Hermes knows no price


class _Route(NamedTuple):
    provider: str
    model: str | None
    base_url: str | None
    api_key: Any
    api_mode: str | None
    hermes_has_key: bool = False


def endpoint(base_url: object) -> str:
    """The server in `base_url`, without its path or any credentials; empty if it is not a web address."""
    parts = urlsplit(str(base_url or "").strip().lower())
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.scheme in ("http", "https") else ""


def hermes_has_key(provider: str, base_url: str, key: object) -> bool:
    """Whether Hermes, given only the provider's name, builds a client for that server and the same account.

    Not for a custom server, to which it would send OPENAI_API_KEY; nor for a key that only this agent was given; nor in
    a gateway with several profiles, where it may take the key of the profile that started it.
    """
    with contextlib.suppress(ImportError, AttributeError):
        from hermes_constants import OPENROUTER_BASE_URL

        secrets, known = imported("agent.secret_scope"), imported("hermes_cli.auth").PROVIDER_REGISTRY.get(provider)
        server, names = (known.inference_base_url, known.api_key_env_vars) if known else ("", ())
        if provider == "openrouter":
            server, names = OPENROUTER_BASE_URL, ("OPENROUTER_API_KEY",)
        if endpoint(server) and endpoint(server) == endpoint(base_url) and not secrets.is_multiplex_active():
            return provider in _SIGNED_IN or key == next(filter(None, map(secrets.get_secret, names)), False)
    return False


def is_chosen() -> bool:
    """Whether the operator has named a provider or a server for the ledger."""
    return _configured().provider != "auto"


def ask(
    instructions: str, material: str, route: Mapping[str, Any] | None = None, schema: Mapping[str, Any] | None = None
) -> Answer:
    """Ask the operator's model if there is one, or else the chat's own, which `route` describes.

    The answer follows the JSON `schema` where the provider can enforce one.
    """
    provider, client, model = _connect(_route(route))
    base_url = str(getattr(client, "base_url", ""))
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]

    def request(temperature: float | None, body: Mapping[str, Any]) -> Any:
        arguments = _private("call_arguments")(
            provider,
            model,
            messages,
            temperature=temperature,
            max_tokens=8000,
            timeout=_private("task_timeout")(AUXILIARY_TASK, AUXILIARY_TIMEOUT),
            extra_body={**body, **_private("task_body")(AUXILIARY_TASK)},
            base_url=base_url,
        )
        return client.chat.completions.create(**arguments)

    response = None
    try:
        if schema and (base_url, model) not in _takes_no_options:
            try:
                response = request(0, {"response_format": response_format(schema)})
            except Exception as error:
                if _status(error) not in _BAD_OPTION:
                    raise
        if response is None:
            response = request(None, {})
            _takes_no_options.update([(base_url, model)] if schema else [])
    except Exception as error:
        if _status(error) in _REFUSALS:
            raise Refused(f"status {_status(error)}") from error
        raise
    with contextlib.suppress(ImportError):
        imported("agent.aux_accounting").record_aux_usage(
            response, AUXILIARY_TASK, provider=provider, base_url=base_url
        )
    text, usage = response.choices[0].message.content or "", getattr(response, "usage", None)
    return Answer(
        text,
        getattr(usage, "prompt_tokens", 0) or tokens(instructions + material),
        getattr(usage, "completion_tokens", 0) or tokens(text),
        getattr(response.choices[0], "finish_reason", None) == "length",
        costs.of_call(model, provider, base_url, usage),
    )


def may_be_billed(error: Exception) -> bool:
    """Whether the model may have worked on a call that ended in `error`: we gave up waiting, and it did not say no."""
    return any("Timeout" in kind.__name__ for kind in type(error).__mro__)  # each provider's client has its own


def asked_wait(error: Exception) -> float | None:
    """The seconds that the provider asks us to wait, in a Retry-After header or as `retry_after` in its answer."""
    response: Any = getattr(error, "response", None)
    given: list[Any] = [getattr(response, "headers", {}).get("retry-after"), getattr(error, "retry_after", None)]
    with contextlib.suppress(Exception):  # there may be no body, or one that is not JSON
        given += [section(response.json(), *keys).get("retry_after") for keys in ((), ("error",))]
    for value in given:
        for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
            with contextlib.suppress(TypeError, ValueError, AttributeError, OverflowError):
                if (wait := seconds(value)) > 0:
                    return wait
    return None


def response_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAI's way to ask for an answer that follows `schema`."""
    return {"type": "json_schema", "json_schema": {"name": "minutes", "strict": True, "schema": schema}}


def _private(need: str) -> Any:
    if (function := private.find(imported("agent.auxiliary_client"), need)) is None:
        raise NoModel(private.describe(need))
    return function


def _status(error: Exception) -> object:
    """None if the provider asks us to wait: then nothing is wrong with the request, whatever the status."""
    return None if asked_wait(error) else getattr(error, "status_code", None)


def _configured() -> _Route:
    chosen = _Route(*_private("task_route")(AUXILIARY_TASK))
    if chosen.provider.lower() not in ("auto", "main"):
        return chosen
    # Hermes ignores a server that needs no key, and would send its text to the main provider.
    base_url = str(_private("task_config")(AUXILIARY_TASK).get("base_url") or "").strip()
    return chosen._replace(provider="custom" if base_url else "auto", base_url=base_url)


def _route(own: Mapping[str, Any] | None) -> _Route:
    chosen = _configured()
    if chosen.provider.lower() == "custom" and not chosen.base_url:
        return chosen._replace(base_url=_private("custom_endpoint")())
    if chosen.provider != "auto":
        return chosen
    if not own or not own.get("model"):
        raise NoModel("the chat's own model is not known yet")
    provider, model = own.get("provider") or "auto", chosen.model or own["model"]
    return _Route(provider, model, own.get("base_url"), own.get("api_key"), own.get("api_mode"), "api_key" not in own)


def _connect(route: _Route) -> tuple[str, Any, str]:
    """The provider's name, a client that points where `route` says, and the model's name."""
    wanted = endpoint(route.base_url)
    # Some providers' clients ignore the address that they are given; a plain one does not.
    for provider in dict.fromkeys([route.provider, "custom"]):
        kind = _private("provider_name")(provider)
        if kind == "auto" or (kind == "custom" and (route.hermes_has_key or not wanted)):
            continue  # Hermes would look for any provider that has a key, or send it another provider's
        base_url = (route.base_url or "").rstrip("/")
        if kind == "custom" and route.api_mode == "anthropic_messages" and base_url.endswith("/anthropic"):
            base_url += "/v1"  # the same address to Anthropic's client; without it 0.19 drops the /anthropic
        client, model = imported("agent.auxiliary_client").resolve_provider_client(
            provider,
            route.model,
            explicit_base_url=base_url or None,
            explicit_api_key=route.api_key or None,
            api_mode=route.api_mode or None,
        )
        if client is not None and wanted in ("", endpoint(getattr(client, "base_url", ""))):
            return provider, client, model
    raise NoModel(f"Hermes has no client for the provider {route.provider!r}")
