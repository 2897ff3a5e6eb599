"""Which files the agent worked on, read from its tool calls.

Finds the programs that a shell line runs, behind their launchers. Nothing here runs one.

Recognises builds, tests and lints in a shell line, and tells whether one run covers another.

Recognises commands and scripts that commit, send, publish or schedule, so that a second run would do harm.

Tells from its words whether a shell command fetches a web page or mail. Nothing here runs one.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from ..base.text import ToolCall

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
_ONLY_LISTS = re.compile(
    r".* (?:--(?:version|co|collect-?only|list[\w-]*|no-run|fixtures|markers|show-?[cC]onfig|setup-(?:plan|only))"
    r"|-V|-list)(?=[ =]|$)|(?:tsc|make|jest|eslint|rspec) -v$|vitest list"
)
# These change how a run looks or how fast it is, but not what it tries.
_HARMLESS = re.compile(
    r" (?:-[qvxs]+|-r[aAfEsxX]+|-[jn] ?(?:\d+|auto)|-j|-count[= ]\d+|--|run|discover"
    r"|--(?:tb|reporter|maxfail|durations|timeout|jobs|verbosity)[= ]\S+|--(?:no-?)?(?:colou?r|cov|capture)\S*"
    r"|--(?:quiet|silent|verbose|no-header|disable-warnings|failfast|bail|run|runInBand|lf|ff|last-failed|fix|pretty))"
    r"(?= |$)"
)
_FILTER = re.compile(r" (-[kmtg]|-run|--(?:ignore|ignore-glob|deselect|exclude|skip|grep|testNamePattern))[= ](\S+)")
# Without a target these do one default thing, where the others do everything.
_NEEDS_TARGETS = re.compile(r"(?:make|just|ninja|cmake|mvnw?|gradlew?|bazel|xcodebuild|go|docker|nx)(?= |$)")
# A project's own scripts, and the tools that they usually run.
_SCRIPTS = (
    ("(?:npm|pnpm|yarn|bun|make|just) test", "jest|vitest|mocha|--test"),
    ("(?:make|just) test|tox|nox", "pytest|unittest|(?:go|cargo) test"),
    ("(?:npm|pnpm|yarn|bun) (?:build|(?:type-?)?check)", "tsc|tsgo"),
)
_REPORTS_FAILURE = re.compile(
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^\s?(?:--- |BUILD )?FAIL(?:ED|URES?)?\b"
    r"|\berror(?: TS\d+|\[E\d+\]):|^[#ℹ] fail [1-9]|\b(?:Failed|Failures|Errors): +[1-9]|^make\S*: \*\*\* "
)
_DID_NOT_START = re.compile(
    r"(?m)^\S*sh: .*not found\s*\Z|^\S*python[\d.]*: No module named|Missing script|ENOENT.*package\.json"
    r"|error: unrecognized arguments|^ERROR: file or directory not found|No rule to make target '[\w-]+'\."
)


@dataclass(frozen=True, slots=True)
class Check:
    """One run of a build, test or lint."""

    folder: str
    place: str  # a container, host or package
    runner: str
    options: frozenset[str]  # those of unknown effect, which may widen a run as well as narrow it
    filters: frozenset[tuple[str, str]]
    targets: frozenset[str]

    def covers(self, other: "Check") -> bool:
        """Whether this run tried all that `other` did."""
        if not (self._is_beside(other) and (self.runner, self.options) == (other.runner, other.options)):
            return False
        wanted = other.targets or {"."}
        return self.filters <= other.filters and all(map(self._reaches, wanted))

    def may_cover(self, other: "Check") -> bool:
        """Whether this is a whole run of a project's script that usually runs the tool of `other`."""
        name = " ".join([self.runner, *self.targets])
        return (
            self._is_beside(other)
            and not (self.options or self.filters)
            and any(re.fullmatch(script, name) and re.fullmatch(tool, other.runner) for script, tool in _SCRIPTS)
        )

    def _is_beside(self, other: "Check") -> bool:
        short, long = sorted((self.folder, other.folder), key=len)  # a folder may be known only by its end
        return self.place == other.place and (short == long or long.endswith(f"/{short}"))

    def _reaches(self, target: str) -> bool:
        own = self.targets or {"."}
        if _NEEDS_TARGETS.match(self.runner):
            return any(wide == target or (wide.endswith("...") and target.startswith(wide[:-3])) for wide in own)
        return any(wide in (".", target) or target.startswith((f"{wide}/", f"{wide}:", f"{wide}.")) for wide in own)


def is_check(line: str) -> bool:
    """Whether a simple command calls a build, test or lint tool."""
    return bool(_CHECK.match(line))


def check_in(line: str, folder: str, place: str) -> Check | None:
    """The check that a simple command runs, if it runs one."""
    found = _CHECK.match(line)
    if not found or _ONLY_LISTS.match(line):
        return None
    runner, rest = _HARMLESS.sub("", found["runner"]), line[found.end() :]
    if runner.startswith("gradle"):
        rest = rest.replace(" -x ", " --exclude ")
    words = _HARMLESS.sub("", _FILTER.sub("", rest)).split()
    options = frozenset(word for word in words if word.startswith("-"))
    targets = (posixpath.normpath(word.removeprefix(f"{folder}/")) for word in words if word not in options)
    return Check(folder, place, runner, options, frozenset(_FILTER.findall(rest)), frozenset(targets))


def reports_failure(output: str) -> bool:
    """Whether a check's output tells of a failure. A pipe hides the exit code of the program before it."""
    return bool(_REPORTS_FAILURE.search(output[-4000:]))


def did_not_start(output: str) -> bool:
    """Whether a check was called wrongly, so that its failure says nothing about the project."""
    return len(output) < 2000 and bool(_DID_NOT_START.search(output)) and not re.search(r"\d (?:pass|fail)", output)


_METHOD = r"(?i:POST|PUT|PATCH|DELETE)\b"
_ACTION = re.compile(
    r"git (?:-[Cc] \S+ )*(?:(?:push|commit|merge|rebase|cherry-pick|revert)(?= |$)(?! --abort)"
    r"|tag(?= (?!-l|--list|--sort)))"
    r"|(?:gh|glab) \S+ (?:create|comment|merge|close|edit|review|upload|run)\b|(?:sendmail|msmtp|swaks|scp|at)(?= )"
    r"|crontab(?= (?!-l))|(?:mailx?|mutt)(?= .*-s )"
    r"|(?:(?:python[\d.]*|node|bash|sh) (?:\S*/)?)?(?:send|deploy|publish|upload|notify)(?:[_-][\w-]+)?\.\w+(?= |$)"
)
_SETS_METHOD = r"(?:-[a-zA-Z]*X ?|--(?:request|method)[ =]|-Method )"
_WRITING_REQUEST = re.compile(
    rf"(?!.* (?:-[sSLf]*G|--get|{_SETS_METHOD}GET)(?= |$))(?:"
    rf"(?:curl|xurl|wget|(?:gh|glab) api|(?i:invoke-(?:webrequest|restmethod)|iwr|irm))(?=.* {_SETS_METHOD}{_METHOD})"
    r"|(?:curl|xurl)(?=.* (?:--(?:data|json|form|upload-file)|-[sSLfkiv]*[dFT]))|wget(?=.* --post-)"
    r"|(?:gh|glab) api(?! graphql(?!.*mutation))(?=.* (?:-[fF] |--(?:raw-)?field|--input))"
    rf"|(?:https?|xh)(?= (?:-\S+ )*(?:{_METHOD}|(?!GET)\S+ (?:\S+ )*\w+:?=(?!=))))"
)
# Any other program is known by a verb among its first words, unless a verb of reading comes first.
_VERB = re.compile(
    r"(?!(?:e?grep|rg|sed|awk|echo|printf|cat|ls|cd|find|git|which|man|mkdir|rm|mv|cp|touch|curl|wget|pip3?) )"
    r"(?:(?!(?:search|list|get|read|view|show|logs?|describe|install|template(?! send)) )\S+ ){1,6}?"
    r"(?:\+?(?:send|reply|forward|post|tweet|dm|comment|publish|deploy|upload|apply|push|create|insert|schedule|delete)"
    r"|(?:cron|calendar|events?|reminders?|remindctl) (?:add|edit|update|remove))(?=[ :]|$)"
)
_INTERPRETER2 = re.compile(r"(?:python[\d.]*|node|bun|deno|ruby|php)(?= |$)")
_SENDING_CODE = re.compile(
    r"\b(?:requests|httpx|axios|session|client)\.(?:post|put|patch|delete)\(|\)\.post\(|\.post\(\s*f?[\"']http"
    rf"|(?:\bmethod[\"']?\s*[=:]\s*|\.request\(\s*)[\"']{_METHOD}|\b(?:urlopen|Request)\([^\n]{{0,300}}\bdata="
    r"|(?<!def )\b(?:sendmail|send_message|send_email|chat_postMessage)\("
)
_NOT_CODE = re.compile(r"(?ms)^[ \t]*#[^\n]*|\"\"\".*?\"\"\"|'''.*?'''")
_COMMAND_IN_CODE = re.compile(r"""\b(?:terminal|system|subprocess\.\w+)\(\s*(?:command=)?f?(["'\[][^\n]*)""")
_FILTER2 = re.compile(r"(?:head|tail|tee|e?grep|jq|echo|true)(?= |$)")
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_REFUSED = re.compile(
    r"(?m)^(?:(?:error|fatal|Error|ERROR)(?: from server.*)?: | ! \[(?:remote )?rejected\]|npm (?:ERR!|error) "
    r"|curl: \(\d+\)|Traceback \(most|\S*sh: .*not found\s*\Z|GraphQL: |hint: Updates were rejected)"
)


def actions(command: str) -> list[str]:
    """The start of each such command in a shell line, such as `git push`."""
    return list(filter(None, (_action(line, command) for _, line in runs(command))))


@lru_cache(maxsize=1)  # asked once for each interpreter in a shell line
def code_acts(code: str) -> bool:
    """Whether a script sends something, itself or through a command."""
    code = _NOT_CODE.sub("", code)
    commands = (re.sub(r"""["'\[\],]""", " ", words) for words in _COMMAND_IN_CODE.findall(code)[:50])
    return bool(_SENDING_CODE.search(code)) or any(_action(line) for words in commands for _, line in runs(words))


def was_refused(command: str, output: str) -> bool:
    """Whether an action failed behind a pipe or another command, which hid its exit code."""
    if not (_HIDES_EXIT_CODE.search(command) and _REFUSED.search(ending := output[-1000:])):
        return False
    return bool(actions(command)) and not re.search(r"\nhttps?://\S+\s*\Z", ending)  # the address of what it made


def acts_before_its_end(command: str) -> bool:
    """Whether a shell line goes on after an action, which may then be done although the line failed."""
    lines = [line for _, line in runs(command) if not _FILTER2.match(line)]
    return any(_action(line, command) for line in lines[:-1])


def _action(line: str, script: str = "") -> str:
    if is_check(line) and not line.startswith(("make ", "just ", "mvn", "gradle")):  # these also deploy
        return ""
    if found := _ACTION.match(line) or _WRITING_REQUEST.match(line) or _VERB.match(line):
        return found[0]
    return line[:40] if _INTERPRETER2.match(line) and code_acts(script) else ""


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


def fetches(command: str) -> bool:
    """Whether a shell line may print a web page or mail."""
    in_code = code_fetches(command)
    if len(command) > LONGEST_COMMAND and in_code:
        return True
    return any(
        _CLIENT.match(line)
        or (not _LOCAL.match(line) and not is_check(line) and _REMOTE_ARGUMENT.search(line))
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
    return any(line.startswith("git ") or is_check(line) for line in programs(command))


def code_fetches(code: str) -> bool:
    """Whether a script may print a web page or mail."""
    return bool(_REMOTE_CODE.search(code))
