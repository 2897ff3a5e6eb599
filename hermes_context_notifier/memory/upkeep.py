"""Starts the background work that keeps a chain's ledger and search index current."""

from collections.abc import Mapping
from typing import Any

from .. import history
from ..home import Home
from ..host import model
from ..jobs import Jobs
from . import extraction, recall

WORTH_A_CALL = extraction.BATCH_CHARACTERS // 2

# Apart, so that a slow model does not keep the index waiting.
_extracting = Jobs("decision extraction", threads=2)
_indexing = Jobs("history indexing", threads=1)


def extract_soon(
    home: Home, key: str, session_id: str, route: Mapping[str, Any] | None, *, at_least: int | None
) -> None:
    def ask(instructions: str, material: str) -> model.Answer:
        return model.ask(instructions, material, route)

    _extracting.submit((home.path, key), lambda: extraction.extract(home, session_id, ask, at_least=at_least))


def index_soon(home: Home, key: str, session_id: str) -> None:
    def index() -> None:
        with home.database() as database:
            recall.update_index(home, database, history.chain_of(home.store, database, session_id))

    _indexing.submit((home.path, key), index)
