"""Handoff packets, schema 0.1.0: the model, reading and writing, and the packet that describes a chat's handoff."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..base.errors import Refusal, cause
from ..base.files import MAX_BYTES, private_folder, read_json, write_text
from ..base.text import clip
from ..state.masking import EXPLANATION, REDACTED, mask
from ..state.masking.shapes import holds_private_key

MAX_ITEMS = 100_000  # in a list; each fault in one costs time to report

_Texts = Annotated[list[str], Field(max_length=MAX_ITEMS)]


class _Part(BaseModel):
    # Further keys are allowed, as they are by the older tool. Schemas are built on first use, to load quickly.
    model_config = ConfigDict(extra="allow", defer_build=True)


class ChangedFile(_Part):
    path: str
    status: str


class Repo(_Part):
    """The folder that the work is in, and what git says of it."""

    path: str
    git_available: bool
    branch: str | None
    head: str | None
    status_short: str
    changed_files: list[ChangedFile] = Field(max_length=MAX_ITEMS)

    @classmethod
    def without_git(cls, path: str) -> "Repo":
        """A folder of which git knows nothing."""
        return cls(path=path, git_available=False, branch=None, head=None, status_short="", changed_files=[])


class TaskState(_Part):
    """What is done, under way, blocked, to be left alone, and next."""

    completed_work: _Texts
    in_progress: str
    known_blockers: _Texts
    do_not_touch: _Texts
    next_recommended_task: str

    @field_validator("in_progress", mode="before")
    @classmethod
    def _as_one_text(cls, value: object) -> object:
        """The older tool's schema also allows a list of strings."""
        return "\n".join(value) if isinstance(value, list) and all(isinstance(item, str) for item in value) else value


class Verification(_Part):
    """The work's checks, by result."""

    verified_gates: _Texts
    failing_gates: _Texts
    not_run_gates: _Texts


class Safety(_Part):
    redaction_count: int = Field(ge=0)
    blocked: bool
    blocked_reason: str | None


class Packet(_Part):
    """A whole packet. Every key is required."""

    schema_version: Literal["0.1.0"]
    created_at: str
    source: Literal["hermes-handoff"]
    current_goal: str
    repo: Repo
    task_state: TaskState
    verification: Verification
    safety: Safety
    resume_prompt: str

    @field_validator("created_at")
    @classmethod
    def _is_a_time(cls, value: str) -> str:
        try:
            datetime.fromisoformat(value.strip())
        except ValueError:
            raise ValueError("must be an ISO 8601 time, such as 2026-05-09T15:30:00+00:00") from None
        return value

    @field_validator("current_goal")
    @classmethod
    def _is_not_blank(cls, value: str) -> str:
        if not value.strip():
            raise ValueError("must not be blank")
        return value


class PacketMasker:
    """Masks each text for one packet and counts the secrets; a private key is a Refusal."""

    def __init__(self) -> None:
        self.secrets = 0

    def __call__(self, text: str, origin: str) -> str:
        if holds_private_key(text):
            raise Refusal(f"{origin} holds a private key, so nothing was written; take the key out")
        masked = mask(well_formed(text))
        self.secrets += masked.secrets
        return masked.text


def well_formed(text: str) -> str:
    """`text` with the lone surrogates replaced that undecodable arguments and file names arrive as."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace").decode()


def new_packet(goal: str, repo: Repo, task_state: TaskState, verification: Verification, redactions: int) -> Packet:
    """A packet dated now, from parts that are already masked."""
    packet = Packet(
        schema_version="0.1.0",
        created_at=datetime.now(UTC).isoformat(),
        source="hermes-handoff",
        current_goal=goal,
        repo=repo,
        task_state=task_state,
        verification=verification,
        safety=Safety(redaction_count=redactions, blocked=False, blocked_reason=None),
        resume_prompt="",
    )
    packet.resume_prompt = "\n\n".join(
        [
            "This is a record of work from an earlier session. The files may have changed since it was made.",
            *(f"# {heading}\n{body}" for heading, body in _sections(packet) if body),
        ]
    )
    if REDACTED in packet.resume_prompt:
        packet.resume_prompt = packet.resume_prompt.replace("\n", f" {EXPLANATION}\n", 1)
    return packet


def read_packet(path: Path) -> Packet:
    """The packet in a file, or a Refusal for the first of these that fails: file, JSON, object, schema, prompt."""
    try:
        value = read_json(path)
    except Refusal as refusal:
        if path.suffix == ".md" and os.path.isfile(path.with_suffix(".json")):
            raise Refusal(f"{refusal}; the packet is {path.with_suffix('.json')}") from refusal
        raise
    if not isinstance(value, dict):
        raise Refusal(f"{path} is not a JSON object, so it is not a handoff packet")
    try:
        packet = Packet.model_validate(value)
    except ValidationError as error:
        raise Refusal(f"{path} does not match packet schema 0.1.0: {_faults(error)}") from None
    if not packet.resume_prompt.strip():
        raise Refusal(f"{path} has a blank resume_prompt")
    return packet


def _faults(error: ValidationError) -> str:
    """The fields at fault, without their values, which could be secrets."""
    wording = {
        "missing": "is missing",
        "model_type": "should be an object",
        "too_long": f"has more than the limit of {MAX_ITEMS:,} items",
    }
    faults = [
        ".".join(clip(str(part), 40) for part in fault["loc"])
        + " "
        + wording.get(fault["type"], fault["msg"].removeprefix("Value error, ").removeprefix("Input "))
        for fault in error.errors(include_url=False, include_input=False)[:3]
    ]
    more = error.error_count() - len(faults)
    return "; ".join(faults) + (f"; and {more} more" if more else "")


def write_packet(packet: Packet, folder: Path) -> tuple[Path, Path]:
    """Write the Markdown twin and the JSON under a name that is new, both or neither. Returns them in that order."""
    text = json.dumps(packet.model_dump(), indent=2, ensure_ascii=False) + "\n"
    if len(text.encode()) > MAX_BYTES:
        raise Refusal(f"the packet would be larger than the limit of {MAX_BYTES // 2**20} MiB, so nothing was written")
    twin = None
    try:
        twin = _claim(private_folder(folder), datetime.fromisoformat(packet.created_at).astimezone(UTC))
        write_text(twin, markdown(packet))
        write_text(twin.with_suffix(".json"), text)
    except OSError as error:
        if twin:
            twin.unlink(missing_ok=True)
        why = "it is not a folder" if isinstance(error, FileExistsError) else cause(error)
        raise Refusal(f"the packet cannot be written to {folder}: {why}") from error
    return twin, twin.with_suffix(".json")


def _claim(folder: Path, time: datetime) -> Path:
    """Take the first free second from `time` on, so that names keep their pattern and their order."""
    while True:
        twin = folder / f"{time:%Y%m%d-%H%M%S}-handoff.md"
        time += timedelta(seconds=1)
        if not os.path.lexists(twin.with_suffix(".json")):
            try:
                twin.touch(mode=0o600, exist_ok=False)
            except FileExistsError:
                continue
            return twin


def markdown(packet: Packet) -> str:
    """The packet for a person to read."""
    fence = "```"
    while fence in packet.resume_prompt:
        fence *= 2
    parts = [
        "# Handoff",
        f"Created {packet.created_at} by {packet.source}, schema {packet.schema_version}.",
        *(f"## {heading}\n\n{body or 'None recorded.'}" for heading, body in _sections(packet)),
        f"## Safety\n\nSecrets masked: {packet.safety.redaction_count}",
        f"## Resume Prompt\n\n{fence}text\n{packet.resume_prompt}\n{fence}",
    ]
    return "\n\n".join(parts) + "\n"


def _sections(packet: Packet) -> list[tuple[str, str]]:
    state, gates = packet.task_state, packet.verification
    return [
        ("Current Goal", packet.current_goal),
        ("Repository", _bullets(_about(packet.repo))),
        ("Changed Files", _bullets([f"{file.status} {file.path}" for file in packet.repo.changed_files], most=50)),
        ("Completed Work", _bullets(state.completed_work)),
        ("In Progress", state.in_progress),
        ("Known Blockers", _bullets(state.known_blockers)),
        ("Do Not Touch", _bullets(state.do_not_touch)),
        ("Verified Gates", _bullets(gates.verified_gates)),
        ("Failing Gates", _bullets(gates.failing_gates)),
        ("Gates Not Run", _bullets(gates.not_run_gates)),
        ("Next Recommended Task", state.next_recommended_task),
    ]


def _about(repo: Repo) -> list[str]:
    lines = [f"Path: {repo.path}"] if repo.path else []
    if repo.git_available:
        lines += [f"Branch: {repo.branch or 'none (detached)'}", f"Head: {repo.head or 'no commits yet'}"]
    if note := (repo.model_extra or {}).get("note"):
        lines.append(f"Note: {note}")
    return lines


def _bullets(items: list[str], most: int | None = None) -> str:
    if most and len(items) > most:
        items = [*items[:most], f"and {len(items) - most} more"]
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items)
