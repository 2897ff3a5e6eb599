import os
import tempfile

from hypothesis import settings

# Hermes reads its home on import, so this must come before any test module loads it.
os.environ["HERMES_HOME"] = tempfile.mkdtemp(prefix="hermes-tests-")
for name in list(os.environ):
    if name.startswith(("HERMES_", "HMK_", "AGENT_MEMORY_")) and name != "HERMES_HOME":
        del os.environ[name]

# Collecting garbage takes a tenth of a gateway's start. Benchmarks keep Python's default.
os.environ["RIG_GC_THRESHOLD"] = "100000"

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
