"""The models of the answers benchmark, and the loopback endpoint through which Hermes and the plugin reach them."""

import hashlib
import json
import os
import re
import sys
import textwrap
import threading
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import TCPServer, ThreadingMixIn

Messages = list[dict]
Model = Callable[[str, str, Messages], str]  # takes the role, the chat's name and the prompt

LONGEST_LINE = 1400
_TODAY = re.compile(r"(The current date is |proposal email to John on )\d{4}-\d\d-\d\d")  # in Hermes' summary prompt


class Remote:
    """An OpenAI-compatible endpoint. Its key, if it needs one, is in ANSWERS_API_KEY."""

    def __init__(self, base_url: str, model: str) -> None:
        self._url, self._model = f"{base_url.rstrip('/')}/chat/completions", model

    def __call__(self, role: str, chat: str, messages: Messages) -> str:
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get("ANSWERS_API_KEY"):
            headers["Authorization"] = f"Bearer {key}"
        body = json.dumps({"model": self._model, "messages": messages}).encode()
        with urllib.request.urlopen(urllib.request.Request(self._url, body, headers), timeout=3600) as response:
            return json.load(response)["choices"][0]["message"]["content"] or ""


class Files:
    """Writes each prompt to a file, and waits for the answer beside it. A prompt is answered once, over all runs."""

    def __init__(self, folder: Path, pause: float = 1.0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._pause = folder, pause
        self._numbers: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        self._numbering = threading.Lock()

    def __call__(self, role: str, chat: str, messages: Messages) -> str:
        text = readable(messages)
        digest = hashlib.sha256(text.encode()).hexdigest()[:10]
        with self._numbering:
            seen = self._numbers[role, chat]
            number = seen.setdefault(digest, len(seen) + 1)
        prompt = next(self._folder.glob(f"{role}-{chat}-*-{digest}.prompt.txt"), None)
        if prompt is None:
            prompt = self._folder / f"{role}-{chat}-{number}-{digest}.prompt.txt"
            draft = self._folder / f".{os.getpid()}-{threading.get_ident()}"
            draft.write_text(text, encoding="utf-8")
            draft.replace(prompt)
        answer = prompt.with_name(prompt.name.replace(".prompt.", ".answer."))
        while not self._is_written(answer):
            time.sleep(self._pause)
        return answer.read_text(encoding="utf-8-sig")

    def _is_written(self, path: Path) -> bool:
        return path.exists() and path.stat().st_size > 0 and time.time() - path.stat().st_mtime >= self._pause


def readable(messages: Messages) -> str:
    """A prompt as text whose lines a file viewer shows whole. A longer line is broken, at a space if it has one."""
    text = "\n\n".join(f"===== {message['role']} =====\n{message['content']}" for message in messages)
    wrapper = textwrap.TextWrapper(LONGEST_LINE, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False)
    return "\n".join(wrapper.fill(line) if len(line) > LONGEST_LINE else line for line in text.split("\n")) + "\n"


class Endpoint(ThreadingMixIn, HTTPServer):
    """Serves one chat's calls at /<role>/v1, and counts the tokens sent in each role.

    Hermes tells its summariser the real date. That is replaced by the chat's own, which `today` gives.
    """

    daemon_threads = True

    def __init__(self, model: Model, chat: str, today: Callable[[], str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._model, self._chat, self._today = model, chat, today
        self.port = self.server_address[1]
        self.sent: defaultdict[str, int] = defaultdict(int)
        self.failure: BaseException | None = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's would look the host name up

    def handle_error(self, *args: object) -> None:
        self.failure = sys.exception()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def ask(self, role: str, messages: Messages) -> str:
        if role == "summary":
            messages = [{**row, "content": _TODAY.sub(rf"\g<1>{self._today()}", row["content"])} for row in messages]
        answer = self._model(role, self._chat, messages)
        self.sent[role] += sum(len(row["content"]) for row in messages) // 4
        return answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": self.server.ask(self.path.split("/")[1], request["messages"])}
        streams = request.get("stream")
        choice = {"index": 0, "finish_reason": "stop", "delta" if streams else "message": message}
        body = json.dumps({"id": "benchmark", "created": 0, "model": request["model"], "choices": [choice]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if streams else body).encode())

    def log_message(self, *args: object) -> None:
        pass
