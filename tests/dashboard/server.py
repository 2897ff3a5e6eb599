"""Runs a real `hermes dashboard` on a rig's home, on loopback and under its guard."""

import contextlib
import importlib.util
from pathlib import Path
from secrets import token_hex

import httpx

from rig import processes
from support import NAME, free_port

# The newer host's build has no web pages, so both hosts serve those of the Hermes that the tests have installed.
_PAGES = Path(importlib.util.find_spec("hermes_cli").origin).parent / "web_dist"


class Dashboard:
    def __init__(self, rig, login=False):
        """Hermes asks for a login on any address but 127.0.0.1, so with `login` it gets the next one on loopback."""
        self.rig, self.port, token = rig, free_port(), token_hex(16)
        self.host = "127.0.0.2" if login else "127.0.0.1"
        self.url = f"http://{self.host}:{self.port}"
        self.account = {"username": "operator", "password": token} if login else {}
        self._env = {"HERMES_WEB_DIST": str(_PAGES), "HERMES_DASHBOARD_SESSION_TOKEN": token}
        self._env |= {f"HERMES_DASHBOARD_BASIC_AUTH_{name.upper()}": value for name, value in self.account.items()}
        self.client = httpx.Client(
            base_url=f"{self.url}/api/plugins/{NAME}/",
            headers={"X-Hermes-Session-Token": token},
            timeout=60,
            trust_env=False,
        )

    def __enter__(self):
        arguments = ("dashboard", "--no-open", "--host", self.host, "--port", self.port)
        self.process = self.rig.spawn(*arguments, env=self._env)
        try:
            self.rig.wait_for(self._answers, 120, "the dashboard to start")
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        self.client.close()

    def stop(self):
        if self.process.poll() is None:
            processes.kill(self.process)

    def _answers(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"the dashboard exited:\n{self.rig.logs()[-3000:]}")
        with contextlib.suppress(httpx.TransportError):
            if self.account:
                self.client.post(f"{self.url}/auth/password-login", json={"provider": "basic", **self.account})
            return self.client.get(self.url).is_success

    def get(self, route, status=200, **query):
        response = self.client.get(route, params=query)
        assert response.status_code == status, response.text
        return response.json()
