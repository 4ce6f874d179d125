"""The format of a votes file, and the checks that it passes before it is used.

SQLite notices a broken page, but not a changed letter. So triggers keep the sum of every row's
checksum, which a vote updates in its own transaction without reading the other rows.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from sda_core.errors import SdaError
from sda_core.records import damaged
from sda_core.storage import checksum_of

# Both are in the file's header. The id spells "SDAv".
VERSION, APPLICATION_ID = 2, 0x53444176
_COLUMNS = {
    "polls": ("id", "study", "made", "state", "turn", "deleted"),
    "ballots": ("poll", "number", "device", "questions", "picks"),
}
_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    # Every vote goes on into the file itself. SQLite drops a damaged log without a word.
    "wal_autocheckpoint = 1",
    "foreign_keys = ON",
    "secure_delete = ON",
)


class VotesFileError(SdaError):
    """The file cannot be read or written. The message names it, so it is not for students."""


def _checksum(table: str, row: str) -> str:
    cells = " || ',' || ".join(f"quote({row}.{column})" for column in _COLUMNS[table])
    return f"checksum(CAST({cells} AS BLOB))"


def _triggers(table: str) -> str:
    add, subtract = f"+ {_checksum(table, 'NEW')}", f"- {_checksum(table, 'OLD')}"
    changes = {"insert": add, "update": f"{add} {subtract}", "delete": subtract}
    return "\n".join(
        f"CREATE TRIGGER {table}_{event} AFTER {event.upper()} ON {table}"
        f" BEGIN UPDATE seal SET total = total {change}; END;"
        for event, change in changes.items()
    )


_TOTAL = " + ".join(
    f"(SELECT coalesce(sum({_checksum(table, table)}), 0) FROM {table})" for table in _COLUMNS
)
# What makes each version of the one before. Files are compared with this text, so it never changes.
_STEPS = (
    f"""
CREATE TABLE polls (
    id TEXT PRIMARY KEY,
    study TEXT NOT NULL,
    made TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'ready',
    turn INTEGER,
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE ballots (
    poll TEXT NOT NULL REFERENCES polls ON DELETE CASCADE,
    number INTEGER NOT NULL,
    device TEXT NOT NULL,
    questions TEXT NOT NULL,
    picks TEXT,
    PRIMARY KEY (poll, number),
    UNIQUE (poll, device)
);
PRAGMA application_id = {APPLICATION_ID};
""",
    f"""
CREATE TABLE seal (total INTEGER NOT NULL);
INSERT INTO seal SELECT {_TOTAL};
{_triggers("polls")}
{_triggers("ballots")}
""",
)


def connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, check_same_thread=False)
    # With 40 bits each, a full file's sum fits SQLite's integers.
    db.create_function("checksum", 1, lambda row: int(checksum_of(row)[:10], 16))
    return db


def prepare(db: sqlite3.Connection, path: Path, makes_sense: Callable[[], bool]) -> None:
    """Check a file, and only then bring it up to date, so that a refused one is left as it was.

    `makes_sense` judges the rows of version 1, which have no checksum.
    """
    kind, version = (_one(db, f"PRAGMA {name}") for name in ("application_id", "user_version"))
    if kind or version or _schema(db):
        if kind != APPLICATION_ID:
            raise VotesFileError(f'"{path}" is not a votes file. Name a new file.')
        if version > VERSION:
            raise VotesFileError(
                f'"{path}" is in votes format {version}, from a newer release. Upgrade to open it.'
            )
        if not (_is_whole(db, version) and (_is_sealed(db) if version > 1 else makes_sense())):
            raise VotesFileError(damaged(str(path), "votes"))
    for setting in _SETTINGS:
        db.execute(f"PRAGMA {setting}")
    if version < VERSION:
        steps = "".join(_STEPS[version:])
        try:
            db.executescript(f"BEGIN; {steps} PRAGMA user_version = {VERSION}; COMMIT;")
        except sqlite3.OperationalError as error:
            db.rollback()
            # An old file that is read-only still shows its results.
            if not version or error.sqlite_errorcode != sqlite3.SQLITE_READONLY:
                raise


def _is_whole(db: sqlite3.Connection, version: int) -> bool:
    with closing(connect(":memory:")) as fresh:
        fresh.executescript("".join(_STEPS[:version]))
        expected = _schema(fresh)
    return (
        version > 0
        and _schema(db) == expected
        and _one(db, "PRAGMA integrity_check") == "ok"
        and not db.execute("PRAGMA foreign_key_check").fetchall()
    )


def _is_sealed(db: sqlite3.Connection) -> bool:
    return bool(_one(db, f"SELECT (SELECT total FROM seal) = {_TOTAL}"))


def _schema(db: sqlite3.Connection) -> list[Any]:
    return db.execute("SELECT name, tbl_name, sql FROM sqlite_master ORDER BY name").fetchall()


def _one(db: sqlite3.Connection, query: str) -> Any:
    return db.execute(query).fetchall()[0][0]
