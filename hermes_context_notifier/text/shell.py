"""Tells from its words what a shell command is for. Nothing here runs one."""

import re
from itertools import pairwise

from .touched_files import LONGEST_COMMAND, simple_commands

_LAUNCHER = re.compile(
    r"(?:(?:npx|bunx|uvx|pipx run|(?:uv|poetry|pdm|hatch|pipenv|mise|conda) run(?= .)|(?:bundle|pnpm|npm) exec"
    r"|python[\d.]* (?:-[A-Za-ln-z] )*-m) (?:-\S+ )*)*"
)
_CHECK = re.compile(
    r"(?:pytest|py\.test|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|py_compile|jest|vitest|mocha|tsc|tsgo|eslint"
    r"|biome|rspec|rubocop|phpunit|ctest|cmake|ninja|make|just|mvnw?|gradlew?|bazel|xcodebuild|golangci-lint|pre-commit"
    r"|(?:go|cargo|dotnet|swift|zig|mix|deno|flutter|docker) (?:test|build|check|vet|clippy|lint)"
    r"|(?:npm|pnpm|yarn|bun|rake)(?: run)? \S*(?:test|build|check|lint|compile)\S*"
    r"|(?:(?:python[\d.]*|node|bash|sh) )?(?:\S*[/_-])?(?:tests?|build|check|lint)(?:[_.:-]\S*)"
    r"|(?:fmt|lint|build|check))(?= |$)"
)
_CLIENT = re.compile(
    r"(?:curl|wget|https?|xh|lynx|w3m|e?links|aria2c|yt-dlp|trafilatura|invoke-(?:webrequest|restmethod)|iwr|irm"
    r"|himalaya|(?:neo)?mutt|mailx?|s-nail|notmuch|mu|fetchmail|msmtp|sendmail|swaks|gws|gog|xurl"
    r"|(?:gh|glab) (?:api|search|(?:issue|pr|mr|gist|release|repo) (?:view|list)))(?= |$)",
    re.IGNORECASE,
)
# These only look at the local machine, or print nothing of what they fetch, whatever their arguments say.
_LOCAL = re.compile(r"(?:git|gh|e?grep|rg|sed|awk|cat|head|tail|ls|find|cd|echo|printf|pip3?|npm|pnpm|yarn)(?= |$)")
_REMOTE_ARGUMENT = re.compile(
    r"\b(?:https?|imaps?)://|(?<![\w/.-])(?:curl|wget|himalaya|g?mail|imap|inbox)(?![\w/.-])", re.I
)
_OUTPUT_OPTION = re.compile(r"-[a-zA-Z]*[oO]|--output(?:-document)?")
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|bun|deno|ruby|perl|php|bash|sh|ssh)(?= |$)")
_REMOTE_CODE = re.compile(
    r"\b(?:(?:https?|imaps?)://|requests\.|urlopen|httpx|aiohttp|imaplib|poplib|mailbox|feedparser|fetch\(|curl\b|wget\b"
    r"|himalaya|web_extract|web_search|browser_|mcp_)"
)
_ACTION = re.compile(
    r"git (?:-C \S+ )?(?:push|commit|merge|rebase|cherry-pick|revert|tag (?!-l|--list|--sort)\S+)(?= |$)"
    r"|(?:gh|glab) \S+ (?:create|comment|merge|close|edit|review|upload|run)\b|(?:sendmail|msmtp|swaks|scp|at) "
    r"|crontab (?!-l)|(?:mailx?|mutt) .*-s "
    r"|(?:curl|gh api) .*(?:-X ?(?:POST|PUT|PATCH|DELETE)|(?<= )(?:-[dFT] |--data|--json))"
    r"|(?!(?:e?grep|rg|echo|cat|ls|cd|find|git|which|man|mkdir) )"
    r"(?:\S+ ){1,3}(?:send|publish|deploy|upload|apply|push)(?= |$)"
)


def programs(command: str) -> list[str]:
    """Each simple command in a shell line, without its redirections, its program's folder or a launcher."""
    lines = []
    for program, *words in simple_commands(command):
        line = " ".join([program.rpartition("/")[2], *words]).partition(" > ")[0]
        lines.append(_LAUNCHER.sub("", line, count=1))
    return lines


def checks(command: str) -> list[frozenset[str]]:
    """For each build, test or lint in a shell line, its words other than options."""
    lines = filter(_CHECK.match, programs(command))
    return [
        frozenset(word for word in line.split() if not word.startswith("-") or word in ("-k", "-t")) for line in lines
    ]


def fetches(command: str) -> bool:
    """Whether a shell line may print a web page or mail."""
    if len(command) > LONGEST_COMMAND and code_fetches(command):
        return True
    return any(
        _CLIENT.match(line)
        or (not _LOCAL.match(line) and not _CHECK.match(line) and _REMOTE_ARGUMENT.search(line))
        or (_INTERPRETER.match(line) and code_fetches(command))
        for line in programs(command)
    )


def downloads(command: str) -> list[str]:
    """The files in which a shell line's web clients save what they fetch, other than by a redirection."""
    names = []
    for words in map(str.split, filter(_CLIENT.match, programs(command))):
        names += [name for option, name in pairwise(words) if _OUTPUT_OPTION.fullmatch(option)]
        names += [word.partition("=")[2] for word in words if word.startswith("--output")]
        if words[0] != "curl" or any(re.fullmatch(r"-\w*O\w*|--remote-name", word) for word in words):
            names += [word.partition("?")[0].rstrip("/") for word in words if "://" in word]
    return list(filter(None, names))


def shows_own_files(command: str) -> bool:
    """Whether a shell line builds, tests or asks git, so that any HTML in its output is the project's own."""
    return any(line.startswith("git ") or _CHECK.match(line) for line in programs(command))


def code_fetches(code: str) -> bool:
    """Whether a script may print a web page or mail."""
    return bool(_REMOTE_CODE.search(code))


def acts(command: str) -> bool:
    """Whether a shell line commits, sends, publishes or schedules something, so that running it again would do harm."""
    return any(map(_ACTION.match, programs(command)))
