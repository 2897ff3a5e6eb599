"""One conversation in the running gateway: its incoming messages, writing to it, its session and its turns."""

import asyncio
import contextlib
import contextvars
import dataclasses
import functools
import html
import inspect
import logging
import re
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ..base.errors import Refusal
from . import current_home, database, imported, located, private, work_state
from .agent import Agent
from .content import split_thread_context
from .native import Button, Sent, messages_of, outcome
from .sessions import SessionWriter, open_database

log = logging.getLogger(__name__)

_POLL = 0.1
_CONTEXT_FIELDS = (
    *("reply_to_message_id", "reply_to_text", "reply_to_author_id", "reply_to_author_name", "reply_to_is_own_message"),
    *("channel_prompt", "channel_context", "auto_skill"),
)
_SLACK_LINK = re.compile(r"<((?:https?|mailto):[^|>\s]{1,2000})(?:\|([^>\n]{1,2000}))?>")
_SLACK_MENTION = re.compile(r"<@\w{1,64}>")
_ATTRIBUTION = re.compile(r"\[([^\]\n|]{1,100})\|([^\]\n]{1,100})\]\n")  # Telegram's observed groups
_GOAL_STEP = "[Continuing toward your standing goal"


class Incoming:
    """An adapter's event, before Hermes has authorised it. `event` and `source` are for `host` alone."""

    def __init__(self, event: Any, source: Any = None) -> None:
        self.event, self.source = event, source or event.source

    @property
    def platform(self) -> str:
        return str(self.source.platform.value)

    @property
    def message_id(self) -> str | None:
        return self.event.message_id or None

    @property
    def author(self) -> tuple[str, str]:
        """The sender's name and id. In a group that Hermes only observes, the adapter puts them in the text."""
        named = None if self.source.user_id else _ATTRIBUTION.match(self.text)
        return (named[1], named[2]) if named else (str(self.source.user_name or ""), str(self.source.user_id or ""))

    @property
    def sent_at(self) -> float:
        """The time under which Hermes stores it."""
        return float(self.event.timestamp.timestamp())

    @property
    def in_thread(self) -> bool:
        return bool(self.source.thread_id)

    @property
    def is_internal(self) -> bool:
        """Whether Hermes made it, to report background work."""
        return bool(self.event.internal)

    @property
    def is_slash_command(self) -> bool:
        return bool(self.event.is_command())

    @property
    def turns_taken_back(self) -> int:
        """How many turns it would take back, as Hermes' `/undo` or `/retry`."""
        command, count = self.event.get_command(), self.event.get_command_args().split()[:1]
        if command == "undo" and count:
            return max(1, int(count[0][:9])) if re.fullmatch(r"[+-]?\d+", count[0]) else 0
        return int(command in ("undo", "retry"))

    def undo_only(self, turns: int) -> None:
        """Make an `/undo` take back this many turns."""
        self.event.text = f"/undo {turns}"

    @property
    def is_goal_step(self) -> bool:
        """Whether it is the prompt with which Hermes starts the next step of a /goal."""
        return not self.event.message_id and (self.event.text or "").startswith(_GOAL_STEP)

    @property
    def typed_text(self) -> str:
        """What the person typed. Empty with a picture or a file: its caption is about that, and is never a command."""
        event = self.event
        if event.message_type.value not in ("text", "command"):
            return ""
        raw = event.raw_message
        if self.platform == "slack" and isinstance(raw, dict) and "command" not in raw:
            # On 0.19 the event's text has thread history before it, and is doubled if it holds a link or a quote.
            return html.unescape(_SLACK_LINK.sub(lambda link: link[2] or link[1], str(raw.get("text") or "")))
        text = split_thread_context(event.text or "")[1]
        attribution = _ATTRIBUTION.match(text)
        return text[attribution.end() :] if attribution else text

    @property
    def is_only_text(self) -> bool:
        """False if it has an attachment, or brings a channel's prompt or skills."""
        event = self.event
        has_more = event.media_urls or event.channel_prompt or event.auto_skill
        return not has_more and event.message_type.value in ("text", "command")

    @property
    def text(self) -> str:
        """The text as Hermes will get it."""
        return str(self.event.text or "")

    @property
    def quoted_text(self) -> str:
        """The text of the message that it replies to."""
        return str(self.event.reply_to_text or "")

    def is_same(self, other: "Incoming") -> bool:
        """Whether both are one message. Hermes may copy an event on its way."""
        return self.event is other.event or (self.message_id, self.text) == (other.message_id, other.text)

    def unjoined(self) -> "tuple[Incoming, Incoming] | None":
        """Where Hermes has joined later messages to one whose end can be told: that message, and the others."""
        event, raw = self.event, self.event.raw_message
        own = raw.get("text") if isinstance(raw, dict) else getattr(raw, "text", None) or getattr(raw, "content", None)
        if not isinstance(own, str) or ("\n" in own.strip() and self.platform != "slack"):
            return None
        length = _SLACK_MENTION.sub("", own).strip().count("\n") + 1  # the adapter takes the bot's name out
        rest = "\n".join(split_thread_context(self.text)[1].split("\n")[length:])
        if not rest.strip():
            return None
        first = self.text.removesuffix(f"\n{rest}")
        others = dataclasses.replace(event, text=rest, raw_message=None)
        return Incoming(dataclasses.replace(event, text=first)), Incoming(others)

    def name_in_source(self) -> None:
        """Put the message's id where a turn's hooks look for it, which not every adapter does."""
        self.event.source.message_id = self.event.source.message_id or self.event.message_id

    def filter_text(self, keep: Callable[[str], str]) -> None:
        """Pass the message's own text through `keep`."""
        event, raw = self.event, self.event.raw_message
        event.text = event.text and keep(event.text)
        if isinstance(raw, dict) and isinstance(raw.get("text"), str):
            raw["text"] = keep(raw["text"])

    def filter_quoted(self, keep: Callable[[str], str]) -> None:
        """Pass what the message quotes, and the history that came with it, through `keep`."""
        event = self.event
        for field in ("reply_to_text", "channel_context"):
            quoted = getattr(event, field, None)
            if quoted and (kept := keep(quoted)) != quoted:
                setattr(event, field, kept.strip() or None)
        history = split_thread_context(event.text or "")[0]
        if history and (kept := keep(history)) != history:
            event.text = kept + event.text[len(history) :]


class Chat:
    """A conversation as seen from one message in it. `turns` runs and waits for turns; `session` moves it."""

    def __init__(self, runner: Any, adapter: Any, source: Any, key: str, home: Path, anchor: str | None) -> None:
        self._runner, self._adapter, self.source = runner, adapter, source
        self.key, self.home = key, home
        self.anchor = anchor  # the message being answered; some threads are reached only by replying to one
        self.platform = str(source.platform.value)
        # Hermes calls Slack's group chats "dm" too. Their ids are those of a channel or a group.
        is_group = self.platform == "slack" and str(source.chat_id).startswith(("C", "G"))
        self.is_direct = source.chat_type == "dm" and not is_group
        self.in_thread = bool(source.thread_id)
        self.sender = str(source.user_name or "")
        self.turns = ChatTurns(runner, adapter, source, key, anchor)
        self.session = ChatSession(runner, source, key, home)

    @property
    def opens_thread(self) -> bool:
        """Whether the message is a top-level one for which Hermes starts a thread, and so a session."""
        return self.in_thread and self.source.thread_id == self.anchor

    @property
    def is_connected(self) -> bool:
        return bool(self._adapter.is_connected)

    @property
    def can_be_silent(self) -> bool:
        """Whether the adapter, as it is set up, can send a message that notifies nobody."""
        return messages_of(self._adapter).can_be_silent

    @property
    def place(self) -> str:
        """The bot and the chat within which a message's id holds."""
        return f"{messages_of(self._adapter).account}:{self.source.chat_id}"

    def address(self) -> dict[str, Any]:
        """JSON from which `Gateway.chat_at` finds the conversation again."""
        return {"source": self.source.to_dict(), "anchor": self.anchor}

    def access(self) -> Literal["allowed", "restricted", "stranger"]:
        """Whether Hermes would let the sender run `/new` here. With no way to ask, it would not."""
        authorised, denial = private.find(self._runner, "authorise"), private.find(self._runner, "slash_access")
        if not authorised or not denial or not authorised(self.source):
            return "stranger"
        return "allowed" if denial(self.source, "new") is None else "restricted"

    async def try_moving(self, run: Callable[[Callable[[], None]], Awaitable[None]]) -> None:
        """Raise unless a handoff's command, pause and switch work, tried on a conversation that nobody has.

        `run` calls what blocks.
        """
        runner, nobody = self._runner, dataclasses.replace(self.source, chat_id="0", user_id="0", thread_id=None)
        if not all(private.find(runner, need) for need in ("key", "authorise", "slash_access")):
            raise Refusal.of("cannot_move")
        self.access()
        key = f"{private.find(runner, 'key')(self.source)}:trial"
        session = Chat(runner, self._adapter, self.source, key, self.home, None).session

        def switch() -> None:
            session.effort_override()
            try:
                session.switch("trial")
            except Refusal as refusal:
                if getattr(refusal.args[0], "key", "") != "refusal.no_session_for_chat":  # right, for that key
                    raise
            private.find(runner, "evict")(key)

        async with ChatTurns(runner, self._adapter, nobody, key, None).exclusive():
            await run(switch)

    def is_admin(self, user_id: str) -> bool:
        """Whether Hermes' settings list the user as an admin here. As for `/resume --all`, without a list nobody is."""
        policy = imported("gateway.slash_access").policy_for_source(self._runner.config, self.source)
        return bool(policy.enabled and policy.is_admin(user_id))

    def names_the_bot(self, mention: str) -> bool:
        """False only where the adapter knows its own name, and `mention` is someone else."""
        adapter = self._adapter
        known = (
            getattr(private.find(adapter, "telegram_bot"), "username", None),
            getattr(getattr(private.find(adapter, "client"), "user", None), "id", None),
            private.find(adapter, "bot_id"),
            private.find(adapter, "bot_name"),
            *private.find(adapter, "bot_ids", {}).values(),
        )
        names = {str(name).casefold() for name in known if name}
        return not names or mention.casefold() in names

    async def send(self, text: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Send straight through the adapter, so that nothing in `text` is taken for a file to upload."""
        return await outcome(self._adapter.send(self.source.chat_id, text, **self._routing(extra, as_reply)))

    async def send_silently(self, text: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Like `send`, where `can_be_silent`."""
        return await outcome(
            messages_of(self._adapter).send_silently(self.source, text, self._routing(extra, as_reply))
        )

    async def edit(self, message_id: str, text: str) -> Sent:
        """Give a message of ours another text, and no buttons."""
        return await outcome(messages_of(self._adapter).edit(self.source, message_id, text))

    async def delete(self, message_id: str) -> Sent:
        """Delete a message of ours."""
        return await outcome(messages_of(self._adapter).delete(self.source, message_id))

    async def add_buttons(self, message_id: str, text: str, buttons: Sequence[Button]) -> Sent:
        """Put buttons under a message of ours, whose text is `text`."""
        return await outcome(messages_of(self._adapter).add_buttons(self.source, message_id, text, buttons))

    async def send_file(self, path: Path, name: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Send `path` as an attachment called `name`."""
        routing = self._routing(extra, as_reply)
        return await outcome(self._adapter.send_document(self.source.chat_id, str(path), file_name=name, **routing))

    def _routing(self, extra: Mapping[str, Any], as_reply: bool) -> dict[str, Any]:
        thread = private.find(self._runner, "thread")
        metadata = {**((thread(self.source, self.anchor) if thread else None) or {}), **extra}
        return {"reply_to": self.anchor if as_reply else None, "metadata": metadata}


class ChatSession:
    """The session of one conversation, with the choices that Hermes keeps beside it. A handoff moves it."""

    def __init__(self, runner: Any, source: Any, key: str, home: Path) -> None:
        self._runner, self._source, self._key, self._home = runner, source, key, home
        self.recovered_model: Mapping[str, Any] | None = None  # a /model choice that a crash may have lost

    def current(self) -> str | None:
        session_id: str | None = self._runner.session_store.peek_session_id(self._key)
        return session_id

    def current_or_new(self) -> str:
        """A chat that has had no turn is given a session, since only then can Hermes switch it. Blocks."""
        return self.current() or str(self._runner.session_store.get_or_create_session(self._source).session_id)

    def writer(self) -> SessionWriter:
        """Hermes' open database. Refuses if this Hermes gives no way to move the chat."""
        store, source = self._runner.session_store, self._source
        in_dm_topic = source.platform.value == "telegram" and source.chat_type == "dm" and source.thread_id
        needs = ("evict", "topic") if in_dm_topic else ("evict",)
        if not private.find(store, "switch") or not all(private.find(self._runner, need) for need in needs):
            raise Refusal.of("cannot_move")
        return SessionWriter(open_database(self._home, store, "database"))

    def live_work(self) -> work_state.LiveWork:
        return work_state.read(self.current() or "", self._key, agent_of(self._runner, self._key))

    def model_override(self) -> dict[str, Any] | None:
        override: dict[str, Any] | None = self._runner.session_store.get_model_override(self._key)
        return override

    def effort_override(self) -> dict[str, Any] | None:
        found = private.find(self._runner, "effort")
        if callable(found):
            override = getattr(getattr(found(self._key), "conversation", None), "reasoning_override", None)
        else:
            override = found.get(self._key) if found is not None else None
        return dict(override) if override else None

    def switch(self, session_id: str) -> None:
        """Point the chat at a stored session, as `/resume` does, but keep its model and effort. Blocks."""
        runner, key, writer, left = self._runner, self._key, self.writer(), self.current()
        writer.require_writable()
        model, agent = self.model_override() or self.recovered_model, agent_of(runner, key)
        if has_queue(runner) and private.find(runner, "queue_running")(key):  # Hermes' own reports pass no hook
            raise Refusal.of("written_meanwhile")
        switch = private.find(runner.session_store, "switch")
        as_resume = dict.fromkeys({"preserve_prompt_pin"} & inspect.signature(switch).parameters.keys(), False)
        entry = switch(key, session_id, **as_resume)
        if entry is None:
            raise Refusal.of("no_session_for_chat")
        entry.is_fresh_reset = True  # so that the chat's own skills load again
        if model:
            runner.session_store.set_model_override(key, dict(model))
        if bind_topic := private.find(runner, "topic"):
            bind_topic(self._source, entry, reason="handoff")
        private.find(runner, "evict")(key)
        if clear_approvals := private.find(runner, "approvals"):
            clear_approvals(key)
        routes = writer.path
        if located("persistence_assembly"):  # then the home that the gateway started in has every profile's routes
            routes = launch_home() / routes.name
        with database.reading(routes) as reader:  # Hermes swallows a failed write of its routing
            if reader.routed_session(key) not in (None, session_id):
                raise Refusal.of("move_not_saved")
        if left and left != session_id and work_state.has_had_processes(key):
            writer.keep_results_coming(left)
        if agent and left and agent.session_id == left != session_id:
            end = functools.partial(contextvars.copy_context().run, _end_memory_session, agent, writer, left)
            threading.Thread(target=end, name="context-notifier-memory", daemon=True).start()


class ChatTurns:
    """The turns of one conversation. All of it runs on the gateway's event loop."""

    def __init__(self, runner: Any, adapter: Any, source: Any, key: str, anchor: str | None) -> None:
        self._runner, self._adapter, self._source, self._key, self._anchor = runner, adapter, source, key, anchor

    async def deliver(self, incoming: Incoming) -> None:
        """Give Hermes a message, and return once it has taken it up."""
        # Our task may descend from a queued turn, in whose context Hermes would neither offer nor queue the message.
        taking = self._adapter.handle_message(incoming.event)
        await (asyncio.create_task(taking, context=contextvars.Context()) if has_queue(self._runner) else taking)

    def rebuild(self, text: str, quoted_text: str) -> Incoming:
        """The message that this conversation was reached from, for when a restart has lost its event."""
        events = imported("gateway.platforms.event" if located("gateway.platforms.event") else "gateway.platforms.base")
        event = events.MessageEvent(text=text, source=self._source, message_id=self._anchor)
        if quoted_text:
            event.reply_to_message_id, event.reply_to_text = self._anchor, quoted_text
        return Incoming(event)

    def task_message(self, text: str, asked_in: Incoming | None) -> Incoming:
        """A message that starts a turn on `text`, which stays text even if it starts with a slash.

        It has what came with the message `asked_in`: what that replies to, and the channel's prompt and skills.
        """
        incoming = self.rebuild(text, "")
        for name in _CONTEXT_FIELDS if asked_in else ():
            if value := getattr(asked_in and asked_in.event, name, None):
                setattr(incoming.event, name, value)
        incoming.event.internal = True
        if incoming.is_slash_command:
            incoming.event.text = f"Task: {text}"
        return incoming

    @property
    def _adapter_key(self) -> str:
        """With multiplexed profiles on 0.19, the adapter does not use the gateway's key."""
        if own := private.find(self._adapter, "adapter_key"):
            return str(own(self._source))
        extra = self._adapter.config.extra
        return str(
            imported("gateway.session").build_session_key(
                self._source,
                group_sessions_per_user=extra.get("group_sessions_per_user", True),
                thread_sessions_per_user=extra.get("thread_sessions_per_user", False),
            )
        )

    def _own(self, need: str) -> Any:
        return (private.find(self._adapter, need) or {}).get(self._adapter_key)

    @property
    def current(self) -> asyncio.Task[Any] | None:
        """The task that runs the present turn and delivers its reply."""
        task: asyncio.Task[Any] | None = self._own("tasks")
        return task

    @property
    def busy(self) -> bool:
        task = self.current
        if self._own("guards") is not None and not (task and task.done()):
            return True
        # Where turns pass a durable queue, one can run that no adapter waits for.
        is_running = private.find(self._runner, "session_running")
        return bool(is_running and is_running(self._key))

    @property
    def is_known_idle(self) -> bool:
        return private.find(self._adapter, "guards") is not None and not self.busy

    def after_delivery(self, callback: Callable[[], None]) -> None:
        """Chain `callback` behind Hermes' own work for this turn, where that is safe."""
        generation = private.find(self._own("guards"), "guard_generation")
        if generation is None and (current := private.find(self._runner, "generation")):
            generation = current(self._key)
        # Without the turn's generation we would stop Hermes' own callback from firing. Under a key
        # that is not the gateway's there is neither.
        register = getattr(self._adapter, "register_post_delivery_callback", None)
        if register and (generation is not None or self._adapter_key != self._key):
            register(self._adapter_key, callback, generation=generation)

    async def until_idle(self) -> None:
        """Wait until no turn runs."""
        while self.busy:
            task = self.current
            await (asyncio.wait([task], timeout=1) if task and not task.done() else asyncio.sleep(_POLL))

    @contextlib.asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Wait for the turn to end, then hold the adapter's guard so that no other can start.

        With a durable queue the guard keeps nothing out. There the caller holds messages back in the dispatch hook.
        """
        guards, is_queued = private.find(self._adapter, "guards"), has_queue(self._runner)
        needed = private.find(self._runner, "queue_running") if is_queued else private.find(self._adapter, "queued")
        if guards is None or needed is None:
            raise Refusal.of("cannot_pause")
        await self.until_idle()
        if is_queued:
            yield
            return
        key = self._adapter_key
        (private.find(self._adapter, "tasks") or {}).pop(key, None)  # a finished one would mark our guard stale
        guard = guards[key] = asyncio.Event()
        try:
            yield
        finally:
            if guards.get(key) is guard:
                await private.find(self._adapter, "queued")(key, guard)

    def awaits_answer(self) -> bool:
        """Whether the running turn has asked the user something, and waits for the reply."""
        approval, clarify = private.module("tools.approval"), private.module("tools.clarify_gateway")
        if approval and approval.has_blocking_approval(self._key):
            return True
        return bool(clarify and clarify.get_pending_for_session(self._key, include_choice_prompts=True))

    def has_delegations(self) -> bool:
        """Whether background work runs whose result Hermes would drop if this session ended now."""
        delegation = private.module("tools.async_delegation")
        records = delegation.list_async_delegations() if delegation else []
        live = ("running", "stalling", "finalizing")
        return any(record.get("session_key") == self._key and record.get("status") in live for record in records)


def _end_memory_session(agent: Agent, writer: SessionWriter, session_id: str) -> None:
    try:
        agent.end_memory_session(writer.transcript(session_id))
    except Exception as error:  # a provider's own, whose message may quote the chat
        log.warning("The memory provider's end-of-session step failed: %s", type(error).__name__)


def has_queue(runner: Any) -> bool:
    """Whether turns pass a durable queue. Then the dispatch hook hears messages while the agent works, too."""
    return getattr(runner, "session_authority", None) is not None


def launch_home() -> Path:
    """The home that this process was started in, whatever profile this thread acts for."""
    return contextvars.Context().run(current_home)


def agent_of(runner: Any, key: str) -> Agent | None:
    """The conversation's own agent. On 0.19 a turn has begun before the gateway lists its agent as running."""
    agents = private.find(runner, "agent")
    found = agents(key) if callable(agents) else agents.get(key) if agents else None
    return Agent(found[0] if isinstance(found, tuple) else found) if found else None
