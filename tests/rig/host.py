"""Finds, or builds on demand, a virtual environment holding the real Hermes and nothing of ours."""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path


def read_checkout(named):
    """The folder of a checkout of Hermes, and its [project] table. Exits with the reason if it is none."""
    if not named:
        sys.exit("error: name a checkout of Hermes: make test-host HERMES=<folder>")
    folder = Path(named).expanduser().resolve()
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8")).get("project", {})
    except (OSError, ValueError) as error:
        reason = "it has no pyproject.toml" if folder.is_dir() else "there is no such folder"
        reason = reason if isinstance(error, FileNotFoundError | NotADirectoryError) else f"pyproject.toml: {error}"
        sys.exit(f"error: {folder} is not a checkout of Hermes: {reason}")
    if "hermes" not in project.get("scripts", {}):
        sys.exit(f"error: {folder} is not a checkout of Hermes: its pyproject.toml has no `hermes` command")
    return folder, project


OLDEST = "hermes-agent[messaging]==0.19.0"
if "RIG_CHECKOUT" in os.environ:
    _folder, _project = read_checkout(os.environ["RIG_CHECKOUT"])
    HERMES, IS_NEWER = f"--editable={_folder}[messaging]", _project.get("version") != "0.19.0"
    BASE_PYTHON = os.environ.get("RIG_BASE_PYTHON") or _project.get("requires-python") or sys.executable
    _STAMP = repr((_project, BASE_PYTHON))  # after a pull that changes the dependencies, the environment is new
else:
    HERMES = os.environ.get("RIG_HERMES") or OLDEST
    IS_NEWER, BASE_PYTHON, _STAMP = HERMES != OLDEST, os.environ.get("RIG_BASE_PYTHON") or sys.executable, ""
CACHE = Path(os.environ.get("RIG_CACHE") or Path.home() / ".cache" / "hermes-rig")
UV = [sys.executable, "-m", "uv"]


def hermes_python(*extras):
    """The Python of an environment with Hermes and the further pip requirements `extras`."""
    return environment(HERMES, *extras, python=BASE_PYTHON)


def environment(*requirements, python=sys.executable):
    """The Python of a cached environment that holds `requirements`."""
    name = hashlib.sha256((repr(requirements) + _STAMP).encode()).hexdigest()[:12]
    venv = CACHE / f"venv-{name}"
    interpreter, ready = venv / "bin" / "python", venv / ".ready"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"venv-{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (ready.exists() and interpreter.exists()):
            shutil.rmtree(venv, ignore_errors=True)
            # Not the checkout's link to it: the cache outlives a checkout.
            base = os.path.realpath(python) if os.path.exists(python) else python
            subprocess.run([*UV, "venv", "-q", "--no-project", "--python", base, venv], check=True)
            subprocess.run([*UV, "pip", "install", "-q", "--python", interpreter, *requirements], check=True)
            ready.touch()
    return interpreter


@functools.cache
def hermes_version(python):
    """The version of whichever distribution provides Hermes in that environment."""
    code = "import importlib.metadata as m; print(m.version(m.packages_distributions()['hermes_cli'][0]))"
    return subprocess.check_output([python, "-I", "-B", "-c", code], text=True).strip()


if __name__ == "__main__":  # so that a host that cannot be set up is one error, and not one for each test
    try:
        print(f"Testing on Hermes {hermes_version(hermes_python())}, run by {hermes_python().resolve()}")
    except subprocess.CalledProcessError:
        sys.exit(f"error: Hermes could not be installed under Python {BASE_PYTHON}; HOST_PYTHON= names another")
