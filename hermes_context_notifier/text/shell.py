"""Tells from its words whether a shell command fetches a web page or mail. Nothing here runs one."""

import re
from itertools import pairwise

from .shell_checks import is_check
from .shell_words import programs
from .touched_files import LONGEST_COMMAND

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
