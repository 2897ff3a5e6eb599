"""All that knows Hermes' internals. No private Hermes name appears outside this package."""

import sys

AUXILIARY_TASK = "context_notifier_ledger"


def might_be_gateway() -> bool:
    return "gateway.run" in sys.modules or "gateway" in sys.argv
