"""Reads from a shell line's words which programs it runs, which files it names, and whether it fetches a page or mail.

Nothing here runs a command, or says what one did: the carry shows the command and its exit status.
"""

import re
from itertools import pairwise, takewhile

_LONGEST_COMMAND = 4000  # past this it is a pasted script, whose words are not files touched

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
_KNOWN_EXTENSION = re.compile(
    r"c|cc|cfg|conf|cpp|cs|css|csv|db|docx|go|gz|h|html|ini|ipynb|java|jpg|jsx?|jsonl?|kt|lock|log|md|pdf|php|png|py"
    r"|rb|rs|rst|sh|sql|svg|swift|tar|tex|toml|tsx?|txt|vue|xlsx|xml|ya?ml|zip"
)

_LAUNCHER = re.compile(
    r"(?:(?:(?:npx|bunx|uvx|pipx run|(?:uv|poetry|pdm|hatch|pipenv|mise|conda) run(?= .)"
    r"|(?:bundle|pnpm|npm|yarn)(?: (?:--filter|-F|-C) \S+)? (?:exec|dlx)) "
    r"(?:(?:--(?:with[\w-]*|from|extra|group|python|env-file|directory|project|package|name)|-[pn]) (?!-)\S+ |-\S+ )*"
    r"|(?:python[\d.]* (?:-[A-Za-ln-z] )*|coverage run )-m ))*"
)
_OPTIONS = r"(?:(?:--(?:filter|prefix|dir|cwd|workspace)|-[FCw]|workspace) \S+ |[-+]\S+ ){0,6}"
_CHECK = re.compile(
    r"(?:(?:python[\d.]*|node|bash|sh|php) (?:\S*/)?)?(?P<runner>"
    r"(?:ruff|biome)(?: (?:check|format|lint|ci))?|pytest|py\.test|unittest|tox|nox|mypy|pyright|flake8|pylint"
    r"|py_compile|jest|vitest|mocha|ava|tsc|tsgo|eslint|rspec|rubocop|phpunit|pest|bats|ctest|cmake|ninja|make|just"
    r"|mvnw?|gradlew?|bazel|xcodebuild|golangci-lint|pre-commit|(?:cargo (?:\+\S+ )?)?nextest run|cypress run|--test"
    r"|(?:go|cargo|dotnet|swift|zig|mix|deno|flutter|dart|docker|manage\.py|django-admin|rails|artisan|playwright|ng|nx"
    rf"|sbt|lein|stack|cabal|meson|hatch|forge) {_OPTIONS}(?:test(?::\S+)?|build|check|vet|clippy|lint)"
    rf"|(?:npm|pnpm|yarn|bun|rake|composer|turbo) {_OPTIONS}(?:run {_OPTIONS})?"
    r"(?!-)\S*(?:test|spec\b|build|check|lint|compile)\S*"
    r"|(?:\S*[/_-])?(?:tests?|build|check|lint)[_.:-]\S*"
    r"|fmt|lint|build|check)(?= |$)"
)
_ONLY_LOOKS = re.compile(
    r"(?:cd|pwd|ls|cat|head|tail|wc|e?grep|rg|sort|echo|which|diff|sleep|true|sed -n|find(?!.* -(?:exec|delete))"
    r"|git (?:status|diff|log|show|grep|blame))(?= |$)"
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


def simple_commands(command: str) -> list[list[str]]:
    """The words of each simple command in a shell line, from its program on. A redirection is the word `>`."""
    command = _HEREDOC.sub(r"\g<rest>\n", command)[:_LONGEST_COMMAND]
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


def programs(command: str) -> list[str]:
    """Each simple command in a shell line, without its redirections, its program's folder or a launcher."""
    lines = (" ".join((program.rpartition("/")[2], *words)) for program, *words in simple_commands(command))
    return [_LAUNCHER.sub("", line.partition(" > ")[0], count=1) for line in lines]


def only_looks(command: str) -> bool:
    """Whether every program in a shell line is known to do nothing but read."""
    return len(command) <= _LONGEST_COMMAND and "$(" not in command and all(map(_ONLY_LOOKS.match, programs(command)))


def is_check(command: str) -> bool:
    """Whether a shell line calls a build, test or lint tool."""
    return any(map(_CHECK.match, programs(command)))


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


def _is_path(word: str) -> bool:
    if not _PATH.fullmatch(word) or word.startswith(("/dev/", "/proc/")) or word.endswith("..."):
        return False
    rooted, extension = _ROOTED.match(word), _EXTENSION.search(word)
    if " " in word:
        return bool(rooted and extension)
    return bool(rooted or (extension and ("/" in word or _KNOWN_EXTENSION.fullmatch(extension[1]))))


def fetches(command: str) -> bool:
    """Whether a shell line may print a web page or mail."""
    in_code = code_fetches(command)
    if len(command) > _LONGEST_COMMAND and in_code:
        return True
    return any(
        _CLIENT.match(line)
        or (not _LOCAL.match(line) and not _CHECK.match(line) and _REMOTE_ARGUMENT.search(line))
        or (_INTERPRETER.match(line) and in_code)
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
