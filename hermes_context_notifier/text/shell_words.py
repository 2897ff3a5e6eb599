"""Finds the programs that a shell line runs, behind their launchers. Nothing here runs one."""

import re
import shlex
from collections.abc import Iterator

from .touched_files import simple_commands

SPACE = "␣"  # stands for a space inside quotes, so that a quoted text stays one word
_LAUNCHER = re.compile(
    r"(?:(?:(?:npx|bunx|uvx|pipx run|(?:uv|poetry|pdm|hatch|pipenv|mise|conda) run(?= .)"
    r"|(?:bundle|pnpm|npm|yarn)(?: (?:--filter|-F|-C) \S+)? (?:exec|dlx)) "
    r"(?:(?:--(?:with[\w-]*|from|extra|group|python|env-file|directory|project|package|name)|-[pn]) (?!-)\S+ |-\S+ )*"
    r"|(?:python[\d.]* (?:-[A-Za-ln-z] )*|coverage run )-m ))*"
)
_PLACE = re.compile(r"(?<!\S)(?:--(?:directory|project|package|filter)|-[FC])[ =](\S+)")
_VALUE = r"(?:-[efpuvwniclo]|--(?:env(?:-file)?|file|user|volume|workdir|name|namespace|network|profile)) (?!-)\S+ "
_ELSEWHERE = re.compile(
    rf"(?:(?:docker|podman|kubectl)(?:[ -]compose)? (?:{_VALUE})*(?:exec|run) (?:-i |{_VALUE}|-\S+ )*+"
    rf"|ssh (?:{_VALUE}|-\S+ )*+)(\S+) (?:(?:{_VALUE})*-- )?|(?:ba|z)?sh -l?c "
)
_REHEARSAL = re.compile(
    r".* (?:--(?:help|dry-?run(?!=(?:none|false))|what-?if|simulate|validate-only)(?=[ =]|$)|-h$)|\S+ help\b"
    r"|(?:make|just|ninja|git push)(?: \S+)* -n(?= |$)"
)


def programs(command: str) -> list[str]:
    """Each simple command in a shell line, without its redirections, its program's folder or a launcher."""
    return [line.replace(SPACE, " ") for _, line in _launched(command)]


def runs(command: str, depth: int = 3) -> Iterator[tuple[str, str]]:
    """Like `programs`, each after the container, host or package that it runs in. Help and dry runs are left out."""
    for launcher, line in _launched(command):
        place = " ".join(_PLACE.findall(launcher))
        if depth and (found := _ELSEWHERE.match(line)):
            words = [word.replace(SPACE, " ") for word in line[found.end() :].split()]
            for further, run in runs(words[0] if len(words) == 1 else shlex.join(words), depth - 1):
                yield " ".join(filter(None, (place, found[1], further))), run
        elif not _REHEARSAL.match(line):
            yield place, line


def _launched(command: str) -> Iterator[tuple[str, str]]:
    for program, *words in simple_commands(command):
        line = " ".join(word.replace(" ", SPACE) for word in (program.rpartition("/")[2], *words)).partition(" > ")[0]
        rest = _LAUNCHER.sub("", line, count=1)
        yield line.removesuffix(rest), rest
