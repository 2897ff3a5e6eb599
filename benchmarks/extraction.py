"""How well a model fills the ledger, through the product's own prompt and checks.

python -m benchmarks.extraction --base-url http://127.0.0.1:8000/v1 --model NAME [--record FILE]
python -m benchmarks.extraction --replay benchmarks/extraction_answers.json

The key, if the endpoint needs one, is read from OPENAI_API_KEY.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

CASES = Path(__file__).with_name("extraction_cases.json")
COUNTED = ("chats", "expected", "expected and confirmed", "confirmed wrongly", "confirmed needlessly", "unconfirmed")
UNSAID = "with a quote that nobody said"


def run_case(case, ask, folder):
    """The case's decisions in force and its digests, and the model's answers."""
    from hermes_state import SessionDB

    from hermes_context_notifier.memory import decisions, digests, extraction, progress
    from hermes_context_notifier.state import history
    from hermes_context_notifier.state.home import Home

    answers = []

    def recorded(instructions, material):
        answer = ask(instructions, material)
        answers.append(answer.text)
        return answer

    folder.mkdir()
    home, database = Home(folder), SessionDB(db_path=folder / "state.db")
    database.create_session("s", "telegram", chat_type="group" if case.get("group") else "dm")
    for batch in case["batches"]:
        for role, text in batch:
            database.append_message("s", role, text)
        progress.update(home.store, "s", lambda row: replace(row, retry_at=0))
        extraction.extract(home, "s", recorded)
    database.close()
    with home.database() as reader:
        chain = history.chain_of(home.store, reader, "s")
    return (
        decisions.current(home.store, chain),
        " ".join(each.text for each in digests.of_chain(home.store, chain)),
        answers,
    )


def score(case, decisions):
    from hermes_context_notifier.memory.evidence import ANSWERED
    from hermes_context_notifier.memory.sentences import comparable, split

    def holds(text, has, without=()):
        return all(part in text for part in has) and not any(part in text for part in without)

    confirmed = [each.sentence.casefold() for each in decisions if each.confirmed]
    wrong = [text for text in confirmed if any(holds(text, **rule) for rule in case["forbidden"])]
    needless = [text for text in confirmed if text not in wrong and not any(holds(text, e) for e in case["expected"])]
    found = sum(any(holds(text, parts) for text in confirmed) for parts in case["expected"])
    spoken = [text for batch in case["batches"] for role, text in batch if role != "tool"]
    said = comparable(" ".join([*spoken, *(sentence for text in spoken for sentence in split(text))]))
    counts = (1, len(case["expected"]), found, len(wrong), len(needless), len(decisions) - len(confirmed))
    unsaid = sum(any(comparable(part) not in said for part in each.quote.split(ANSWERED)) for each in decisions)
    return {**dict(zip(COUNTED, counts, strict=True)), UNSAID: unsaid}


def asking(base_url, model):
    from openai import OpenAI

    from hermes_context_notifier.host.model import Answer, response_format
    from hermes_context_notifier.memory.findings import SCHEMA

    client = OpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"), timeout=3600)

    def ask(instructions, material):
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        response = client.chat.completions.create(
            model=model, messages=messages, max_tokens=1000, temperature=0, response_format=response_format(SCHEMA)
        )
        return Answer(response.choices[0].message.content or "", 0, 0)

    return ask


def replaying(answers):
    from hermes_context_notifier.host.model import Answer

    left = iter(answers)
    return lambda instructions, material: Answer(next(left), 0, 0)


def main(argv=None):
    """Returns the totals for the chats used in tuning, and for those set aside."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--base-url", help="an OpenAI-compatible endpoint")
    source.add_argument("--replay", type=Path, help="a file that --record wrote")
    parser.add_argument("--model", default="", help="its name at the endpoint")
    parser.add_argument("--record", type=Path, help="keep the model's answers in this file, and go on from those in it")
    parser.add_argument("--only", choices=("tuning", "set-aside"), help="run one part of the chats")
    args = parser.parse_args(argv)
    file = args.replay or args.record
    record = {"model": args.model, "cases": []}
    if args.replay or (file and file.exists()):
        record = json.loads(file.read_text(encoding="utf-8"))
    given = {case["case"]: case["answers"] for case in record["cases"]}
    totals = {"tuning": Counter(), "set-aside": Counter()}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HERMES_HOME"] = scratch
        for number, case in enumerate(json.loads(CASES.read_text(encoding="utf-8"))["cases"]):
            part = "set-aside" if case.get("set_aside") else "tuning"
            if args.only not in (None, part) or (args.replay and case["name"] not in given):
                continue
            ask = replaying(given[case["name"]]) if case["name"] in given else asking(args.base_url, args.model)
            decisions, summary, answers = run_case(case, ask, Path(scratch) / str(number))
            if len(answers) < len(case["batches"]):
                raise SystemExit(f"error: {args.base_url or args.replay} gave no answer for {case['name']!r}")
            totals[part].update(counts := score(case, decisions))
            print(f"{case['name']}: {counts['expected and confirmed']} of {counts['expected']}", flush=True)
            print(*(f"    {line}" for line in [*(d.line() for d in decisions), f"Digests: {summary}"]), sep="\n")
            if args.record and case["name"] not in given:
                record["cases"].append({"case": case["name"], "answers": answers})
                args.record.write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    print("\ntuning  set aside")
    for name in (*COUNTED, UNSAID):
        print(f"{totals['tuning'][name]:6}  {totals['set-aside'][name]:9}  {name}")
    return totals


if __name__ == "__main__":
    main()
