import contextlib
import shutil

import pytest

from dashboard.server import Dashboard
from support import PluginRig


@pytest.fixture(scope="module")
def dashboard():
    """A dashboard whose gateway is running."""
    with PluginRig() as rig, Dashboard(rig) as running:
        yield running
        assert rig.blocked == []


@pytest.fixture
def profile(dashboard, request):
    """The home of a further profile, which is empty."""
    path = dashboard.rig.home / "profiles" / f"p{abs(hash(request.node.name))}"
    path.mkdir(parents=True)
    shutil.copy(dashboard.rig.home / "config.yaml", path)
    dashboard.rig.command()  # which keeps Hermes from fetching its catalogues for the profile
    yield path
    with contextlib.suppress(OSError):
        shutil.rmtree(path)
