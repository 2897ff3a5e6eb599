"""Enough of Discord's gateway and REST API for the real discord.py adapter: one guild, and DMs.

A thread is a Chat with its parent channel's id and its own id as `thread`. Hermes answers a mention
in a channel in a new thread, which takes the id of the message it hangs from: look for the answer
in `chat.in_thread(rig.send(chat, text))`.
"""

import asyncio
import hashlib
import itertools
import json
import re
import time
from datetime import UTC, datetime

from aiohttp import web

from .chat import ADDING_BUTTONS, ALICE, DELETING, NAMES, STRANGER, Call, Chat, ChatService, Message
from .websocket import WebSocketServer

_SNOWFLAKE = 10**17  # discord.py recognises a mention only if its id is as long as a real one
_EPOCH_MS = 1_420_070_400_000
BOT = _SNOWFLAKE + 4242
MENTION = f"<@{BOT}>"
TOKEN = "rig-placeholder-token"
LIMIT = 2000
SUPPRESS_EMBEDS, EPHEMERAL, SUPPRESS_NOTIFICATIONS = 1 << 2, 1 << 6, 1 << 12  # bits of params["flags"]
_GUILD, _DMS, _CHANNELS, _THREADS = (n * _SNOWFLAKE for n in (2, 3, 4, 5))
ROLE = _GUILD + 1  # only STRANGER has it
_PERMISSIONS = str(1 << 3)  # administrator
PRIVATE = 999  # thread(PRIVATE) is a private thread


def user_id(user):
    return _SNOWFLAKE + user


def dm(number=1, user=ALICE):
    return Chat(_DMS + number * 10_000 + user, user, platform="discord")


def channel(number=1, user=ALICE):
    return Chat(_CHANNELS + number, user, platform="discord")


def thread(number=1, user=ALICE):
    """A thread that a user made in channel(number). The bot needs one mention to join in."""
    return channel(number, user).in_thread(_THREADS + number)


HOME = channel(0)  # where Hermes reports restarts and refused commands


class Slash(str):
    """A command picked from Discord's menu: Slash("/carry status"). A plain str is sent as a message."""


def pings(message):
    """Whom the text notifies, given its allowed_mentions: user and role ids, "everyone" and "here".

    Discord does not promise that code formatting or a backslash disarms a mention, so those count.
    The ping that a reply gives its addressee is not included.
    """
    allowed = message.params.get("allowed_mentions", {"parse": ["users", "roles", "everyone"]})
    parsed = allowed.get("parse", [])
    found = set(re.findall(r"@(everyone|here)", message.raw)) if "everyone" in parsed else set()
    for kind, pattern in (("users", r"<@!?(\d+)>"), ("roles", r"<@&(\d+)>")):
        listed = map(str, allowed.get(kind, []))
        mentioned = set(re.findall(pattern, message.raw))
        found.update(map(int, mentioned if kind in parsed else mentioned.intersection(listed)))
    return found


def unfurls(message):
    """The URLs that could get a preview: all those outside <angle brackets>, unless a flag forbids it."""
    if message.params.get("flags", 0) & SUPPRESS_EMBEDS:
        return []
    return [url for url in re.findall(r"<https?://[^\s>]+>|(https?://[^\s<]+)", message.raw) if url]


def is_ephemeral(message):
    """Whether only one user sees the message."""
    return bool(message.params.get("flags", 0) & EPHEMERAL)


class _ApiError(Exception):
    pass


def _readable(raw):
    """Without backslash escapes or the brackets around links, except in code, where Discord shows both."""
    pattern = r"\\([^\w\s]|_)|<(https?://[^\s>]+)>|(`+).+?\3"
    return re.sub(pattern, lambda m: m[1] or m[2] or m[0], raw, flags=re.S)


def _now():
    return datetime.now(UTC).isoformat()


def _is_dm(channel_id):
    return _DMS <= channel_id < _CHANNELS


def _user_json(snowflake):
    name = "Rig" if snowflake == BOT else NAMES.get(snowflake - _SNOWFLAKE, "User")
    names = {"username": name.lower(), "global_name": name, "discriminator": "0"}
    return {"id": str(snowflake), **names, "avatar": None, "bot": snowflake == BOT}


def _member_json(snowflake):
    return {
        "user": _user_json(snowflake),
        "roles": [str(ROLE)] * (snowflake == user_id(STRANGER)),
        "joined_at": _now(),
        "flags": 0,
        "permissions": _PERMISSIONS,
    }


def _channel_json(channel_id):
    if _is_dm(channel_id):
        return {"id": str(channel_id), "type": 1, "recipients": [_user_json(user_id(channel_id % 10_000))]}
    name = f"rig-{channel_id - _CHANNELS}"
    return {"id": str(channel_id), "type": 0, "guild_id": str(_GUILD), "name": name, "position": 0}


def _thread_json(thread_id, parent_id, name, owner):
    return {
        "id": str(thread_id),
        "type": 12 if thread_id == _THREADS + PRIVATE else 11,
        "guild_id": str(_GUILD),
        "parent_id": str(parent_id),
        "owner_id": str(owner),
        "name": name,
        "message_count": 0,
        "member_count": 1,
        "thread_metadata": {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": _now()},
    }


async def _parse(request):
    """A request's parameters, and the files that came with it."""
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.can_read_body else dict(request.query)), []
    form = await request.post()
    files = [(part.filename, part.file.read()) for part in form.values() if isinstance(part, web.FileField)]
    return json.loads(form["payload_json"]), files


class DiscordServer(ChatService, WebSocketServer):
    platform = "discord"

    def __init__(self):
        self.commands = {}  # name: the slash command as Hermes registered it
        self._channels = {HOME.id: _channel_json(HOME.id)}  # id: a channel, thread or DM as the API shows it
        self._history = {}  # id: a message as the API shows it, oldest first
        self._interactions = {}  # token: the channel's id
        self._tappers = {}  # token: the user who tapped
        self._originals = {}  # token: the Message that answered the interaction first
        self._sequence = itertools.count(1)
        self._last_id = 0
        super().__init__()

    def prepare(self, rig):
        # Hermes' own Discord tool asks discord.com for the bot's intents, without the SDK, unless this cache is fresh.
        intents = {"has_members_intent": False, "has_message_content": True, "detected": True}
        cache = {hashlib.sha256(TOKEN.encode()).hexdigest()[:16]: {"caps": intents, "ts": time.time()}}
        (rig.home / "cache" / "discord_capabilities.json").write_text(json.dumps(cache))

    def env(self, allowed):
        return {
            "DISCORD_BOT_TOKEN": TOKEN,
            "DISCORD_HOME_CHANNEL": HOME.id,
            "DISCORD_ALLOWED_USERS": ",".join(str(user_id(user)) for user in allowed) or None,
            "DISCORD_COMMAND_SYNC_POLICY": "bulk",  # the default registers one command every 4.5 seconds
            "HERMES_DISCORD_TEXT_BATCH_DELAY_SECONDS": "0.08",
            "RIG_REDIRECT_DISCORD": self.url,
        }

    # -- users -----------------------------------------------------------------------------

    def inject(self, chat, text, reply_to=None):
        """A reply mentions the bot, as it does in Discord's client unless the user turns that off."""
        self.last_activity = time.time()
        return self.run(self._interact(chat, text) if isinstance(text, Slash) else self._write(chat, text, reply_to))

    def tap(self, chat, message, button_id):
        self.last_activity = time.time()
        data = {"custom_id": button_id, "component_type": 2}
        self.run(self._start_interaction(chat, type=3, data=data, message=self._shown(message)))

    async def _write(self, chat, text, reply_to):
        message = self._message_json(await self._enter(chat), user_id(chat.user), text)
        if reply_to:
            reference = {"type": 0, "message_id": str(reply_to.id), "channel_id": message["channel_id"]}
            message.update(type=19, message_reference=reference, referenced_message=self._history[reply_to.id])
            if MENTION not in text:
                message["mentions"].append(_user_json(BOT))
        await self._publish(message)
        return int(message["id"])

    async def _interact(self, chat, text):
        name, _, argument = text[1:].partition(" ")
        command = self.commands.get(name)
        if not command or (argument and not command.get("options")):
            raise ValueError(f"Discord's menu has no command that fits {text!r}")
        data = {"id": command["id"], "name": name, "type": 1}
        if argument:  # it fills the command's first option
            option = command["options"][0]
            data["options"] = [{"name": option["name"], "type": option["type"], "value": argument}]
        return await self._start_interaction(chat, type=2, data=data)

    async def _start_interaction(self, chat, **fields):
        channel_id, number, sender = await self._enter(chat), self._new_id(), user_id(chat.user)
        self._interactions[f"token{number}"] = channel_id
        if "message" in fields:
            self._tappers[f"token{number}"] = chat.user
        interaction = {
            "id": str(number),
            "version": 1,
            "token": f"token{number}",
            "application_id": str(BOT),
            "attachment_size_limit": 10 * 2**20,
            "channel_id": str(channel_id),
            "channel": self._channels[channel_id],
            **fields,
        }
        if _is_dm(channel_id):
            interaction["user"] = _user_json(sender)
        else:
            interaction.update(guild_id=str(_GUILD), member=_member_json(sender))
        await self._dispatch("INTERACTION_CREATE", interaction)
        return number

    async def _enter(self, chat):
        """The id that messages in `chat` go to. A channel or thread comes into being on first use."""
        if chat.id not in self._channels:
            self._channels[chat.id] = _channel_json(chat.id)
            if not _is_dm(chat.id):
                await self._dispatch("CHANNEL_CREATE", self._channels[chat.id])
        if chat.thread and chat.thread not in self._channels:
            await self._start_thread(chat.thread, chat.id, "Rig thread", user_id(chat.user))
        return chat.thread or chat.id

    async def _start_thread(self, thread_id, parent_id, name, owner):
        self._channels[thread_id] = _thread_json(thread_id, parent_id, name, owner)
        await self._dispatch("THREAD_CREATE", {**self._channels[thread_id], "newly_created": True})
        return self._channels[thread_id]

    def _new_id(self):
        """A real snowflake, because discord.py reads a message's time from its id."""
        self._last_id = max(self._last_id + 1, (time.time_ns() // 10**6 - _EPOCH_MS) << 22)
        return self._last_id

    def _message_json(self, channel_id, author, content):
        message = {
            "id": str(self._new_id()),
            "type": 0,
            "channel_id": str(channel_id),
            "author": _user_json(author),
            "content": content,
            "timestamp": _now(),
            "edited_timestamp": None,
            "mentions": [_user_json(int(found)) for found in dict.fromkeys(re.findall(r"<@!?(\d+)>", content))],
            **{key: [] for key in ("mention_roles", "attachments", "embeds")},
            **dict.fromkeys(("mention_everyone", "pinned", "tts"), False),
        }
        if not _is_dm(channel_id):
            message.update(guild_id=str(_GUILD), member=_member_json(author))
        return message

    # -- the gateway -----------------------------------------------------------------------

    async def opened(self, connection):
        await connection.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})

    async def received(self, connection, data):
        if data["op"] == 1:  # a heartbeat
            # discord.py notes the time after sending. An answer that overtakes that reads as a whole interval late.
            await asyncio.sleep(0.5)
            await connection.send_json({"op": 11})
        elif data["op"] == 6:  # a request to resume; refused, so the client identifies anew
            await connection.send_json({"op": 9, "d": False})
        elif data["op"] == 2:
            await self._welcome()

    async def _welcome(self):
        ready = {
            "user": _user_json(BOT),
            "application": {"id": str(BOT), "flags": 0},
            "guilds": [{"id": str(_GUILD), "unavailable": True}],
            "session_id": "rig",
            "resume_gateway_url": self.socket_url,
        }
        guild = {
            "id": str(_GUILD),
            "name": "Rig guild",
            "unavailable": False,
            "owner_id": str(user_id(ALICE)),
            "roles": [
                {"id": str(_GUILD), "name": "@everyone", "permissions": _PERMISSIONS},
                {"id": str(ROLE), "name": "guests"},
            ],
            "members": [_member_json(BOT)],
            "member_count": 1,
            "channels": [found for found in self._channels.values() if found["type"] == 0],
            "threads": [found for found in self._channels.values() if found["type"] == 11],
        }
        await self._dispatch("READY", ready)
        await self._dispatch("GUILD_CREATE", guild)
        self.connections += 1

    async def _dispatch(self, event, data):
        await self.push({"op": 0, "t": event, "s": next(self._sequence), "d": data})

    async def _publish(self, message):
        self._history[int(message["id"])] = message
        await self._dispatch("MESSAGE_CREATE", message)

    # -- REST ------------------------------------------------------------------------------

    async def serve(self, request):
        path = request.path.removeprefix("/api/v10/")
        params, files = await _parse(request)
        call = Call(time.time(), f"{request.method} /{path}", params)
        self.calls.append(call)
        if not path.endswith("/typing"):
            self.last_activity = call.time
        # discord.py takes a 429 without Via for a ban by Cloudflare, and parses only this exact type.
        headers = {"Via": "1.1 google", "Content-Type": "application/json"}
        try:
            answer = await self._call(request.method, path.split("/"), params, files)
        except _ApiError as error:
            call.status, code, description = error.args
            answer = {"code": code, "message": description}
            if call.status == 429:
                answer.update({"retry_after": 1.0, "global": False})
                headers.update({"Retry-After": "1", "X-RateLimit-Scope": "user"})
        if answer is None:
            return web.Response(status=204)
        return web.Response(body=json.dumps(answer).encode(), status=call.status, headers=headers)

    async def _call(self, verb, path, params, files):
        match verb, *path:
            case "GET", "users", "@me":
                return _user_json(BOT)
            case ("GET", "oauth2", "applications", "@me") | ("GET", "applications", "@me"):
                return {
                    "id": str(BOT),
                    "name": "Rig",
                    "owner": _user_json(user_id(ALICE)),
                    **dict.fromkeys(("description", "icon", "verify_key"), ""),
                    **dict.fromkeys(("bot_public", "bot_require_code_grant"), False),
                }
            case _, "applications", _, "commands":
                return self._register(verb, params)
            case _, "channels", channel_id, *rest:
                return await self._in_channel(verb, int(channel_id), rest, params, files)
            case "POST", "interactions", number, _, "callback" if params["type"] == 6:  # a tap is acknowledged
                return {"interaction": {"id": number, "type": 3}}
            case "POST", "interactions", number, token, "callback":
                # A deferral has no text; it stands as an empty message until it is edited or deleted.
                self._originals[token] = await self._post(self._interactions[token], params.get("data") or {}, files)
                return {"interaction": {"id": number, "type": 2}}
            case "POST", "webhooks", _, token:
                if token in self._tappers and params.get("flags", 0) & EPHEMERAL:
                    self.told.append((self._tappers[token], params["content"]))
                return self._shown(await self._post(self._interactions[token], params, files))
            case _, "webhooks", _, token, "messages", which:
                return self._change(verb, self._originals[token].id if which == "@original" else int(which), params)
        raise _ApiError(404, 0, "404: Not Found")

    async def _in_channel(self, verb, channel_id, path, params, files):
        if channel_id not in self._channels:
            raise _ApiError(404, 10003, "Unknown Channel")
        match verb, *path:
            case ("GET",):
                return self._channels[channel_id]
            case ("PATCH",):
                self._channels[channel_id].update(params)
                return self._channels[channel_id]
            case "GET", "messages":
                return self._page(channel_id, params)
            case "POST", "messages":
                if not ((params.get("content") or "").strip() or files or params.get("embeds")):
                    raise _ApiError(400, 50006, "Cannot send an empty message")
                return self._shown(await self._post(channel_id, params, files))
            case "GET", "messages", message_id:
                if self._history.get(int(message_id), {}).get("channel_id") != str(channel_id):
                    raise _ApiError(404, 10008, "Unknown Message")
                return self._history[int(message_id)]
            case _, "messages", message_id:
                return self._change(verb, int(message_id), params)
            case "POST", "messages", message_id, "threads":
                return await self._start_thread(int(message_id), channel_id, params["name"], BOT)
            case "POST", "threads":
                return await self._start_thread(self._new_id(), channel_id, params["name"], BOT)
        return None  # typing and reactions

    def _register(self, verb, params):
        if verb == "PUT":
            self.commands = {}
        for command in {"PUT": params, "POST": [params]}.get(verb, []):
            ids = {"id": str(self._new_id()), "application_id": str(BOT), "version": "1"}
            self.commands[command["name"]] = {**command, **ids}
        return self.commands[params["name"]] if verb == "POST" else list(self.commands.values())

    def _page(self, channel_id, params):
        before, after = int(params.get("before", 2**64)), int(params.get("after", 0))
        found = [m for n, m in self._history.items() if m["channel_id"] == str(channel_id) and after < n < before]
        limit = int(params.get("limit", 50))
        return (found[:limit] if "after" in params else found[-limit:])[::-1]

    def _checked(self, params):
        raw = params.get("content") or ""
        if len(raw) > LIMIT:
            raise _ApiError(400, 50035, f"Invalid Form Body\nIn content: Must be {LIMIT} or fewer in length.")
        if status := self._refusal(_readable(raw)):
            raise _ApiError(status, 0, "You are being rate limited." if status == 429 else "Refused by the rig")
        return raw

    async def _post(self, channel_id, params, files):
        raw = self._checked(params)
        shown = self._message_json(channel_id, BOT, raw)
        parent = self._channels[channel_id].get("parent_id")
        place = (int(parent), channel_id) if parent else (channel_id, None)
        message = Message(int(shown["id"]), *place, time.time(), raw, _readable(raw), params)
        for name, content in files:
            message.document = (name, content)
            link = f"{self.url}/attachments/{message.id}"
            attachment = {"id": shown["id"], "filename": name, "size": len(content), "url": link, "proxy_url": link}
            shown["attachments"].append(attachment)
        self.sent.append(message)
        if not is_ephemeral(message):
            await self._publish(shown)
        return message

    def _change(self, verb, message_id, params):
        message = next((m for m in self.sent if m.id == message_id and not m.deleted), None)
        if not message:
            raise _ApiError(404, 10008, "Unknown Message")
        if verb == "DELETE":
            self._checked({"content": DELETING})
            message.deleted = True
            self._history.pop(message_id, None)
            return None
        if "content" in params:
            message.raw = self._checked(params)
            message.text = _readable(message.raw)
            message.edits.append((time.time(), message.text))
        if "components" in params:
            buttons = [button for row in params["components"] for button in row["components"]]
            if buttons:
                self._checked({"content": ADDING_BUTTONS})
            message.buttons = {button["label"]: button["custom_id"] for button in buttons}
        return self._shown(message)

    def _shown(self, message):
        """The bot's message as the API shows it now. An ephemeral one is in no channel's history."""
        shown = self._history.get(message.id) or self._message_json(message.thread or message.chat_id, BOT, "")
        shown.update(id=str(message.id), content=message.raw)
        return shown
