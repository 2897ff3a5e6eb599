"""Enough of an IRC server for the real adapter: a platform that has no profile."""

import socket
import threading
import time
from contextlib import suppress

from .chat import ALICE, NAMES, Chat, ChatService, Message
from .telegram import BOT_NAME

CHANNEL = "#rig"


def nick(user):
    return NAMES[user].lower()


def dm(user=ALICE):
    return Chat(nick(user), user, platform="irc")


class IrcServer(ChatService):
    """Each line of a text is a Message of its own."""

    platform = "irc"

    def __init__(self):
        super().__init__()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._client = None
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._serve, daemon=True).start()

    def env(self, allowed):
        return {
            "IRC_SERVER": "127.0.0.1",
            "IRC_PORT": self.port,
            "IRC_USE_TLS": "false",
            "IRC_NICKNAME": BOT_NAME,
            "IRC_CHANNEL": CHANNEL,
            "IRC_HOME_CHANNEL": CHANNEL,
            "IRC_ALLOWED_USERS": ",".join(map(nick, allowed)) or None,
        }

    def inject(self, chat, text, reply_to=None):
        self.last_activity = time.time()
        self._write(f":{nick(chat.user)}!rig@rig PRIVMSG {BOT_NAME} :{text}")

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits in accept()
        self._listener.close()

    def _write(self, line):
        self._client.sendall(f"{line}\r\n".encode())

    def _serve(self):
        with suppress(OSError):
            while True:
                self._client, _ = self._listener.accept()
                with suppress(ConnectionError), self._client, self._client.makefile(encoding="utf-8") as lines:
                    for line in lines:
                        self._read(*line.rstrip("\n").split(" ", 1))

    def _read(self, command, arguments=""):
        call = self._log(command, {"arguments": arguments})
        if command == "USER":
            self._write(f":rig 001 {BOT_NAME} :Welcome")
        elif command == "JOIN":
            self.connections += 1
        elif command == "PRIVMSG":
            target, _, text = arguments.partition(" :")
            self.sent.append(Message(len(self.sent), target, None, call.time, text, text, call.params))
            self.last_activity = call.time + 0.3  # the adapter pauses after each line
