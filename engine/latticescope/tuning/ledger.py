"""A batch's record of what it wrote, which it keeps in its output folder. Only the coordinator opens it."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

LEDGER_FOLDER = ".latticescope-batch"
_DATABASE = "outputs.sqlite"


class Entry(NamedTuple):
    content: str  # the digest of an output
    origin: str  # the digest of all the inputs and settings that it was made from
    source_place: str  # with `source_content`, whose output it is: digests of the job and its first input
    source_content: str

    def has_the_owner_of(self, other: "Entry") -> bool:
        """The input may have been edited, or moved. One that is both is another input."""
        return self.source_place == other.source_place or self.source_content == other.source_content


_COLUMNS = ", ".join(Entry._fields)


class Ledger:
    def __init__(self, database: sqlite3.Connection, folder: Path, staging: Path) -> None:
        self._database, self.folder = database, folder
        self.staging = staging  # where this run's workers write

    def entries(self, name: str) -> frozenset[Entry]:
        found = self._database.execute(f"SELECT {_COLUMNS} FROM outputs WHERE name = ?", [os.fsencode(name)])
        return frozenset(Entry(*row) for row in found)

    def publish(self, name: str, staged: Path, entry: Entry) -> None:
        """The new entry is recorded first and the old ones go last, so whatever a kill leaves there is on record."""
        target, row = self.folder / name, [os.fsencode(name), *entry]
        if was_there := target.is_file():
            shutil.copymode(target, staged)
        elif not target.parent.is_dir():
            target.parent.mkdir(parents=True)
        self._database.execute("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?, ?)", row)
        staged.replace(target)
        if was_there:
            self._database.execute("DELETE FROM outputs WHERE name = ? AND (content, origin) != (?, ?)", row[:3])


def holds_outputs(folder: Path) -> bool:
    return os.path.lexists(folder / LEDGER_FOLDER / _DATABASE)


@contextmanager
def ledger_of(folder: Path) -> Iterator[Ledger]:
    """Locked until the block ends, or the process does."""
    home = folder / LEDGER_FOLDER
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from None
    try:
        with closing(sqlite3.connect(home / _DATABASE, timeout=0, isolation_level=None)) as database:
            # With an exclusive lock, the write-ahead log needs no shared memory, which network drives lack.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"CREATE TABLE IF NOT EXISTS outputs (name, {_COLUMNS},"
                " PRIMARY KEY (name, content, origin)) WITHOUT ROWID"
            )
            _clear_staging(home)
            (staging := home / f"staging-{secrets.token_hex(6)}").mkdir()
            try:
                yield Ledger(database, folder, staging)
            finally:
                _clear_staging(home)
    except sqlite3.DatabaseError as error:
        if (code := getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) == sqlite3.SQLITE_BUSY:
            raise OSError(f"Another batch is writing to {folder}. Wait for it, or choose another folder.") from None
        if isinstance(error, sqlite3.OperationalError) and code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            raise OSError(
                f"Cannot keep the batch's record in {home}: {error}. Check the disk and its access."
            ) from None
        raise OSError(f"The batch's record is damaged. Delete {home}, and run again with --overwrite.") from None


def _clear_staging(home: Path) -> None:
    for each in home.glob("staging-*"):
        shutil.rmtree(each, ignore_errors=True)
