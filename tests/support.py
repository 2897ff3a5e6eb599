"""A rig with the plugin in it, and what the tests ask of one."""

import contextlib
import hashlib
import itertools
import json
import re
import socket
import sqlite3
from pathlib import Path

from extractor import take_minutes
from rig import ALICE, BOB, Reply, Rig, dm, group
from rig.host import IS_NEWER

NAME = "hermes-context-notifier"
CHECKOUT = Path(__file__).resolve().parent.parent
PROBE = CHECKOUT / "tests" / "probe"
USERS = range(2000, 2300)
OFFER = 'Reply "handoff" to continue in a fresh session.'


def on_newer_host():
    return IS_NEWER


SOME_CALL = [("todo_list" if on_newer_host() else "todo", {})]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fingerprint(folder):
    """Every path under `folder`, with a digest of each file."""
    return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*")}


def words(count, seed="w"):
    """Text of about `count` tokens in which no two lines are alike."""
    return "\n".join(f"line {number} of {seed} says the quick brown fox jumps." for number in range(count // 12 + 1))


class PluginRig(Rig):
    def __init__(self, plugins=(CHECKOUT, PROBE), *, settings=None, config=None, **options):
        options.setdefault("allowed", (ALICE, BOB) if options.get("services") else (ALICE, BOB, *USERS))
        super().__init__(list(plugins), config=config, **options)
        self._has_probe = PROBE in plugins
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
        for stale in self.home.glob("paused-*") if self.process is None else ():
            stale.unlink()
        (self.home / "probe.json").write_text(json.dumps(orders))

    def settle(self, quiet=None, timeout=30):
        """Wait for the probe's word that Hermes and the plugin have finished, unless a handoff is paused."""
        if self._has_probe and self.process and not any(self.home.glob("paused-*")):
            (self.home / "unfinished").touch()
            self.wait_for(lambda: not (self.home / "unfinished").exists(), timeout, "the plugin to finish")
            quiet = quiet or 0.05
        super().settle(quiet, timeout)

    def restart(self, config=None):
        """Also wait for the turns that Hermes runs by itself at a start, which would take a test's scripted reply."""
        super().restart(config)
        self.settle(timeout=90)
        return self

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

    def pause_handoff(self, chat, step):
        """Start a handoff, which stops after `step` until the next probe()."""
        parent = self.session_of(chat)
        self.probe(pause={parent: step})
        self.send(chat, "handoff")
        self.wait_for((self.home / f"paused-{parent}").exists)

    def prompt(self, chat, text="And now?", **options):
        """One turn; gives everything that the model was shown in it."""
        self.say(chat, text, "noted", until="noted", **options)
        return self.last_turn().text

    def compact(self, chat, seed):
        """Grow the chat until Hermes' own compressor runs. Returns what the user is then told."""
        for number in range(7):
            self.say(chat, f"filler {seed} {number}", words(700, f"{seed}{number}"), prompt_tokens=30_000, quiet=0.1)
        replies = [Reply("", tool_calls=SOME_CALL, prompt_tokens=160_000), Reply("after", prompt_tokens=40_000)]
        return self.tell(chat, f"overflow {seed}", replies, until="Hermes compacted")[-1]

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


def outcome_after_crash(r, chat, parent, codeword, *, told=True):
    """Asserts that the chat is whole, and was told the truth. Returns whether it moved."""
    moved = r.session_of(chat) != parent
    children = r.db("select id from sessions where json_extract(model_config, '$._handoff_from') = ?", parent)
    assert [row["id"] for row in children] == [r.session_of(chat)] * moved
    chains = r.home / "handoffs" / "chains.json"
    assert (chains.exists() and f'"parent": "{parent}"' in chains.read_text()) == moved
    said = [text for text in r.texts(chat) if text.startswith(("🔁 Handed off", "⚠️ No handoff"))]
    assert bool(said) == told and all(text.startswith("🔁") == moved for text in said)
    question = f"And now in {chat.id}?"  # named, since Hermes runs turns of its own after a crash
    r.model.script(Reply("still here"), when=question)
    r.say(chat, question, [], until="still here", quiet=0.1)
    prompt = r.turns(question)[0].text
    assert codeword in prompt and ("<handoff_record>" in prompt) == moved
    return moved
