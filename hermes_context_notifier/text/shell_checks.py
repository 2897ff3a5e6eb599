"""Recognises builds, tests and lints in a shell line, and tells whether one run covers another."""

import posixpath
import re
from dataclasses import dataclass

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
