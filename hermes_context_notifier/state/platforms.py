"""What differs between chat platforms. Having a file in `platforms/` puts a platform on the allowlist."""

import functools
import html
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..base.files import read_yaml
from ..base.text import printable

_PACKAGE = Path(__file__).parents[1]
_FOLDER = next(
    (folder for folder in (_PACKAGE / "platforms", _PACKAGE.parent / "platforms") if folder.is_dir()), _PACKAGE
)

_INVISIBLE = re.compile(r"[\u200b\u2060\u2063\ufeff]")  # an adapter that strips these could rejoin a link
# A zero-width space at these places stops a mention or a link from being recognised.
_BREAK_AFTER = re.compile(r"@|:(?=//)|(?<=www)(?=\.)|<(?=[!#@])|\](?=\()", re.IGNORECASE)
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]#]")
_LOOKALIKES = str.maketrans("*`~<@\\", "∗ˋ∼‹＠⧵")
_EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")  # not the underscores inside snake_case
_LINK = re.compile(r":(?=//)|(?<=www)\.", re.IGNORECASE)
_ENTITY = re.compile(r"&(?=#?\w+;)")  # Markdown would turn &#64; into @
_WORD_START = re.compile(r"(?<![^\W_])[^\W_](?=[^\W_])")  # never before an underscore, which would open emphasis


class PlatformTraits(BaseModel):
    """AGENTS.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    allowlisted: bool = True
    quoting: Literal["code", "backslash", "lookalike"] = "lookalike"
    entities: bool = False
    names_ping: bool = False
    line_break: str = "\n"
    max_length: int = Field(default=1500, ge=200)
    attachments: bool = False
    reply: Literal["never", "in_threads", "always"] = "never"
    mention: Literal["never", "outside_threads", "in_groups"] = "never"
    threads_are_sessions: Literal["never", "in_groups", "always"] = "never"
    quotes_open_threads: bool = False
    edits: bool = False
    edit_minutes: int | None = Field(default=None, ge=1)
    deletes: bool = False
    buttons: bool = False
    metadata: dict[str, bool] = {}
    silent_metadata: dict[str, bool] = {}

    def quote(self, text: str) -> str:
        """`text` on one line, such that it pings nobody, previews nothing and formats nothing."""
        text = printable(_INVISIBLE.sub("", text))
        if self.quoting == "lookalike":
            text = _LINK.sub(r"[\g<0>]", _EMPHASIS.sub("＿", text.translate(_LOOKALIKES))).replace("](", "] (")
            text = _ENTITY.sub("＆", text)
        else:
            text = _BREAK_AFTER.sub("\\g<0>\u200b", text)
        if self.names_ping:
            text = _WORD_START.sub("\\g<0>\u2060", text)
        if self.entities:
            text = html.escape(text, quote=False)
        if self.quoting == "code":
            return "`" + text.replace("`", "'") + "`" if text else ""
        return "“" + (_MARKDOWN.sub(r"\\\g<0>", text) if self.quoting == "backslash" else text) + "”"


@functools.cache
def allowlist() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


@functools.lru_cache(maxsize=64)
def traits_for(platform: str) -> PlatformTraits:
    if platform not in allowlist():
        return PlatformTraits(allowlisted=False)
    return PlatformTraits.model_validate(read_yaml(_FOLDER / f"{platform}.yaml"))
