"""Finds, or builds on demand, a virtual environment holding the real Hermes and nothing of ours."""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERMES = os.environ.get("RIG_HERMES") or "hermes-agent[messaging]==0.19.0"
BASE_PYTHON = os.environ.get("RIG_BASE_PYTHON") or sys.executable
CACHE = Path(os.environ.get("RIG_CACHE") or Path.home() / ".cache" / "hermes-rig")
UV = [sys.executable, "-m", "uv"]


def hermes_python(*extras):
    """The Python of an environment with Hermes and the further pip requirements `extras`."""
    return environment(HERMES, *extras, python=BASE_PYTHON)


def environment(*requirements, python=sys.executable):
    """The Python of a cached environment that holds `requirements`."""
    name = hashlib.sha256(repr(requirements).encode()).hexdigest()[:12]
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
