"""How often masking errs, each way, and how quick it is: `python -m benchmarks.masking`. See README.md here."""

import argparse
import importlib.util
import io
import json
import os
import sysconfig
import tempfile
import time
import tokenize
from collections import Counter
from pathlib import Path

import masking_chats
from hermes_context_notifier.base.text import Message, ToolCall
from hermes_context_notifier.state.masking import REDACTED, mask
from hermes_context_notifier.state.masking.known import KnownSecrets, Scene

from . import masking_forms

LONG_LINES = {
    "words": "the quick brown fox ",
    "JSON tool text": '{\\"name\\": \\"row_17\\", \\"path\\": \\"src/app.py\\"},\\n',
    "encoded data": "QmFzZTY0IGRhdGEgb25seQ",
    "a name in every 1,000 characters": "my password is not set; " + "and so on " * 98,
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


def ours(chat):
    """The texts of a chat, masked as a chain's are."""
    known, scene = KnownSecrets(), Scene()
    for row, (role, text) in enumerate(chat, 1):
        if role.startswith("call:"):
            message = Message(row, "s", "assistant", "", tool_calls=(ToolCall(role[5:], text, str(row)),))
        else:
            message = Message(row, "s", role, text, call_id=str(row - 1))
        known.learn(message, scene)
    return [known.mask(text, row).text for row, (_, text) in enumerate(chat, 1)]


def peer(chat):
    """The texts without what detect-secrets reports in any of them, read as plain text or as YAML."""
    from detect_secrets.core.scan import scan_file

    found = set()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("chat.txt", "chat.yaml"):
            for _, text in chat:
                (path := Path(folder, name)).write_text(text + "\n")
                found.update(secret.secret_value for secret in scan_file(str(path)))
    texts = [text for _, text in chat]
    for value in sorted(filter(None, found), key=len, reverse=True):
        texts = [text.replace(value, REDACTED) for text in texts]
    return texts


def chat_errors(masker, seed, each):
    """Return the number of cases, how many leak by form, and the near misses that were altered."""
    cases = list(masking_forms.chat_cases(masking_chats.FORMS, seed, each))
    missed = Counter(form for form, chat, secret in cases if masking_forms.leaks(secret, "\n".join(masker(chat))))
    altered = [texts for chat in masking_chats.NEAR_MISSES if (texts := masker(chat)) != [text for _, text in chat]]
    return len(cases), missed, altered


def _report_errors(name, masker, show):
    total, missed, altered = chat_errors(masker, seed=2026, each=16)
    print(
        f"{name}: {1 - missed.total() / total:.2%} masked of {total:,} cases in {len(masking_chats.FORMS)} chats; "
        f"{len(altered)} of {len(masking_chats.NEAR_MISSES)} near misses altered"
    )
    for line in [*(f"{leaked} of 16: {form}" for form, leaked in missed.most_common()), *altered] * show:
        print(f"    {line}")


def _report_peer():
    if not importlib.util.find_spec("detect_secrets"):
        print("detect-secrets is not installed; it is in the dependency group `bench`")
        return
    from detect_secrets.settings import default_settings

    with default_settings() as settings:
        # This filter is what sends a key to its vendor, to see whether it works.
        settings.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")
        _report_errors("detect-secrets", peer, show=False)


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
    _report_errors("Chats", ours, options.show)
    _report_peer()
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
        short, long = (_seconds(f"{size} " + unit * (size // len(unit))) for size in (1_000_000, 10_000_000))
        print(f"A 10 MB line of {name}: {long:.2f} s, {long / short / 10:.2f} of ten times 1 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import, and masking imports Hermes
        main()
