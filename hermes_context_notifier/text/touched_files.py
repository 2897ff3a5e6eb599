"""Which files the agent worked on, read from its tool calls."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from .transcript import ToolCall

_FILE_TOOLS = frozenset({"read_file", "write_file", "patch"})
_LONGEST_PATH = 300
LONGEST_COMMAND = 4000  # past this it is a pasted script, whose words are not files touched

# Arguments may be cut short or otherwise invalid, and may hold a whole file, so only the field is parsed.
_FIELD = re.compile(r'(?<!\\)"(path|patch|command)"\s*:\s*("(?:[^"\\]++|\\.)*+")')
_PATCH_HEADER = re.compile(r"^\*\*\* ?(?:Update|Add|Delete|Move) File:(.+)", re.MULTILINE)
_HEREDOC = re.compile(r"""<<-?\s*['"]?(?P<tag>\w+)['"]?(?P<rest>[^\n]*).*?(?:\n[ \t]*+(?P=tag)\b|\Z)""", re.S)
_SHELL_WORD = re.compile(
    r"""\d?>&\d|\\\n|#.*|(?P<into>[\d&]?>>?)|(?P<end>[;|&()`\n])"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*+"|[^\s'";|&<>()`])++)"""
)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_BEFORE_PROGRAM = re.compile(
    r"(?s)\w+=.*|-.*|\d+[smh]?|sudo|env|time|timeout|nice|nohup|exec|xargs|if|then|else|do|[{!]"
)
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,3}i|--in-place")
_PATH = re.compile(r"(?:[A-Za-z]:\\)?[\w~./][\w~./\\@+ -]*")
_ROOTED = re.compile(r"(?:~|\.\.?)?/[^/ ]|[A-Za-z]:\\")
_EXTENSION = re.compile(r"\w\.([A-Za-z][A-Za-z0-9]{0,7})$")
# Without a folder, `example.com` and `os.path` look like files too, so a bare name needs a known ending.
KNOWN_EXTENSION = re.compile(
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
                yield from paths_named(value)
        elif field == "path":
            yield value
        elif field == "patch":
            for header in _PATCH_HEADER.findall(value):
                yield from header.split(" -> ")


def simple_commands(command: str) -> list[list[str]]:
    """The words of each simple command in a shell line, from its program on. A redirection is the word `>`."""
    command = _HEREDOC.sub(r"\g<rest>\n", command)[:LONGEST_COMMAND]
    commands: list[list[str]] = [[]]
    for found in _SHELL_WORD.finditer(command):
        word = _QUOTED.sub(r"\1\2", found["word"] or "")
        if found["end"]:
            commands.append([])
        elif found["into"]:
            commands[-1].append(">")
        elif found["word"] and (commands[-1] or not _BEFORE_PROGRAM.fullmatch(word)):
            commands[-1].append(word)
    return [words for words in commands if words]


def paths_named(command: str) -> list[str]:
    """The paths that a shell line gives to its programs."""
    words = (word for words in simple_commands(command) if words[0] != "cd" for word in words[1:])
    return [path for word in words if _is_path(path := word.partition("::")[0].rpartition("=")[2])]


def paths_written(command: str) -> list[str]:
    """The paths that a shell line plainly writes, moves or removes."""
    paths = []
    for program, *words in simple_commands(command):
        paths += [
            word for before, word in pairwise([program, *words]) if before == ">" and not word.startswith("/dev/")
        ]
        operands = [word for word in takewhile(">".__ne__, words) if not word.startswith("-")]
        if program in ("rm", "mv", "touch", "tee") or (program == "git" and operands[:1] in (["rm"], ["mv"])):
            paths += operands[program == "git" :]
        elif program == "cp":
            paths += operands[-1:]
        elif program in ("sed", "perl") and any(_IN_PLACE.match(word) for word in words):
            paths += filter(_is_path, operands)
    return [path for path in paths if _PATH.fullmatch(path) and not path.startswith("/dev/")]


def is_file_name(word: str) -> bool:
    """Whether `word` has an ending that files commonly have."""
    return bool((extension := _EXTENSION.search(word)) and KNOWN_EXTENSION.fullmatch(extension[1]))


def _is_path(word: str) -> bool:
    if not _PATH.fullmatch(word) or word.startswith(("/dev/", "/proc/")):
        return False
    rooted, extension = _ROOTED.match(word), _EXTENSION.search(word)
    if " " in word:
        return bool(rooted and extension)
    return bool(rooted or (extension and "/" in word) or is_file_name(word))


def _fit_to_list(path: str) -> bool:
    # The zero-width non-joiner is part of Persian spelling, but is not printable.
    return 0 < len(path) <= _LONGEST_PATH and path.replace("\u200c", "").isprintable()
