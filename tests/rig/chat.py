"""What every chat service of the rig shares."""

from dataclasses import dataclass, field, replace

ALICE, BOB, STRANGER = 1001, 1002, 6666  # ALICE and BOB are allowed by default
NAMES = {ALICE: "Alice", BOB: "Bob", STRANGER: "Stranger"}


@dataclass(frozen=True)
class Chat:
    """A place to talk, and who is talking there. `user` is ALICE, BOB or STRANGER on every platform."""

    id: int | str
    user: int
    thread: int | str | None = None
    platform: str = "telegram"

    def by(self, user):
        return replace(self, user=user)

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


@dataclass
class Call:
    time: float
    method: str
    params: dict
    status: int = 200


class ChatService:
    """The remote end of one of Hermes' platform adapters."""

    platform = ""
    extras = ()  # pip requirements that the adapter needs beyond hermes-agent[messaging]

    def __init__(self):
        self.calls = []  # every API call but polling, refused ones included
        self.sent = []  # the bot's Messages, oldest first
        self.last_activity = 0.0
        self.connections = 0  # grows once the adapter is listening, on every start
        self._failures = []
        super().__init__()

    @property
    def ports(self):
        """The loopback ports that the guard lets the gateway reach."""
        return [self.port]

    def config(self):
        """Merged into config.yaml."""
        return {}

    def env(self, allowed):
        """The gateway's variables, given the users it should allow."""
        return {}

    def inject(self, chat, text, reply_to=None):
        """A user writes `text` in `chat`, perhaps quoting a bot Message. Returns the new message's id."""
        raise NotImplementedError

    def fail(self, containing="", times=1, status=400):
        """Refuse the next `times` sends or edits whose text contains `containing`; 429 is a rate limit."""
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
