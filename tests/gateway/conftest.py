import pytest

from extractor import take_minutes
from rig import BOB
from support import PluginRig


def usual_rig():
    config = {
        "session_reset": {"mode": "idle", "idle_minutes": 1440},
        "model": {"supports_vision": True},
        "security": {"redact_secrets": False},
        "platforms": {"telegram": {"extra": {"channel_prompts": {str(BOB): "Always answer in verse."}}}},
    }
    return PluginRig(models={"vendor/big-model": 1_000_000, "other-model": 200_000}, config=config)


@pytest.fixture(scope="session")
def shared_gateway():
    with usual_rig() as rig:
        yield rig


@pytest.fixture(scope="module")
def own_gateway():
    with usual_rig() as rig:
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
