"""What the model is about to be shown: the agent's messages, and a request in a provider's format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.text import ToolCall
from .content import last_turns_calls, text_of

_FILLER = "✓"  # an assistant's message that only keeps the roles in order
_MISTRAL = re.compile("[sx]tral", re.IGNORECASE)  # its models refuse a user's message straight after a tool's result


class AgentMessages:
    """The agent's messages as a hook gets them. Making one reads nothing."""

    def __init__(self, messages: Sequence[Mapping[str, Any]] = ()) -> None:
        self._messages = messages

    def __len__(self) -> int:
        return len(self._messages)

    def last_turns_calls(self) -> list[ToolCall]:
        return last_turns_calls(self._messages)


@dataclass(frozen=True)
class Addition:
    """Text that stands in every request straight after one message."""

    text: str
    after: str  # that message's fingerprint
    position: int  # where that message stood, which tells apart two with the same words


class ModelRequest:
    """The arguments of a provider call: Chat Completions, Anthropic Messages, Responses or Bedrock Converse."""

    def __init__(self, arguments: Mapping[str, Any], api_mode: str) -> None:
        self._arguments, self._api_mode = arguments, api_mode
        self._field = "input" if "input" in arguments else "messages"
        self._messages: Sequence[Any] = arguments.get(self._field) or ()

    def __len__(self) -> int:
        return len(self._messages)

    def said(self) -> str:
        """The text of the user's and the assistant's messages."""
        return "\n".join(text_of(m.get("content")) for m in self._messages if m.get("role") in ("user", "assistant"))

    def user_texts(self) -> list[str]:
        """The text of each message in the user's role."""
        return [text_of(message.get("content")) for message in self._messages if message.get("role") == "user"]

    def opening(self) -> str:
        """The text of the first message in the user's role."""
        contents = (message.get("content") for message in self._messages if message.get("role") == "user")
        return text_of(next(contents, None))

    def opening_with(self, text: str) -> "ModelRequest":
        """The request with `text` as its first message after the system's, and answered."""
        # Not before the first in the user's role, which after a compaction may be a tool's result.
        roles = [message.get("role") for message in self._messages]
        at = next((at for at, role in enumerate(roles) if role not in ("system", "developer")), len(roles))
        added = [self._message("user", text)]
        if roles[at : at + 1] == ["user"]:
            added.append(self._message("assistant", _FILLER))
        messages = [*self._messages[:at], *added, *self._messages[at:]]
        return ModelRequest({**self._arguments, self._field: messages}, self._api_mode)

    def _message(self, role: str, text: str) -> dict[str, Any]:
        return {"role": role, "content": [{"text": text}] if self._api_mode == "bedrock_converse" else text}

    def addition(self, text: str) -> Addition:
        """`text`, placed at what is now the end, so that all before it is as the provider has cached it."""
        return Addition(text, _fingerprint(self._messages[-1]), len(self._messages) - 1)

    def has_place_for(self, addition: Addition) -> bool:
        """Whether the message that `addition` follows is still here."""
        return self._place(addition) is not None

    def placed(self, addition: Addition) -> Addition:
        """`addition`, moved to the end if its message is gone."""
        return addition if self.has_place_for(addition) else self.addition(addition.text)

    def tokens_after(self, addition: Addition) -> int:
        """Roughly how much stands between `addition` and the last message."""
        at = self._place(addition)
        return 0 if at is None else sum(len(str(message)) for message in self._messages[at + 1 : -1]) // 4

    def with_additions(self, additions: Sequence[Addition]) -> dict[str, Any]:
        """New arguments. Hermes' own are not changed, and neither is any tool's result."""
        messages = list(self._messages)
        placed = [(at, each.text) for each in additions if (at := self._place(each)) is not None]
        for at in sorted({at for at, _ in placed}, reverse=True):
            text = "\n\n".join(text for place, text in placed if place == at)
            # Roles must alternate for some providers, so the text joins a neighbour in the user's role.
            if messages[at].get("role") == "user":
                messages[at] = self._joined(messages[at], text)
            elif messages[at + 1 : at + 2] and messages[at + 1].get("role") == "user":
                messages[at + 1] = self._joined(messages[at + 1], text)
            else:
                messages.insert(at + 1, self._message("user", text))
                if messages[at].get("role") == "tool" and _MISTRAL.search(str(self._arguments.get("model"))):
                    messages.insert(at + 1, self._message("assistant", _FILLER))
        return {**self._arguments, self._field: messages}

    def _place(self, addition: Addition) -> int | None:
        nearest_first = sorted(range(len(self._messages)), key=lambda at: abs(at - addition.position))
        return next((at for at in nearest_first if _fingerprint(self._messages[at]) == addition.after), None)

    def _joined(self, message: Mapping[str, Any], text: str) -> dict[str, Any]:
        content = message.get("content") or ""
        if isinstance(content, str):
            return {**message, "content": f"{content}\n\n{text}"}
        # Hermes makes a part of a string while it bears a cache mark. The words must be the same in both forms.
        if (last := content[-1]).get("type") == "text":
            return {**message, "content": [*content[:-1], {**last, "text": f"{last['text']}\n\n{text}"}]}
        kind = {"codex_responses": {"type": "input_text"}, "bedrock_converse": {}}.get(self._api_mode, {"type": "text"})
        return {**message, "content": [*content, {**kind, "text": text}]}


def _fingerprint(message: Mapping[str, Any]) -> str:
    """The id of the call that a tool's result answers, or else the message's words, without cache marks."""
    content = message.get("content")
    for part in (message, *(content if isinstance(content, list) else ())):
        if isinstance(part, Mapping):
            answered = (
                part.get("tool_call_id") or part.get("tool_use_id") or part.get("toolResult", {}).get("toolUseId")
            )
            if answered or part.get("type") == "function_call_output":
                return str(answered or part.get("call_id"))
    return f"{message.get('role')} {hash(text_of(content))}"
