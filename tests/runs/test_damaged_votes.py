"""A damaged votes file gives the votes that were cast, or a message. Never anything else."""

import random
import shutil
import stat
from contextlib import closing
from pathlib import Path

import pytest

from sda_core import SdaError
from sda_core.runs import votes_file
from sda_core.runs.votes import Votes
from sda_core.teaching.poll.ballots import tally, votes_table
from sda_core.teaching.poll.ready import READY

VERSION_1 = Path(__file__).parents[1] / "promises" / "votes-1.db"


def everything(path):
    """None if the file is refused."""
    try:
        with Votes(path) as votes:
            polls = votes.polls(), votes.polls(deleted=True)
            cast = {poll: votes.votes(poll) for some in polls for poll in some}
            for poll, ballots in cast.items():
                tally(poll.study, ballots)
                votes_table(poll.study, ballots)
            return polls, cast, [*map(votes.counts, cast)], votes.current()
    except SdaError as error:
        message = str(error)
    assert path.name in message
    return None


def spoilt(content, count):
    """Flipped bits and overwritten stretches where there is content, and files cut short."""
    draw = random.Random(0)
    used = [place for place, byte in enumerate(content) if byte]
    for number in range(count):
        copy, place = bytearray(content), draw.choice(used)
        if number % 4 < 2:
            copy[place] ^= 1 << draw.randrange(8)
        elif number % 4 == 2:
            copy[place : place + 16] = draw.choice([bytes, draw.randbytes])(16)
        else:
            del copy[max(place, 100) :]
        yield copy


def hold_a_poll(votes, name, students=12):
    poll = votes.start(READY[name])
    for student in range(students):
        questions = votes.hand_out(poll, f"phone {student}").questions
        if student % 5:
            votes.cast(poll, f"phone {student}", "".join(asked.order[0] for asked in questions))
    return poll


@pytest.fixture
def path(tmp_path):
    with Votes(tmp_path / "class.db") as votes:
        erased = hold_a_poll(votes, "compromise", 3).id
        votes.delete(erased)
        votes.erase(erased)
        votes.close(hold_a_poll(votes, "compromise").id)
        hold_a_poll(votes, "attraction")
    return votes.path


@pytest.mark.slow
def test_no_damage_changes_a_result(path):
    truth, outcomes = everything(path), []
    assert truth[2] == [(12, 9), (12, 9)]
    for content in spoilt(path.read_bytes(), 300):
        path.write_bytes(content)
        outcomes.append(everything(path))
    assert all(outcome in (truth, None) for outcome in outcomes)


@pytest.mark.slow
def test_no_damage_to_version_1_raises_a_raw_error(tmp_path):
    refused = 0
    for content in spoilt(VERSION_1.read_bytes(), 200):
        (path := tmp_path / "old.db").write_bytes(content)
        if everything(path) is None:
            refused += 1
            assert path.read_bytes() == content
    assert refused


def test_a_pick_that_is_changed_for_another_on_its_menu_is_caught(tmp_path):
    with Votes(path := Path(shutil.copy(VERSION_1, tmp_path))) as votes:
        votes.hand_out(poll := votes.start(READY["attraction"]), "phone")
        votes.cast(poll, "phone", "ABBA")
    assert everything(path)
    assert path.read_bytes().count(b"ABBA") == 1
    path.write_bytes(path.read_bytes().replace(b"ABBA", b"ABBB"))
    assert everything(path) is None


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE ballots SET picks = 'FFFF' WHERE number = 1",
        "UPDATE ballots SET picks = '' WHERE number = 1",
        "UPDATE ballots SET questions = replace(questions, 'A', 'B')",
        "DELETE FROM ballots WHERE number = 1",
        "UPDATE polls SET state = 'clored'",
        "UPDATE polls SET deleted = 2",
    ],
)
def test_version_1_is_not_sealed_with_what_could_never_have_been_stored(tmp_path, change):
    with closing(votes_file.connect(path := Path(shutil.copy(VERSION_1, tmp_path)))) as db, db:
        db.execute(change)
    assert everything(path) is None


def test_a_log_that_is_damaged_after_a_crash_loses_no_vote(tmp_path):
    with Votes(tmp_path / "class.db") as votes:
        cast = votes.votes(hold_a_poll(votes, "attraction"))
        content, log = (Path(f"{votes.path}{end}").read_bytes() for end in ("", "-wal"))
    for place in range(0, len(log), len(log) // 10):
        (tmp_path / "left.db").write_bytes(content)
        (tmp_path / "left.db-wal").write_bytes(log[:place] + b"damage" + log[place + 6 :])
        with Votes(tmp_path / "left.db") as left:
            assert left.votes(left.current()) == cast


def test_version_1_opens_where_it_cannot_be_upgraded(tmp_path, monkeypatch):
    truth = everything(Path(shutil.copy(VERSION_1, tmp_path / "upgraded.db")))
    # Permissions do not bind root, so SQLite is told to refuse.
    monkeypatch.setattr(votes_file, "_SETTINGS", (*votes_file._SETTINGS, "query_only = ON"))
    assert everything(path := Path(shutil.copy(VERSION_1, tmp_path))) == truth is not None
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_new_file_is_private(path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
