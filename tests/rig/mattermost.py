"""Enough of Mattermost's REST API and WebSocket for the real adapter."""

import itertools
import json
import time

from aiohttp import web

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused
from .telegram import BOT_NAME
from .websocket import WebSocketServer

LIMIT = 16_383  # characters


def _id(kind, number):
    return f"{kind}{number:0{26 - len(kind)}}"


def user_id(user):
    return _id("user", user)


def dm(user=ALICE):
    return Chat(_id("direct", user), user, platform="mattermost")


def group(number=1, user=ALICE):
    return Chat(_id("channel", number), user, platform="mattermost")


def thread(root, number=1, user=ALICE):
    return group(number, user).in_thread(_id("root", root))


class MattermostServer(ChatService, WebSocketServer):
    """reply_mode: with "off", Hermes' default, it answers even a thread's messages in the channel.
    With "thread" it answers every message in a thread, whose root is the id that inject returned."""

    platform = "mattermost"

    def __init__(self, reply_mode="off"):
        self._reply_mode = reply_mode
        self._ids = (_id("post", n) for n in itertools.count(100))
        self._roots = {}  # post id: its thread's root, or ""
        self._files = {}
        super().__init__()

    def env(self, allowed):
        return {
            "MATTERMOST_URL": self.url,
            "MATTERMOST_TOKEN": "rig-placeholder-token",
            "MATTERMOST_REPLY_MODE": self._reply_mode,
            "MATTERMOST_HOME_CHANNEL": group(999).id,
            "MATTERMOST_ALLOWED_USERS": ",".join(map(user_id, allowed)) or None,
        }

    def inject(self, chat, text, reply_to=None):
        """Mattermost has no quoting: replying to a post means writing in its thread."""
        return self.run(self._post(chat, text, reply_to.thread or reply_to.id if reply_to else chat.thread))

    async def _post(self, chat, text, root):
        post = {
            "id": next(self._ids),
            "channel_id": chat.id,
            "user_id": user_id(chat.user),
            "root_id": root or "",
            "message": text,
            "type": "",
        }
        self._roots[post["id"]] = post["root_id"]
        self.last_activity = time.time()
        data = {
            "post": json.dumps(post),
            "channel_type": "D" if chat.id.startswith("direct") else "O",
            "sender_name": "@" + NAMES[chat.user].lower(),
        }
        await self.push({"event": "posted", "data": data})
        return post["id"]

    async def opened(self, connection):
        await connection.send_json({"event": "hello", "data": {}})

    async def received(self, connection, data):
        if data["action"] == "authentication_challenge":
            await connection.send_json({"status": "OK", "seq_reply": data["seq"]})
            self.connections += 1

    async def serve(self, request):
        path = request.path.removeprefix("/api/v4/")
        if path == "websocket":
            return await self._converse(request)
        params = dict(await request.post()) if path == "files" else json.loads(await request.read() or b"{}")
        try:
            return web.json_response(self._call(request.method, path, params))
        except Refused as error:
            return web.json_response({"message": error.reason, "status_code": error.status}, status=error.status)

    def _call(self, verb, path, params):
        call = self._log(f"{verb} {path}", params, activity=not path.endswith("/typing"))
        match verb, *path.split("/"):
            case "GET", "users", "me":
                return {"id": user_id(4242), "username": BOT_NAME}
            case "GET", "channels", channel:
                return {"id": channel, "type": "D" if channel.startswith("direct") else "O", "display_name": "Rig"}
            case "GET", "posts", post:
                return {"id": post, "root_id": self._roots.get(post, "")}
            case "POST", "files":
                upload, file = params.pop("files"), _id("file", len(self._files))
                self._files[file] = (upload.filename, upload.file.read())
                return {"file_infos": [{"id": file}]}
            case "PUT", "posts", post, "patch":
                self._admit(call, params["message"], len(params["message"]) > LIMIT)
                self._edit(post, params["message"], params["message"])
                return {"id": post}
            case "POST", "posts":
                text, root = params["message"], params.get("root_id") or None
                self._admit(call, text, len(text) > LIMIT)
                message = Message(next(self._ids), params["channel_id"], root, time.time(), text, text, params)
                for file in params.get("file_ids", []):
                    message.document = self._files[file]
                self._roots[message.id] = root or ""
                self.sent.append(message)
                return {"id": message.id}
        return {"status": "OK"}
