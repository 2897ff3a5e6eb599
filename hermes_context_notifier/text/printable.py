"""Takes out of people's text the characters that a terminal, a file or a chat would obey."""

import re

# Controls, halves of surrogate pairs, the byte order mark, and the marks that reverse a line's direction.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with a space in place of each run of controls and white space."""
    return " ".join(CONTROLS.sub(" ", text).split())


def printable_lines(text: str) -> str:
    """`text` without controls, but with its line feeds and tabs."""
    return CONTROLS.sub(lambda control: control[0] if control[0] in "\n\t" else "", text)
