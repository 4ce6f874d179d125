"""Mistakes that a user can put right. Each message names the cause and a remedy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class SdaError(ValueError):
    """Base class: the message is fit to show as it is, without a traceback."""


class DataError(SdaError):
    """A table cannot be read as choices. `problems` holds everything that is wrong with it."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        bullets = (f"- {problem}" for problem in self.problems)
        return "\n".join([f"The table has {len(self.problems)} problems:", *bullets])


class ModelFileError(SdaError):
    """A model file is missing, damaged or from a newer release."""


class NotKeptError(SdaError):
    """The workspace has no such `noun`. The message lists ids, which a page has no use for."""

    def __init__(self, message: str, noun: str = "work") -> None:
        super().__init__(message)
        self.noun = noun


class StopRequestedError(Exception):
    """The user asked a job to stop."""


class DataWarning(UserWarning):
    """Something in the data deserves a look, and the work went on."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def caution(message: str) -> None:
    """Issue a `DataWarning`, unless a caller is collecting them."""
    notes = _collected.get()
    if notes is None:
        warnings.warn(message, DataWarning, stacklevel=3)
    elif message not in notes:
        notes.append(message)


@contextmanager
def collecting_cautions() -> Iterator[list[str]]:
    """Gather cautions instead of warning. Unlike `catch_warnings`, it is safe across threads."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
