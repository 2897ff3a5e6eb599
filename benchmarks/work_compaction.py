"""Run by a host's own Python: compacts each history in one JSON file, and writes what is kept to another."""

import json
import sys
from pathlib import Path

from agent.context_compressor import ContextCompressor

WINDOW = 200_000


class WithoutModel(ContextCompressor):
    def _generate_summary(self, turns, *args, **kwargs):
        """No model's text, but all that a newer host adds to it by code: the user's messages, and an index."""
        return getattr(self, "_augment_summary_lean", lambda summary, _: summary)("(summary)", turns)


def compact(history):
    return WithoutModel(model="benchmark", quiet_mode=True, config_context_length=WINDOW).compress(history)


if __name__ == "__main__":
    given, kept = map(Path, sys.argv[1:])
    kept.write_text(json.dumps([compact(history) for history in json.loads(given.read_text())]))
