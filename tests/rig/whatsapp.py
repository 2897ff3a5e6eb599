"""Enough of Hermes' WhatsApp bridge for the real adapter, which starts the bridge itself.

What it starts is a relay to this server, written in Python so that the network guard covers it and
Node.js is not needed.
"""

import hashlib
import itertools
import json
import platform
import shlex
import time
from pathlib import Path

from .chat import ALICE, NAMES, Chat, ChatService, Message, Refused, reserve_port
from .server import LoopbackServer
from .telegram import BOT_NAME

BOT_NUMBER = "15550004242"
LIMIT = 65_536  # characters
_BOT = f"{BOT_NUMBER}@s.whatsapp.net"

_RELAY = """
import asyncio, contextlib, os

async def pipe(reader, writer):
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)

async def relay(reader, writer):
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", {target})
    await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

async def main(gateway):
    await asyncio.start_server(relay, "127.0.0.1", {port})
    while os.getppid() == gateway != 1:  # detached by the adapter, so killing the gateway's group misses it
        await asyncio.sleep(0.1)
    os._exit(0)

asyncio.run(main(os.getppid()))
"""


def jid(user):
    return f"1555000{user}@s.whatsapp.net"


def dm(user=ALICE):
    return Chat(jid(user), user, platform="whatsapp")


def group(number=1, user=ALICE):
    return Chat(f"{120363000000000000 + number}@g.us", user, platform="whatsapp")


def _write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def _register_node(rig, script):
    """Newer hosts ignore PATH, and take Node.js from their own tool store at the version they pin."""
    for lock in rig.python.parent.parent.glob("lib/*/site-packages/pm/lock.json"):
        pin = json.loads(lock.read_text())["packages"]["node"]
        target = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
        sha = pin["artifacts"][target]["sha256"]
        fact = {"entry": "node", "version": pin["version"], "target": target, "artifacts": [sha]}
        _write(rig.home / "tools/facts.json", json.dumps({"schema": 1, "packages": {"node": fact}}))
        _write(rig.home / "tools/node/bin/node", script, 0o755)


class WhatsAppServer(ChatService, LoopbackServer):
    """A bridge in bot mode. It passes strangers on, as the real one does while Hermes is pairing."""

    platform = "whatsapp"

    def __init__(self):
        self._inbox = []
        self._ids = (f"3EB0{n:016X}" for n in itertools.count(100))
        self._reserved = reserve_port()
        self._bridge_port = self._reserved.getsockname()[1]
        super().__init__()

    @property
    def ports(self):
        return [self.port, self._bridge_port]

    def prepare(self, rig):
        self._folder = rig.root / "whatsapp"
        _write(self._folder / "bridge.py", _RELAY.format(port=self._bridge_port, target=self.port))
        _write(self._folder / "session/creds.json", "{}")
        # With this stamp the adapter takes the bridge's dependencies to be installed.
        _write(self._folder / "package.json", "{}")
        _write(self._folder / "node_modules/.hermes-pkg-hash", hashlib.sha256(b"{}").hexdigest()[:16])
        node = f'#!/bin/sh\nexec {shlex.quote(str(rig.python))} "$@"\n'
        _write(rig.root / "bin/node", node, 0o755)
        _register_node(rig, node)
        for program in ("npm", "lsof", "ss"):  # the last two are how it finds a port's holder, to kill it
            _write(rig.root / "bin" / program, "#!/bin/sh\nexit 1\n", 0o755)

    def config(self):
        extra = {
            "bridge_port": self._bridge_port,
            "bridge_script": str(self._folder / "bridge.py"),
            "session_path": str(self._folder / "session"),
            "group_policy": "allowlist",
            "group_allow_from": [group(number).id for number in range(1, 100)],
            "text_batch_delay_seconds": 0.08,
        }
        return {"platforms": {"whatsapp": {"enabled": True, "extra": extra}}}

    def env(self, allowed):
        return {
            "WHATSAPP_ENABLED": "true",
            "WHATSAPP_MODE": "bot",
            "WHATSAPP_HOME_CHANNEL": jid(9999),
            "WHATSAPP_ALLOWED_USERS": ",".join(map(jid, allowed)) or None,
        }

    def inject(self, chat, text, reply_to=None):
        is_group = chat.id.endswith("@g.us")
        message = {
            "chatId": chat.id,
            "chatName": "Rig group" if is_group else NAMES[chat.user],
            "isGroup": is_group,
            "senderId": jid(chat.user),
            "senderName": NAMES[chat.user],
            "body": text.replace("@" + BOT_NAME, "@" + BOT_NUMBER),
            "mentionedIds": [_BOT] if "@" + BOT_NAME in text else [],
            "botIds": [_BOT],
            "timestamp": int(time.time()),
        }
        if reply_to:
            message.update(
                hasQuotedMessage=True, quotedMessageId=reply_to.id, quotedParticipant=_BOT, quotedText=reply_to.text
            )
        with self._lock:
            message["messageId"] = next(self._ids)
            self._inbox.append(message)
            self.last_activity = time.time() + 1  # the adapter sleeps for a second between polls
        return message["messageId"]

    def close(self):
        super().close()
        self._reserved.close()

    def serve(self, http, body):
        method = http.path.split("/")[1]
        with self._lock:
            try:
                answer, status = self._call(method, json.loads(body or b"{}")), 200
            except Refused as error:
                answer, status = {"error": error.reason}, error.status
        http.send_json(answer, status)

    def _call(self, method, params):
        if method == "health":
            return {"status": "connected"}
        if method == "messages":
            self.connections += 1
            inbox, self._inbox = self._inbox, []
            return inbox
        call = self._log(method, params, activity=method != "typing")
        if method not in ("send", "send-media", "edit"):
            return {"success": True}
        text = params.get("message", params.get("caption", ""))
        self._admit(call, text, len(text) > LIMIT)
        if method == "edit":
            self._edit(params["messageId"], text, text)
            return {"success": True}
        message = Message(next(self._ids), params["chatId"], None, time.time(), text, text, params)
        if method == "send-media":
            path = Path(params["filePath"])
            message.document = (params.get("fileName", path.name), path.read_bytes())
        self.sent.append(message)
        return {"success": True, "messageId": message.id}
