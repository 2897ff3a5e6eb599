"""Enough of signal-cli's HTTP daemon (server-sent events in, JSON-RPC out) for the real adapter."""

import itertools
import json
import time
import uuid
from pathlib import Path

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused
from .server import LoopbackServer
from .telegram import BOT_NAME

ACCOUNT = "+15550004242"
LIMIT = 64 * 1024  # bytes; past 2 KiB Signal folds the rest behind "Read more"


def phone(user):
    return f"+1555000{user}"


def dm(user=ALICE):
    return Chat(phone(user), user, platform="signal")


def group(number=1, user=ALICE):
    return Chat(f"group:rig{number}=", user, platform="signal")


def _uuid(user):
    return str(uuid.UUID(int=user))


_PHONES = {_uuid(user): phone(user) for user in NAMES}


class SignalServer(ChatService, LoopbackServer):
    platform = "signal"

    def __init__(self):
        self._events = []
        self._stamps = itertools.count(int(time.time() * 1000))  # a message's id is its timestamp
        self._closed = False
        super().__init__()

    def env(self, allowed):
        return {
            "SIGNAL_HTTP_URL": self.url,
            "SIGNAL_ACCOUNT": ACCOUNT,
            "SIGNAL_HOME_CHANNEL": phone(9999),
            "SIGNAL_ALLOWED_USERS": ",".join(map(phone, allowed)) or None,
            "SIGNAL_GROUP_ALLOWED_USERS": "*",  # group ids, despite the name; without it groups are ignored
        }

    def inject(self, chat, text, reply_to=None):
        stamp = next(self._stamps)
        data = {"timestamp": stamp, "message": text}
        before, mention, after = text.partition("@" + BOT_NAME)
        if mention:
            data["message"] = f"{before}\N{OBJECT REPLACEMENT CHARACTER}{after}"
            data["mentions"] = [{"number": ACCOUNT, "start": len(before.encode("utf-16-le")) // 2, "length": 1}]
        if chat.id.startswith("group:"):
            data["groupInfo"] = {"groupId": chat.id.removeprefix("group:"), "groupName": "Rig group"}
        if reply_to:
            data["quote"] = {"id": reply_to.id, "authorNumber": ACCOUNT, "text": reply_to.text}
        sender = {"sourceNumber": phone(chat.user), "sourceUuid": _uuid(chat.user), "sourceName": NAMES[chat.user]}
        with self._lock:
            self._events.append({"account": ACCOUNT, "envelope": {**sender, "timestamp": stamp, "dataMessage": data}})
            self.last_activity = time.time()
            self._lock.notify_all()
        return stamp

    def close(self):
        self._closed = True
        super().close()

    def serve(self, http, body):
        if http.path.startswith("/api/v1/events"):
            return self._stream(http)
        if not body:  # the health check, or a call that the adapter cancelled half-way
            return http.send_json({})
        request = json.loads(body)
        with self._lock:
            try:
                answer = {"result": self._call(request["method"], request["params"])}
            except Refused as error:  # JSON-RPC errors travel in an HTTP 200
                answer = {"error": {"code": -5 if error.status == 429 else -1, "message": error.reason}}
        http.send_json({"jsonrpc": "2.0", "id": request["id"], **answer})

    def _stream(self, http):
        http.send_response(200)
        http.send_header("Content-Type", "text/event-stream")
        http.send_header("Connection", "close")
        http.end_headers()
        with self._lock:
            self.connections += 1
            mine = self.connections
            while mine == self.connections and not self._closed:
                http.wfile.write(b":\n")  # a keep-alive, which also finds out that the gateway has gone
                while self._events:
                    http.wfile.write(f"event:receive\ndata:{json.dumps(self._events[0])}\n\n".encode())
                    del self._events[0]
                self._lock.wait(0.3)

    def _call(self, method, params):
        call = self._log(method, params, activity=method != "sendTyping")
        if method != "send":
            return [] if method == "listContacts" else {}
        text = params["message"]
        self._admit(call, text, len(text.encode()) > LIMIT)
        to = f"group:{params['groupId']}" if "groupId" in params else params["recipient"][0]
        message = Message(next(self._stamps), _PHONES.get(to, to), None, time.time(), text, text, params)
        for path in map(Path, params.get("attachments", [])):
            message.document = (path.name, path.read_bytes())
        self.sent.append(message)
        return {"timestamp": message.id, "results": [{"type": "SUCCESS"}]}
