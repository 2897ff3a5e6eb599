"""A rig with the plugin in it, and what the tests ask of one."""

import contextlib
import itertools
import json
import re
import sqlite3
from pathlib import Path

from rig import ALICE, BOB, Reply, Rig, dm, group

NAME = "hermes-context-notifier"
CHECKOUT = Path(__file__).resolve().parent.parent
PROBE = CHECKOUT / "tests" / "probe"
USERS = range(2000, 2300)
OFFER = 'Reply "handoff" to continue in a fresh session.'


def words(count, seed="w"):
    """Text of about `count` tokens in which no two lines are alike."""
    return "\n".join(f"line {number} of {seed} says the quick brown fox jumps." for number in range(count // 12 + 1))


def item(sentence, quote, **fields):
    return {"action": "create", "category": "decisions", "sentence": sentence, "quote": quote, **fields}


def findings(*items, **fields):
    return json.dumps({"items": items, **fields})


def is_extraction(request):
    return not request.is_agent and request.text.startswith("You keep the minutes")


def take_minutes(request):
    """A scripted extractor: each line of a user's that starts "Decided:" is a decision."""
    if not is_extraction(request):
        return None
    said = [m["text"] for m in json.loads(request.last_user)["messages"] if m["from"].startswith("user")]
    decided = [line for text in said for line in re.findall(r"Decided: ([^\n]+)", text)]
    return Reply(findings(*(item(line, line) for line in decided)))


class PluginRig(Rig):
    def __init__(self, plugins=(CHECKOUT, PROBE), *, settings=None, config=None, **options):
        options.setdefault("allowed", (ALICE, BOB) if options.get("services") else (ALICE, BOB, *USERS))
        super().__init__(list(plugins), config=config, **options)
        self._users, self._groups = iter(USERS), itertools.count(1)
        self._settings = settings or {}
        self.data = self.home / "plugin-data" / NAME
        self.model.responder = take_minutes
        self.configure()

    def configure(self, **settings):
        """Replace the test's own settings. The plugin sees them after the next turn, or with the next command."""
        self.config["plugins"]["entries"] = {NAME: {"settings": self._settings | settings}}
        self._write_config({})

    def probe(self, **orders):
        (self.home / "probe.json").write_text(json.dumps(orders))

    def new_dm(self):
        return dm(next(self._users))

    def new_group(self):
        return group(next(self._groups))

    def tell(self, chat, text, reply="ok", **options):
        """Like say, but gives the texts."""
        return [message.text for message in self.say(chat, text, reply, **options)]

    def notices(self, chat, tokens, text="go on", *, expected=True, **options):
        """One turn at `tokens`; gives what follows the reply."""
        until = "Context" if expected is True else expected or "ok"
        return self.tell(chat, text, prompt_tokens=tokens, until=until, **options)[1:]

    def hand_off(self, chat, text="handoff", **options):
        return next(t for t in self.tell(chat, text, until="Handed off", **options) if "Handed off" in t)

    def prompt(self, chat, text="And now?", **options):
        """One turn; gives everything that the model was shown in it."""
        self.say(chat, text, "noted", until="noted", **options)
        return self.last_turn().text

    def last_turn(self):
        return next(request for request in reversed(self.model_requests) if request.is_agent)

    def turns(self, containing=""):
        return [r for r in self.model_requests if r.is_agent and containing in r.last_user]

    def session_of(self, chat):
        routes = self.db("select session_key, entry_json from gateway_routing")
        ending = rf":{chat.id}(:{chat.thread})" if chat.thread else rf":{chat.id}(:{chat.user})?"
        (entry,) = [route["entry_json"] for route in routes if re.search(ending + "$", route["session_key"])]
        return json.loads(entry)["session_id"]

    def state(self, sql, *arguments):
        with contextlib.closing(sqlite3.connect(self.data / "state.sqlite3", timeout=10)) as connection, connection:
            return connection.execute(sql, arguments).fetchall()

    def exported(self, session_id):
        return {path.name: path.read_text() for path in (self.home / "handoffs" / session_id).iterdir()}

    def our_warnings(self):
        log = self.home / "logs" / "agent.log"
        return re.findall(r"(?:WARNING|ERROR) .*hermes_context_notifier\S*: (.*)", log.read_text())

    def carry(self, *arguments, **options):
        return self.cli("carry", *arguments, **options)
