"""A scripted server for Anthropic's Messages API, which refuses what that API refuses.

Roles must alternate, and the first must be the user's. Anthropic now joins neighbours of one role, but other servers
of this API do not.
"""

import json
import re
import uuid

from .model import ModelRequest, ModelServer, send_events

_FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "stream", "metadata", "stop_sequences"),
    *("temperature", "top_k", "top_p", "thinking", "output_config", "cache_control", "service_tier"),
}
_BLOCKS = {
    "user": {"text", "image", "document", "tool_result"},
    "assistant": {"text", "thinking", "redacted_thinking", "tool_use"},
}
_NOT_IN_A_SCHEMA = r'"(minimum|maximum|multipleOf|minLength|maxLength|maxItems)": \d'


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _ids(messages, kind, key):
    return [block[key] for message in messages for block in _blocks(message["content"]) if block.get("type") == kind]


class MessagesRequest(ModelRequest):
    @property
    def messages(self):
        """As chat completions would have them, with one message for each tool's result."""
        system = [{"role": "system", "content": self.body["system"]}] if self.body.get("system") else []
        found = []
        for message in self.body["messages"]:
            blocks = _blocks(message["content"])
            found += [{"role": "tool", "content": b.get("content")} for b in blocks if b["type"] == "tool_result"]
            if texts := [block for block in blocks if block["type"] == "text"]:
                found.append({"role": message["role"], "content": texts})
        return system + found

    @property
    def cache_units(self):
        """What the cache is keyed on, in order. Where the marks stand is no part of it."""
        parts = [("tools", self.body.get("tools")), ("system", self.body.get("system"))]
        parts += [(message["role"], message["content"]) for message in self.body["messages"]]
        return [(role, block | {"cache_control": None}) for role, content in parts for block in _blocks(content)]


class MessagesServer(ModelServer):
    """Hermes marks its requests for the cache only if the model's name has "claude" in it."""

    path = "/anthropic/v1/messages"
    request_type = MessagesRequest
    extras = ("anthropic==0.87.0",)

    def config(self):
        """Hermes 0.19 would send its own summaries to the wrong path, so they get an address with /v1."""
        own = super().config()["model"] | {"base_url": self.url + "/anthropic"}
        return {"model": own, "auxiliary": {"compression": own | {"base_url": self.url + "/anthropic/v1"}}}

    def faults(self, body):
        yield from (f"{name}: Extra inputs are not permitted" for name in body.keys() - _FIELDS)
        yield from (f"{name}: Field required" for name in ("model", "max_tokens", "messages") if not body.get(name))
        if keyword := re.search(_NOT_IN_A_SCHEMA, json.dumps(body.get("output_config"))):
            yield f"output_config.format.schema: property '{keyword[1]}' is not supported"
        messages = body["messages"]
        if (marks := json.dumps(body).count('"cache_control": {"')) > 4:
            yield f"A maximum of 4 blocks with cache_control may be provided. Found {marks}."
        if messages[0]["role"] != "user":
            yield 'messages: first message must use the "user" role'
        for at in range(len(messages)):
            yield from (f"messages.{at}: {fault}" for fault in self._message_faults(messages, at))
        calls = _ids(messages, "tool_use", "id")
        if len(set(calls)) < len(calls):
            yield "messages: `tool_use` ids must be unique"

    def _message_faults(self, messages, at):
        message, before, after = messages[at], messages[:at][-1:], messages[at + 1 : at + 2]
        role, blocks = message["role"], _blocks(message["content"])
        yield from (f"{name}: Extra inputs are not permitted" for name in message.keys() - {"role", "content"})
        if role not in _BLOCKS:
            yield f'Unexpected role "{role}"'
        if before and before[0]["role"] == role:
            yield 'roles must alternate between "user" and "assistant"'
        if not blocks and (after or role == "user"):
            yield "all messages must have non-empty content except for the optional final assistant message"
        kinds = [block.get("type") for block in blocks]
        yield from (f"Input tag {kind!r} does not match any of the expected tags" for kind in {*kinds} - _BLOCKS[role])
        if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "text content blocks must contain non-whitespace text"
        results = _ids([message], "tool_result", "tool_use_id")
        if set(results) - set(_ids(before, "tool_use", "id")):
            yield "unexpected `tool_use_id` found in `tool_result` blocks"
        if kinds[: len(results)] != ["tool_result"] * len(results):
            yield "`tool_result` blocks must come first in the content"
        if sorted(_ids([message], "tool_use", "id")) != sorted(_ids(after, "tool_result", "tool_use_id")):
            yield "each `tool_use` must have a single `tool_result` block immediately after"

    def _answer(self, http, request, reply):
        prompt, output = request.counts()
        # Here the three counts add up to the prompt. The last message is marked, so most of what is new is written.
        fresh = prompt - reply.cached_tokens
        written = max(0, fresh - 3) if '"cache_control": {"' in json.dumps(request.body) else 0
        usage = {
            "input_tokens": fresh - written,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": output,
        }
        blocks = [{"type": "text", "text": reply.text}] if reply.text else []
        blocks += [
            {"type": "tool_use", "id": "toolu_" + uuid.uuid4().hex[:12], "name": name, "input": arguments}
            for name, arguments in map(request.as_offered, reply.tool_calls)
        ]
        end = {"stop_reason": "tool_use" if reply.tool_calls else "end_turn", "stop_sequence": None}
        head = {"id": "msg_" + uuid.uuid4().hex[:12], "type": "message", "role": "assistant"}
        head["model"] = request.body["model"]
        if not request.body.get("stream"):
            return http.send_json({**head, **end, "content": blocks, "usage": usage})
        events = [{"type": "message_start", "message": {**head, "content": [], "usage": usage | {"output_tokens": 1}}}]
        for index, block in enumerate(blocks):
            if block["type"] == "text":
                empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events += [
                {"type": "content_block_start", "index": index, "content_block": block | empty},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": output}})
        send_events(http, [*events, {"type": "message_stop"}])
