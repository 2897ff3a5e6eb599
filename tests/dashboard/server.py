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
    def __init__(self, rig):
        self.rig, self.port, token = rig, free_port(), token_hex(16)
        self.url = f"http://127.0.0.1:{self.port}"
        self._env = {"HERMES_WEB_DIST": str(_PAGES), "HERMES_DASHBOARD_SESSION_TOKEN": token}
        self.client = httpx.Client(
            base_url=f"{self.url}/api/plugins/{NAME}/",
            headers={"X-Hermes-Session-Token": token},
            timeout=60,
            trust_env=False,
        )

    def __enter__(self):
        arguments = ("dashboard", "--no-open", "--host", "127.0.0.1", "--port", self.port)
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
            return self.client.get(self.url).is_success

    def get(self, route, status=200, **query):
        response = self.client.get(route, params=query)
        assert response.status_code == status, response.text
        return response.json()
