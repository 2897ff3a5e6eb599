"""Loads Hermes' third-party libraries once, and forks each `hermes` process from there.

This runs while Python starts up, after the network guard and before the `hermes` script. A forked process takes on
the arguments, environment, folder and streams that it was asked for, and then runs that script as usual.
Hermes itself is never loaded ahead, because it reads its home on import.
"""

import contextlib
import gc
import importlib
import json
import os
import socket
import sys
import tempfile

_FOR_ALL = (
    "dotenv",
    "httpcore",
    "httpx",
    "openai.resources",
    "psutil",
    "requests",
    "rich.markdown",
    "ruamel.yaml",
    "yaml",
)
_FOR_A_GATEWAY = (
    "aiohttp.web",
    "anyio._backends._asyncio",
    "discord.ext.commands",
    "slack_bolt.adapter.socket_mode.async_handler",
    "slack_bolt.async_app",
    "telegram.ext",
)
_FOR_THE_REST = ("fastapi", "prompt_toolkit", "uvicorn")


def serve():
    """Takes orders from the socket on standard input until it closes. Returns only in a forked process."""
    gc.disable()
    for name in _FOR_ALL + (_FOR_A_GATEWAY if "gateway" in sys.argv else _FOR_THE_REST):
        with contextlib.suppress(ImportError):  # each host has its own choice of them
            importlib.import_module(name)
    gc.freeze()
    gc.enable()
    with socket.socket(fileno=os.dup(0)) as orders:
        while True:
            message, descriptors, _, _ = socket.recv_fds(orders, 1, 4)
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            if not message:
                os._exit(0)
            if os.fork() == 0:
                break
            for descriptor in descriptors:
                os.close(descriptor)
    _start(*descriptors)


def _start(line, *streams):
    """Forks once more, so that one process stays behind to report the other's exit status on `line`."""
    with socket.socket(fileno=line) as caller:
        with caller.makefile("rb") as reader:
            order = json.loads(reader.readline())
        if pid := os.fork():
            try:
                caller.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            finally:
                os._exit(0)
        os.setsid()
        caller.sendall(b"%d\n" % os.getpid())
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    sys.orig_argv[:], sys.argv[:] = order["argv"], order["argv"][1:]
    tempfile.tempdir = None
