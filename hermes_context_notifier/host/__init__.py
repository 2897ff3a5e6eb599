"""All that knows Hermes' internals. No private Hermes name appears outside this package."""

import sys
from pathlib import Path

AUXILIARY_TASK = "context_notifier_ledger"


def loading_home() -> Path:
    from hermes_constants import get_hermes_home

    return Path(get_hermes_home())


def might_be_gateway() -> bool:
    return "gateway.run" in sys.modules or "gateway" in sys.argv
