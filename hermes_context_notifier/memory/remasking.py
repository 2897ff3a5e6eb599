"""A value may be shown to be a secret after we have stored it. This masks it in what was written before."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from ..base.files import replacing
from ..host.database import Database
from ..state import history, sessions
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.logs import reported
from . import indexing

_TEXTS = {"decisions": ("sentence", "detail", "quote"), "ledger_digests": ("text",), "moved_todos": ("todos",)}


def follow(home: Home, database: Database, chain: Chain) -> None:
    """Mask the chain's ledger, index and exports again if it has a new secret."""
    known = history.secrets_of(database, chain.parts[-1])
    if (count := len(known)) == known.applied:
        return
    kin = chain.parts[-1].kin
    aside = sessions.descending(home.store, chain.sessions).difference(*(part.sessions for part in kin))
    parts = (*kin, *(Part((each,), "") for each in sorted(aside)))  # threads and chats that left it earlier have copies
    ids = [session for part in parts for session in part.sessions]
    with home.store.writing() as connection:
        for table, columns in _TEXTS.items():
            for column in columns:
                sql = f"SELECT rowid, {column} FROM {table} WHERE session_id IN (SELECT value FROM json_each(?))"
                for row, text in connection.execute(sql, (json.dumps(ids),)).fetchall():
                    if (hidden := known.hide(text)) != text:
                        connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (hidden, row))
                        home.changes.note()
    indexing.mask_again(home.store, Chain(parts), known.hide)
    home.store.save_spare()
    home.store.empty_log()
    for path in (path for id_ in ids for path in home.export_folder(id_).glob("[!.]*")):
        with reported("Masking an export again"):
            _rewrite(path, known.hide)
    known.applied = count


def _rewrite(path: Path, hide: Callable[[str], str]) -> None:
    def pieces() -> Iterator[str]:
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            while lines := file.readlines(2**20):
                yield "".join(lines)

    if path.is_file() and any(hide(piece) != piece for piece in pieces()):
        with replacing(path) as new:
            new.writelines(map(hide, pieces()))
