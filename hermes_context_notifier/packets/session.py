"""The packet that describes a chat's handoff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..masking import mask
from .packet import ChangedFile, Repo, TaskState, Verification, new_packet, well_formed

_NOTE = "the changed files are those that the session wrote, committed or not; git was not run"


@dataclass(frozen=True)
class SessionWork:
    """Where a session's work stands, masked already."""

    goal: str = ""
    folder: str = ""
    branch: str = ""
    commit: str = ""
    changed_files: Sequence[str] = ()
    completed: Sequence[str] = ()
    in_progress: Sequence[str] = ()
    pending: Sequence[str] = ()
    errors: Sequence[str] = ()
    passing: Sequence[str] = ()  # builds and tests
    failing: Sequence[str] = ()


def session_packet(
    *,
    goal: str,
    next_task: str,
    resume_prompt: str,
    workdir: str,
    redactions: int,
    extra: Mapping[str, object],
    work: SessionWork | None = None,
) -> dict[str, object]:
    """The `handoff.json` of a chat handoff. It runs no git.

    `resume_prompt` and `extra` can be large and go in as they are, so they must be masked already.
    A blank goal or prompt gets a stand-in, and `extra` cannot replace a key of the schema.
    """
    masked = [mask(well_formed(text)) for text in (goal, next_task, workdir)]
    goal, next_task, workdir = (item.text for item in masked)
    work = work or SessionWork()
    repo = Repo(
        path=work.folder or workdir,
        git_available=bool(work.branch or work.commit),
        branch=work.branch or None,
        head=work.commit or None,
        status_short="",
        changed_files=[ChangedFile(path=path, status="M") for path in work.changed_files],
        **({"note": _NOTE} if work.branch or work.changed_files else {}),
    )
    task_state = TaskState(
        completed_work=list(work.completed),
        in_progress="\n".join(work.in_progress),
        known_blockers=list(work.errors),
        do_not_touch=[],
        next_recommended_task=next_task or "\n".join(work.pending),
        **({"open_items": [*work.in_progress, *work.pending]} if work.in_progress or work.pending else {}),
    )
    packet = new_packet(
        next(filter(str.strip, (work.goal, goal)), "Continue the conversation"),
        repo,
        task_state,
        Verification(verified_gates=list(work.passing), failing_gates=list(work.failing), not_run_gates=[]),
        redactions + sum(item.secrets for item in masked),
    ).model_dump()
    if resume_prompt.strip():
        packet["resume_prompt"] = resume_prompt
    return packet | {key: value for key, value in extra.items() if key not in packet}
