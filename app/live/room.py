"""This server's votes, and who may do what with them."""

from functools import cache
from pathlib import Path

from sda_core.runs.classroom import Classroom
from sda_core.runs.votes import Votes

LECTURER_COOKIE = "sda_lecturer"


@cache
def votes_of(room: Classroom) -> Votes:
    """One connection for the ballot and for every visitor's page."""
    return Votes(Path(room.votes))
