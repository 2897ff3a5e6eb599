"""Network guard, loaded into every Python process the rig starts (via PYTHONPATH).

Only 127.0.0.1 on the ports in RIG_ALLOWED_PORTS, and Unix sockets under the rig's own folder
RIG_ROOT, can be reached. Every name lookup and every other connect raises at once, and is
appended to the file RIG_BLOCKED_LOG.
It covers Python's socket module, not native programs that a scripted tool call starts.
"""

import errno
import json
import os
import socket
import sys
import traceback

_HOST = "127.0.0.1"


def _read_limits():
    ports = {int(port) for port in os.environ.get("RIG_ALLOWED_PORTS", "").split(",") if port}
    return ports, os.environ.get("RIG_BLOCKED_LOG"), os.environ.get("RIG_ROOT")


_PORTS, _LOG, _ROOT = _read_limits()


def _is_ours(address):
    if isinstance(address, tuple):
        return address[0] == _HOST and address[1] in _PORTS
    return bool(_ROOT) and isinstance(address, str) and address.startswith(_ROOT + os.sep)


def _refuse(what, target, error):
    if _LOG:
        stack = [f"{f.filename}:{f.lineno}:{f.name}" for f in traceback.extract_stack()[:-2]]
        with open(_LOG, "a", encoding="utf-8") as log:
            log.write(json.dumps({"what": what, "target": repr(target), "stack": stack}) + "\n")
    raise error


def _guard_lookup(name):
    real = getattr(socket, name)

    def lookup(host, *args, **kwargs):
        if name in ("getaddrinfo", "gethostbyname") and host in (_HOST, _HOST.encode()):
            return real(host, *args, **kwargs)
        _refuse(name, host, socket.gaierror(socket.EAI_NONAME, f"rig guard: no lookup of {host!r}"))

    setattr(socket, name, lookup)


def _guard_method(name, address_of):
    real = getattr(socket.socket, name)

    def method(self, *args):
        to = address_of(args)
        if to is None or _is_ours(to):
            return real(self, *args)
        _refuse(name, to, ConnectionRefusedError(errno.ECONNREFUSED, f"rig guard: {to!r} is not a rig port"))

    setattr(socket.socket, name, method)


for _name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getnameinfo"):
    _guard_lookup(_name)
for _name in ("connect", "connect_ex", "sendto"):
    _guard_method(_name, lambda args: args[-1])
if hasattr(socket.socket, "sendmsg"):
    _guard_method("sendmsg", lambda args: args[3] if len(args) > 3 else None)

sys.modules["uvloop"] = None  # uvloop connects in C, out of this guard's sight

if os.environ.get("RIG_FORK_SERVER"):  # which may reach nothing; each fork gets its own rig's limits
    __import__("fork_server").serve()
    _PORTS, _LOG, _ROOT = _read_limits()

# Each named module in this folder points a chat platform's SDK (never Hermes) at its loopback server.
for _name, _value in os.environ.items():
    if _name.startswith("RIG_REDIRECT_"):
        __import__("redirect_" + _name.removeprefix("RIG_REDIRECT_").lower()).apply(_value)
