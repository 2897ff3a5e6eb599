"""How well a model fills the ledger, through the product's own prompt and checks.

python -m benchmarks.extraction --base-url http://127.0.0.1:8000/v1 --model NAME

The key, if the endpoint needs one, is read from OPENAI_API_KEY.
"""

import argparse
import dataclasses
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

CASES = Path(__file__).with_name("extraction_cases.json")


def run_case(case, ask, folder):
    """The case's decisions in force, and counts of what the model offered on the way."""
    from hermes_state import SessionDB

    from hermes_context_notifier import history, ledger
    from hermes_context_notifier.home import Home
    from hermes_context_notifier.ledger import extraction, findings, progress

    counts = Counter()

    def counted(instructions, material):
        answer = ask(instructions, material)
        counts["answers"] += 1
        try:
            counts["items offered"] += len(findings.parse(answer.text).items)
        except findings.Unreadable:
            counts["answers unreadable"] += 1
        return answer

    folder.mkdir()
    home, database = Home(folder), SessionDB(db_path=folder / "state.db")
    database.create_session("s", "cli")
    for batch in case["batches"]:
        for role, text in batch:
            database.append_message("s", role, text)
        progress.update(home.store, "s", lambda row: dataclasses.replace(row, retry_at=0))
        counts["batches"] += 1
        extraction.extract(home, "s", counted)
    database.close()
    with home.database() as reader:
        return ledger.current(home.store, history.chain_of(home.store, reader, "s")), counts


def score(case, decisions):
    def holds(text, rule):
        return all(part in text for part in rule["has"]) and not any(part in text for part in rule.get("without", ()))

    confirmed = [f"{each.sentence} {each.detail}".casefold() for each in decisions if each.confirmed]
    said = " ".join(text for batch in case["batches"] for role, text in batch if role != "tool").casefold()
    return Counter(
        {
            "expected": len(case["expected"]),
            "expected and found": sum(
                any(holds(text, {"has": parts}) for text in confirmed) for parts in case["expected"]
            ),
            "in the ledger": len(decisions),
            "in the ledger wrongly": sum(any(holds(text, rule) for rule in case["forbidden"]) for text in confirmed),
            "in the ledger with a quote that nobody said": sum(
                d.quote.casefold().strip(" .") not in said for d in decisions
            ),
        }
    )


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--base-url", required=True, help="an OpenAI-compatible endpoint")
    parser.add_argument("--model", required=True)
    args = parser.parse_args(argv)
    from openai import OpenAI

    from hermes_context_notifier.host.model import Answer

    client = OpenAI(base_url=args.base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"), timeout=600)

    def ask(instructions, material):
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        response = client.chat.completions.create(model=args.model, messages=messages, max_tokens=4000)
        return Answer(response.choices[0].message.content or "", 0, 0)

    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HERMES_HOME"] = scratch
        for number, case in enumerate(json.loads(CASES.read_text(encoding="utf-8"))["cases"]):
            decisions, counts = run_case(case, ask, Path(scratch) / str(number))
            totals.update(counts)
            totals.update(score(case, decisions))
            print(f"{case['name']}: {[decision.line() for decision in decisions]}", flush=True)
    for name, number in totals.items():
        print(f"{number:4}  {name}")
    if totals["answers"] < totals["batches"]:
        raise SystemExit(f"error: {args.base_url} failed {totals['batches'] - totals['answers']} requests")


if __name__ == "__main__":
    main()
