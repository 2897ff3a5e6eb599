"""Fills a home with invented conversations, for the demo, the tests and the benchmark."""

import contextlib
import json
import os
import random
import sqlite3
import time
from dataclasses import replace
from datetime import UTC, datetime

from hermes_context_notifier.base.text import Message
from hermes_context_notifier.chat import notices
from hermes_context_notifier.chat.policy import Cycle
from hermes_context_notifier.handoff import chains
from hermes_context_notifier.host.costs import Cost
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.memory import decisions, digests, progress
from hermes_context_notifier.state import activity, conversations, history, sessions, spending, usage
from hermes_context_notifier.state.home import Home

LIMITS, MODEL, OVERHEAD = Limits(200_000, 150_000, True), "rig-model", 14_000
SYSTEM_PROMPT = "You are a careful assistant who works with tools. " * 240

# Who, where, the title, percent of the wall, and minutes since the last turn.
CONVERSATIONS = (
    ("Alice", "telegram", "", "Seed catalogue (part 3)", 91, 3),
    ("Bob", "slack", "#ops", "Disk alerts on the build machines", 96, 41),
    ("Carol", "discord", "#game-jam", "Level loader rewrite", 78, 12),
    ("Dave", "telegram", "", "Walking route for May", 69, 190),
    ("Erin", "slack", "", "Quarterly report figures", 58, 7),
    ("Frank", "matrix", "Home lab", "Backups to the second drive", 44, 1500),
    ("Grace", "whatsapp", "", "Spanish practice", 33, 64),
    ("", "cli", "", "Flaky test in the importer", 27, 25),
    ("Heidi", "telegram", "", "Sourdough schedule", 14, 3100),
)
DECISIONS = (
    ("structure", "The catalogue uses SQLite, with one table for each season.", "", True),
    ("behavior", "Never overwrite an existing member; only report duplicates.", "", True),
    ("decisions", "The launch is on 14 March.", "let's say the 14th of March for launch, then", True),
    ("behavior", "Should prices be shown with tax?", "", False),
)
DIGESTS = (
    "Alice asked for a catalogue of the club's seeds. The importer was written, and reads 412 rows.",
    "Empty rows are now skipped and counted. The launch moved from 7 to 14 March, and the search page was begun.",
)
_ASKED = ("Now the importer.", "Run the tests again.", "What about empty rows?", "Go on.", "Add the search page.")


@contextlib.contextmanager
def inventing(rig, path=None, **options):
    """An Inventor for the rig's home, or for the profile at `path`. The host's own code makes its database."""
    home = Home(path or rig.home, **options)
    make = "import hermes_state, pathlib, sys; hermes_state.SessionDB(db_path=pathlib.Path(sys.argv[1])).close()"
    if not home.database_path.exists():
        rig.run(rig.python, "-c", make, home.database_path).check_returncode()
    hermes = sqlite3.connect(home.database_path, timeout=30)
    with contextlib.closing(hermes), contextlib.closing(home.store), home.store.writing(), hermes:
        yield Inventor(home, hermes)


class Inventor:
    def __init__(self, home, hermes):
        self.home, self.store, self.hermes = home, home.store, hermes
        self.random = random.Random(1)

    def everyone(self):
        """The demo's conversations. Returns the key of the first, which has a long past."""
        for number, (user, platform, chat, title, percent, minutes) in enumerate(CONVERSATIONS[1:]):
            counts = self.growing(OVERHEAD + 2000, 1500 * percent, 4 + percent // 5)
            key = self.conversation(user, platform, chat, [(title, counts)], minutes, tool_calls=number % 3)
            if user in ("Bob", "Frank"):
                notices.set_mode(self.store, key, "mute" if user == "Bob" else "quiet")
                self.last_active(key, minutes)
        user, platform, chat, title, percent, minutes = CONVERSATIONS[0]
        parts = [
            ("Seed catalogue", self.growing(16_000, 147_000, 22) + self.growing(42_000, 131_000, 15)),
            ("Seed catalogue (part 2)", self.growing(27_000, 139_000, 19)),
            (title, self.growing(29_000, 1500 * percent, 24)),
        ]
        key = self.conversation(user, platform, chat, parts, minutes, tool_calls=6)
        for category, sentence, quote, confirmed in DECISIONS:
            self.decision(key, sentence, quote, user, category, confirmed)
        for text in DIGESTS:
            self.digest(key, text)
        return key

    def growing(self, start, end, turns):
        steps = sorted(self.random.uniform(0, 1) + 2 * turn / turns for turn in range(turns))
        return [round(start + (end - start) * (step - steps[0]) / (steps[-1] - steps[0])) for step in steps]

    def conversation(self, user, platform, chat, parts, minutes=1, tool_calls=0, profile="main"):
        """A chain of (title, the count after each turn). A count that falls is a compaction."""
        ids = [f"20260509_1530{place:02d}_{os.urandom(4).hex()}" for place in range(len(parts))]
        key = f"terminal:{ids[0]}" if platform == "cli" else f"agent:{profile}:{platform}:dm:{ids[0][-8:]}"
        counts = parts[-1][1]
        share = 100 * counts[-1] / LIMITS.wall
        conversations.touch(self.store, key, platform=platform, session_id=ids[-1], share=share)
        notices.set_cycle(self.store, key, Cycle(ids[-1], recent=tuple(counts[-6:])))
        self.last_active(key, minutes)
        at = time.time() - 60 * minutes - 1500 * sum(len(counts) for _, counts in parts)
        for place, (title, counts) in enumerate(parts):
            session, parent = ids[place], ids[place - 1] if place else None
            origin = json.dumps({"user_name": user, "chat_name": chat})
            self.hermes.execute(
                "INSERT INTO sessions (id, source, session_key, chat_type, origin_json, model, system_prompt, title,"
                " started_at, end_reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (session, platform, None if platform == "cli" else key, "group" if chat else "dm", origin, MODEL)
                + (SYSTEM_PROMPT, title, at, None if session == ids[-1] else "session_switch"),
            )
            sessions.begin(self.store, session, key, "handoff" if parent else "", parent)
            if parent:
                weight = parts[place - 1][1][-1]
                activity.record(self.store, key, session, "handoff", weight, at=at + 1)
                link = chains.Link(parent, session, weight, True, title, datetime.fromtimestamp(at, UTC))
                chains.record_link(self.home.chains_file, link)
            at = self._turns(key, session, counts, at, tool_calls)
            bill = Cost(sum(counts), sum(counts) * 1e-6)
            self.hermes.execute(
                "UPDATE sessions SET input_tokens = ?, estimated_cost_usd = ? WHERE id = ?", (*bill[:2], session)
            )
            spending.note_turn(self.store, session, {session: (bill, True)}, 0, 6000 * len(counts) if parent else 0)
            usage.record(self.store, usage.Reading(session, counts[-1], LIMITS, MODEL), "", OVERHEAD)
        return key

    def _turns(self, key, session, counts, at, tool_calls):
        for before, used in zip([counts[0], *counts], counts, strict=False):
            at += 1500
            if used < before:
                activity.record(self.store, key, session, "compaction", before, at=at - 1)
            activity.record(self.store, key, session, "reading", used, LIMITS.wall, at)
            if used >= 75_000 and used // 15_000 > before // 15_000:
                spent = self.random.randrange(900, 2400)
                activity.record(self.store, key, session, "notice", used, at=at + 0.1)
                activity.record(self.store, key, session, "extraction", spent, at=at + 0.2)
                self._spend(session, spent)
            rows = [("user", self.random.choice(_ASKED), None, None)]
            for number in range(tool_calls):
                arguments = json.dumps({"path": f"catalogue/step_{number}.py"})
                call = {"id": f"call_{used}_{number}", "function": {"name": "read_file", "arguments": arguments}}
                output = f"def step_{number}(row):\n    return row.strip()\n" * (
                    max(used - before, 0) // 14 // tool_calls
                )
                rows += [("assistant", "", json.dumps([call]), None), ("tool", output, None, call["id"])]
            rows.append(("assistant", f"Step {used} is done. " + "The rows are read and checked. " * 60, None, None))
            self.hermes.executemany(
                "INSERT INTO messages (session_id, timestamp, role, content, tool_calls, tool_call_id)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                [(session, at, *row) for row in rows],
            )
        return at

    def _spend(self, session, tokens):
        progress.update(self.store, session, lambda row: replace(row, calls=row.calls + 1, tokens=row.tokens + tokens))
        spending.settle(self.store, session, "", tokens, tokens, tokens * 3e-6)

    def last_active(self, key, minutes):
        self.store.execute("UPDATE conversations SET updated_at = ? WHERE key = ?", time.time() - 60 * minutes, key)

    def digest(self, key, text):
        session = conversations.get(self.store, key).session_id
        rows = self.hermes.execute("SELECT id, timestamp FROM messages WHERE session_id = ? ORDER BY id", (session,))
        digests.add(self.store, session, text, [Message(row, session, "user", "", at) for row, at in rows])

    def decision(self, key, sentence, quote, who, category="decisions", confirmed=True):
        session = conversations.get(self.store, key).session_id
        chain = history.Chain((history.Part((session,), ""),))
        made = decisions.Decision(session, 0, category, sentence, "", who, quote or sentence, confirmed)
        decisions.add(self.store, chain, made)
