"""A scripted server for OpenAI's Responses API, which refuses what that API refuses."""

import json
import time
import uuid

from .model import ModelRequest, ModelServer, send_events

_FIELDS = {
    *("model", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "stream", "store", "include"),
    *("reasoning", "text", "temperature", "top_p", "max_output_tokens", "metadata", "service_tier", "truncation"),
    *("prompt_cache_key", "prompt_cache_retention"),
}
_INPUT = {"input_text", "input_image", "input_file"}
_PARTS = {"user": _INPUT, "system": _INPUT, "developer": _INPUT, "assistant": {"output_text", "refusal"}}
_ITEMS = {"message", "function_call", "function_call_output", "reasoning"}


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


class ResponsesRequest(ModelRequest):
    @property
    def messages(self):
        """As chat completions would have them."""
        found = [{"role": "system", "content": self.body.get("instructions")}]
        for item in self.body["input"]:
            if "role" in item or "output" in item:
                found.append({"role": item.get("role", "tool"), "content": item.get("content", item.get("output"))})
        return found

    @property
    def cache_units(self):
        """What the cache is keyed on, in order."""
        return [self.body.get("tools"), self.body.get("instructions"), *self.body["input"]]


class ResponsesServer(ModelServer):
    """Its model reasons before each answer, so that requests hold reasoning items."""

    path = "/v1/responses"
    request_type = ResponsesRequest

    def config(self):
        """Away from OpenAI's own address, Hermes uses this API only for a provider that has a name."""
        named = {"name": "rig", "base_url": self.url + "/v1", "api_key": "rig-placeholder"}
        return {"model": {"provider": "custom:rig"}, "custom_providers": [named | {"api_mode": "codex_responses"}]}

    def faults(self, body):
        yield from (f"Unknown parameter: '{name}'." for name in body.keys() - _FIELDS)
        yield from (f"Missing required parameter: '{name}'." for name in ("model", "input") if not body.get(name))
        items, unanswered = body["input"], []
        for at, item in enumerate(items):
            kind = item.get("type", "message")
            if kind not in _ITEMS:
                yield f"Invalid value: '{kind}' for 'input[{at}].type'."
            elif kind == "message":
                yield from self._message_faults(item, f"input[{at}]")
            elif kind == "function_call":
                unanswered.append(item["call_id"])
            elif kind == "function_call_output":
                if item["call_id"] not in unanswered:
                    yield f"No tool call found for function call output with call_id {item['call_id']}."
                else:
                    unanswered.remove(item["call_id"])
            elif at + 1 == len(items) or items[at + 1].get("role", "assistant") != "assistant":
                yield "Item of type 'reasoning' was provided without its required following item."
        yield from (f"No tool output found for function call {call}." for call in unanswered)

    def _message_faults(self, item, place):
        role, content = item.get("role"), item.get("content")
        for name in item.keys() - {"type", "role", "content", "id", "status", "phase"}:
            yield f"Unknown parameter: '{place}.{name}'."
        if role not in _PARTS:
            yield f"Invalid value: '{role}' for '{place}.role'."
        if content is None:
            yield f"Missing required parameter: '{place}.content'."
        for part in content if isinstance(content, list) else ():
            if part.get("type") not in _PARTS[role]:
                yield f"Invalid value: '{part.get('type')}' in '{place}.content'."
            if "cache_control" in part:
                yield f"Unknown parameter: 'cache_control' in '{place}.content'."

    def _answer(self, http, request, reply):
        prompt, output = request.counts()
        usage = {
            "input_tokens": prompt,  # here the cached tokens are a part of it
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
            "total_tokens": prompt + output,
        }
        items = [{"type": "reasoning", "id": _new_id("rs"), "summary": [], "encrypted_content": _new_id("sealed")}]
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            items.append({"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content})
        for name, arguments in map(request.as_offered, reply.tool_calls):
            call = {"call_id": _new_id("call"), "name": name, "arguments": json.dumps(arguments)}
            items.append({"type": "function_call", "id": _new_id("fc"), **call})
        items = [item | {"status": "completed"} for item in items]
        head = {"id": _new_id("resp"), "object": "response", "created_at": int(time.time())}
        head["model"] = request.body["model"]
        whole = {**head, "status": "completed", "output": items, "usage": usage}
        if not request.body.get("stream"):
            return http.send_json(whole)
        events = [{"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}]
        for index, item in enumerate(items):
            place = {"output_index": index}
            events.append({"type": "response.output_item.added", **place, "item": item | {"status": "in_progress"}})
            if item["type"] == "message":
                delta = {"item_id": item["id"], "content_index": 0, "delta": reply.text}
                events.append({"type": "response.output_text.delta", **place, **delta})
            events.append({"type": "response.output_item.done", **place, "item": item})
        events.append({"type": "response.completed", "response": whole})
        send_events(http, [event | {"sequence_number": number} for number, event in enumerate(events)])
