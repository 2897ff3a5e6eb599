"""Whose words are whose: what a user typed, what only came with their message, and what repeats a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..history import opens_like_a_seed
from ..host.content import typed_part
from ..masking import mask
from ..text.quoting import GAP
from ..text.terms import passage_terms
from ..text.transcript import Message
from . import replies, sentences

# Adapters paste a text attachment before its caption, and do not mark where it ends.
_FILE = re.compile(r"\[Content of [^\n]{0,300}\]:\n")
_SAVED_AT = re.compile(r"The file is also saved at: ([^\n]{1,1000})\]$", re.MULTILINE)
_NOT_THEIRS = re.compile(
    r"(?:^(?P<indent>[ \t]*)|(?<=:) ?)(?P<fence>`{3,}+|~{3,}+)"
    r"(?:(?P<short>[^\n]*?)(?P=fence)|[^\n]*(?P<code>.*?)(?:^(?P=indent)?(?P=fence)|\Z))"
    r"|(?P<quote>^[ \t]*>[^\n]*(?:\n[ \t]*>[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
_LONGEST_OBJECT = 300
_MOST_BLOCKS = 1000
_LARGEST_FILE = 1_000_000
_PASSAGE_END = re.compile(r"\n|\\n|(?<=[.!?])\s|[。！？]")


def split_message(message: Message, home: Path) -> tuple[str, str]:
    """What a user typed or pasted in `message`, and the text of the files that they attached."""
    text = typed_part(message.text)
    files = list(_FILE.finditer(text))
    if not files:
        return text, ""
    body = text[files[-1].end() :]
    copies = [_copy_of(Path(path), home) for path in _SAVED_AT.findall(text[: files[0].start()])]
    if known := [copy for copy in copies if copy and body.lstrip().startswith(copy)]:
        caption = body.lstrip()[max(map(len, known)) :]
    else:  # once Hermes has cleared its copy, the only sign is the file's last line break before the blank line
        content, _, last = body.rpartition("\n\n")
        caption = last if content and (not copies or content.endswith("\n")) else ""
    return caption, text[files[0].end() : len(text) - len(caption)]


def own_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence that a user typed in `text`, and if it introduces a pasted block, its words before that.

    A short block stays, in quotation marks, as the object of a rule. Any other leaves at most a gap.
    """
    text = sentences.PASTED.sub("", text)
    blocks: list[str] = []
    pieces, start = [], 0
    for block in _NOT_THEIRS.finditer(text):
        before, start = text[start : block.start()], block.end()
        if len(blocks) < _MOST_BLOCKS and replies.points_ahead(before.rstrip().rpartition("\n")[2]):
            before = before.rstrip() + chr(0xF0000 + len(blocks))
            lines = (block["short"] or block["code"] or re.sub(r"(?m)^[ \t>]+", "", block["quote"] or "")).splitlines()
            blocks.append(" ⏎ ".join(line.strip() for line in lines if line.strip()))
        pieces.append(before)

    def shown(mark: re.Match[str]) -> str:
        block, lead = blocks[ord(mark[0]) - 0xF0000], mark.string[: mark.start()]
        return f' "{block}"' if len(block) <= _LONGEST_OBJECT and replies.lays_down(lead) else f" {GAP.strip()}"

    for sentence in sentences.split("".join(pieces) + text[start:]):
        lead, *rest = sentences.PASTED.split(sentence)
        yield sentences.PASTED.sub(shown, sentence), lead if rest and not rest[-1] else ""


def without_files(message: Message, home: Path) -> Message:
    """`message` as the extracting model gets it. A small one loses the caption behind a file's text."""
    caption, attached = split_message(message, home) if message.role == "user" else ("", "")
    return replace(message, text=f"{caption.strip()} [a file]".lstrip()) if attached else message


def _copy_of(path: Path, home: Path) -> str:
    try:
        if path.resolve().is_relative_to(home.resolve()) and path.is_file() and path.stat().st_size < _LARGEST_FILE:
            return mask(path.read_bytes().decode("utf-8", "replace")).text.strip()
    except (OSError, ValueError):
        pass
    return ""


def foreign_texts(messages: Iterable[Message], home: Path) -> Iterator[str]:
    """What neither a user nor the assistant wrote: tool output, attachments, previews, and others' chatter."""
    for message in messages:
        if message.role == "user" and not message.overheard:
            typed = set(_NOT_THEIRS.sub("", split_message(message, home)[0]).splitlines())
            yield "\n".join(line for line in message.text.splitlines() if line not in typed)
        elif message.role not in ("assistant", "summary") and not opens_like_a_seed(message.text):
            yield message.text


def repeated(claims: Sequence[tuple[set[str], int]], texts: Iterable[str]) -> set[int]:
    """The positions of the claims that one sentence of `texts` repeats. A claim is its terms, and how many suffice."""
    found: set[int] = set()
    for text in texts if claims else ():
        whole = passage_terms(text.replace("\\n", " "))
        if near := [at for at, (terms, enough) in enumerate(claims) if len(terms & whole) >= enough]:
            for passage in map(passage_terms, _PASSAGE_END.split(text)):
                found.update(at for at in near if len(claims[at][0] & passage) >= claims[at][1])
    return found
