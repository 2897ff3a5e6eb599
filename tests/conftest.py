import os
import sys
import tempfile

from hypothesis import settings
from hypothesis.configuration import set_hypothesis_home_dir

from rig.host import CACHE

# Hermes reads its home on import, so this must come before any test module loads it.
os.environ["HERMES_HOME"] = tempfile.mkdtemp(prefix="hermes-tests-")
for name in list(os.environ):
    if name.startswith(("HERMES_", "HMK_", "AGENT_MEMORY_")) and name != "HERMES_HOME":
        del os.environ[name]

# Hermes starts faster from a fork server, which benchmarks do without. RIG_FORK= turns it off.
os.environ.setdefault("RIG_FORK", "1")

# uv compiles nothing on install, so without a cache every worker would compile Hermes again.
sys.dont_write_bytecode, sys.pycache_prefix = False, str(CACHE / "pyc")

set_hypothesis_home_dir(CACHE / "hypothesis")  # its Unicode tables take seconds to build
settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
