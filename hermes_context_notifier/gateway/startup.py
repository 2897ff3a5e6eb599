"""What is done once when the gateway starts: the import, crash recovery, and the note that `check` reads."""

import asyncio
import json
import os
from datetime import datetime, timedelta

from ..commands import forgetting
from ..handoff import engine, journal, state
from ..history import conversations
from ..home import Home
from ..host.sessions import writing
from ..logs import reported
from ..notices.legacy import import_cache
from ..settings.platforms import traits_for
from .moves import ChatSeat, Move, Moves
from .service import Service

_ADAPTER_WAIT = 600  # seconds for a platform to connect
_RESEND = "Resend anything that got no answer."


def prepare(service: Service, home: Home) -> list[journal.Entry]:
    """Before any turn. Returns the handoffs that the last run left unfinished."""
    with reported("Opening the plugin's state"):
        import_cache(home)
        for key, effort in state.kept_efforts(home.store).items():
            if service.gateway.session_id(key) == conversations.get(home.store, key).session_id:
                service.gateway.restore_effort(key, effort)
        entries = journal.unfinished(home.store)  # after a reload of the plugin, some are still running
        return [entry for entry in entries if entry.details.get("run") != service.gateway.run_id]
    return []


async def look_after(service: Service, moves: Moves, home: Home, unfinished: list[journal.Entry]) -> None:
    for entry in unfinished:
        if entry.has_listener:
            service.spawn("Recovering a handoff", home.path, _recover(service, moves, home, entry))
    if not all(entry.has_listener for entry in unfinished):
        service.spawn("Recovering a handoff", home.path, service.quickly(_sweep, home))
    status = {"pid": os.getpid(), "missing": service.gateway.missing(), "database": str(home.database_path)}
    await service.quickly(home.store.set_note, "gateway", json.dumps(status))
    while not service.unloaded:
        with reported("Removing old data"):
            await service.quickly(_remove_old_data, home)
        await asyncio.sleep(6 * 3600)


def _sweep(home: Home) -> None:
    with writing(home.database_path) as sessions:
        engine.sweep(home, sessions)


def _remove_old_data(home: Home) -> None:
    if days := home.settings("").keep_days:
        forgetting.older_than(home, datetime.now() - timedelta(days=days)).apply()


async def _recover(service: Service, moves: Moves, home: Home, entry: journal.Entry) -> None:
    for _ in range(_ADAPTER_WAIT):
        chat = service.gateway.chat_at(entry.details["address"])
        if chat and chat.adapter.is_connected and not moves.is_moving(chat.key):
            return moves.start(Move(chat), lambda move: _settle_chat(service, home, entry, move))
        await asyncio.sleep(1)


async def _settle_chat(service: Service, home: Home, entry: journal.Entry, move: Move) -> None:
    chat, details = move.chat, entry.details
    seat = ChatSeat(chat, details.get("model"))
    async with chat.to_ourselves():
        move.running = True
        was_switching = entry.has_reached("verified") and not entry.has_reached("switched")
        moved = await service.quickly(engine.settle, home, seat, entry)
        current = chat.current()
        if was_switching and current in (entry.parent, entry.child):  # the switch is several writes; do them all
            await service.quickly(seat.switch, current or "")
        if details.get("effort") and current in (entry.parent, entry.child):
            service.gateway.restore_effort(chat.key, details["effort"])
    if moved:
        title = traits_for(chat.platform).quote(details.get("title", ""))
        task = " Your task was not started; send it again." if details.get("had_task") else ""
        text = f"🔁 Handed off: {title}\nHermes restarted just then. This chat is on the new session.{task} {_RESEND}"
        if details.get("receipt_failed"):
            text = f"🔁 Handed off earlier: {title}\nThe receipt could not be sent then. Nothing needs doing."
    elif entry.has_reached("switched"):
        return await service.quickly(entry.close)  # the chat has moved on since
    else:
        text = f"⚠️ No handoff: Hermes restarted before it was done. This chat is still on its session. {_RESEND}"
    if await service.say(chat, text):
        await service.quickly(entry.close)
