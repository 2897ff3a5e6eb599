"""The packet that describes a chat's handoff."""

from collections.abc import Mapping

from ..masking import mask
from .packet import Repo, TaskState, Verification, new_packet, well_formed


def session_packet(
    *, goal: str, next_task: str, resume_prompt: str, workdir: str, redactions: int, extra: Mapping[str, object]
) -> dict[str, object]:
    """The `handoff.json` of a chat handoff. It runs no git.

    `resume_prompt` and `extra` can be large and go in as they are, so they must be masked already.
    A blank goal or prompt gets a stand-in, and `extra` cannot replace a key of the schema.
    """
    masked = [mask(well_formed(text)) for text in (goal, next_task, workdir)]
    goal, next_task, workdir = (item.text for item in masked)
    packet = new_packet(
        goal if goal.strip() else "Continue the conversation",
        Repo.without_git(workdir),
        TaskState(
            completed_work=[], in_progress="", known_blockers=[], do_not_touch=[], next_recommended_task=next_task
        ),
        Verification(verified_gates=[], failing_gates=[], not_run_gates=[]),
        redactions + sum(item.secrets for item in masked),
    ).model_dump()
    if resume_prompt.strip():
        packet["resume_prompt"] = resume_prompt
    return packet | {key: value for key, value in extra.items() if key not in packet}
