"""Hermes' own model client, as an auxiliary task."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..text.transcript import tokens
from . import AUXILIARY_TASK


class Answer(NamedTuple):
    text: str
    tokens_in: int
    tokens_out: int


def ask(instructions: str, material: str, route: Mapping[str, Any] | None = None) -> Answer:
    """`route` is the chat's own model, which answers unless the operator has chosen one for the task."""
    from agent.auxiliary_client import call_llm

    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
    response = call_llm(
        task=AUXILIARY_TASK, messages=messages, max_tokens=4000, main_runtime=dict(route) if route else None
    )
    text, usage = response.choices[0].message.content or "", getattr(response, "usage", None)
    return Answer(
        text,
        getattr(usage, "prompt_tokens", 0) or tokens(instructions + material),
        getattr(usage, "completion_tokens", 0) or tokens(text),
    )
