"""Enough of a BlueBubbles server (REST in, webhook out) for the real iMessage adapter."""

import itertools
import time

import aiohttp
from aiohttp import web

from .chat import ALICE, Chat, ChatService, Message, Refused, reserve_port
from .telegram import BOT_NAME
from .websocket import WebSocketServer

PASSWORD = "rig-placeholder"


def address(user):
    return f"+1555000{user}"


def dm(user=ALICE):
    return Chat(f"iMessage;-;{address(user)}", user, platform="bluebubbles")


def group(number=1, user=ALICE):
    return Chat(f"iMessage;+;chat{number}", user, platform="bluebubbles")


class BlueBubblesServer(ChatService, WebSocketServer):
    """A server with the private API on. iMessage publishes no length limit, so none is enforced."""

    platform = "bluebubbles"

    def __init__(self):
        self._ids = (f"rig-guid-{n}" for n in itertools.count(100))
        self._reserved = reserve_port()
        self._webhook_port = self._reserved.getsockname()[1]
        super().__init__()

    def env(self, allowed):
        return {
            "BLUEBUBBLES_SERVER_URL": self.url,
            "BLUEBUBBLES_PASSWORD": PASSWORD,
            "BLUEBUBBLES_WEBHOOK_HOST": "127.0.0.1",
            "BLUEBUBBLES_WEBHOOK_PORT": self._webhook_port,
            "BLUEBUBBLES_HOME_CHANNEL": dm(9999).id,
            "BLUEBUBBLES_ALLOWED_USERS": ",".join(map(address, allowed)) or None,
        }

    def inject(self, chat, text, reply_to=None):
        return self.run(self._post(chat, text, reply_to))

    def close(self):
        super().close()
        self._reserved.close()

    async def _post(self, chat, text, reply_to):
        message = {
            "guid": next(self._ids),
            "text": text.replace("@" + BOT_NAME, "@hermes"),  # no bot mentions here: Hermes has a wake word
            "isFromMe": False,
            "handle": {"address": address(chat.user)},
            "chats": [{"guid": chat.id}],
            "threadOriginatorGuid": reply_to.id if reply_to else None,
        }
        self.last_activity = time.time()
        url = f"http://127.0.0.1:{self._webhook_port}/bluebubbles-webhook?password={PASSWORD}"
        async with aiohttp.request("POST", url, json={"type": "new-message", "data": message}, raise_for_status=True):
            return message["guid"]

    async def serve(self, request):
        method = f"{request.method} {request.path.removeprefix('/api/v1/')}"
        if request.content_type == "application/json":
            params = await request.json()
        else:
            params = dict(await request.post())
        try:
            return web.json_response({"status": 200, "data": self._call(method, params)})
        except Refused as error:
            return web.json_response({"status": error.status, "message": error.reason}, status=error.status)

    def _call(self, method, params):
        call = self._log(method, params, activity=not method.endswith("/typing"))
        if method == "GET server/info":
            return {"private_api": True, "helper_connected": True}
        if method == "POST webhook":  # registered once the adapter is listening
            self.connections += 1
        if method not in ("POST message/text", "POST message/attachment"):
            return [] if method in ("GET webhook", "POST chat/query") else {}
        text = params.get("message", "")
        self._admit(call, text)
        message = Message(next(self._ids), params["chatGuid"], None, time.time(), text, text, params)
        if upload := params.pop("attachment", None):
            message.document = (params["name"], upload.file.read())
        self.sent.append(message)
        return {"guid": message.id}
