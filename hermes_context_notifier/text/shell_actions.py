"""Recognises commands and scripts that commit, send, publish or schedule, so that a second run would do harm."""

import re
from functools import lru_cache

from .shell_checks import is_check
from .shell_words import runs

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
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|bun|deno|ruby|php)(?= |$)")
_SENDING_CODE = re.compile(
    r"\b(?:requests|httpx|axios|session|client)\.(?:post|put|patch|delete)\(|\)\.post\(|\.post\(\s*f?[\"']http"
    rf"|(?:\bmethod[\"']?\s*[=:]\s*|\.request\(\s*)[\"']{_METHOD}|\b(?:urlopen|Request)\([^\n]{{0,300}}\bdata="
    r"|(?<!def )\b(?:sendmail|send_message|send_email|chat_postMessage)\("
)
_NOT_CODE = re.compile(r"(?ms)^[ \t]*#[^\n]*|\"\"\".*?\"\"\"|'''.*?'''")
_COMMAND_IN_CODE = re.compile(r"""\b(?:terminal|system|subprocess\.\w+)\(\s*(?:command=)?f?(["'\[][^\n]*)""")
_FILTER = re.compile(r"(?:head|tail|tee|e?grep|jq|echo|true)(?= |$)")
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
    lines = [line for _, line in runs(command) if not _FILTER.match(line)]
    return any(_action(line, command) for line in lines[:-1])


def _action(line: str, script: str = "") -> str:
    if is_check(line) and not line.startswith(("make ", "just ", "mvn", "gradle")):  # these also deploy
        return ""
    if found := _ACTION.match(line) or _WRITING_REQUEST.match(line) or _VERB.match(line):
        return found[0]
    return line[:40] if _INTERPRETER.match(line) and code_acts(script) else ""
