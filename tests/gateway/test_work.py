"""A job that is handed off in the middle, with Hermes' real tools."""

import json
import subprocess

from rig import Reply
from support import on_newer_host

KEY = "Zq8xV3nT7bK1mW5rY9cL2dF6hJ4sP0aG"
TODO, PROCESS, CRON = (
    ("todo_list", "process_manage", "cronjob_manage") if on_newer_host() else ("todo", "process", "cronjob")
)
PRICING = """\
VAT_PERCENT = 20


def line_total(unit_cents, quantity):
    return unit_cents + quantity


def apply_discount(cents, percent):
    return cents - percent


def round_to_nickel(cents):
    return 5 * round(cents / 5)
"""
TESTS = """\
import unittest

from pricing import apply_discount, line_total


class PricingTest(unittest.TestCase):
    def test_line_total(self):
        self.assertEqual(line_total(250, 4), 1000)

    def test_ten_percent_off(self):
        self.assertEqual(apply_discount(2000, 10), 1800)
"""


def repository(folder):
    folder.mkdir()
    (folder / "pricing.py").write_text(PRICING)
    (folder / "test_pricing.py").write_text(TESTS)
    (folder / "app.cfg").write_text(f"REGION=north\nAZURE_OPENAI_KEY={KEY}\n")
    (folder / "offer.eml").write_text("From: a@example.com\nSubject: Offer\n\nBODY OF THE MAIL, wire_1234\n")
    subprocess.run(["git", "init", "-q", "-b", "fix-discounts", folder], check=True)
    return folder


def work(r, chat, request, calls, report):
    replies = [Reply(said, tool_calls=[(tool, arguments)]) for said, tool, arguments in calls]
    r.say(chat, request, [*replies, Reply(report)], until=report, timeout=90)


def record_of(r, chat):
    r.hand_off(chat)
    return r.prompt(chat).partition("<handoff_record>")[2].partition("</handoff_record>")[0]


def listed(record, title):
    """The items under `title` in "Where the work stands"."""
    lines = record.partition("## Where the work stands")[2].partition(f"\n{title}")[2].split("\n")[1:]
    return "\n".join(lines[: next(at for at, line in enumerate(lines) if not line.startswith(("-", "|")))])


def test_a_coding_job_goes_on_from_the_prompt_alone(r):
    chat = r.new_dm()
    shop = repository(r.root / "work" / f"shop-{chat.id}")
    steps = ("Fix line_total", "Fix the percentage in apply_discount", "Write the changelog")
    todos = [{"id": str(n), "content": step, "status": "pending"} for n, step in enumerate(steps, 1)]
    progress = [{"id": "1", "status": "completed"}, {"id": "2", "status": "in_progress"}]
    calls = [
        ("", TODO, {"todos": todos}),
        ("", "terminal", {"command": f"cd {shop} && {r.python} -m unittest"}),
        ("", "read_file", {"path": f"{shop}/pricing.py"}),
        ("", "read_file", {"path": f"{shop}/app.cfg"}),
        ("", "terminal", {"command": "cat offer.eml app.cfg"}),
        ("", "search_files", {"pattern": "apply_discount", "path": str(shop)}),
        ("", "patch", {"path": f"{shop}/test_pricing.py", "old_string": "no such zebra", "new_string": "x"}),
        (
            "It adds where it should multiply.",
            "patch",
            {
                "path": f"{shop}/pricing.py",
                "old_string": "unit_cents + quantity",
                "new_string": "unit_cents * quantity",
            },
        ),
        ("", "write_file", {"path": f"{shop}/NOTES.md", "content": "Prices are in cents.\n"}),
        ("", TODO, {"todos": progress, "merge": True}),
        ("", "terminal", {"command": "sleep 40", "background": True}),
        ("", "terminal", {"command": f"{r.python} -B -m unittest"}),
    ]
    work(r, chat, "The shop's tests fail, fix it. Leave the rounding alone.", calls, "One test is still failing.")
    parent = r.session_of(chat)
    record = record_of(r, chat)

    assert "> The shop's tests fail, fix it. Leave the rounding alone." in record
    errors = listed(record, "Recent failures")
    assert all(text in errors for text in ("python -B -m unittest", "test_ten_percent_off", "1990 != 1800"))
    earlier, _, latest = errors.rpartition("\n- #")
    assert "exit 1; files have changed since" in earlier and "tool patch `test_pricing.py`: failed" in earlier
    assert "test_line_total" not in latest and "changed since" not in latest
    open_todos = listed(record, "Open to-dos")
    assert f"in_progress, id `2`: `{steps[1]}`" in open_todos and steps[2] in open_todos and steps[0] not in open_todos
    changed = listed(record, "Files changed")
    assert "`pricing.py`" in changed and "`NOTES.md`" in changed and "test_pricing" not in changed
    assert "`app.cfg`" in listed(record, "Files only read")
    assert f"folder `{shop}`" in record and "git branch `fix-discounts`" in record
    assert "`sleep 40`" in listed(record, "Running in the background")
    assert "| +unit_cents * quantity" in record and "def apply_discount(cents, percent):" in record
    assert "REGION=north" in record and KEY not in record and "BODY OF THE MAIL" not in record

    stored = r.exported(parent)["handoff.json"]
    packet = json.loads(stored)
    assert KEY not in stored
    assert (packet["repo"]["git_available"], packet["repo"]["branch"]) == (True, "fix-discounts")
    assert [file["path"] for file in packet["repo"]["changed_files"]] == ["pricing.py", "NOTES.md"]
    assert packet["task_state"]["open_items"] == list(steps[1:])
    assert packet["verification"]["failing_gates"] == [calls[1][2]["command"], calls[-1][2]["command"]]


def test_a_skill_is_named_and_a_scheduled_job_is_listed(r):
    skill = r.home / "skills" / "tidy-minutes"
    skill.mkdir(parents=True, exist_ok=True)
    (skill / "SKILL.md").write_text("---\nname: tidy-minutes\ndescription: Tidies minutes\n---\nBODY OF THE SKILL\n")
    chat = r.new_dm()
    r.say(chat, "/reload-skills", [], until="kill")
    calls = [("", CRON, {"action": "create", "schedule": "2099-01-01T09:00", "prompt": "Remind the altos"})]
    work(r, chat, "/tidy-minutes for the choir meeting", calls, "They are tidy.")
    record = record_of(r, chat)
    assert "> for the choir meeting" in record and "BODY OF THE SKILL" not in record
    assert "`tidy-minutes`" in listed(record, "Skills in use")
    assert all(text in listed(record, "Other tools called") for text in (CRON, "Remind the altos", "job_id"))


def test_hermes_summary_is_carried_as_a_summary(r):
    chat = r.new_dm()
    r.model.responder = lambda request: None if request.is_agent else Reply("## Open\nThe deposit is unpaid.")
    r.compact(chat, "deposit")
    r.say(chat, "I paid it")
    record = record_of(r, chat)
    order = ["## Summary that Hermes made", "A model's opinion as of #", "> The deposit is unpaid.", "> I paid it"]
    assert sorted(order, key=record.index) == order
    assert "REFERENCE ONLY" not in record and "STILL IN PROGRESS" not in record
    assert record.count("> overflow deposit") == 1
