"""Random lives of two conversations over Hermes' own session database, and the promises that must hold throughout.

Each message has a marker word. After every step, a live marker can be reached from its own conversation, and no
undone, deleted, secret or foreign one is in anything that a model would be shown or a chat sent. After a sweep, no
file of ours has one that was taken back, and a note stays in force whatever happens to the chain. A marker stops being
foreign only when a side thread or a take carries the chain that it is in at that moment.
"""

import functools
import itertools
import json
import re
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from unittest import mock

from agent.context_compressor import SUMMARY_PREFIX, ContextCompressor
from hermes_state import SessionDB
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from extractor import minutes
from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.base.messages import Catalogue
from hermes_context_notifier.chat import commands, removal, turn
from hermes_context_notifier.chat.commands import Caller, Command
from hermes_context_notifier.chat.presenters import receipt
from hermes_context_notifier.chat.turn import Turn, Turns, finish
from hermes_context_notifier.handoff import engine, journal, sweeping
from hermes_context_notifier.handoff.plan import Request, preview
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.host.model import Answer
from hermes_context_notifier.host.requests import ModelRequest
from hermes_context_notifier.host.sessions import SessionWriter
from hermes_context_notifier.host.work_state import LiveWork
from hermes_context_notifier.memory import extraction, search
from hermes_context_notifier.state.home import Home

SETTINGS = {"continuity_min_characters": 1, "continuity_after_new": True}
CONFIG = {"model": {"default": "m", "context_length": 200_000}}
MARKER = re.compile(r"\bmk[a-z]{4}x\b|Zq8x\w{28}")
CHATS = st.sampled_from([0, 0, 0, 1])  # long lives in one, and a neighbour


@dataclass
class Session:
    """What the test knows of a session, kept apart from anything that the plugin stores."""

    id: str
    previous: "Session | None" = None
    turns: list = field(default_factory=list)  # the markers of each turn: the user's first
    fixed: int = 0  # how many of them a compaction has put out of `/undo`'s reach
    seeded: set = field(default_factory=set)
    notes: set = field(default_factory=set)  # what the user had us remember, which must be in force here
    unsure: set = field(default_factory=set)  # Hermes has deleted their rows, so they may or may not be found
    exists: bool = True
    is_linked: bool = True  # Hermes' own rows say which session it follows
    origin: "Session | None" = None  # of a branch
    was_forgotten: bool = False
    given: set = field(default_factory=set)  # the markers that it took up from the other chat
    findable: set = field(default_factory=set)  # those that recall must find, until something is deleted or rewritten
    returns_to: "Session | None" = None  # after a take

    def chain(self):
        return [*(self.previous.chain() if self.previous else ()), self]

    def said(self):
        return {marker for turn in self.turns for marker in turn}


class Chat:
    """One conversation, and the engine's switcher for it."""

    def __init__(self, world, number):
        self.world, self.key, self.sessions = world, f"agent:main:telegram:dm:{number}", {}
        self.own, self.wrote, self.taken_back = set(), set(), set()
        self.session = self.open()

    def open(self, **row):
        session = Session(f"s{next(self.world.numbers)}")
        self.world.db.create_session(session.id, "telegram", model="m", session_key=self.key, **row)
        self.sessions[session.id] = session
        return session

    def current(self):
        return self.session.id

    def writer(self):
        return SessionWriter(self.world.db)

    def live_work(self):
        return LiveWork()

    def switch(self, session_id):
        self.world.db.end_session(self.session.id, "session_switch")
        self.world.db.reopen_session(session_id)
        self.world.db._execute_write(
            lambda c: c.execute("update sessions set session_key = ? where id = ?", (self.key, session_id))
        )
        self.session = self.sessions.setdefault(session_id, Session(session_id, self.session))

    def prompt(self):
        return self.world.db.get_messages_as_conversation(self.session.id)

    def live(self):
        return set().union(*(s.said() - s.unsure | s.findable for s in self.session.chain() if s.exists))


@functools.cache
def _empty_home():
    """Making Hermes' schema takes longer than a whole run, so each run starts from a copy."""
    folder = tempfile.TemporaryDirectory(prefix="promises-")
    path = Path(folder.name)
    plugins = {"entries": {"hermes-context-notifier": {"settings": SETTINGS}}}
    (path / "config.yaml").write_text(json.dumps(CONFIG | {"plugins": plugins}))
    SessionDB(db_path=path / "state.db").close()
    return folder


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.path = Path(tempfile.mkdtemp(prefix="promises-")) / "home"
        shutil.copytree(_empty_home().name, self.path)
        self.db, self.numbers, self.home = SessionDB(db_path=self.path / "state.db"), itertools.count(), None
        # Two seconds pass between steps, as between a person's messages.
        self.skipped, real = 0, time.time
        self.clock = mock.patch("time.time", lambda: real() + self.skipped - 3600)
        self.dates = mock.patch.object(turn, "datetime", mock.Mock(now=lambda: datetime.fromtimestamp(time.time())))
        self.clock.start(), self.dates.start()
        self.secrets, self.texts, self.latest = set(), {}, []
        self.restart()
        self.chats = self.changed = [Chat(self, 1), Chat(self, 2)]

    def teardown(self):
        self.clock.stop(), self.dates.stop()
        self.db.close()
        self.home.store.close()
        shutil.rmtree(self.path.parent)

    def pick(self, number):
        self.skipped += 2
        self.changed = [self.chats[number]]
        return self.chats[number]

    def marker(self, chat):
        number = next(self.numbers)
        word = "mk" + "".join("bcdfghjklmnpqrtvwz"[number // 18**place % 18] for place in range(4)) + "x"
        chat.own.add(word)
        chat.wrote.add(word)
        self.latest.append(word)
        return word

    def secret(self):
        self.secrets.add(key := f"Zq8xV3nT7bK1mW5rY9cL2dF6hJ4s{next(self.numbers):04}")
        return key

    def run_turn(self, chat, text, markers, tool_output=None):
        """As a gateway does it, with our hooks at their places."""
        session, prompt = chat.session, chat.prompt()
        if not session.exists:  # Hermes makes the row again
            self.db.create_session(session.id, "telegram", model="m", session_key=chat.key)
            session.exists = True
        turn = Turn(self.home, chat.key, "telegram", session.id, True, user=text, model="m")
        context = self.turns.begin(turn, not prompt)
        request = {"messages": [*prompt, {"role": "user", "content": text}]}
        amended = self.turns.amend(turn, ModelRequest(request, "chat_completions")) or request
        added = [message["content"] for message in amended["messages"] if message not in request["messages"]]
        for own in (text, *self.texts.values()):  # to which it may be appended
            added = [each.removeprefix(own) for each in added]
        self.check(chat, "what was added to a turn", context + "\n".join(added))
        self.db.append_message(session.id, "user", text, api_content=f"{text}\n\n{context}" if context else None)
        if tool_output:
            call = {"name": "terminal", "arguments": json.dumps({"command": "cat app.env"})}
            call_id = f"c{next(self.numbers)}"
            self.db.append_message(session.id, "assistant", "", tool_calls=[{"id": call_id, "function": call}])
            result = json.dumps({"output": tool_output, "exit_code": 0})
            self.db.append_message(session.id, "tool", result, tool_call_id=call_id, tool_name="terminal")
        reply = self.marker(chat)
        turn.reply = f"Noted as {reply}."
        self.db.append_message(session.id, "assistant", turn.reply)
        turn.used, turn.limits = 30_000, Limits(200_000, 150_000, True)
        finish(turn, stays_running=False)
        session.turns.append([*markers, reply])
        self.texts[session.turns[-1][0]] = text

    @rule(number=CHATS, decides=st.booleans(), with_secret=st.booleans())
    def say(self, number, decides, with_secret):
        chat = self.pick(number)
        marker = self.marker(chat)
        text = f"Decided: always use {marker} here." if decides else f"Tell me about {marker}."
        self.run_turn(chat, text + f" My api key is {self.secret()}" * with_secret, [marker])

    @rule(number=CHATS)
    def remember(self, number):
        chat = self.pick(number)
        if chat.session.exists:
            self.command(chat, "remember", f"Never touch {(marker := self.marker(chat))} (by hand; ever).")
            chat.session.notes.add(marker)

    @rule(number=CHATS)
    def call_tool(self, number):
        chat = self.pick(number)
        asked, found = self.marker(chat), self.marker(chat)
        self.run_turn(chat, f"Look into {asked}.", [asked, found], f"NAME={found}\nAZURE_OPENAI_KEY={self.secret()}\n")

    @rule(number=CHATS, meanwhile=st.sampled_from([None, None, "undo", "delete", "forget"]))
    def extract(self, number, meanwhile):
        chat, pending = self.pick(number), [meanwhile] if meanwhile else []

        def ask(instructions, material):
            self.check(chat, "what was sent for extraction", material)
            summary = "The talk was about " + " and ".join(dict.fromkeys(MARKER.findall(material))) + "."
            while pending:
                getattr(self, pending.pop())(number)
            return Answer(minutes(material, summary=summary), 100, 10)

        if chat.session.exists and chat.session.turns:
            extraction.extract(self.home, chat.current(), ask)

    @rule(number=CHATS)
    def compact(self, number):
        chat = self.pick(number)
        for _ in range(max(0, 5 - len(chat.session.turns) + chat.session.fixed)):
            self.say(number, False, False)
        self.pick(number)
        compressor = ContextCompressor("m", quiet_mode=True, config_context_length=64_000, protect_last_n=3)
        compressor.tail_token_budget = 20
        compressor._generate_summary = lambda *args, **kwargs: f"{SUMMARY_PREFIX}\nThe gist."
        compacted = compressor.compress(chat.prompt(), force=True)
        if compressor.compression_count:
            self.db.archive_and_compact(chat.current(), compacted)
            chat.session.fixed = len(chat.session.turns)

    @rule(number=CHATS)
    def handoff(self, number):
        chat = self.pick(number)
        if chat.session.exists and chat.session.turns:
            entry = journal.begin(self.home.store, chat.key, chat.current(), address={})
            handoff = engine.hand_off(self.home, chat, entry, Request(platform="telegram"))
            entry.close()
            self.check(chat, "the receipt", receipt(Catalogue(), handoff))
            chat.session.seeded = set(MARKER.findall(handoff.plan.seed))
            chat.session.notes = set(chat.session.previous.notes)

    @rule(number=CHATS, kind=st.sampled_from(["thread", "take"]))
    def fork(self, number, kind):
        """The chain goes to the other chat, which stands for the new thread too."""
        origin, target = self.pick(number), self.chats[1 - number]
        if not (origin.session.exists and origin.session.turns and target.session.exists):
            return
        left, past = target.session, origin.session.chain()
        entry = journal.begin(self.home.store, target.key, origin.current(), address={}, fork=kind, left=left.id)
        handoff = engine.hand_off(self.home, target, entry, Request(platform="telegram"))
        entry.close()
        child = target.session
        child.previous, child.returns_to = None, left if kind == "take" else None
        child.given = (
            set().union(*(each.said() | each.seeded | each.given | each.notes for each in past)) - origin.taken_back
        )
        child.seeded, child.findable = set(MARKER.findall(handoff.plan.seed)), origin.live()
        child.notes = set(past[-1].notes)
        target.own |= child.given
        target.taken_back -= child.given
        self.check(target, "the receipt and the seed", receipt(Catalogue(), handoff) + handoff.plan.seed)
        self.changed = self.chats

    def disturb(self):
        """After this, the past that the chats share may be only in a seed."""
        for session in (each for chat in self.chats for each in chat.sessions.values()):
            session.findable = set()

    def take_back(self, chat, markers):
        """What has been to the other chat and come back is in a seed, which nobody has taken back."""
        self.disturb()
        chat.taken_back |= set(markers).difference(*(each.given for each in chat.sessions.values()))

    @rule(number=CHATS)
    def handoff_undo(self, number):
        chat = self.pick(number)
        if (earlier := chat.session.returns_to) and earlier.exists and chat.session.exists:
            engine.undo(self.home, chat)
            assert chat.session is earlier
        elif chat.session.exists and chat.session.previous and chat.session.previous.exists:
            notes = chat.session.notes
            engine.undo(self.home, chat)
            chat.session.notes |= notes

    def last_turn(self, chat):
        session = chat.session
        return session.turns[-1] if session.exists and len(session.turns) > session.fixed else None

    @rule(number=CHATS)
    def undo(self, number):
        chat = self.pick(number)
        asked = [row["id"] for row in self.db.get_messages(chat.current()) if row["role"] == "user"]
        if self.last_turn(chat):
            self.take_back(chat, chat.session.turns.pop())
        elif chat.session.turns or not asked:
            return
        self.db.rewind_to_message(chat.current(), asked[-1])  # with no turn, that is the seed

    @rule(number=CHATS)
    def retry(self, number):
        chat = self.pick(number)
        if self.last_turn(chat):
            session, prompt = chat.session, chat.prompt()
            asked, *answered = session.turns.pop()
            self.take_back(chat, answered)
            last = max(at for at, message in enumerate(prompt) if message["role"] == "user")
            self.db.replace_messages(session.id, prompt[:last])
            session.unsure |= session.said() - set(MARKER.findall(" ".join(m["content"] or "" for m in prompt)))
            self.run_turn(chat, self.texts[asked], [asked])

    @rule(number=CHATS)
    def branch(self, number):
        chat = self.pick(number)
        origin, prompt = chat.session, chat.prompt()
        if origin.exists and origin.turns:
            branch = chat.open(parent_session_id=origin.id, model_config={"_branched_from": origin.id})
            for message in prompt:
                fields = {
                    name: message.get(name) for name in ("tool_name", "tool_calls", "tool_call_id", "api_content")
                }
                self.db.append_message(branch.id, message["role"], message["content"], **fields)
            branch.previous, branch.turns, branch.fixed = origin.previous, list(origin.turns), origin.fixed
            branch.origin, branch.given = origin, origin.given
            branch.seeded = origin.seeded & set(MARKER.findall(str(prompt)))  # Hermes copies no seed that was undone
            branch.unsure = origin.said() - set(MARKER.findall(" ".join(m["content"] or "" for m in prompt)))
            branch.notes = set(origin.notes)
            chat.switch(branch.id)

    @rule(number=CHATS)
    def new(self, number):
        chat = self.pick(number)
        old, chat.session = chat.session, chat.open()
        self.db.end_session(old.id, "session_reset")
        self.turns.begun_with_new[chat.current()] = True
        turn.note_new(self.home, chat.current(), old.id)

    @rule(number=CHATS)
    def prune(self, number):
        """Hermes deletes the oldest session that the chat has left. What the seeds hold of it must live on."""
        chat = self.pick(number)
        if oldest := next(
            (session for session in chat.sessions.values() if session.exists and session is not chat.session), None
        ):
            self.db.delete_session(oldest.id)
            oldest.exists = oldest.is_linked = False
            self.disturb()
            sweeping.sweep(self.home)
            held = [each.said() | each.seeded for each in chat.sessions.values() if each.exists]
            tool_output = {turn[1] for turn in oldest.turns if len(turn) == 3}.difference(*held)
            assert not self.on_disk() & tool_output, "a pruned session's text is left"
            assert not self.home.export_folder(oldest.id).exists()

    @rule(number=CHATS)
    def delete(self, number):
        """`hermes sessions delete` of the session that the chat is on."""
        chat = self.pick(number)
        session = chat.session
        self.db.delete_session(session.id)
        elsewhere = [each.said() for each in chat.sessions.values() if each is not session and each.exists]
        self.take_back(chat, session.said())
        chat.taken_back, session.returns_to = chat.taken_back.difference(*elsewhere), None
        session.turns, session.fixed, session.seeded, session.unsure = [], 0, set(), set()
        session.notes = set()
        session.exists = session.is_linked = False
        if session.origin or session.was_forgotten:  # only its row said what came before it
            session.previous = session.origin = None

    @rule(number=CHATS)
    def forget(self, number):
        chat = self.pick(number)
        try:
            removal.conversation(self.home, chat.key).apply()
        except Refusal:
            return
        assert not self.on_disk() & (chat.wrote | self.secrets), "forget left something behind"
        self.disturb()
        forked = [s for other in self.chats for s in other.sessions.values() if any(each.given for each in s.chain())]
        for session in forked:
            session.notes -= set().union(*(each.given for each in session.chain()))
        for session in chat.sessions.values():  # the links that only we knew are forgotten too
            session.was_forgotten, session.notes = True, set()
            session.is_linked &= not session.origin or session.origin.is_linked
            session.previous = session.previous if session.is_linked else None
        self.changed = []  # looking would store it again

    def on_disk(self, *folders):
        self.home.store.close()
        stored = [path for folder in folders or (self.home.data, self.home.exports) for path in folder.rglob("*")]
        return {m for path in stored if path.is_file() for m in MARKER.findall(path.read_bytes().decode("latin-1"))}

    @rule()
    def sweep(self):
        """The gateway looks, although no chat has written."""
        if sweeping.is_due(self.home):
            sweeping.sweep(self.home)
        assert not self.on_disk() & self.secrets
        for chat in self.chats:
            held = set().union(*(each.seeded | each.said() for each in chat.sessions.values() if each.exists))
            assert not self.on_disk(self.home.exports) & (chat.taken_back - held), "an export has what was taken back"

    @rule(with_spare=st.booleans())
    def lose_database(self, with_spare):
        """Ours is damaged, and moved aside as `check` advises. Or its whole folder is lost."""
        sweeping.sweep(self.home)
        self.home.store.close()
        self.home.store.path.unlink() if with_spare else shutil.rmtree(self.home.data)
        self.restart()
        self.changed = self.chats
        for session in (session for chat in self.chats for session in chat.sessions.values()):
            session.was_forgotten = True
            session.notes &= session.notes if with_spare else session.seeded
            session.is_linked &= not session.origin or session.origin.is_linked
            session.previous = session.previous if session.is_linked else None

    @rule()
    def restart(self):
        if self.home:
            self.home.store.close()
        self.home, self.turns = Home(self.path), Turns()

    def check(self, chat, where, text):
        found = set(MARKER.findall(text))
        assert not found & self.secrets, f"a secret is in {where}: {text}"
        assert found <= chat.own, f"another conversation's marker is in {where}: {text}"
        assert not found & chat.taken_back, f"{found & chat.taken_back} was taken back, and is in {where}: {text}"

    def command(self, chat, verb, text=""):
        caller = Caller(self.home, chat.key, "telegram", "direct", chat.current(), "", Catalogue(), None, None)
        result = commands.run(caller, Command(verb, text))
        return result if isinstance(result, str) else result.read_text()

    @invariant()
    def the_promises_hold(self):
        for chat in self.chats if self.changed and any(each.wrote != each.own for each in self.chats) else self.changed:
            if not chat.session.exists:
                continue
            session, live = chat.session, chat.live()
            self.check(chat, "the list of decisions", listed := self.command(chat, "decisions"))
            assert session.notes <= set(MARKER.findall(listed)), f"one of {session.notes} is lost: {listed}"
            if not session.turns:
                continue
            self.check(chat, "the export", self.command(chat, "export"))
            carry = preview(self.home, session.id, Request()).seed
            self.check(chat, "the carry", carry)
            users = {turn[0] for each in chat.sessions.values() for turn in each.turns}
            must = users & (live | session.seeded) | session.notes
            assert must <= set(MARKER.findall(carry)), (
                f"the carry has lost {must - set(MARKER.findall(carry))}: {carry}"
            )
            others = [marker for other in self.chats for marker in sorted(other.own - chat.own)]
            for marker in (*live, *chat.taken_back, *others[-3:], *self.latest[-4:]):
                found = search.run_tool(self.home, session.id, {"query": marker})
                self.check(chat, "what recall found", found)
                assert marker not in live or marker in found, f"recall does not find {marker}"
