"""What every chat service of the rig shares."""

import socket
import time
from dataclasses import dataclass, field, replace

ALICE, BOB, STRANGER = 1001, 1002, 6666  # ALICE and BOB are allowed by default
NAMES = {ALICE: "Alice", BOB: "Bob", STRANGER: "Stranger"}
DELETING, ADDING_BUTTONS = "<deleting>", "<adding buttons>"


@dataclass(frozen=True)
class Chat:
    """A place to talk, and who is talking there. `user` is ALICE, BOB or STRANGER on every platform."""

    id: int | str
    user: int
    thread: int | str | None = None
    platform: str = "telegram"

    def by(self, user):
        return replace(self, user=user)

    def on(self, platform):
        return replace(self, platform=platform)

    def in_thread(self, thread):
        return replace(self, thread=thread)


@dataclass
class Message:
    """A message the bot sent, as it stands after any edits."""

    id: int | str
    chat_id: int | str
    thread: int | str | None
    time: float
    raw: str  # as sent on the wire
    text: str  # as a reader sees it, the platform's escapes removed
    params: dict  # the parameters of the sending call
    edits: list = field(default_factory=list)  # [(time, text), ...]
    document: tuple | None = None  # (file name, bytes)
    deleted: bool = False
    buttons: dict = field(default_factory=dict)  # label: id


@dataclass
class Call:
    time: float
    method: str
    params: dict
    status: int = 200


class Refused(Exception):
    """The service turns a call down."""

    def __init__(self, status, reason):
        super().__init__(reason)
        self.status, self.reason = status, reason


def reserve_port():
    """A bound socket that keeps a free port from everyone but a server that asks for it by number."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class ChatService:
    """The remote end of one of Hermes' platform adapters."""

    platform = ""
    extras = ()  # pip requirements that the adapter needs beyond hermes-agent[messaging]

    def __init__(self):
        self.calls = []  # every API call but polling, refused ones included
        self.sent = []  # the bot's Messages, oldest first
        self.last_activity = 0.0
        self.connections = 0  # grows once the adapter is listening, on every start
        self.told = []  # [(user, text), ...]: answers to taps, which only the tapper sees
        self._failures = []
        super().__init__()

    @property
    def ports(self):
        """The loopback ports that the guard lets the gateway reach."""
        return [self.port]

    def prepare(self, rig):
        """Called once, before config() and env(), with the rig's folders in place."""

    def config(self):
        """Merged into config.yaml."""
        return {}

    def env(self, allowed):
        """The gateway's variables, given the users it should allow."""
        return {}

    def inject(self, chat, text, reply_to=None):
        """A user writes `text` in `chat`, perhaps quoting a bot Message. Returns the new message's id."""
        raise NotImplementedError

    def tap(self, chat, message, button_id):
        """The chat's user taps a button under the bot's Message, which their client may show after it has gone."""
        raise NotImplementedError

    def fail(self, containing="", times=1, status=400):
        """Refuse the next `times` sends or edits whose text contains `containing`; 429 is a rate limit.

        DELETING and ADDING_BUTTONS stand for the text of those calls.
        """
        self._failures += [(containing, status)] * times

    def stop_failing(self):
        self._failures.clear()

    def _refusal(self, text):
        """The status of the first planned failure that `text` matches, which it uses up."""
        for failure in list(self._failures):
            if failure[0] in text:
                self._failures.remove(failure)
                return failure[1]
        return None

    def _log(self, method, params, activity=True):
        """Record a call. Typing indicators repeat while nothing happens, so they are not activity."""
        call = Call(time.time(), method, params)
        self.calls.append(call)
        if activity:
            self.last_activity = call.time
        return call

    def _admit(self, call, text, too_long=False):
        """Raise Refused for a text over the platform's limit, or one that a planned failure matches."""
        if status := 400 if too_long else self._refusal(text):
            call.status = status
            raise Refused(status, "message too long" if too_long else "refused by the rig")

    def _edit(self, message_id, raw, text):
        message = next((m for m in self.sent if m.id == message_id), None)
        if not message:
            raise Refused(404, "no such message")
        message.raw, message.text = raw, text
        message.edits.append((time.time(), text))
