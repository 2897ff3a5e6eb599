"""Enough of the Telegram Bot API for the real python-telegram-bot adapter to poll."""

import email
import email.policy
import itertools
import json
import re
import time
from urllib.parse import parse_qsl

from .chat import ADDING_BUTTONS, ALICE, DELETING, NAMES, Call, Chat, ChatService, Message
from .server import LoopbackServer

BOT_NAME = "rig_bot"
TOKEN = "4242:rig-placeholder-token"
_BOT = {
    "id": 4242,
    "is_bot": True,
    "first_name": "Rig",
    "username": BOT_NAME,
    "has_topics_enabled": True,
    "allows_users_to_create_topics": True,
}


def dm(user=ALICE, thread=None):
    return Chat(user, user, thread)


def group(number=1, user=ALICE):
    return Chat(-1001000000000 - number, user)


def topic(thread, number=1, user=ALICE):
    return Chat(-1002000000000 - number, user, thread)


class _ApiError(Exception):
    pass


def _parse(content_type, body):
    if content_type.startswith("application/json"):
        return json.loads(body or b"{}")
    if not content_type.startswith("multipart/"):
        return dict(parse_qsl(body.decode(), keep_blank_values=True))
    form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
    params = {}
    for part in form.iter_parts():
        data, filename = part.get_payload(decode=True), part.get_filename()
        params[part.get_param("name", header="content-disposition")] = (filename, data) if filename else data.decode()
    return params


def _texts(params):
    raw = params.get("text", params.get("caption", ""))
    text = re.sub(r"\\(.)", r"\1", raw) if params.get("parse_mode") == "MarkdownV2" else raw
    if len(text.encode("utf-16-le")) // 2 > 4096:
        raise _ApiError(400, "Bad Request: message is too long")
    return raw, text


def _chat_json(chat_id):
    if chat_id > 0:
        return {"id": chat_id, "type": "private", "first_name": NAMES.get(chat_id, "User")}
    return {"id": chat_id, "type": "supergroup", "title": "Rig group", "is_forum": chat_id < -1002000000000}


def _user_json(user):
    return {"id": user, "is_bot": False, "first_name": NAMES.get(user, "User")}


def _buttons(params):
    rows = json.loads(params.get("reply_markup") or "{}").get("inline_keyboard", [])
    return {button["text"]: button.get("callback_data") for row in rows for button in row}


def _message_json(message):
    return {
        "message_id": message.id,
        "date": int(message.time),
        "from": _BOT,
        "chat": _chat_json(message.chat_id),
        "text": message.text,
    }


class TelegramServer(ChatService, LoopbackServer):
    def __init__(self, platform="telegram"):
        self.platform = platform  # a second bot needs a name of its own in the rig
        self._updates, self._injected = [], {}
        self._is_new = True
        self._update_ids = itertools.count(1)
        self._ids = itertools.count(100)
        super().__init__()

    def config(self):
        # A non-empty fallback_ips skips Hermes' DNS-over-HTTPS discovery. This one is a
        # documentation-only address, and the fallback transport is off (see env).
        extra = {"base_url": self.url + "/bot", "fallback_ips": ["233.252.0.1"]}
        return {"platforms": {"telegram": {"enabled": True, "extra": extra}}}

    def env(self, allowed):
        return {
            "TELEGRAM_BOT_TOKEN": f"{TOKEN}-{self.platform}",
            "TELEGRAM_HOME_CHANNEL": "999",
            "TELEGRAM_ALLOWED_USERS": ",".join(map(str, allowed)) or None,
            "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "1",
            "HERMES_TELEGRAM_TEXT_BATCH_DELAY_SECONDS": "0.08",
        }

    def inject(self, chat, text, reply_to=None, photo=None):
        def units(s):
            return len(s.encode("utf-16-le")) // 2

        entities = [
            {
                "type": "bot_command" if m[0][0] == "/" else "mention",
                "offset": units(text[: m.start()]),
                "length": units(m[0]),
            }
            for m in re.finditer(r"(?<!\S)(/\w+(@\w+)?|@\w+)", text)
        ]
        with self._lock:
            number = next(self._ids)
            message = {
                "message_id": number,
                "date": int(time.time()),
                "text": text,
                "entities": entities,
                "chat": _chat_json(chat.id),
                "from": _user_json(chat.user),
            }
            if chat.thread:
                message.update(message_thread_id=chat.thread, is_topic_message=True)
            if photo:  # a path, as a Bot API server on the same machine gives
                sizes = [{"file_id": str(photo), "file_unique_id": str(number), "width": 1, "height": 1}]
                message.update(photo=sizes, caption=message.pop("text"), caption_entities=message.pop("entities"))
            if reply_to:
                message["reply_to_message"] = _message_json(reply_to)
            self._injected[number] = message
            self._queue(message=message)
        return number

    def deliver_again(self, number):
        """As after a reconnect: the same message, in a new update."""
        with self._lock:
            self._queue(message=self._injected[number])

    def tap(self, chat, message, button_id):
        query = {"id": f"{chat.user}-{next(self._ids)}", "from": _user_json(chat.user), "chat_instance": "rig"}
        with self._lock:
            self._queue(callback_query={**query, "message": _message_json(message), "data": button_id})

    def _queue(self, **update):
        self._updates.append({"update_id": next(self._update_ids), **update})
        self.last_activity = time.time()
        self._lock.notify_all()

    def serve(self, http, body):
        method = http.path.rsplit("/", 1)[-1]
        params = _parse(http.headers.get("Content-Type", ""), body)
        if method == "getUpdates":
            return http.send_json({"ok": True, "result": self._poll(params)})
        call = Call(time.time(), method, params)
        with self._lock:
            self.calls.append(call)
            if method != "sendChatAction":
                self.last_activity = call.time
            try:
                answer = {"ok": True, "result": self._call(method, params)}
            except _ApiError as error:
                call.status, description = error.args
                answer = {"ok": False, "error_code": call.status, "description": description}
                if call.status == 429:
                    answer["parameters"] = {"retry_after": 1}
        http.send_json(answer, call.status)

    def _poll(self, params):
        offset = int(params.get("offset") or 0)
        with self._lock:
            self._updates = [u for u in self._updates if u["update_id"] >= offset]
            # An adapter counts as listening once a poll has returned, so its first one is short.
            longest, self._is_new = 0.05 if self._is_new else 3, False
            self._lock.wait_for(lambda: self._updates, min(float(params.get("timeout") or 0), longest))
            self.connections += 1
            return list(self._updates)

    def _call(self, method, params):
        if method == "getMe":
            self._is_new = True
            return _BOT
        if method == "getWebhookInfo":
            return {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
        if method == "getChat":
            gifts = dict.fromkeys(
                ("unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels"),
                False,
            )
            return {
                **_chat_json(int(params["chat_id"])),
                "accent_color_id": 0,
                "max_reaction_count": 1,
                "accepted_gift_types": gifts,
            }
        if method == "getFile":
            return {"file_id": params["file_id"], "file_unique_id": "file", "file_path": params["file_id"]}
        if method == "createForumTopic":
            return {"message_thread_id": next(self._ids), "name": params["name"], "icon_color": 0}
        if method == "deleteWebhook" and str(params.get("drop_pending_updates")).lower() == "true":
            self._updates.clear()
        if method == "deleteMessage":
            self._check(DELETING)
            self._find(params).deleted = True
        if method == "answerCallbackQuery" and params.get("text"):
            self.told.append((int(params["callback_query_id"].split("-")[0]), params["text"]))
        if method == "editMessageReplyMarkup":
            self._check(ADDING_BUTTONS)
            if any(len(data.encode()) > 64 for data in _buttons(params).values()):
                raise _ApiError(400, "Bad Request: BUTTON_DATA_INVALID")
            self._find(params).buttons = _buttons(params)
        if method not in ("sendMessage", "sendDocument", "editMessageText"):
            return True

        raw, text = _texts(params)
        self._check(text)
        if method == "editMessageText":
            message = self._find(params)
            message.raw, message.text, message.buttons = raw, text, _buttons(params)
            message.edits.append((time.time(), text))
        else:
            thread = params.get("message_thread_id") or params.get("direct_messages_topic_id")
            message = Message(
                next(self._ids),
                int(params["chat_id"]),
                int(thread) if thread else None,
                time.time(),
                raw,
                text,
                params,
                document=params.get("document"),
            )
            self.sent.append(message)
        return _message_json(message)

    def _check(self, text):
        if status := self._refusal(text):
            raise _ApiError(status, "Too Many Requests" if status == 429 else "Bad Request: refused by the rig")

    def _find(self, params):
        for message in self.sent:
            if (message.chat_id, message.id) == (
                int(params["chat_id"]),
                int(params["message_id"]),
            ) and not message.deleted:
                return message
        raise _ApiError(400, "Bad Request: message not found")
