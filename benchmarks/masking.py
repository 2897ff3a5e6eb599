"""How often masking errs, each way, and how quick it is: `python -m benchmarks.masking`. See README.md here."""

import argparse
import io
import json
import os
import sysconfig
import tempfile
import time
import tokenize
from collections import Counter
from pathlib import Path

from hermes_context_notifier.state.masking import REDACTED, mask

from . import masking_forms

LONG_LINES = {
    "words": "the quick brown fox ",
    "JSON tool text": '{\\"name\\": \\"row_17\\", \\"path\\": \\"src/app.py\\"},\\n',
    "encoded data": "QmFzZTY0IGRhdGEgb25seQ",
    "nothing but names": "my password is not set; token=",
}


def missed_forms(forms, seed, rounds):
    """Return the number of cases, and how many of them leak, by form."""
    total, missed = 0, Counter()
    for form, _, text, secret in masking_forms.cases(forms, seed, rounds):
        for wrap in masking_forms.WRAPPINGS.values():
            total += 1
            if masking_forms.leaks(secret, mask(wrap(text)).text):
                missed[form] += 1
    return total, missed


def altered_lines(source):
    """Return each line of Python that masking alters, and whether it alters only the file's strings and comments."""
    masked = mask(source).text
    if masked == source:
        return []
    kept = set(masked.split("\n"))
    same_code = _code(masked) == _code(source)
    return [(line, same_code) for line in source.split("\n") if line not in kept]


def _code(source):
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):
        return source
    return [token.string for token in tokens if token.type not in (tokenize.STRING, tokenize.COMMENT)]


def _report_sources(name, folder, show):
    lines, altered = 0, []
    for path in sorted(folder.rglob("*.py")):
        if "site-packages" not in path.relative_to(folder).parts:
            source = path.read_text(errors="replace")
            lines += source.count("\n")
            altered += [(path.name, *line) for line in altered_lines(source)]
    in_code = sum(not same_code for _, _, same_code in altered)
    print(
        f"{name}: {len(altered)} of {lines:,} lines altered, {len(altered) / lines * 10_000:.2f} in 10,000; "
        f"{in_code} in files where more than strings and comments changed"
    )
    for file, line, same_code in altered * show:
        print(f"    {file}{'' if same_code else ' (code)'}: {line.strip()[:140]}")


def _texts(value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from [inner] if key in ("content", "text", "arguments") and isinstance(inner, str) else _texts(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner)


def _report_chats(folder, show):
    texts = [text for path in sorted(folder.rglob("*.json")) for text in _texts(json.loads(path.read_text()))]
    began = time.process_time()
    results = [mask(text) for text in texts]
    seconds, size = time.process_time() - began, sum(map(len, texts)) / 1e6
    print(f"{folder.name}: {sum(result.secrets for result in results)} masked in {size:.1f} MB, {seconds:.2f} s")
    for result in results * show:
        for before in result.text.split(REDACTED)[: result.secrets]:
            print(f"    {before[-60:]!r}")


def _seconds(text):
    began = time.process_time()
    mask(text)
    return time.process_time() - began


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", nargs="*", type=Path, help="folders of chats in JSON")
    parser.add_argument("--show", action="store_true", help="list what was missed and what was altered")
    options = parser.parse_args(arguments)
    for name, forms in (("Tuning", masking_forms.TUNING), ("Held-out", masking_forms.HELD_OUT)):
        total, missed = missed_forms(forms, seed=2026, rounds=5)
        count = len(forms.strip().split("\n"))
        print(f"{name}: {1 - missed.total() / total:.2%} masked of {total:,} cases in {count} forms")
        for form, leaked in missed.most_common() * options.show:
            print(f"    {leaked} of {total // count}: {form}")
    _report_sources("Standard library", Path(sysconfig.get_path("stdlib")), options.show)
    _report_sources("Installed packages", Path(sysconfig.get_path("purelib")), options.show)
    for folder in options.chats:
        _report_chats(folder, options.show)
    for name, unit in LONG_LINES.items():
        short, long = (_seconds(unit * (size // len(unit))) for size in (1_000_000, 10_000_000))
        print(f"A 10 MB line of {name}: {long:.2f} s, {long / short / 10:.2f} of ten times 1 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import, and masking imports Hermes
        main()
