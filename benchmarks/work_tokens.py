"""A full carry's real size against its budget: `python -m benchmarks.work_tokens <tokenizer.json>...`.

It needs the `tokenizers` package, below version 1.
"""

import argparse
import base64
import json
import random
import uuid
from pathlib import Path

from tokenizers import Tokenizer

from hermes_context_notifier.base.text import Message
from hermes_context_notifier.carry.record import build_carry

BUDGET = 22_500
NAMES = ["Ana", "Bo", "Okonkwo", "Smith", "Garcia", "Chen", "Müller", "Ivanov"]
LINES = {
    "UUIDs": lambda r: str(uuid.UUID(int=r.getrandbits(128))),
    "CSV of figures": lambda r: (
        f"{r.randint(1, 99999)},2024-05-{r.randint(10, 28)},{r.choice(NAMES)},{r.random() * 999:.2f}"
    ),
    "CSV with UUIDs": lambda r: f"{uuid.UUID(int=r.getrandbits(128))},{r.choice(NAMES)},{r.random() * 999:.2f},paid",
    "CSV of words": lambda r: ",".join(r.choices([*NAMES, "yes", "no", "NY", "open"], k=8)),
    "JSON": lambda r: json.dumps({"id": r.randint(1, 9999), "name": r.choice(NAMES), "sizes": [r.randint(0, 50), 2]}),
    "Base64": lambda r: base64.b64encode(r.randbytes(57)).decode(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.work_tokens", description=__doc__)
    parser.add_argument("tokenizers", type=Path, nargs="+")
    paths = parser.parse_args().tokenizers
    tokenizers = [Tokenizer.from_file(str(path)) for path in paths]
    print(f"| A chat full of | {' | '.join(path.parent.name for path in paths)} |\n{'| --- ' * (1 + len(paths))}|")
    for name, line in LINES.items():
        draw = random.Random(1)
        messages = [Message(n, "s", "user", "\n".join(line(draw) for _ in range(25))) for n in range(300)]
        text = build_carry(messages, budget=BUDGET).text
        print(f"| {name} | {' | '.join(f'{len(each.encode(text).ids) / BUDGET:.2f}' for each in tokenizers)} |")


if __name__ == "__main__":
    main()
