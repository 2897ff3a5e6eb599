"""Decides who is speaking. Every feature takes that from the fields that are set here and in `host.messages`.

| Who | How a Message shows it |
|---|---|
| The user, or another member | role `user`; in a shared chat `speaker` names them |
| Chatter that the bot only observes | role `user`, and `overheard` |
| Hermes | role `system`, or `summary` |
| A tool | role `tool` |
| Us | role `system`, and `is_seed`; our notices, where quoted, are left out |
"""

import dataclasses
from collections.abc import Iterable, Iterator

from ..host.content import words_of
from ..text.transcript import Message
from .own_messages import without_gauges

SEED_OPENING = "<handoff_record>"


def opens_like_a_seed(text: str) -> bool:
    """Whether `text` is a seed or a copy of one, which quotes the assistant and tools as well as the user."""
    return text.startswith((SEED_OPENING, "<handoff_reading>"))


def attributed(messages: Iterable[Message], *, may_have_seed: bool) -> Iterator[Message]:
    """`messages` with our own told apart. A seed comes before anyone has spoken, so nobody can write one."""
    in_seed = False
    for message in messages:
        if message.role in ("user", "system"):
            in_seed = may_have_seed and not message.speaker and opens_like_a_seed(message.text)
            may_have_seed = may_have_seed and (in_seed or message.role == "system" or message.overheard)
        if in_seed and message.role != "summary":
            yield dataclasses.replace(message, role="system", is_seed=True)
        else:
            yield _without_our_words(message) if message.role == "user" else message


def said_in_turn(content: str) -> str:
    """What a person said in the message that starts a turn, after their name if it has one. Not yet masked."""
    words = words_of(content, shared=True)
    if not words.text or opens_like_a_seed(words.text):
        return ""
    return without_gauges(f"[{words.speaker}] {words.text}" if words.speaker else words.text)


def _without_our_words(message: Message) -> Message:
    before = (message.text, message.context, message.quoted)
    text, context, quoted = after = tuple(map(without_gauges, before))
    if after == before and context == context.strip():
        return message
    return dataclasses.replace(message, text=text, context=context.strip(), quoted=quoted.strip())
