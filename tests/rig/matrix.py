"""A real Synapse on loopback, behind a proxy that records what the bot sends and can refuse it.

Synapse picks room and event ids, so a Chat holds a name instead: its room, and a numbered thread's
root, are made on first use.
"""

import itertools
import json
import os
import subprocess
import time
import urllib.request
from pathlib import Path
from urllib.parse import quote

import aiohttp
from aiohttp import web

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused, reserve_port
from .host import CACHE, IS_NEWER, environment
from .telegram import BOT_NAME
from .websocket import WebSocketServer

SYNAPSE = "matrix-synapse==1.163.2"
SERVER = "rig.test"
BOT = f"@{BOT_NAME}:{SERVER}"
_GUARD = Path(__file__).resolve().parent / "guard"
_UNLIMITED = {"per_second": 1000, "burst_count": 1000}
_LAUNCH = """
import os, socket, threading

socket.getfqdn = lambda name="": "localhost"  # Twisted looks the machine's name up on import
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()  # never outlive the tests

from synapse.app.homeserver import main

main()
"""
_HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def user_id(user):
    return f"@{NAMES[user].lower()}:{SERVER}"


def dm(user=ALICE):
    return Chat(f"direct-{user}", user, platform="matrix")


def group(number=1, user=ALICE):
    return Chat(f"group-{number}", user, platform="matrix")


def thread(root, number=1, user=ALICE):
    return group(number, user).in_thread(root)


def _synapse_config(folder, port):
    return {
        "server_name": SERVER,
        "listeners": [
            {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "resources": [{"names": ["client"]}]}
        ],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": "ed25519 rig " + "A" * 43,
        "macaroon_secret_key": "rig-placeholder",
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        # Nothing that would make it call out.
        "federation_domain_whitelist": [],
        "send_federation": False,
        "trusted_key_servers": [],
        "url_preview_enabled": False,
        "report_stats": False,
        "presence": {"enabled": False},
        **dict.fromkeys(("rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"), _UNLIMITED),
        "rc_joins": {"local": _UNLIMITED},
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _UNLIMITED),
    }


class MatrixServer(ChatService, WebSocketServer):
    """auto_thread: Hermes' own default is True, which makes each top-level message in a group a thread
    and a session of its own; the thread is then the id that inject returned."""

    platform = "matrix"
    # 0.19.0 insists on its exact pins. Without the "encryption" extra, which needs libolm.
    extras = (
        "mautrix==0.21.1" if IS_NEWER else "mautrix==0.21.0",
        "aiosqlite==0.22.1",
        "asyncpg==0.31.0",
        "aiohttp-socks==0.11.0",
    )

    def __init__(self, auto_thread=False):
        self._auto_thread = auto_thread
        self._ids = {}  # a chat's name: its room; (room, number): that thread's root
        self._tokens = {}
        self._files = {}
        self._transactions = itertools.count()
        self._process = None
        self._reserved = reserve_port()
        self._synapse_port = self._reserved.getsockname()[1]
        self._synapse = f"http://127.0.0.1:{self._synapse_port}"
        super().__init__()

    def prepare(self, rig):
        folder = rig.root / "synapse"
        folder.mkdir()
        (folder / "config.yaml").write_text(json.dumps(_synapse_config(folder, self._synapse_port)))
        guarded = {
            "PATH": os.defpath,
            "PYTHONPATH": str(_GUARD),
            "PYTHONPYCACHEPREFIX": str(CACHE / "pyc"),
            "RIG_BLOCKED_LOG": str(rig.root / "blocked.jsonl"),
        }
        command = [environment(SYNAPSE), "-c", _LAUNCH, "-c", "config.yaml"]
        with open(folder / "log", "wb") as log:
            self._process = subprocess.Popen(
                command, cwd=folder, env=guarded, stdin=subprocess.PIPE, stdout=log, stderr=log
            )
        try:
            rig.wait_for(lambda: self._process.poll() is not None or self._is_up(), 120, "Synapse to start")
            if self._process.poll() is not None:
                raise RuntimeError("Synapse exited:\n" + (folder / "log").read_text()[-3000:])
            for user in (BOT, *map(user_id, NAMES)):
                account = {"username": user[1:].split(":")[0], "password": "rig", "auth": {"type": "m.login.dummy"}}
                self._tokens[user] = self.api(None, "POST", "register", account)["access_token"]
        except BaseException:
            self.close()
            raise

    def env(self, allowed):
        return {
            "MATRIX_HOMESERVER": self.url,
            "MATRIX_USER_ID": BOT,
            "MATRIX_ACCESS_TOKEN": self._tokens[BOT],
            "MATRIX_HOME_ROOM": self.room(group(999)),
            "MATRIX_ALLOWED_USERS": ",".join(map(user_id, allowed)) or None,
            "MATRIX_AUTO_THREAD": str(self._auto_thread).lower(),
            "HERMES_MATRIX_TEXT_BATCH_DELAY_SECONDS": "0.08",
        }

    def close(self):
        if self._process:  # first, which ends the long polls that the proxy is waiting on
            with self._process:
                self._process.kill()
        super().close()
        self._reserved.close()

    # -- the users' side, straight to Synapse ------------------------------------------------

    def api(self, user, verb, path, body=None):
        """A client API call as that Matrix user."""
        headers = {"Authorization": "Bearer " + self._tokens[user]} if user else {}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self._synapse}/_matrix/client/v3/{path}", data, headers, method=verb)
        with _HTTP.open(request, timeout=30) as response:
            return json.load(response)

    def room(self, chat):
        """The id of the chat's room."""
        if chat.id not in self._ids:
            direct = chat.id.startswith("direct")
            owner, *guests = [user_id(chat.user), BOT] if direct else [*map(user_id, NAMES), BOT]
            options = {"is_direct": True} if direct else {"name": "Rig group"}
            options["power_level_content_override"] = {"notifications": {"room": 0}}  # the bot can ping @room
            # Open to join, since an invitation would race with the adapter's own handling of it.
            room = self.api(owner, "POST", "createRoom", {"preset": "public_chat", **options})["room_id"]
            self._ids[chat.id] = room
            for guest in guests:
                self.api(guest, "POST", f"join/{quote(room)}", {})
        return self._ids[chat.id]

    def highlighted(self, user, message):
        """Whether Synapse's push rules ping `user` for this Message."""
        found = self.api(user_id(user), "GET", "notifications?only=highlight")["notifications"]
        return any(notification["event"]["event_id"] == message.id for notification in found)

    def notified(self, user, message):
        """Whether Synapse's push rules notify `user` of this Message at all."""
        found = self.api(user_id(user), "GET", "notifications")["notifications"]
        return any(notification["event"]["event_id"] == message.id for notification in found)

    def inject(self, chat, text, reply_to=None):
        room, root = self.room(chat), chat.thread
        content = {"body": text, "m.mentions": {"user_ids": [BOT] if reply_to or "@" + BOT_NAME in text else []}}
        relation = {}
        if isinstance(root, int):
            if (room, root) not in self._ids:  # a notice, which Hermes ignores
                self._ids[room, root] = self._write(chat, {"msgtype": "m.notice", "body": "A thread"})
            root = self._ids[room, root]
        if root:
            relation = {"rel_type": "m.thread", "event_id": root}
        if reply_to:  # with the quoted fallback that older clients put in the body
            relation["m.in_reply_to"] = {"event_id": reply_to.id}
            content["body"] = f"> <{BOT}> " + reply_to.text.replace("\n", "\n> ") + "\n\n" + text
        if relation:
            content["m.relates_to"] = relation
        event = self._write(chat, {"msgtype": "m.text", **content})
        self.last_activity = time.time()
        return event

    def _write(self, chat, content):
        path = f"rooms/{quote(self.room(chat))}/send/m.room.message/{next(self._transactions)}"
        return self.api(user_id(chat.user), "PUT", path, content)["event_id"]

    def _is_up(self):
        try:
            return self.api(None, "GET", "login")
        except OSError:
            return False

    # -- the bot's side, through the proxy ---------------------------------------------------

    async def serve(self, request):
        body, path = await request.read(), request.path.split("/")[4:]
        if path == ["sync"]:
            self.connections += "since" in request.query
            return await self._forward(request, body)
        params = dict(request.query) if path == ["upload"] else json.loads(body or b"{}")
        call = self._log(f"{request.method} {'/'.join(path)}", params, activity="typing" not in path)
        is_message = path[2:4] == ["send", "m.room.message"]
        try:
            if is_message:
                self._admit(call, params["body"])  # the length limit is Synapse's own
        except Refused as error:
            limited = error.status == 429
            code, reason = ("M_LIMIT_EXCEEDED", "Too Many Requests") if limited else ("M_UNKNOWN", error.reason)
            return web.json_response({"errcode": code, "error": reason}, status=error.status)
        response = await self._forward(request, body)
        call.status = response.status
        if response.status == 200 and path == ["upload"]:
            self._files[json.loads(response.body)["content_uri"]] = body
        if response.status == 200 and path[2:3] == ["redact"]:
            for message in self.sent:  # Hermes also redacts its reactions
                message.deleted |= message.id == path[3]
        if response.status == 200 and is_message:
            self._record(path[1], json.loads(response.body)["event_id"], params)
        return response

    async def _forward(self, request, body):
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        url = self._synapse + request.raw_path
        try:
            async with aiohttp.request(request.method, url, data=body or None, headers=headers) as answer:
                return web.Response(body=await answer.read(), status=answer.status, content_type=answer.content_type)
        except aiohttp.ClientError:
            return web.Response(status=502)

    def _record(self, room, event, content):
        relation = content.get("m.relates_to", {})
        shown = content.get("m.new_content", content)
        raw, text = shown.get("formatted_body", shown["body"]), shown["body"]
        if relation.get("rel_type") == "m.replace":
            return self._edit(relation["event_id"], raw, text)
        names = {value: key for key, value in list(self._ids.items())}
        root = relation["event_id"] if relation.get("rel_type") == "m.thread" else None
        message = Message(
            event, names[room], names[root][1] if root in names else root, time.time(), raw, text, content
        )
        if "url" in content:
            message.document = (content.get("filename", text), self._files[content["url"]])
        self.sent.append(message)
