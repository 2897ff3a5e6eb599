"""What Hermes has counted for a session, and its price for a call of ours. Nothing here uses the network."""

import contextlib
import json
import sqlite3
from collections.abc import Collection
from typing import Any, NamedTuple

from . import AUXILIARY_TASK, imported, private
from .database import Database

# `input_tokens` leaves out cached tokens, and `output_tokens` includes reasoning.
_KINDS = ("input", "output", "cache_read", "cache_write")
_TOKENS = " + ".join(f"ifnull({kind}_tokens, 0)" for kind in _KINDS)
_USD = "coalesce(nullif(actual_cost_usd, 0), estimated_cost_usd, 0)"


class Cost(NamedTuple):
    """Tokens, and the dollars for those of them that have a price."""

    tokens: int = 0
    usd: float = 0.0
    unpriced: int = 0


def of_sessions(database: Database, session_ids: Collection[str]) -> dict[str, Cost]:
    """What each has spent so far, with Hermes' own side calls, such as a compaction's, and without ours."""
    chosen = "IN (SELECT value FROM json_each(?1))"
    sql = f"""SELECT id, sum(tokens), total(usd), CASE WHEN total(usd) THEN sum(unpriced) ELSE sum(tokens) END FROM (
        SELECT id, {_TOKENS} AS tokens, {_USD} AS usd, 0 AS unpriced FROM sessions WHERE id {chosen}
        UNION ALL SELECT session_id, (task != '') * ({_TOKENS}), (task != '') * {_USD}, ({_USD} = 0) * ({_TOKENS})
        FROM session_model_usage WHERE session_id {chosen} AND task != ?2) GROUP BY id"""
    try:
        rows = database.connection.execute(sql, (json.dumps([*session_ids]), AUXILIARY_TASK)).fetchall()
    except sqlite3.OperationalError:  # no such table
        return {}
    return {session_id: Cost(*figures) for session_id, *figures in rows}


def of_call(model: str, provider: str, base_url: str, usage: object) -> float:
    """The dollars for a response's `usage`, by the prices that Hermes ships or has fetched; 0 if it has none."""
    with contextlib.suppress(Exception):  # an answer is worth more than its price
        price, counted = _price(model, provider, base_url), imported("agent.usage_pricing").normalize_usage(usage)
        counts = {kind: count for kind in _KINDS if (count := getattr(counted, f"{kind}_tokens"))}
        millionths = sum(count * getattr(price, f"{kind}_cost_per_million") for kind, count in counts.items())
        return float(millionths) / 1e6 + float(price.request_cost or 0)
    return 0.0


def _price(model: str, provider: str, base_url: str) -> Any:
    """Hermes' `get_pricing_entry` would fetch a list of models that it lacks, or has had for five minutes."""
    model_metadata, usage_pricing = imported("agent.model_metadata"), imported("agent.usage_pricing")
    route = usage_pricing.resolve_billing_route(model, provider=provider, base_url=base_url)
    if route.provider == "openrouter":
        listed = private.find(model_metadata, "openrouter_prices")()
    else:
        servers = dict(private.find(model_metadata, "server_prices", {}))  # newer hosts key it by address and account
        own = (models for key, models in servers.items() if base_url.rstrip("/") in (key, key[0]))
        listed = next(own, {})
    price = private.find(usage_pricing, "listed_price")(listed, route.model, source_url="", pricing_version="")
    return price or private.find(usage_pricing, "shipped_price")(route)
