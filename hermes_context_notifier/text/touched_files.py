"""Which files the agent worked on, read from its tool calls."""

import json
import re
from collections.abc import Iterable, Iterator

from .transcript import ToolCall

_FILE_TOOLS = frozenset({"read_file", "write_file", "patch"})
_LONGEST_PATH = 300
_LONGEST_COMMAND = 4000  # past this it is a pasted script, whose words are not files touched

# Arguments may be cut short or otherwise invalid, and may hold a whole file, so only the field is parsed.
_FIELD = re.compile(r'(?<!\\)"(path|patch|command)"\s*:\s*("(?:[^"\\]++|\\.)*+")')
_PATCH_HEADER = re.compile(r"^\*\*\* ?(?:Update|Add|Delete|Move) File:(.+)", re.MULTILINE)
_HEREDOC = re.compile(r"<<-?\s*['\"]?\w[^\n]*")
_SHELL_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'";|&<>()=]+)""")
_PATH = re.compile(r"(?:[A-Za-z]:\\)?[\w~./][\w~./\\@+ -]*")
_ROOTED = re.compile(r"(?:~|\.\.?)?/[^/ ]|[A-Za-z]:\\")
_EXTENSION = re.compile(r"\w\.([A-Za-z][A-Za-z0-9]{0,7})$")
# Without a folder, `example.com` and `os.path` look like files too, so a bare name needs a known ending.
_KNOWN_EXTENSION = re.compile(
    r"c|cc|cfg|conf|cpp|cs|css|csv|db|docx|go|gz|h|html|ini|ipynb|java|jpg|jsx?|jsonl?|kt|lock|log|md|pdf|php|png|py"
    r"|rb|rs|rst|sh|sql|svg|swift|tar|tex|toml|tsx?|txt|vue|xlsx|xml|ya?ml|zip"
)


def paths_touched(tool_calls: Iterable[ToolCall]) -> list[str]:
    """The paths that Hermes' file and terminal tools were given: in order, each once, each a single line."""
    found = (path.strip() for call in tool_calls for path in _paths(call))
    return list(dict.fromkeys(path for path in found if _fit_to_list(path)))


def _paths(call: ToolCall) -> Iterator[str]:
    if call.name not in _FILE_TOOLS and call.name != "terminal":
        return
    for field, literal in _FIELD.findall(call.arguments):
        try:
            value = json.loads(literal, strict=False)
        except ValueError:
            continue
        if call.name == "terminal":
            if field == "command":
                yield from _in_command(value[:_LONGEST_COMMAND])
        elif field == "path":
            yield value
        elif field == "patch":
            for header in _PATCH_HEADER.findall(value):
                yield from header.split(" -> ")


def _in_command(command: str) -> Iterator[str]:
    if heredoc := _HEREDOC.search(command):
        command = command[: heredoc.end()]
    for groups in _SHELL_WORD.findall(command):
        word = "".join(groups).partition("::")[0]
        if not _PATH.fullmatch(word) or word.startswith(("/dev/", "/proc/")):
            continue
        rooted, extension = _ROOTED.match(word), _EXTENSION.search(word)
        if " " in word and not (rooted and extension):
            continue
        if rooted or (extension and ("/" in word or _KNOWN_EXTENSION.fullmatch(extension[1]))):
            yield word


def _fit_to_list(path: str) -> bool:
    # The zero-width non-joiner is part of Persian spelling, but is not printable.
    return 0 < len(path) <= _LONGEST_PATH and path.replace("\u200c", "").isprintable()
