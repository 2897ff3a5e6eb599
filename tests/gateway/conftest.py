import pytest

from extractor import take_minutes
from support import PluginRig


@pytest.fixture(scope="session")
def shared_gateway():
    config = {"session_reset": {"mode": "idle", "idle_minutes": 1440}, "security": {"redact_secrets": False}}
    models = {"vendor/big-model": 1_000_000, "other-model": 200_000}
    with PluginRig(models=models, config=config) as rig:
        yield rig


@pytest.fixture
def r(shared_gateway):
    """The gateway that most tests share. Each uses chats of its own, and leaves the settings as they were."""
    rig = shared_gateway
    if rig.process is None:
        rig.start()
    yield rig
    rig.probe()
    rig.configure()
    rig.telegram.stop_failing()
    rig.model.responder = take_minutes
    assert rig.blocked == []
    assert [line for line in rig.our_warnings() if line.endswith("Error")] == []
