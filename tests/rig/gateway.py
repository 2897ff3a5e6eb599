"""Runs a real `hermes gateway run` in a scratch home, wired to a loopback model and chat services."""

import contextlib
import json
import os
import re
import shutil
import signal
import sqlite3
import tempfile
import time
from pathlib import Path

import certifi

from . import processes
from .chat import ALICE, BOB
from .host import CACHE, hermes_python, hermes_version
from .model import ModelServer, Reply
from .telegram import TelegramServer

_NOT_COPIED = shutil.ignore_patterns(".git", ".venv*", "venv", "__pycache__", "node_modules", ".*_cache", "tests")


def _merge(base, extra):
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        else:
            base[key] = value
    return base


def _read(path):
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def _bytecode(folder):
    """Where the rig's processes keep the bytecode of the modules in `folder`."""
    return CACHE.joinpath("pyc", *folder.absolute().parts[1:])


class Rig:
    """plugin_dir: a plugin directory, a list of them, or None; each is copied in and enabled.
    config: merged over the rig's config.yaml. env: added to the gateway's (None removes a name).
    models: further {name: context window} for /model. services: the ChatServices (Telegram by default).
    model_api: the model's server class, chat completions by default. allowed: user ids; empty means
    Hermes' pairing mode. start=False leaves the gateway down, to prepare the home first."""

    def __init__(
        self,
        plugin_dir=None,
        *,
        context_length=200_000,
        model="rig-model",
        models=None,
        model_api=ModelServer,
        config=None,
        env=None,
        python=None,
        allowed=(ALICE, BOB),
        services=None,
        home="home",
        start=True,
    ):
        self.services = {s.platform: s for s in services or [TelegramServer()]}
        extras = sorted({extra for end in (model_api, *self.services.values()) for extra in end.extras})
        self.python = Path(python or hermes_python(*extras)).absolute()
        self.version = hermes_version(self.python)
        self.root = Path(tempfile.mkdtemp(prefix="hermes-rig-"))
        self.home = self.root / home / "hermes"  # newer hosts refuse ~/.hermes under pytest
        self.model = model_api({model: context_length, **(models or {})})
        self.telegram = self.services.get("telegram")
        self.process = None
        self.startup_seconds = None
        self._autostart = start
        self._prepare_home()

        dirs = plugin_dir if isinstance(plugin_dir, (list, tuple)) else [plugin_dir] if plugin_dir else []
        self.config = {
            "model": {
                "default": model,
                "context_length": context_length,
                "switch_context_confirm_tokens": 0,
            },
            "plugins": {"enabled": [self._copy_plugin(Path(d)) for d in dirs], "auto_update_check_hours": 0},
            "terminal": {"cwd": str(self.root / "work")},
            # No downloads, and no background model calls or prompts that a check did not ask for.
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "updates": {"check": False},
            "telemetry": {"shared_metrics": {"enabled": False, "send": False, "offer_version": 2}},
            "nous": {"guest": False},
            "curator": {"enabled": False},
            "kanban": {"dispatch_in_gateway": False},
            "agent": {"environment_probe": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "memory": {"nudge_interval": 0},
            "skills": {"creation_nudge_interval": 0},
            "onboarding": {"profile_build": "off"},
            "gateway": {"respawn_storm": {"max_starts": 0}},  # or Hermes sleeps before the sixth start in two minutes
            "approvals": {"destructive_slash_confirm": False},
        }
        _merge(self.config, self.model.config())
        if models:  # a configured window would pin every model; let Hermes ask /v1/models
            del self.config["model"]["context_length"]
        for service in self.services.values():
            service.prepare(self)
            _merge(self.config, service.config())
        self._write_config(config or {})
        ports = [self.model.port, *(port for s in self.services.values() for port in s.ports)]

        # Built from nothing, so no key, token or proxy of the caller's reaches Hermes.
        variables = {
            "PATH": os.pathsep.join([str(self.root / "bin"), str(self.python.parent), os.defpath]),
            "HOME": str(self.home.parent),
            "HERMES_HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "SSL_CERT_FILE": str(self.root / "ca.pem"),
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "PYTHONPYCACHEPREFIX": str(CACHE / "pyc"),
            "RIG_ALLOWED_PORTS": ",".join(map(str, ports)),
            "RIG_BLOCKED_LOG": str(self.root / "blocked.jsonl"),
            "RIG_ROOT": str(self.root),
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
            "TIRITH_ENABLED": "0",
            "AWS_EC2_METADATA_DISABLED": "true",
            "GIT_ALLOW_PROTOCOL": "file",
            "PIP_NO_INDEX": "1",
            "UV_OFFLINE": "1",
            **{name: value for s in self.services.values() for name, value in s.env(allowed).items()},
            **(env or {}),
        }
        self.env = {name: str(value) for name, value in variables.items() if value is not None}
        self.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(processes.GUARD), self.env.get("PYTHONPATH")]))

    # -- set-up ----------------------------------------------------------------------------

    def _prepare_home(self):
        for folder in (self.home / "plugins", self.home / "cache", *(self.root / n for n in ("work", "tmp", "bin"))):
            folder.mkdir(parents=True)
        for program in ("systemctl", "journalctl", "launchctl", "dmesg"):  # keep off the machine's services
            (self.root / "bin" / program).write_text("#!/bin/sh\nexit 1\n")
            (self.root / "bin" / program).chmod(0o755)
        # Hermes loads its CA bundle for every client that it makes, which is half of a turn here. Nothing uses TLS.
        first, end, _ = Path(certifi.where()).read_text().partition("-----END CERTIFICATE-----\n")
        (self.root / "ca.pem").write_text(first + end)

    def _freshen_caches(self):
        """Hermes has no switch for these three downloads, but skips them while a cache is fresh."""
        for name, value in {
            "models_dev_cache.json": {"rig": {"id": "rig", "name": "rig", "models": {}}},
            "cache/openrouter_model_metadata.json": {"rig/none": {"context_length": 128_000}},
            ".update_check": {"ts": time.time(), "behind": 0, "rev": None, "ver": self.version},
        }.items():
            for home in (self.home, *self.home.glob("profiles/*")):
                (home / name).parent.mkdir(exist_ok=True)
                (home / name).write_text(json.dumps(value))

    def _copy_plugin(self, source):
        named = re.search(r"^name:\s*['\"]?([\w.-]+)", _read(source / "plugin.yaml"), re.M)
        if not named:
            raise ValueError(f"{source} has no plugin.yaml with a name")
        copy = shutil.copytree(source, self.home / "plugins" / named[1], ignore=_NOT_COPIED)
        # Every copy shares the source's bytecode, or each gateway would compile the plugin again.
        _bytecode(source).mkdir(parents=True, exist_ok=True)
        _bytecode(copy).parent.mkdir(parents=True, exist_ok=True)
        _bytecode(copy).symlink_to(_bytecode(source))
        return named[1]

    def add_profile(self, name, service):
        """A profile for a multiplexing gateway, with a bot of its own. Returns its home."""
        home = self.home / "profiles" / name
        home.mkdir(parents=True)
        self.services[service.platform] = service
        self.env["RIG_ALLOWED_PORTS"] += f",{service.port}"
        (home / "config.yaml").write_text(json.dumps(_merge(json.loads(json.dumps(self.config)), service.config())))
        for folder, bot in ((home, service), (self.home, self.telegram)):  # each profile reads only its own .env
            (folder / ".env").write_text("".join(f"{key}={value}\n" for key, value in bot.env((ALICE, BOB)).items()))
        return home

    def _write_config(self, extra):
        text = json.dumps(_merge(self.config, extra), indent=1, ensure_ascii=False)  # JSON is YAML
        (self.home / "config.new").write_text(text, encoding="utf-8")
        (self.home / "config.new").replace(self.home / "config.yaml")  # the gateway may be reading it

    # -- the process -----------------------------------------------------------------------

    def __enter__(self):
        try:
            return self.start() if self._autostart else self
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exc):
        self.close()

    def start(self, timeout=120):
        if self.process:
            raise RuntimeError("the gateway is already running")
        log, ready_line = self.home / "logs" / "gateway.log", "Press Ctrl+C to stop"
        began, boots = time.time(), _read(log).count(ready_line)
        before = {service: service.connections for service in self.services.values()}
        self.process = self.spawn("gateway", "run")
        self.wait_for(
            lambda: all(s.connections > n for s, n in before.items()) and _read(log).count(ready_line) > boots,
            timeout,
            "the gateway to start",
        )
        self.startup_seconds = time.time() - began
        return self

    def stop(self, timeout=20):
        """A graceful stop, as Ctrl+C gives."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            try:
                self.process.wait(timeout)
            finally:
                self.kill9()

    def kill9(self):
        """SIGKILL the gateway's own process group. start() brings it back on the same home."""
        if self.process:
            processes.kill(self.process)
            self.process = None

    def restart(self, config=None):
        """Stop (if running) and start. `config` rewrites config.yaml from self.config plus it."""
        self.stop()
        if config:
            self._write_config(config)
        return self.start()

    def close(self):
        self.kill9()
        self.model.close()
        for service in self.services.values():
            service.close()
        if not os.environ.get("RIG_KEEP"):
            shutil.rmtree(self.root, ignore_errors=True)
        shutil.rmtree(_bytecode(self.root), ignore_errors=True)

    def command(self, *args):
        self._freshen_caches()
        return [str(self.python), str(self.python.parent / "hermes"), *map(str, args)]

    def run(self, *argv, timeout=50, input="", cwd=None):
        """Run a program with the gateway's home, environment and guard."""
        self._freshen_caches()
        return processes.run(argv, self.env, cwd or self.root / "work", input, timeout)

    def spawn(self, *args, env=None):
        """Start `hermes <args>`, which writes to gateway.out, and return the process."""
        with open(os.devnull, "rb") as nothing, open(self.root / "gateway.out", "ab") as out:
            return processes.start(self.command(*args), self.env | (env or {}), self.root / "work", nothing, out, out)

    def cli(self, *args, **options):
        """`hermes <args>`; returns the CompletedProcess."""
        return self.run(*self.command(*args), **options)

    # -- talking ---------------------------------------------------------------------------

    def send(self, chat, text, reply_to=None):
        """Write in the chat and return at once."""
        return self.services[chat.platform].inject(chat, text, reply_to)

    def say(self, chat, text, reply="ok", *, until=None, reply_to=None, quiet=None, timeout=30, **fields):
        """Write in the chat, wait for an answer and then for quiet, and return the new messages.

        reply: the model's text (with Reply's fields as keywords), a Reply, or a list of Replies.
        until: wait for a message containing this text; False if no answer is expected.
        """
        replies = [Reply(reply, **fields)] if isinstance(reply, str) else [reply] if isinstance(reply, Reply) else reply
        self.model.script(*replies)
        mark = time.time()
        self.send(chat, text, reply_to)

        def new():
            return [m for m in self.messages(chat) if m.time >= mark]

        try:
            if until is not False:
                self.wait_for(
                    lambda: any((until or "") in m.text for m in new()),
                    timeout,
                    f"{until or 'an answer'!r} after {text[:60]!r}",
                )
            self.settle(max(quiet or 0, 1.0) if until is False else quiet, timeout)
        finally:
            self.model.unscript(*replies)
        return new()

    def settle(self, quiet=None, timeout=30):
        """Wait until no agent is running and all servers have been left alone for `quiet` seconds."""
        busy_at, quiet = 0.0, quiet or 0.4

        def settled():
            nonlocal busy_at
            if self.model.in_flight or re.search(r'"active_agents":\s*[1-9]', _read(self.home / "gateway_state.json")):
                busy_at = time.time()
            ends = [self.model, *self.services.values()]
            return time.time() - max(busy_at, *(end.last_activity for end in ends)) > quiet

        self.wait_for(settled, timeout, "the gateway to go quiet")

    def wait_for(self, condition, timeout=30, what="a condition"):
        deadline = time.time() + timeout
        while not (result := condition()):
            if self.process and self.process.poll() is not None:
                raise RuntimeError(f"the gateway exited ({self.process.returncode}):\n{self.logs()[-3000:]}")
            if time.time() > deadline:
                raise TimeoutError(f"waited {timeout} s for {what}:\n{self._last_signs()}")
            time.sleep(0.02)
        return result

    # -- observing -------------------------------------------------------------------------

    def messages(self, chat=None):
        """The bot's messages in exactly this chat and topic (None: everywhere), oldest first."""
        services = [self.services[chat.platform]] if chat else self.services.values()
        return [
            m
            for service in services
            for m in list(service.sent)
            if not m.deleted and (chat is None or (m.chat_id, m.thread) == (chat.id, chat.thread))
        ]

    def texts(self, chat=None):
        return [m.text for m in self.messages(chat)]

    @property
    def model_requests(self):
        return list(self.model.requests)

    @property
    def blocked(self):
        """Lookups and connects that the guard refused. Stock Hermes on this rig makes none."""
        return [json.loads(line) for line in _read(self.root / "blocked.jsonl").splitlines()]

    def db(self, sql, *args):
        """Rows from state.db, read-only, as dicts."""
        with contextlib.closing(sqlite3.connect((self.home / "state.db").as_uri() + "?mode=ro", uri=True)) as con:
            con.row_factory = sqlite3.Row
            return [dict(row) for row in con.execute(sql, args)]

    def _last_signs(self):
        log = _read(self.home / "logs" / "agent.log")
        troubles = re.findall(r"^.* (?:WARNING|ERROR) (?!.*check_fn).*(?:\n\D.*)*", log, re.M)
        said = [f"{m.chat_id}/{m.thread}: {m.text[:200]!r}" for m in self.messages()[-5:]]
        return "\n".join([*(trouble[-1500:] for trouble in troubles[-4:]), log[-500:], *said])

    def logs(self):
        return _read(self.home / "logs" / "agent.log") + _read(self.root / "gateway.out")
