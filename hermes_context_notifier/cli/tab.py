"""`install-tab`: Hermes' dashboard looks for tabs only in a home's plugins folder, where a wheel puts nothing."""

import argparse
import filecmp
import shutil
from pathlib import Path

from .. import NAME
from ..host import config
from . import common

_PACKAGE = Path(__file__).parent.parent
_PACKED = _PACKAGE / "dashboard" / "tab"  # in a wheel


def add_install_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def install(args: argparse.Namespace) -> None:
    home = common.require_home(args)
    folder, stale = _folder(home), _stale(home)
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


def is_out_of_date(home: Path) -> bool:
    """Whether the home has a copy of the tab from another release."""
    return _folder(home).is_dir() and bool(_stale(home))


def _folder(home: Path) -> Path:
    return home / "plugins" / NAME / "dashboard"


def _stale(home: Path) -> list[Path]:
    """The tab's files that the home lacks. A clone has its own, which go with its routes."""
    folder = _folder(home)
    if (folder.parent / _PACKAGE.name).is_dir():
        return []
    source = _PACKED if _PACKED.is_dir() else _PACKAGE.parent / "dashboard"
    names = [file.name for file in source.iterdir() if file.is_file()]
    _, different, missing = filecmp.cmpfiles(source, folder, names, shallow=False)
    return [source / name for name in different + missing]
