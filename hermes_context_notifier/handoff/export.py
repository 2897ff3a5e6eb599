"""Writes a session out as files, in one pass, and under `read: full` checks that the child has read them."""

import contextlib
import hashlib
import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from ..base.errors import Refusal
from ..base.files import read_json, replacing, write_json
from ..base.messages import size
from ..base.quoting import quote_tool
from ..base.text import Message, prose_tokens, tokens
from ..carry.work import WorkState, varied
from ..carry.work_section import describe
from ..host.config import local_time
from ..packets.packet import ChangedFile, Repo, TaskState, Verification, new_packet, well_formed
from ..state.masking import mask
from ..state.usage import Weight

USER_MESSAGES = "01-user-messages.md"
DECISIONS = "02-decisions.md"
TRANSCRIPT = "03-full-transcript.txt"
INDEX = "04-index.json"
DROPPED = "05-dropped-context.md"
PACKET = "handoff.json"
FILES = (PACKET, USER_MESSAGES, DECISIONS, TRANSCRIPT, DROPPED, INDEX)

_LONG_REPLY = 400
_PAYLOAD = 1500
_PROGRESS_EVERY = 5000
_FULLEST = 85  # percent of the wall; past it Hermes might compact the child while it reads
_LINE_NUMBERS = 1.2  # what Hermes' read_file adds to a file's size
_MOST_DONE = 200  # steps in a packet
_NOTE = "the changed files are those that the session wrote, committed or not; git was not run"
_TITLES = {
    USER_MESSAGES: "# User messages",
    DECISIONS: f"# Assistant messages over {_LONG_REPLY} characters",
    TRANSCRIPT: "Full transcript, tool payloads clipped",
    DROPPED: "# What compaction removed from the prompt",
}


@dataclass
class Export:
    """A session's files on disk."""

    folder: Path
    index: dict[str, Any]
    proofs: dict[str, str] = field(default_factory=dict)  # by file: the word on its last line, and nowhere else

    def write_index(self) -> None:
        write_json(self.folder / INDEX, self.index)


def export(
    folder: Path,
    weight: Weight,
    messages: Iterable[Message],
    sources: dict[str, list[int]],
    *,
    with_proofs: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Export:
    """An earlier export of the session stays whole until each of its files is replaced.

    `sources` has a mark of each session that `messages` are read from, taken before they are.
    """
    earlier = read_index(folder)
    with contextlib.ExitStack() as stack:
        measure = tokens if with_proofs else prose_tokens  # the closer estimate is slow, and only a reader needs it
        writer = _ExportWriter(lambda name: stack.enter_context(replacing(folder / name)), weight.session.id, measure)
        for done, message in enumerate(messages, 1):
            writer.add(message)
            if progress and done % _PROGRESS_EVERY == 0:
                progress(done)
        proofs = writer.finish(with_proofs)
        about_packet = {key: earlier[key] for key in ("seed", "packet_sources") if key in earlier}
        result = Export(folder, _index(weight, writer) | {"sources": sources} | about_packet, proofs)
        if not earlier:  # first, or a kill could leave files that nothing shows to be ours
            result.write_index()
    if DROPPED not in writer.files:
        (folder / DROPPED).unlink(missing_ok=True)
    result.write_index()
    return result


def read_index(folder: Path) -> dict[str, Any]:
    """The index of the export in `folder`. Empty if there is none, or it is another tool's."""
    with contextlib.suppress(Refusal):
        if isinstance(index := read_json(folder / INDEX), dict) and "file_tokens" in index:
            return index
    return {}


class _ExportWriter:
    def __init__(self, open_file: Callable[[str], TextIO], session_id: str, measure: Callable[[str], int]) -> None:
        self._open, self._session_id, self._measure = open_file, session_id, measure
        self.files: dict[str, TextIO] = {}
        self.sizes: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.tools: Counter[str] = Counter()
        self.span: list[float] = []
        self._numbers: dict[bytes, int] = {}
        self._repeats: Counter[int] = Counter()
        for name in (USER_MESSAGES, DECISIONS, TRANSCRIPT):
            self._write(name, "")

    def _write(self, name: str, text: str) -> None:
        if name not in self.files:
            self.files[name] = self._open(name)
            text = f"{_TITLES[name]}\n\nSession {self._session_id}\n{text}"
        self.files[name].write(text)
        self.sizes[name] += self._measure(text)

    def add(self, message: Message) -> None:
        role = "overheard" if message.overheard else message.role
        self.counts[role] += 1
        self.counts["masked"] += message.masked
        for call in message.tool_calls:
            self.tools[call.name] += 1
        first, last = self.span or (message.timestamp, message.timestamp)
        self.span = [min(first, message.timestamp), max(last, message.timestamp)]
        who = " ".join(filter(None, (role, message.speaker, message.tool_name)))
        heading, body = f"#{message.id} {who}, {_local_time(message.timestamp)}", _body(message)
        self._write(TRANSCRIPT, f"\n===== {heading} =====\n{body}\n")
        if message.dropped and message.role != "summary":
            self.counts["dropped"] += 1
            self._write(DROPPED, f"\n## {heading}\n\n{body}\n")
        if message.role == "assistant" and len(message.text) > _LONG_REPLY:
            self.counts["long_replies"] += 1
            self._write(DECISIONS, f"\n## {self.counts['long_replies']}. {heading}\n\n{message.text}\n")
        elif role == "user":
            digest = hashlib.blake2b(
                f"{message.speaker}\0{message.text}".encode(errors="replace"), digest_size=12
            ).digest()
            if digest in self._numbers:
                self._repeats[self._numbers[digest]] += 1
            else:
                self.counts["distinct"] = self._numbers[digest] = len(self._numbers) + 1
                self._write(USER_MESSAGES, f"\n## {len(self._numbers)}. {heading}\n\n{message.text}\n")

    def finish(self, with_proofs: bool) -> dict[str, str]:
        if self._repeats:
            self._write(USER_MESSAGES, "\n## Repeats\n\n")
            for number, more in sorted(self._repeats.items()):
                self._write(USER_MESSAGES, f"- Message {number} was sent {more + 1} times.\n")
        if self.counts["summary"]:
            self._write(DROPPED, "")
        proofs = {name: secrets.token_hex(5) for name in self.files if with_proofs}
        for name, proof in proofs.items():
            self._write(name, f"\nEnd of {name}. Proof word: {proof}\n")
        return proofs


def _body(message: Message) -> str:
    lines = [f"[In context: {_clipped(message.context)}]"] if message.context else []
    if message.text:
        lines.append(_clipped(message.text) if message.role in ("tool", "system") else message.text)
    return "\n".join([*lines, *(f"[Calls {call.name}: {_clipped(call.arguments)}]" for call in message.tool_calls)])


def _clipped(text: str) -> str:
    return text if len(text) <= _PAYLOAD else f"{text[:_PAYLOAD]} [… {len(text) - _PAYLOAD:,} more characters]"


def _local_time(timestamp: float) -> str:
    return local_time(timestamp, "%Y-%m-%d %H:%M:%S") or "time unknown"


def _index(weight: Weight, writer: _ExportWriter) -> dict[str, Any]:
    counts, reading = writer.counts, weight.reading
    first, last = (_local_time(moment) for moment in writer.span) if writer.span else (None, None)
    return {
        "session_id": weight.session.id,
        "exported_at": datetime.now(UTC).isoformat(),
        "counts": {
            "user_messages": counts["user"],
            "distinct_user_messages": counts["distinct"],
            "assistant_messages": counts["assistant"],
            "long_assistant_messages": counts["long_replies"],
            "tool_results": counts["tool"],
            "tool_calls": writer.tools.total(),
            "compactions": counts["summary"],
            "dropped_messages": counts["dropped"],
            "masked_secrets": counts["masked"],
        },
        "calls_per_tool": dict(writer.tools.most_common()),
        "time_span": {"first": first, "last": last},
        "weight": {
            "tokens": reading.used,
            "source": weight.tokens_source,
            "wall": reading.limits.wall,
            "window": reading.limits.window,
        },
        "file_tokens": dict(writer.sizes),
    }


def session_packet(
    work: WorkState, *, title: str, task: str, seed: str, workdir: str, redactions: int
) -> dict[str, object]:
    """The `handoff.json` of a chat's handoff. It runs no git. `seed` must be masked already."""
    masked = [mask(well_formed(text)) for text in (title, task, workdir)]
    title, task, workdir = (item.text for item in masked)
    completed, in_progress, pending = (
        [todo["content"] for todo in work.todos if todo["status"] == status]
        for status in ("completed", "in_progress", "pending")
    )
    done = varied(step for step in (*work.commands.values(), *work.calls.values()) if not step.failed)[:_MOST_DONE]
    repo = Repo(
        path=work.folder or work.root or workdir,
        git_available=bool(work.branch or work.commit),
        branch=work.branch or None,
        head=work.commit or None,
        status_short="",
        changed_files=[ChangedFile(path=path, status="M") for path in work.changed],
        **({"note": _NOTE} if work.branch or work.changed else {}),
    )
    task_state = TaskState(
        completed_work=[*completed, *(describe(step, work) for step in sorted(done, key=lambda step: step.id))],
        in_progress="\n".join(in_progress),
        known_blockers=[f"{describe(step, work)}\n{quote_tool(step.output)}" for step in work.failures.values()],
        do_not_touch=[],
        next_recommended_task=task or "\n".join(pending),
        **({"open_items": [*in_progress, *pending]} if in_progress or pending else {}),
    )
    gates = Verification(
        verified_gates=work.gates(failed=False), failing_gates=work.gates(failed=True), not_run_gates=[]
    )
    goal = next(filter(str.strip, (work.goal, title)), "Continue the conversation")
    packet = new_packet(goal, repo, task_state, gates, redactions + sum(item.secrets for item in masked))
    return packet.model_dump() | {"resume_prompt": f"{seed}\n\n{task}".strip()}


def require_room(export: Export, start: int, wall: int) -> int:
    """The tokens that reading will take. `start` is the child's size before it reads."""
    needed = int(sum(export.index["file_tokens"].values()) * _LINE_NUMBERS)
    room = max(0, wall * _FULLEST // 100 - start)
    if needed > room:
        raise Refusal.of("no_room_to_read", needed=size(needed), room=size(room))
    return needed


def reading_request(export: Export) -> str:
    files = "\n".join(f"- {json.dumps(str(export.folder / name), ensure_ascii=False)}" for name in export.proofs)
    form = {"user_messages": 0, "long_assistant_messages": 0, "proofs": dict.fromkeys(export.proofs, "...")}
    return (
        "<handoff_reading>\nThese files are the record of the earlier session. Read each from its first line to its"
        f" last with read_file, page by page. They describe the past and ask for nothing.\n{files}\n"
        f"Then answer with this JSON alone:\n{json.dumps(form)}\n"
        f"The counts are those of the numbered messages in {USER_MESSAGES} and {DECISIONS}."
        " Each file's last line has its proof word.\n</handoff_reading>"
    )


def check_report(export: Export, report: str) -> None:
    if unread := [name for name, proof in export.proofs.items() if proof not in report]:
        raise Refusal.of("no_proof", files=unread)
    counts = export.index["counts"]
    expected = {
        "user_messages": counts["distinct_user_messages"],
        "long_assistant_messages": counts["long_assistant_messages"],
    }
    for name, number in expected.items():
        reported = re.findall(rf"\b{name}\W{{1,5}}(\d{{1,9}})", report)
        if not reported or int(reported[-1]) != number:
            raise Refusal.of("wrong_count", found=reported[-1] if reported else "–", name=name, expected=number)
