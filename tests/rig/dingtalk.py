"""Enough of DingTalk's Stream Mode and session webhooks for the real adapter and its SDKs."""

import itertools
import json
import time

from aiohttp import web

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused
from .telegram import BOT_NAME
from .websocket import WebSocketServer

LIMIT = 20_000  # bytes
# Hermes accepts a reply address only on DingTalk's own hosts; guard/redirect_dingtalk.py brings it here.
_WEBHOOK = "https://oapi.dingtalk.com/robot/sendBySession?session="


def user_id(user):
    return f"sender{user}"


def dm(user=ALICE):
    return Chat(f"cidDirect{user}", user, platform="dingtalk")


def group(number=1, user=ALICE):
    return Chat(f"cidGroup{number}", user, platform="dingtalk")


class DingTalkServer(ChatService, WebSocketServer):
    """DingTalk reports a refused message in the body of an HTTP 200. A text over the limit gets that
    answer, and so does fail(status=200)."""

    platform = "dingtalk"
    extras = ("dingtalk-stream==0.24.3", "alibabacloud-dingtalk==2.2.42")

    def __init__(self):
        self.webhook_seconds = 90 * 60  # how long the reply address of each new message lasts
        self._ids = (f"msg{n}" for n in itertools.count(100))
        super().__init__()

    def env(self, allowed):
        return {
            "RIG_REDIRECT_DINGTALK": self.url,
            "DINGTALK_OPENAPI_ENDPOINT": self.url,
            "DINGTALK_CLIENT_ID": "rig-client",
            "DINGTALK_CLIENT_SECRET": "rig-placeholder",
            "DINGTALK_HOME_CHANNEL": group(999).id,
            "DINGTALK_ALLOWED_USERS": ",".join(map(user_id, allowed)) or None,
        }

    def inject(self, chat, text, reply_to=None):
        """In a group a bot is sent only the messages that mention it, with the mention cut out."""
        message_id, now = next(self._ids), int(time.time() * 1000)
        is_group, mentioned = chat.id.startswith("cidGroup"), "@" + BOT_NAME in text
        self.last_activity = time.time()
        if is_group and not mentioned:
            return message_id
        message = {
            "msgId": message_id,
            "msgtype": "text",
            "text": {"content": text.replace("@" + BOT_NAME, "") if is_group else text},
            "createAt": now,
            "conversationId": chat.id,
            "conversationType": "2" if is_group else "1",
            "senderId": user_id(chat.user),
            "senderStaffId": str(chat.user),
            "senderNick": NAMES[chat.user],
            "robotCode": "rig-client",
            "sessionWebhook": _WEBHOOK + chat.id,
            "sessionWebhookExpiredTime": now + self.webhook_seconds * 1000,
        }
        if is_group:
            message.update(conversationTitle="Rig group", isInAtList=True)
        if reply_to:
            message["text"].update(
                isReplyMsg=True, repliedMsg={"msgId": reply_to.id, "content": {"text": reply_to.text}}
            )
        headers = {"topic": "/v1.0/im/bot/messages/get", "messageId": message_id, "contentType": "application/json"}
        self.run(self.push({"specVersion": "1.0", "type": "CALLBACK", "headers": headers, "data": json.dumps(message)}))
        return message_id

    async def opened(self, connection):
        self.connections += 1

    async def received(self, connection, data):
        pass  # acknowledgements

    async def serve(self, request):
        params = json.loads(await request.read() or b"{}")
        call = self._log(request.path, params)
        if request.path == "/v1.0/gateway/connections/open":
            return web.json_response({"endpoint": self.socket_url, "ticket": "rig"})
        if request.path == "/v1.0/oauth2/accessToken":
            return web.json_response({"accessToken": "rig-placeholder", "expireIn": 7200})
        if request.path != "/robot/sendBySession":
            return web.json_response({"success": True})
        text = params["markdown"]["text"] if params["msgtype"] == "markdown" else params["text"]["content"]
        if len(text.encode()) > LIMIT:
            return web.json_response({"errcode": 460101, "errmsg": f"message too long, exceed {LIMIT} bytes"})
        try:
            self._admit(call, text)
        except Refused as error:
            return web.json_response({"errcode": -1, "errmsg": error.reason}, status=error.status)
        self.sent.append(Message(next(self._ids), request.query["session"], None, time.time(), text, text, params))
        return web.json_response({"errcode": 0, "errmsg": "ok"})
