"""A class's polls and votes, in one SQLite file. A vote is on disk before it is acknowledged."""

import hashlib
import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from random import SystemRandom
from typing import Any, Literal, Self, get_args

from sda_core.errors import SdaError
from sda_core.records import damaged
from sda_core.runs.votes_file import VotesFileError, connect, prepare
from sda_core.teaching.poll.ballots import Ballot, Question, could_be_dealt, deal
from sda_core.teaching.poll.study import Study

MOST_POLLS, MOST_BALLOTS = 500, 5_000
_POLLS = "SELECT id, study, made, state FROM polls"
_BALLOTS = "SELECT number, questions, picks FROM ballots WHERE poll = ?"

State = Literal["ready", "open", "closed", "revealed"]


@dataclass(frozen=True)
class Poll:
    id: str
    study: Study
    made: datetime
    state: State


class Votes:
    """Threads may share it.

    At most one poll is open. A device is known by a random token that it keeps, and only a digest
    of that and the poll is stored, so the file cannot link one poll's ballots to another's.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        with suppress(OSError):
            path.touch(0o600, exist_ok=False)
        with ExitStack() as unless_sound, self._reporting(ValueError, TypeError, LookupError):
            self._db = unless_sound.enter_context(closing(connect(path)))
            prepare(self._db, path, self._makes_sense)
            unless_sound.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def polls(self, deleted: bool = False) -> list[Poll]:
        """Newest first."""
        return self._polls("deleted = ? ORDER BY rowid DESC", deleted)

    def current(self) -> Poll | None:
        """The poll that was opened last, which is the one that students see."""
        return next(iter(self._polls("turn = (SELECT max(turn) FROM polls) AND NOT deleted")), None)

    def due(self) -> Poll | None:
        """The poll that a lecturer has yet to finish, or else the newest that waits to open."""
        if (current := self.current()) and current.state != "revealed":
            return current
        return next((poll for poll in self.polls() if poll.state == "ready"), None)

    def poll(self, poll_id: str) -> Poll:
        for found in self._polls("id = ? AND NOT deleted", poll_id):
            return found
        raise SdaError("That poll has been deleted.")

    def add(self, study: Study) -> Poll:
        study.check()
        poll_id, made = secrets.token_hex(6), datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction() as db:
            if db.execute("SELECT count(*) FROM polls").fetchone()[0] >= MOST_POLLS:
                raise SdaError(f"A votes file holds {MOST_POLLS} polls. Start another file.")
            row = poll_id, study.model_dump_json(), made
            db.execute("INSERT INTO polls (id, study, made) VALUES (?, ?, ?)", row)
        return self.poll(poll_id)

    def start(self, study: Study) -> Poll:
        """Add a poll and open it, or do neither."""
        with self._lock:
            self._require_none_open()
            poll_id = self.add(study).id
            self.open(poll_id)
            return self.poll(poll_id)

    def open(self, poll_id: str) -> None:
        with self._lock:
            if self.poll(poll_id).state == "revealed":
                raise SdaError("The class has seen this result, so its poll cannot open again.")
            self._require_none_open(but=poll_id)
            turn = "(SELECT coalesce(max(turn), 0) + 1 FROM polls)"
            self._update(poll_id, f"state = 'open', turn = {turn}")

    def close(self, poll_id: str) -> None:
        self._update(poll_id, "state = 'closed'", "state = 'open'")

    def reveal(self, poll_id: str) -> None:
        """Only a closed poll."""
        self._update(poll_id, "state = 'revealed'", "state = 'closed'")

    def delete(self, poll_id: str) -> None:
        """It closes the poll, and hides it until it is restored or erased."""
        self._update(poll_id, "deleted = 1, state = replace(state, 'open', 'closed')")

    def restore(self, poll_id: str) -> None:
        self._update(poll_id, "deleted = 0")

    def erase(self, poll_id: str) -> None:
        """Only a deleted poll."""
        self._change("DELETE FROM polls WHERE id = ? AND deleted", poll_id)

    def ballot(self, poll: Poll, device: str) -> Ballot | None:
        return next(iter(self._ballots(poll, "AND device = ?", _digest(poll, device))), None)

    def hand_out(self, poll: Poll, device: str) -> Ballot:
        """The device's one ballot, which is dealt the first time that it asks."""
        with self._transaction() as db:
            if held := self.ballot(poll, device):
                return held
            self._require_open(poll)
            last = next(iter(self._ballots(poll, "ORDER BY number DESC LIMIT 1")), None)
            dealt = deal(poll.study, last, SystemRandom())
            if dealt.number > MOST_BALLOTS:
                raise SdaError(f"This poll is full: it has handed out {MOST_BALLOTS:,} ballots.")
            row = poll.id, dealt.number, _digest(poll, device), json.dumps(dealt.questions)
            db.execute("INSERT INTO ballots VALUES (?, ?, ?, ?, NULL)", row)
            return dealt

    def cast(self, poll: Poll, device: str, picks: str) -> Ballot:
        """A letter for each question. A device's first vote stands, whatever it sends later."""
        with self._transaction() as db:
            held = self.ballot(poll, device)
            if held is None:
                raise SdaError("This device has no ballot in this poll.")
            if held.picks:
                return held
            self._require_open(poll)
            if not held.offers(picks):
                raise SdaError("Pick one option from each menu.")
            row = picks, poll.id, held.number
            db.execute("UPDATE ballots SET picks = ? WHERE poll = ? AND number = ?", row)
            return replace(held, picks=picks)

    def counts(self, poll: Poll) -> tuple[int, int]:
        """How many ballots have been handed out, and how many cast."""
        query = "SELECT count(*), count(picks) FROM ballots WHERE poll = ?"
        handed_out, cast = self._rows(query, poll.id)[0]
        return handed_out, cast

    def votes(self, poll: Poll) -> list[Ballot]:
        return self._ballots(poll, "AND picks IS NOT NULL ORDER BY number")

    def _require_none_open(self, but: str = "") -> None:
        for other in self._polls("state = 'open' AND id != ?", but):
            raise SdaError(f'"{other.study.title}" is still open. Close that poll first.')

    def _require_open(self, poll: Poll) -> None:
        if not self._rows("SELECT 1 FROM polls WHERE id = ? AND state = 'open'", poll.id):
            raise SdaError("Voting has closed.")

    def _makes_sense(self) -> bool:
        """Whether every poll and ballot is one that could have been stored."""
        odd = "deleted NOT IN (0, 1) OR (turn IS NULL) != (state = 'ready')"
        for poll in self._polls("TRUE"):
            ballots = self._ballots(poll, "ORDER BY number")
            if poll.state not in get_args(State) or not could_be_dealt(poll.study, ballots):
                return False
        return not self._polls(odd)

    def _polls(self, where: str, *values: object) -> list[Poll]:
        with self._reporting(ValueError, TypeError):
            return [
                Poll(poll_id, Study.model_validate_json(study), datetime.fromisoformat(made), state)
                for poll_id, study, made, state in self._rows(f"{_POLLS} WHERE {where}", *values)
            ]

    def _ballots(self, poll: Poll, rest: str, *values: object) -> list[Ballot]:
        with self._reporting(ValueError, TypeError):
            return [
                Ballot(number, tuple(Question(*each) for each in json.loads(questions)), picks)
                for number, questions, picks in self._rows(f"{_BALLOTS} {rest}", poll.id, *values)
            ]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._reporting():
            return self._db.execute(query, values).fetchall()

    def _update(self, poll_id: str, changes: str, condition: str = "TRUE") -> None:
        self._change(f"UPDATE polls SET {changes} WHERE id = ? AND {condition}", poll_id)

    def _change(self, statement: str, poll_id: str) -> None:
        with self._transaction() as db:
            db.execute(statement, (poll_id,))
        # So that the write-ahead log keeps nothing of a poll that is erased.
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._reporting(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def _reporting(self, *damage: type[Exception]) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise VotesFileError(
                f'The votes file "{self.path}" cannot be used: {error}.'
            ) from error
        except VotesFileError:
            raise
        except damage as error:
            raise VotesFileError(damaged(str(self.path), "votes")) from error


def _digest(poll: Poll, device: str) -> str:
    return hashlib.sha256(f"{poll.id}:{device}".encode()).hexdigest()
