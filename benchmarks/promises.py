"""The model-based test of the four promises, at length. It fails on the first sequence that breaks one.

python -m benchmarks.promises [sequences] [seed]
"""

import os
import sys
import tempfile

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test


def main(sequences=2000, start=0):
    with tempfile.TemporaryDirectory(prefix="promises-") as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import
        from promises import Promises

        counts = {"sequences": 0, "steps": 0}

        @seed(start)
        class Counted(Promises):
            def check_invariants(self, *arguments):
                counts["steps"] += 1
                super().check_invariants(*arguments)

            def teardown(self):
                counts["sequences"] += 1
                super().teardown()

        options = {
            "database": None,
            "deadline": None,
            "phases": [Phase.generate],
            "suppress_health_check": list(HealthCheck),
        }
        run_state_machine_as_test(Counted, settings=settings(max_examples=sequences, stateful_step_count=20, **options))
    print(f"{counts['sequences']:,} sequences and {counts['steps']:,} checked states: every promise held")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
