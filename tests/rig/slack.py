"""Enough of Slack's Web API and Socket Mode for the real slack_bolt adapter.

Hermes answers a top-level message, in a DM too, in a new thread under it. So a test that wants a
conversation takes thread() or dm_thread(): the first message written there is posted at the top
level and starts the thread. After a message in a bare channel() or dm(), look for the answer in
`chat.in_thread(rig.send(chat, text))`.
"""

import asyncio
import itertools
import json
import re
import time

from aiohttp import web

from .chat import ADDING_BUTTONS, ALICE, DELETING, NAMES, Call, Chat, ChatService, Message
from .websocket import WebSocketServer

BOT = "U0RIGBOT"
MENTION = f"<@{BOT}>"
POST_LIMIT = 40_000  # a longer post is cut off without an error
EDIT_LIMIT = 4_000  # a longer edit is refused
_TEAM, _APP, _BOT_ID = "T0RIG", "A0RIG", "B0RIG"
_URL = r"https?://[^\s<>|]+"
_TYPED_ENTITY = rf"(<[@#!][^<>\s]+>|{_URL})"
_ELEMENTS = {"@": ("user", "user_id"), "#": ("channel", "channel_id"), "!": ("broadcast", "range")}


def user_id(user):
    return f"U{user:08}"


def dm(number=1, user=ALICE):
    return Chat(f"D{user}{number:05}", user, platform="slack")


def dm_thread(number=1, user=ALICE):
    return dm(number, user).in_thread(f"{1_700_000_000 + user}.{number:06}")


def group_dm_thread(number=1, user=ALICE):
    return Chat(f"G{number:09}", user, platform="slack").in_thread(f"1700000000.{number:06}")


def channel(number=1, user=ALICE):
    return Chat(f"C{number:09}", user, platform="slack")


def thread(number=1, user=ALICE):
    """A thread in channel(number)."""
    return channel(number, user).in_thread(f"1700000000.{number:06}")


def pings(message):
    """Whom a message notifies: user and user group ids, "channel", "here" and "everyone".

    Slack does not promise that code formatting disarms a mention, so one in code counts.
    """
    found = set(re.findall(r"<(?:@|!subteam\^|!(?=channel|here|everyone))(\w+)(?:\|[^>]*)?>", message.raw))
    if message.params.get("link_names") or message.params.get("parse") == "full":
        found.update(re.findall(r"(?<![\w<])@(\w+)", message.raw))
    return found


def unfurls(message):
    """The URLs that could get a preview. Media unfurls by default, and any URL may turn out to be media."""
    if not message.params.get("unfurl_links") and message.params.get("unfurl_media") is False:
        return []
    return [
        url or bare
        for url, label, bare in re.findall(rf"<({_URL})(?:\|([^>]*))?>|({_URL})", message.raw)
        if not (label and label in url.partition("://")[2])  # a label that is part of the URL marks a mere reference
    ]


def is_ephemeral(message):
    """Whether only one user sees the message."""
    return message.params.get("response_type") == "ephemeral" or "user" in message.params


class _ApiError(Exception):
    pass


def _readable(raw):
    text = re.sub(rf"<({_URL})(?:\|([^>]*))?>", lambda m: m[2] or m[1], raw)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _composed(typed):
    """The `text` and `blocks` that Slack's composer makes of what a user typed; Hermes reads both."""
    wire, sections = [], []
    for quoted, lines in itertools.groupby(typed.split("\n"), lambda line: line.startswith("> ")):
        elements, text = [], ""
        for part in filter(None, re.split(_TYPED_ENTITY, "\n".join(line[2:] if quoted else line for line in lines))):
            if not re.fullmatch(_TYPED_ENTITY, part):
                elements.append({"type": "text", "text": part})
                part = part.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            elif part[0] == "<":
                kind, key = _ELEMENTS[part[1]]
                elements.append({"type": kind, key: part[2:-1]})
            else:
                elements.append({"type": "link", "url": part})
                part = f"<{part.replace('&', '&amp;')}>"
            text += part
        wire.append(re.sub(r"(?m)^", "&gt; ", text) if quoted else text)
        sections.append({"type": "rich_text_quote" if quoted else "rich_text_section", "elements": elements})
    return {"text": "\n".join(wire), "blocks": [{"type": "rich_text", "block_id": "rig", "elements": sections}]}


class SlackServer(ChatService, WebSocketServer):
    platform = "slack"

    def __init__(self):
        self._history = {}  # (channel, ts): the message as the API shows it, oldest first
        self._slashes = {}  # envelope id: the chat where the command was typed
        self._acks = {}  # envelope id: a future for the Message that acknowledged the command, or None
        self._files = {}  # file id: (name, bytes)
        self._ids = itertools.count(1)
        self._last_ts = 0
        super().__init__()

    def env(self, allowed):
        return {
            "SLACK_BOT_TOKEN": "xoxb-rig-placeholder",
            "SLACK_APP_TOKEN": "xapp-rig-placeholder",
            "SLACK_HOME_CHANNEL": "C0RIGHOME",
            "SLACK_ALLOWED_USERS": ",".join(map(user_id, allowed)) or None,
            "RIG_REDIRECT_SLACK": self.url + "/api/",
        }

    # -- users -----------------------------------------------------------------------------

    def inject(self, chat, text, reply_to=None):
        """As in Slack's client, a leading "/" makes a slash command, a reply goes to the thread of the
        message it answers, and a line that starts with "> " is a quotation."""
        self.last_activity = time.time()
        if reply_to:
            chat = chat.in_thread(reply_to.thread or reply_to.id)
        return self.run(self._slash(chat, text) if text.startswith("/") else self._write(chat, text))

    def tap(self, chat, message, button_id):
        self.last_activity = time.time()
        shown = {"ts": message.id, "thread_ts": message.thread, "text": message.raw, "blocks": []}
        payload = {
            "type": "block_actions",
            "api_app_id": _APP,
            "team": {"id": _TEAM},
            "user": {"id": user_id(chat.user), "name": NAMES[chat.user].lower(), "team_id": _TEAM},
            "channel": {"id": chat.id},
            "message": self._history.get((chat.id, message.id), shown),
            "actions": [{"type": "button", "action_id": button_id, "block_id": "rig"}],
        }
        self.run(self.push({"type": "interactive", "envelope_id": f"tap-{next(self._ids)}", "payload": payload}))

    async def _write(self, chat, text):
        message = {"type": "message", "user": user_id(chat.user), "team": _TEAM, **_composed(text)}
        message["client_msg_id"] = f"rig-{next(self._ids)}"
        if chat.thread and (chat.id, chat.thread) not in self._history:
            message["ts"] = chat.thread
        else:
            message.update(self._place(chat.thread))
        await self._publish(chat.id, message)
        if MENTION in text and not chat.id.startswith("D"):  # Slack reports a mention twice
            await self._event({**message, "type": "app_mention", "channel": chat.id, "event_ts": message["ts"]})
        return message["ts"]

    async def _slash(self, chat, text):
        if chat.thread:
            raise ValueError("Slack allows no slash commands in a thread")
        command, _, arguments = text.partition(" ")
        envelope = f"slash-{next(self._ids)}"
        self._slashes[envelope], self._acks[envelope] = chat, asyncio.Future()
        payload = {
            "command": command,
            "text": arguments,
            "team_id": _TEAM,
            "api_app_id": _APP,
            "channel_id": chat.id,
            "user_id": user_id(chat.user),
            "user_name": NAMES[chat.user].lower(),
            "trigger_id": envelope,
            "response_url": f"{self.url}/respond/{envelope}",
        }
        await self.push(
            {"type": "slash_commands", "envelope_id": envelope, "accepts_response_payload": True, "payload": payload}
        )
        return envelope

    def _place(self, thread_ts):
        """The fields that put a new message last in its channel or thread. A ts is also the message's id."""
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        ts = "{}.{:06}".format(*divmod(self._last_ts, 10**6))
        return {"ts": ts, "thread_ts": thread_ts} if thread_ts else {"ts": ts}

    # -- Socket Mode -----------------------------------------------------------------------

    async def opened(self, connection):
        await connection.send_json({"type": "hello", "num_connections": 1, "connection_info": {"app_id": _APP}})
        self.connections += 1

    async def received(self, connection, data):
        envelope, payload = data.get("envelope_id"), data.get("payload") or {}
        if envelope in self._slashes:
            self.last_activity = time.time()
            self.calls.append(Call(self.last_activity, "ack", payload))
            text = payload.get("text")
            self._acks[envelope].set_result(text and await self._post(self._slashes[envelope].id, text, payload))

    async def _publish(self, channel_id, message):
        self._history[channel_id, message["ts"]] = message
        kind = {"D": "im", "G": "mpim"}.get(channel_id[0], "channel")
        await self._event({**message, "channel": channel_id, "channel_type": kind, "event_ts": message["ts"]})

    async def _event(self, event):
        number = next(self._ids)
        payload = {
            "type": "event_callback",
            "team_id": _TEAM,
            "api_app_id": _APP,
            "event_id": f"Ev{number:08}",
            "event_time": int(time.time()),
            "event": event,
            "authorizations": [{"team_id": _TEAM, "user_id": BOT, "is_bot": True, "is_enterprise_install": False}],
        }
        await self.push({"type": "events_api", "envelope_id": f"event-{number}", "payload": payload})

    # -- Web API ---------------------------------------------------------------------------

    async def serve(self, request):
        area, _, name = request.path[1:].partition("/")
        if area == "upload":
            self._files[name] = (self._files[name][0], await request.read())
            return web.Response(text="OK")
        is_json = request.content_type == "application/json" and request.can_read_body
        params = {**request.query, **(await request.json() if is_json else await request.post())}
        call = Call(time.time(), name if area == "api" else "response_url", params)
        self.calls.append(call)
        if not name.endswith(".setStatus"):  # the typing indicator
            self.last_activity = call.time
        try:
            answer = await (self._call(name, params) if area == "api" else self._respond(name, params))
        except _ApiError as error:
            call.status, code = error.args
            # The Web API reports a refusal with HTTP 200; only rate limits and outages change the status.
            status = 200 if area == "api" and call.status < 500 and call.status != 429 else call.status
            headers = {"Retry-After": "1"} if status == 429 else {}
            return web.json_response({"ok": False, "error": code}, status=status, headers=headers)
        return web.json_response({"ok": True, **answer})

    async def _call(self, method, params):
        if method == "auth.test":
            return {"team": "Rig", "team_id": _TEAM, "user": "rig_bot", "user_id": BOT, "bot_id": _BOT_ID}
        if method == "apps.connections.open":
            return {"url": self.socket_url}
        if method == "users.info":
            name = {user_id(user): name for user, name in NAMES.items()}.get(params["user"], "Rig")
            user = {"id": params["user"], "name": name.lower(), "is_bot": params["user"] == BOT}
            return {"user": {**user, "real_name": name, "profile": {"display_name": name}}}
        if method == "conversations.info":
            channel_id = params["channel"]
            return {"channel": {"id": channel_id, "name": f"rig-{channel_id.lower()}", "is_im": channel_id[0] == "D"}}
        if method in ("users.conversations", "conversations.list"):
            return {"channels": []}
        if method == "conversations.replies":
            return self._replies(params)
        if method == "files.getUploadURLExternal":
            file_id = f"F{next(self._ids):08}"
            self._files[file_id] = (params["filename"], b"")
            return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}
        if method == "files.completeUploadExternal":
            return await self._share(params)
        if method.startswith("chat."):
            message = await self._chat(method.removeprefix("chat."), params)
            return {"channel": message.chat_id, "ts": message.id, "message_ts": message.id}
        return {}  # reactions, thread titles and the typing status

    async def _chat(self, action, params):
        raw = params.get("text") or params.get("markdown_text") or ""
        blocks = params.get("blocks") or []
        blocks = json.loads(blocks) if isinstance(blocks, str) else blocks
        buttons = [button for block in blocks if block["type"] == "actions" for button in block["elements"]]
        self._check(DELETING if action == "delete" else ADDING_BUTTONS if buttons else raw)
        if action == "postEphemeral":
            self.told.append((int(params["user"][1:]), _readable(raw)))
        if action in ("postMessage", "postEphemeral", "startStream"):
            if not (raw or params.get("blocks") or action == "startStream"):
                raise _ApiError(400, "no_text")
            return await self._post(params["channel"], raw[:POST_LIMIT], params)
        message = next((m for m in self.sent if (m.chat_id, m.id) == (params["channel"], params["ts"])), None)
        if not message or message.deleted:
            raise _ApiError(400, "message_not_found")
        if action == "delete":
            message.deleted = True
            self._history.pop((message.chat_id, message.id), None)
        elif action == "update":
            if len(raw) > EDIT_LIMIT:
                raise _ApiError(400, "msg_too_long")
            self._rewrite(message, raw)
            message.buttons = {button["text"]["text"]: button["action_id"] for button in buttons}
            self._history.get((message.chat_id, message.id), {})["blocks"] = blocks
        elif raw:  # appendStream and stopStream
            self._rewrite(message, message.raw + raw)
        return message

    async def _respond(self, envelope, params):
        self._check(params["text"])
        ack = await self._acks[envelope]  # over loopback, a quick answer overtakes it
        if ack and params.get("replace_original"):
            ack.params = params
            self._rewrite(ack, params["text"][:POST_LIMIT])
        else:
            await self._post(self._slashes[envelope].id, params["text"][:POST_LIMIT], params)
        return {}

    async def _share(self, params):
        comment, files = params.get("initial_comment", ""), json.loads(params["files"])
        self._check(comment)
        for file in files:
            await self._post(params["channel_id"], comment, params, self._files[file["id"]])
        return {"files": files}

    def _replies(self, params):
        found = [
            message
            for (channel_id, ts), message in self._history.items()
            if channel_id == params["channel"] and params["ts"] in (ts, message.get("thread_ts"))
        ]
        if not found:
            raise _ApiError(400, "thread_not_found")
        # The parent comes first whatever the range.
        found[1:] = [message for message in found[1:] if message["ts"] > params.get("oldest", "")]
        limit = int(params.get("limit", 1000))
        return {"messages": found[:limit], "has_more": len(found) > limit}

    def _check(self, raw):
        if status := self._refusal(_readable(raw)):
            code = "ratelimited" if status == 429 else "internal_error" if status >= 500 else "restricted_action"
            raise _ApiError(status, code)

    async def _post(self, channel_id, raw, params, document=None):
        thread_ts = params.get("thread_ts") or None
        place = self._place(thread_ts)
        message = Message(place["ts"], channel_id, thread_ts, time.time(), raw, _readable(raw), params, [], document)
        self.sent.append(message)
        if not is_ephemeral(message):
            author = {"user": BOT, "bot_id": _BOT_ID, "app_id": _APP, "team": _TEAM}
            await self._publish(channel_id, {"type": "message", "text": raw, **author, **place})
        return message

    def _rewrite(self, message, raw):
        if raw != message.raw:  # an update that only changes buttons must repeat the text
            message.edits.append((time.time(), _readable(raw)))
        message.raw, message.text = raw, _readable(raw)
        if stored := self._history.get((message.chat_id, message.id)):
            stored["text"] = raw
