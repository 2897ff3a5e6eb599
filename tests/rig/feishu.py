"""Enough of Feishu's Open API and long connection for the real adapter and lark_oapi."""

import itertools
import json
import time

from aiohttp import web

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused
from .telegram import BOT_NAME
from .websocket import WebSocketServer

TEXT_LIMIT, POST_LIMIT = 150 * 1024, 30 * 1024  # bytes of content
_BOT = "ou_4242"


def user_id(user):
    return f"ou_{user}"


def dm(user=ALICE):
    return Chat(f"oc_direct{user}", user, platform="feishu")


def group(number=1, user=ALICE):
    return Chat(f"oc_group{number}", user, platform="feishu")


def thread(topic, number=1, user=ALICE):
    return group(number, user).in_thread(f"omt_{topic}")


def _field(number, data):
    """A length-delimited protobuf field."""
    head, size = bytearray([number << 3 | 2]), len(data)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + data


def _frame(event):
    """An event as one protobuf frame of the long connection."""
    event_id = event["header"]["event_id"]
    headers = {"type": "event", "message_id": event_id, "trace_id": event_id, "sum": "1", "seq": "0"}
    return b"".join(
        [
            b"\x08\x00\x10\x00\x18\x01\x20\x01",  # sequence 0, log 0, service 1, method "data"
            *(_field(5, _field(1, key.encode()) + _field(2, value.encode())) for key, value in headers.items()),
            _field(8, json.dumps(event).encode()),
        ]
    )


def _elements(params):
    """The pieces of a text, file or rich-text ("post") message."""
    content = json.loads(params["content"])
    return [item for row in content["zh_cn"]["content"] for item in row] if "zh_cn" in content else [content]


class FeishuServer(ChatService, WebSocketServer):
    platform = "feishu"
    extras = ("lark-oapi==1.6.8",)

    def __init__(self):
        self._ids = (f"om_{n}" for n in itertools.count(100))
        self._places = {}  # message id: (chat, thread)
        self._files = {}
        super().__init__()

    def env(self, allowed):
        return {
            "RIG_REDIRECT_FEISHU": self.url,
            "FEISHU_APP_ID": "cli_rig",
            "FEISHU_APP_SECRET": "rig-placeholder",
            "FEISHU_CONNECTION_MODE": "websocket",
            "FEISHU_HOME_CHANNEL": group(999).id,
            "FEISHU_ALLOWED_USERS": ",".join(map(user_id, allowed)) or None,
            "HERMES_FEISHU_TEXT_BATCH_DELAY_SECONDS": "0.08",
        }

    def inject(self, chat, text, reply_to=None):
        return self.run(self._post(chat, text, reply_to))

    async def _post(self, chat, text, reply_to):
        message_id, now = next(self._ids), str(int(time.time() * 1000))
        message = {
            "message_id": message_id,
            "create_time": now,
            "chat_id": chat.id,
            "chat_type": "p2p" if chat.id.startswith("oc_direct") else "group",
            "message_type": "text",
            "content": json.dumps({"text": text.replace("@" + BOT_NAME, "@_user_1")}),
        }
        if "@" + BOT_NAME in text:
            message["mentions"] = [{"key": "@_user_1", "id": {"open_id": _BOT}, "name": BOT_NAME}]
        if chat.thread:
            message["thread_id"] = chat.thread
        if reply_to:  # a chain of quotes has a root even outside a thread
            message.update(parent_id=reply_to.id, root_id=reply_to.params.get("reply_to", reply_to.id))
        self._places[message_id] = (chat.id, chat.thread)
        header = {"event_id": message_id, "event_type": "im.message.receive_v1", "create_time": now}
        sender = {"sender_type": "user", "sender_id": {"open_id": user_id(chat.user), "union_id": f"on_{chat.user}"}}
        self.last_activity = time.time()
        for connection in self._open[-1:]:
            await connection.send_bytes(
                _frame({"schema": "2.0", "header": header, "event": {"sender": sender, "message": message}})
            )
        return message_id

    async def opened(self, connection):
        self.connections += 1

    async def serve(self, request):
        if request.content_type.startswith("multipart/"):
            # Not request.post(), which would decode the file: the SDK gives that part no file name.
            params = {part.name: bytes(await part.read()) async for part in await request.multipart()}
        else:
            params = {**request.query, **json.loads(await request.read() or b"{}")}
        call = self._log(f"{request.method} {request.path.removeprefix('/open-apis').strip('/')}", params)
        try:
            answer = {"code": 0, "msg": "success", **self._call(call)}
        except Refused as error:
            call.status = error.status
            answer = {"code": 99991400 if error.status == 429 else 230001, "msg": error.reason}
        return web.json_response(answer, status=call.status)

    def _call(self, call):
        (verb, path), params = call.method.split(), call.params
        match verb, *path.removeprefix("im/v1/").split("/"):
            case "POST", "callback", "ws", "endpoint":
                return {"data": {"URL": self.socket_url + "?device_id=1&service_id=1"}}
            case "POST", "auth", *_:
                return {"tenant_access_token": "rig-placeholder", "expire": 7200}
            case "GET", "bot", "v3", "info":
                return {"bot": {"open_id": _BOT, "app_name": BOT_NAME}}
            case "GET", "contact", "v3", "users", user:
                return {"data": {"user": {"name": NAMES[int(user[3:])]}}}
            case "GET", "chats", chat:
                return {"data": {"name": "Rig group"} if chat.startswith("oc_group") else {"chat_mode": "p2p"}}
            case "GET", "messages", wanted:
                found = [m.params for m in self.sent if m.id == wanted]
                return {
                    "data": {"items": [{"msg_type": p["msg_type"], "body": {"content": p["content"]}} for p in found]}
                }
            case "POST", "files":
                key = f"file_{len(self._files)}"
                self._files[key] = (params["file_name"].decode(), params.pop("file"))
                return {"data": {"file_key": key}}
            case "POST", "messages", _, "reactions":
                return {"data": {"reaction_id": "reaction"}}
            case "PUT", "messages", edited:
                self._edit(edited, params["content"], self._text(call))
                return {"data": {"message_id": edited}}
            case "POST", "messages", parent, "reply" if parent in self._places:
                params["reply_to"] = parent
                chat, topic = self._places[parent]
                if params.get("reply_in_thread") and not topic:
                    topic = "omt_" + parent
                return self._send(call, chat, topic)
            case "POST", "messages" if params["receive_id_type"] == "chat_id":
                return self._send(call, params["receive_id"], None)
            case ("POST", "messages") | ("POST", "messages", _, "reply"):
                # Only a reply can enter a thread: Feishu refuses the receive_id_type "thread_id" that Hermes tries.
                call.status = 400
                return {"code": 99992402, "msg": "field validation failed"}
        return {"data": {}}

    def _text(self, call):
        text = "\n".join(item["text"] for item in _elements(call.params) if "text" in item)
        limit = TEXT_LIMIT if call.params["msg_type"] == "text" else POST_LIMIT
        self._admit(call, text, len(call.params["content"].encode()) > limit)
        return text

    def _send(self, call, chat, topic):
        text = self._text(call)
        message = Message(next(self._ids), chat, topic, time.time(), call.params["content"], text, call.params)
        for item in _elements(call.params):
            if "file_key" in item:
                message.document = self._files[item["file_key"]]
        self._places[message.id] = (chat, topic)
        self.sent.append(message)
        return {"data": {"message_id": message.id}}
