"""Errors that allow for one person's choices being related (Liang and Zeger 1986)."""

from sda_core.choices.values.cells import Floats


def clustered_covariance(influence: Floats, people: float) -> Floats:
    """G / (G - 1) * S' S, for G people, of whom there must be two.

    S is `influence`, [people, estimates]: how far each person's choices move each estimate. Any
    matrix with the same S' S will do.
    """
    return people / (people - 1) * influence.T @ influence
