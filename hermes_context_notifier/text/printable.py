"""Takes out of people's text the characters that a terminal, a file or a chat would obey."""

import re

# Controls, halves of surrogate pairs, the byte order mark, and the marks that reverse a line's direction.
UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u202a-\u202e\u2066-\u2069"
CONTROLS = re.compile(rf"[\t\n{UNPRINTABLE}]")
_OTHER_CONTROLS = re.compile(f"[{UNPRINTABLE}]")


def printable(text: str) -> str:
    """`text` on one line, with a space in place of each run of controls and white space."""
    return " ".join(CONTROLS.sub(" ", text).split())


def printable_lines(text: str) -> str:
    """`text` without controls, but with its line feeds and tabs."""
    return _OTHER_CONTROLS.sub("", text)
