"""A scripted OpenAI-compatible chat-completions server, and what the servers of other model APIs share with it."""

import json
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from .server import LoopbackServer


@dataclass
class Reply:
    """One model response."""

    text: str = "ok"
    prompt_tokens: int | None = None  # None: a quarter of the request's size in bytes
    cached_tokens: int = 0  # the part of prompt_tokens served from cache
    output_tokens: int | None = None  # None: a quarter of the text
    reasoning_tokens: int = 0
    usage: bool = True  # False: the provider reports no usage at all
    tool_calls: Sequence = ()  # [(tool name, arguments dict), ...]
    delay: float = 0.0  # seconds before the first byte
    chunk_delay: float = 0.0  # seconds between streamed chunks
    status: int = 200  # anything else: an API error with `text` as its message
    finish_reason: str = ""  # in place of the usual one
    error_fields: dict = field(default_factory=dict)  # beside an API error's message


@dataclass
class ModelRequest:
    time: float
    body: dict
    size: int
    reply: Reply | None = None
    fault: str | None = None  # the rule of the API that it broke, for which it got a 400

    def as_offered(self, call):
        """Newer hosts offer some tools only through `tool_call`, and list them in `tool_search`."""
        tools = {tool["name"]: tool for tool in (each.get("function", each) for each in self.body.get("tools", ()))}
        if call[0] in tools or f"- {call[0]}:" not in tools.get("tool_search", {}).get("description", ""):
            return call
        return "tool_call", {"calls": [{"name": call[0], "arguments": call[1]}]}

    def counts(self):
        """The tokens to report for the whole prompt, and for the reply."""
        prompt = self.size // 4 if self.reply.prompt_tokens is None else self.reply.prompt_tokens
        return prompt, self.reply.output_tokens or len(self.reply.text) // 4 + 1

    @property
    def is_agent(self):
        """Agent turns carry tool schemas; summaries, titles and plugin calls do not."""
        return bool(self.body.get("tools"))

    @property
    def messages(self):
        return self.body.get("messages", [])

    @property
    def text(self):
        """Everything the model was shown, tool schemas aside."""
        return "\n".join(_text_of(m) for m in self.messages)

    @property
    def last_user(self):
        return next((_text_of(m) for m in reversed(self.messages) if m.get("role") == "user"), "")


def _text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


def open_stream(http):
    """Start a response of server-sent events."""
    http.send_response(200)
    http.send_header("Content-Type", "text/event-stream")
    http.send_header("Connection", "close")
    http.end_headers()


def send_events(http, events):
    """A whole response of events that are named by their `type`."""
    open_stream(http)
    for event in events:
        http.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


class ModelServer(LoopbackServer):
    """An agent request gets the first matching scripted Reply, else responder(request), else
    Reply(). Any other request gets responder(request), else aux_reply."""

    path = "/v1/chat/completions"
    request_type = ModelRequest
    extras = ()  # pip requirements that Hermes needs for this API

    def __init__(self, models):
        self.models = dict(models)  # name -> context window
        self.listed = {}  # further fields of each model in /v1/models, such as its pricing
        self.requests = []
        self.responder = None
        self.aux_reply = Reply("Rig summary of earlier turns.")
        self.in_flight = 0
        self._script = []
        super().__init__()

    def config(self):
        """What points Hermes here, in config.yaml."""
        return {"model": {"provider": "custom", "base_url": self.url + "/v1", "api_key": "rig-placeholder"}}

    def faults(self, body):
        """Each rule of the API that a request breaks."""
        return iter(())

    def script(self, *replies, when=""):
        """Queue replies for agent requests whose last user message contains `when`."""
        with self._lock:
            self._script += [(when, reply) for reply in replies]

    def unscript(self, *replies):
        with self._lock:
            self._script = [s for s in self._script if not any(s[1] is r for r in replies)]

    def _choose(self, request):
        if request.is_agent:
            with self._lock:
                for i, (when, _) in enumerate(self._script):
                    if when in request.last_user:
                        return self._script.pop(i)[1]
        reply = self.responder(request) if self.responder else None
        return reply or (Reply() if request.is_agent else self.aux_reply)

    def serve(self, http, body):
        if http.path == "/v1/models":
            listed = [{"id": n, "object": "model", "context_length": c, **self.listed} for n, c in self.models.items()]
            return http.send_json({"object": "list", "data": listed})
        if http.path.partition("?")[0] != self.path:
            return http.send_json({"error": {"message": "not found"}}, 404)
        request = self.request_type(time.time(), json.loads(body), len(body))
        request.fault = next(self.faults(request.body), None)
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
        try:
            reply = request.reply = Reply(request.fault, status=400) if request.fault else self._choose(request)
            time.sleep(reply.delay)
            if reply.status == 200:
                self._answer(http, request, reply)
            else:
                kind = "invalid_request_error" if request.fault else "rig_error"
                http.send_json({"error": {"message": reply.text, "type": kind, **reply.error_fields}}, reply.status)
        finally:
            with self._lock:
                self.in_flight -= 1
                self.last_activity = time.time()

    def _answer(self, http, request, reply):
        prompt, output = request.counts()
        usage = (
            {
                "usage": {
                    "prompt_tokens": prompt,
                    "completion_tokens": output,
                    "total_tokens": prompt + output,
                    "completion_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
                    "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
                }
            }
            if reply.usage
            else {}
        )
        calls = [
            {
                "index": i,
                "id": "call_" + uuid.uuid4().hex[:12],
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for i, (name, arguments) in enumerate(map(request.as_offered, reply.tool_calls))
        ]
        finish = reply.finish_reason or ("tool_calls" if calls else "stop")
        head = {
            "id": "chatcmpl-" + uuid.uuid4().hex[:12],
            "created": int(time.time()),
            "model": request.body.get("model"),
        }

        if not request.body.get("stream"):
            message = {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return http.send_json({**head, "object": "chat.completion", "choices": [choice], **usage})

        def emit(**fields):
            chunk = {**head, "object": "chat.completion.chunk", **fields}
            http.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        open_stream(http)
        step = max(16, len(reply.text) // 20)
        deltas = [{"role": "assistant"}]
        deltas += [{"content": reply.text[i : i + step]} for i in range(0, len(reply.text), step)]
        deltas += [{"tool_calls": [call]} for call in calls]
        for delta in deltas:
            emit(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
            time.sleep(reply.chunk_delay)
        emit(choices=[{"index": 0, "delta": {}, "finish_reason": finish}])
        if usage:
            emit(choices=[], **usage)
        http.wfile.write(b"data: [DONE]\n\n")
