"""What Hermes' dashboard loads. It loads this file alone, so the package has to be found from here."""

import importlib
from pathlib import Path

_PACKAGE = "hermes_context_notifier"
_PLUGIN_FOLDER = Path(__file__).parent.parent

__path__ = [str(_PLUGIN_FOLDER)]  # makes a clone's package importable under this module's name

_package = f"{__name__}.{_PACKAGE}" if (_PLUGIN_FOLDER / _PACKAGE).is_dir() else _PACKAGE
router = importlib.import_module(f"{_package}.admin.dashboard").router
