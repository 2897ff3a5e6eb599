"""Whether a continuation could carry on the work: `python -m benchmarks.work <data folder>`.

The method, and what the figures do not show, are in benchmarks/README.md.
"""

import argparse
import dataclasses
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hermes_context_notifier.handoff import plan
from hermes_context_notifier.state.home import Home

from . import recall_data, work_measure

WALLS = (150_000, 75_000)  # the default carry_budget makes these 22,500 and 11,250 tokens
HERE = Path(__file__).resolve().parent


class Cut(NamedTuple):
    name: str
    messages: list[dict]
    needs: set[str]
    set_aside: bool  # every third session, which the carry was not tuned on

    @property
    def is_long(self) -> bool:
        return sum(len(work_measure.text_of(message)) // 4 for message in self.messages) >= 100_000


def cuts_in(folder: Path) -> list[Cut]:
    return [
        Cut(f"{name}-{len(messages)}", messages, needs, number % 3 == 2)
        for number, (name, session) in enumerate(work_measure.load(folder))
        for messages, needs in work_measure.cuts(session)
    ]


def carries(cuts: Sequence[Cut], folder: Path) -> Iterator[tuple[list[str], float]]:
    """For each cut, the seed that a handoff would give at each wall, and the seconds that the first one took."""
    from hermes_state import SessionDB

    # The sessions' folders are not on this machine, as with a remote terminal.
    config = {"model": {"default": "m", "context_length": 200_000}, "terminal": {"backend": "ssh"}}
    (folder / "config.yaml").write_text(json.dumps(config))
    home = Home(folder)
    with closing(SessionDB(db_path=folder / "state.db")) as hermes, closing(home.store):
        for cut in cuts:
            hermes.create_session(cut.name, "cli", model="m")
            hermes.replace_messages(cut.name, [{**row, "tool_name": row.get("name")} for row in cut.messages])
            seeds, seconds = zip(*(_seed(home, cut.name, wall) for wall in WALLS), strict=True)
            yield list(seeds), seconds[0]


def _seed(home: Home, session_id: str, wall: int) -> tuple[str, float]:
    with home.database() as database:
        weight, chain = plan.measure(home, database, session_id)
        limits = dataclasses.replace(weight.reading.limits, wall=wall)
        weight = dataclasses.replace(weight, reading=dataclasses.replace(weight.reading, limits=limits))
        began = time.process_time()
        seed = plan.make_plan(home, database, weight, chain, plan.Request()).seed
    if len(seed) / 4 > wall * home.settings("cli").carry_budget / 100:
        raise RuntimeError("a carry went over its budget")
    return seed, time.process_time() - began


def compacted(python: str, histories: Sequence[Sequence[dict]]) -> list[str]:
    """What one compaction by the Hermes of `python` leaves of each history. It runs under the rig's network guard."""
    with tempfile.TemporaryDirectory(prefix="compaction-") as scratch:
        given, kept = Path(scratch, "given.json"), Path(scratch, "kept.json")
        given.write_text(json.dumps(histories))
        variables = {"HOME": scratch, "HERMES_HOME": scratch, "PYTHONPATH": str(HERE.parent / "tests/rig/guard")}
        variables |= {"HERMES_DISABLE_LAZY_INSTALLS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run([python, "-P", HERE / "work_compaction.py", given, kept], env=variables, cwd=scratch, check=True)
        return ["\n".join(map(work_measure.text_of, rows)) for rows in json.loads(kept.read_text())]


def row(method: str, cuts: Sequence[Cut], texts: Sequence[str]) -> str:
    """A line of the table: the measures over all cuts and over those set aside, and the mean sizes."""
    cells = []
    for pairs in (
        everything := list(zip(cuts, texts, strict=True)),
        [pair for pair in everything if pair[0].set_aside],
    ):
        said = [work_measure.said(text, cut.messages) for cut, text in pairs]
        names = [work_measure.score(text, cut.needs) for cut, text in pairs]
        state = [held for cut, text in pairs for held in work_measure.holds(text, work_measure.state(cut.messages))]
        cells += [f"{statistics.mean(values):.1%}" if values else "-" for values in (said, names, state)]
    for sizes in (list(map(len, texts)), [len(text) for cut, text in everything if cut.is_long]):
        cells.append(f"{statistics.mean(sizes) / 4:,.0f}" if sizes else "-")
    return f"| {method} | {' | '.join(cells)} |"


def beam_row(method: str, python: str, chats: Sequence[recall_data.Chat]) -> str:
    """The share of BEAM's questions whose evidence a host's compaction keeps word for word."""
    said = [list(zip(chat.messages, chat.originals, strict=True)) for chat in chats]
    texts = compacted(python, [[{"role": message.role, "content": text} for message, text in rows] for rows in said])
    covered = []
    for chat, rows, text in zip(chats, said, texts, strict=True):
        unquoted = text.replace("\n> ", "\n")  # a newer host quotes the user's messages
        kept = {message.id for message, original in rows if original in text or original.strip() in unquoted}
        covered += [question.evidence <= kept for question in chat.questions]
    return f"| {method} | {statistics.mean(covered):.1%} | {statistics.mean(map(len, texts)) / 4:,.0f} |"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.work", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds work/, and perhaps beam/")
    parser.add_argument("--newer-host", metavar="PYTHON", help="the Python of another Hermes, to compact with as well")
    parser.add_argument("--without-hermes", action="store_true", help="leave out the installed Hermes' compaction")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write every carry there, to be read")
    options = parser.parse_args(arguments)
    if not (cuts := cuts_in(options.data / "work")):
        parser.error(f"{options.data} has no session in work/ that is long enough to cut")
    hosts = {} if options.without_hermes else {"Hermes' compaction": sys.executable}
    hosts |= {"The newer host's compaction": options.newer_host} if options.newer_host else {}
    with tempfile.TemporaryDirectory(prefix="work-") as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import
        seeds, seconds = zip(*carries(cuts, Path(scratch)), strict=True)
        print(f"{len(cuts)} cuts, {sum(cut.set_aside for cut in cuts)} of them set aside\n")
        aside = "Said, set aside | Names, set aside | State, set aside"
        print(f"| Next prompt | Said | Names | State | {aside} | Mean tokens | Mean, from 100K |\n{'| --- ' * 9}|")
        for wall, texts in zip(WALLS, zip(*seeds, strict=True), strict=True):
            print(row(f"Carry, at most {wall * 15 // 100:,} tokens", cuts, texts), flush=True)
            for cut, text in zip(cuts, texts, strict=True) if options.save else ():
                options.save.mkdir(parents=True, exist_ok=True)
                (options.save / f"{cut.name.replace('/', '-')}-{wall}.txt").write_text(text, encoding="utf-8")
        for method, python in hosts.items():
            print(row(method, cuts, compacted(python, [cut.messages for cut in cuts])), flush=True)
        print(
            f"\nReading, masking and building: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
        )
        if hosts and (chats := recall_data.beam(options.data / "beam")):
            print("\n| On BEAM | Evidence | Mean tokens |\n| --- | --- | --- |")
            for method, python in hosts.items():
                print(beam_row(method, python, chats), flush=True)


if __name__ == "__main__":
    main()
