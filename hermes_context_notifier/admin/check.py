"""`check`: whether the plugin works here, and what to do about what does not. `install-tab` is one such remedy."""

import argparse
import contextlib
import filecmp
import importlib.metadata
import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .. import NAME
from ..base.errors import Refusal, cause, place_of
from ..base.files import try_database, try_folder
from ..chat import readiness
from ..handoff import chains, journal
from ..host import config, private
from ..host.config import section
from ..host.sessions import NoScratchRoom, require_known_schema
from ..memory import continuity, continuity_paths
from ..state.home import Home
from ..state.platforms import allowlist
from ..state.settings import PATH
from ..state.store import StoreUnusable
from . import common
from .listing import gateway_state
from .rehearsal import rehearse

_OLDER_PLUGIN = "dialogue-handoff"
_UPDATE = f"Run `hermes plugins update {NAME}`"
_PACKAGE = Path(__file__).parent.parent
_PACKED = _PACKAGE / "admin" / "tab"  # in a wheel


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    text: str
    remedy: str = ""


def add_check_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verbose", action="store_true", help="add what is in order, and every setting")
    common.add_json(parser)


def check(args: argparse.Namespace) -> int:
    """Exits with 1 when it finds a problem."""
    path = common.require_home(args)
    try:
        home = common.open_home(args, read_only=True)
    except (StoreUnusable, OSError, sqlite3.Error):  # `_state` says which
        home = Home(path, read_only=True, traceless=True)
    platforms = sorted(
        {"cli", *allowlist(), *home.configuration.platforms, *map(str, section(home.config, "platforms"))}
    )
    settings = {platform: home.configuration.explain(platform) for platform in platforms}
    looks = (_installation, *((_state, _rehearsal) if _has_fts5() else (_no_fts5,)), _files, _writes, _wall, _settings)
    findings = list(dict.fromkeys(finding for look in looks for finding in _tried(look(home))))
    healthy = all(finding.level != "problem" for finding in findings)
    if args.json:
        explained = {
            platform: {key: {"value": value, "source": source} for key, (value, source) in chosen.items()}
            for platform, chosen in settings.items()
        }
        common.print_json(
            {"ok": healthy, "home": path, "findings": [f._asdict() for f in findings], "settings": explained}
        )
    else:
        print(_verdict(findings))
        for level in ("problem", "warning", "ok") if args.verbose else ("problem", "warning"):
            for finding in (each for each in findings if each.level == level):
                print(f"{level:8} {finding.text}" + (f"\n{'':8} {finding.remedy}" if finding.remedy else ""))
        if args.verbose:
            print(f"\nHermes home: {path}")
            _print_settings(home.configuration.explain(""), settings)
        else:
            print("Add --verbose to see what was checked, and every setting.")
    return 0 if healthy else 1


def add_install_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def install(args: argparse.Namespace) -> None:
    """Hermes' dashboard looks for tabs only in a home's plugins folder, where a wheel puts nothing."""
    home = common.require_home(args)
    folder, stale = _tab_folder(home), _stale_tab_files(home)
    for file in stale:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / file.name)
    if args.json:
        return common.print_json({"folder": folder, "changed": bool(stale)})
    if stale:
        print(f"The Context tab is now in {folder}. Start `hermes dashboard`, or restart it.")
    else:
        print(f"The Context tab is already in {folder}.")
    if config.root_of(home) != home:
        print("Unless it is started with --isolated, the dashboard takes its tabs from the default profile.")


def _verdict(findings: list[Finding]) -> str:
    levels = [finding.level for finding in findings]
    if problems := levels.count("problem"):
        return f"The plugin needs attention: {common.count(problems, 'problem')}."
    if warnings := levels.count("warning"):
        return f"The plugin is set up, with {common.count(warnings, 'warning')}."
    return "The plugin is working: it is enabled, the running gateway has loaded it, and a rehearsed handoff worked."


def _print_settings(general: dict[str, tuple[Any, str]], platforms: dict[str, dict[str, tuple[Any, str]]]) -> None:
    def shown(key: str, chosen: tuple[Any, str]) -> str:
        return f"{key} = {json.dumps(chosen[0], ensure_ascii=False)} ({chosen[1]})"

    print("\nSettings for every platform:")
    for key, chosen in general.items():
        if key != "notices":
            print(f"  {shown(key, chosen)}")
    print("By platform:")
    for platform, own in platforms.items():
        differing = [shown(key, chosen) for key, chosen in own.items() if key == "notices" or chosen != general[key]]
        print(f"  {platform:12} {'; '.join(differing)}")


def _tried(findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (OSError, sqlite3.Error) as error:
        yield _unusable(error)


def _unusable(error: Exception) -> Finding:
    remedy = "Free some space, make it writable for the user that runs Hermes, or end the program that has locked it."
    return Finding("problem", f"Handoffs fail at {place_of(error) or 'a file'}: {cause(error)}.", remedy)


def _writes(home: Home) -> Iterator[Finding]:
    """Try a real write in each place that a handoff writes to."""
    folders = (home.data, home.lock_file("any").parent, home.exports, home.database_path.parent)
    databases = filter(os.path.exists, (home.store.path, home.database_path))
    failed = set()
    for attempt, path in [*((try_folder, each) for each in folders), *((try_database, each) for each in databases)]:
        if path.parent in failed:
            continue  # SQLite would leave its side files there
        try:
            attempt(path)
            yield Finding("ok", f"{path} can be written to.")
        except (OSError, sqlite3.Error) as error:
            failed.add(path)
            if getattr(error, "sqlite_errorname", "") not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):  # named above
                yield _unusable(error)


def _installation(home: Home) -> Iterator[Finding]:
    plugins = section(home.config, "plugins")
    enabled = _names(plugins.get("enabled")) - _names(plugins.get("disabled"))
    as_wheel = any(point.name == NAME for point in importlib.metadata.entry_points(group="hermes_agent.plugins"))
    if not as_wheel and not any(
        (folder / "plugins" / NAME).is_dir() for folder in (home.path, config.root_of(home.path))
    ):
        yield Finding(
            "problem", "The plugin is not installed in this home.", "Run `hermes plugins install <git URL> --enable`."
        )
    if NAME in enabled:
        yield Finding("ok", "The plugin is enabled.")
    else:
        yield Finding("problem", "The plugin is not enabled.", f"Run `hermes plugins enable {NAME}`.")
    for name in sorted(name for name in enabled if name.rpartition("/")[2] == _OLDER_PLUGIN):
        text = f"The older plugin {name} is still enabled, so both write and inject continuity files."
        yield Finding("problem", text, f"Run `hermes plugins disable {name}`; its files and variables keep working.")
    if config.uses_codex_runtime(home.config):
        text = (
            "Under model.openai_runtime: codex_app_server, Codex keeps each conversation itself,"
            " so there are no notices and no handoffs."
        )
        yield Finding("warning", text, "Remove that setting to use them.")
    if _tab_folder(home.path).is_dir() and _stale_tab_files(home.path):
        yield Finding(
            "warning", "The dashboard's Context tab is from another release.", "Run `hermes carry install-tab`."
        )
    if plugins.get("isolation") == "host":
        text = "Notices and chat commands are off, because plugins.isolation: host hides the gateway."
        yield Finding("problem", text, "Remove that setting to run plugins in Hermes' own process.")


def _names(listed: object) -> set[str]:
    return {name for name in listed if isinstance(name, str)} if isinstance(listed, list) else set()


def _state(home: Home) -> Iterator[Finding]:
    try:
        home.store.verify()
        seen, unfinished = json.loads(home.store.note("gateway") or "{}"), journal.unfinished(home.store)
        notes = [home.store.note(f"missed in {place}") for place in ("chats", "terminals")]
    except StoreUnusable as unusable:
        text = f"{str(unusable).capitalize()}, so notices, handoffs and decisions are off: {home.store.path}"
        yield Finding("problem", text, unusable.remedy)
        return
    yield Finding("ok", f"The plugin's database is {'sound' if home.store.path.exists() else 'made on first use'}.")
    if unfinished:
        yield Finding(
            "warning",
            f"{len(unfinished)} handoff(s) under way or interrupted.",
            "The gateway's next start settles them.",
        )
    gateway = gateway_state(home)
    if gateway == "stopped":
        yield Finding(
            "warning", "No gateway is running.", "Chats need one: run `hermes gateway start`, and check again."
        )
    elif gateway == "running":
        yield Finding("ok", "The running gateway has loaded the plugin.")
        for platform, obstacle in json.loads(home.store.note(readiness.NOTE) or "{}").items():
            if obstacle:
                remedy = f"{_UPDATE} if Hermes is the cause, or else mend it. Then run `hermes gateway restart`."
                yield Finding("problem", f"The gateway has turned handoffs off on {platform}: {obstacle}.", remedy)
            else:
                yield Finding("ok", f"The gateway has tried what a handoff uses on {platform}.")
    else:
        yield Finding("problem", "The running gateway has not loaded the plugin.", "Run `hermes gateway restart`.")
    missing = {*seen.get("missing", ()), *(need for note in notes for need in json.loads(note or "[]"))}
    if seen:
        yield Finding("ok", f"Found in Hermes: {', '.join(need for need in private.NEEDS if need not in missing)}.")
    for need in private.NEEDS:
        if need in missing and private.NEEDS[need].without:
            yield Finding("problem", private.describe(need), f"{_UPDATE}.")


def _has_fts5() -> bool:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
        return True
    return False


def _no_fts5(_: Home) -> Iterator[Finding]:
    text = f"This Python's SQLite ({sqlite3.sqlite_version}) has no FTS5, which the plugin's database needs."
    yield Finding("problem", text, "Run Hermes under a Python that has it, such as one from `uv python install`.")


def _rehearsal(_: Home) -> Iterator[Finding]:
    try:
        failure = rehearse()
    except NoScratchRoom as error:
        yield Finding("warning", f"No handoff could be rehearsed: {error}.", "Set TMPDIR to a folder that has room.")
        return
    if failure:
        remedy = f"{_UPDATE}. If that does not help, go back to the Hermes that you had before, and report this line."
        yield Finding("problem", f"A rehearsed handoff failed: {failure}.", remedy)
    else:
        yield Finding("ok", "A handoff, a search and an undo worked on scratch data.")


def _wall(home: Home) -> Iterator[Finding]:
    if engine := config.context_engine(home.config):
        text = (
            f"The context engine {engine} sets the wall. Chats and `hermes chat` read it from the running agent;"
            " for any other session it is worked out from compression.threshold, and may be wrong."
        )
        yield Finding("warning", text, "Set compression.threshold to the engine's own, or go by `handoff status`.")


def _files(home: Home) -> Iterator[Finding]:
    try:
        with home.database() as database:
            require_known_schema(database)
            yield Finding("ok", "Hermes' database can be read.")
    except Refusal as refusal:
        yield Finding(
            "problem" if home.database_path.exists() else "warning",
            f"{refusal}.",
            "Hermes makes it with its first chat; `hermes doctor` checks it, and `hermes update` opens a newer one.",
        )
    try:
        chains.read_links(home.chains_file)
    except Refusal as refusal:
        yield Finding("problem", f"{refusal}.", "Mend the file or move it aside; handoffs are not listed until then.")
    locations = continuity_paths.locations_of(home)
    sources = {locations.sources["handoff_file"], locations.sources["base"]} - {"default"} or {"default"}
    yield Finding("ok", f"Continuity files are in {locations.handoff_file.parent} ({', '.join(sorted(sources))}).")
    if problem := continuity.always_context(locations)[1]:
        yield Finding("problem", f"{problem}.", "Shorten or mend the file, with the rules that matter most first.")
    for older, current in locations.older_names.items():
        yield Finding("warning", f"{older} is an older name, and still works.", f"Rename it to {current}.")


def _settings(home: Home) -> Iterator[Finding]:
    for reason in home.unread_files:
        yield Finding("warning", f"{reason}.", "Until it is mended, only variables already in the environment apply.")
    for problem in home.configuration.problems:
        yield Finding(
            "problem", f"{problem}.", f"It is ignored. Correct it in the environment, or under {'.'.join(PATH)}."
        )


def _tab_folder(home: Path) -> Path:
    return home / "plugins" / NAME / "dashboard"


def _stale_tab_files(home: Path) -> list[Path]:
    """The tab's files that the home lacks. A clone has its own, which go with its routes."""
    folder = _tab_folder(home)
    if (folder.parent / _PACKAGE.name).is_dir():
        return []
    source = _PACKED if _PACKED.is_dir() else _PACKAGE.parent / "dashboard"
    names = [file.name for file in source.iterdir() if file.is_file()]
    _, different, missing = filecmp.cmpfiles(source, folder, names, shallow=False)
    return [source / name for name in different + missing]
