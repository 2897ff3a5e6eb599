"""Load and crashes on a real gateway. The tests run them small, and the benchmarks at full size."""

import itertools
import json
import random
import re
import threading
import time

from extractor import take_minutes
from rig import Reply
from support import outcome_after_crash

_PADDING = " and so the conversation goes on at some length" * 7


def _scripted(request):
    """A user's message says what its turn costs."""
    cost = re.search(r"cost=(\d+)", request.last_user) if request.is_agent else None
    return Reply(f"done {cost[1]}", prompt_tokens=int(cost[1])) if cost else take_minutes(request)


def crowd(r, size, timeout=600):
    """`size` conversations grow at once, every fifth hands off, and the command line reads meanwhile.

    Asserts that every message arrives once, in order and in place. Returns how many commands ran.
    """
    r.model.responder = _scripted
    chats = {f"marker{-chat.id}x": chat for chat in (r.new_group() for _ in range(size))}
    moving = list(chats.values())[::5]
    statuses, finished = [], threading.Event()

    def read_alongside():
        while not finished.is_set():
            statuses.extend(r.carry(verb, "--json", timeout=timeout).returncode for verb in ("chains", "weigh"))
            finished.wait(2)  # Hermes needs a core, or its adapter times out and drops its own replies

    def everyone(text, awaited, among=()):
        for marker, chat in chats.items():
            r.send(chat, "handoff" if chat in among else f"Decided: use {marker}\n{text}{_PADDING}")
        for chat in chats.values():
            wanted = "Handed off" if chat in among else awaited
            r.wait_for(lambda chat=chat, wanted=wanted: wanted in "".join(r.texts(chat)), timeout, wanted)
        r.settle(1, timeout)

    first_request = len(r.model_requests)
    everyone("cost=20000", "done 20000")
    reader = threading.Thread(target=read_alongside)
    reader.start()
    try:
        everyone("cost=80000", "50%")
        everyone("cost=110000", "70%", among=moving)
        everyone("cost=20001", "done 20001")
    finally:
        finished.set()
        reader.join()

    for chat in chats.values():
        middle = ["🔁 Handed off:"] if chat in moving else ["done 110000", "⚠️ Context: 70%"]
        expected = ["done 20000", "done 80000", *middle, "done 20001"]  # the first notice has been replaced
        texts = r.texts(chat)
        assert len(texts) == len(expected) and all(map(str.startswith, texts, expected)), texts
    files = [*(r.home / "handoffs").glob("*/*"), *(r.data / "state").glob("*.md")]
    for text in (*(q.text for q in r.model_requests[first_request:]), *(path.read_text() for path in files)):
        assert len(set(re.findall(r"marker\d+x", text))) <= 1
    for marker, chat in chats.items():
        assert set(re.findall(r"marker\d+x", "".join(r.texts(chat)))) <= {marker}
    assert set(statuses) == {0}
    return len(statuses)


def random_kill(r, seed, chats_at_once=4):
    """SIGKILL at a random moment of several handoffs. Returns each one's step, outcome and held messages."""
    rng = random.Random(seed)
    chats = [r.new_group() for _ in range(chats_at_once)]
    for chat in chats:
        r.send(chat, f"The codeword is {chat.id}-heliotrope.")
    r.wait_for(lambda: all(r.texts(chat) for chat in chats), 120)
    r.settle(0.3, 120)
    parents = [r.session_of(chat) for chat in chats]

    def journal():
        return dict(
            r.state(
                "select parent, step from journal where parent in (select value from json_each(?))", json.dumps(parents)
            )
        )

    for chat in chats:
        r.send(chat, "/carry")
    for number, chat in itertools.product((1, 2), chats[::2]):
        r.send(chat, f"held {number} in {chat.id}")
    deadline = time.time() + 60
    while not journal() and not any(len(r.texts(chat)) > 1 for chat in chats) and time.time() < deadline:
        time.sleep(0.001)
    time.sleep(rng.uniform(0, 0.25))
    r.kill9()
    steps, held = journal(), [text for (text,) in r.state("select text from held_messages order by held_at")]
    r.start()
    r.wait_for(lambda: not journal() and not r.state("select 1 from held_messages"), 120, "recovery")
    r.settle(1, 120)
    results = []
    for chat, parent in zip(chats, parents, strict=True):
        unheard = parent not in steps and r.session_of(chat) == parent  # killed before the word was read
        moved = outcome_after_crash(r, chat, parent, f"{chat.id}-heliotrope", told=not unheard)
        own = [text for text in held if text.endswith(f" in {chat.id}")]
        rows = r.db("select content from messages where session_id = ? and role = 'user'", r.session_of(chat))
        said = [*(row["content"] for row in rows), *r.texts(chat)]  # answered, or quoted back
        # The adapter joins quick messages with a line break, which a quotation shows as a space.
        said, own = " ".join(" ".join(said).split()), [" ".join(text.split()) for text in own]
        assert all(text in said for text in own) and own == sorted(own, key=said.index)
        results.append((steps.get(parent, "not begun" if unheard else "finished"), moved, len(own)))
    return results
