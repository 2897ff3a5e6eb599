"""A real Hermes gateway between a scripted model and loopback chat services. See AGENTS.md."""

from .chat import ADDING_BUTTONS, ALICE, BOB, DELETING, STRANGER, Chat, Message
from .gateway import Rig
from .host import hermes_python
from .model import ModelRequest, Reply
from .telegram import BOT_NAME, dm, group, topic

__all__ = [
    "Rig",
    "Reply",
    "ModelRequest",
    "Chat",
    "Message",
    "dm",
    "group",
    "topic",
    "ALICE",
    "BOB",
    "STRANGER",
    "BOT_NAME",
    "ADDING_BUTTONS",
    "DELETING",
    "hermes_python",
]
