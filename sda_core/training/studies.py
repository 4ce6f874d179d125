"""Where Optuna keeps a study: in memory, in a file, or in a database that workers share."""

import hashlib
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from os import PathLike
from pathlib import Path

import optuna
import pandas as pd
from filelock import FileLock, Timeout
from optuna.exceptions import ExperimentalWarning, StorageInternalError
from optuna.storages import BaseStorage, InMemoryStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.study import StudyDirection
from optuna.trial import TrialState
from pydantic_core import from_json
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import SdaError, caution
from sda_core.model.study import Study, Trial
from sda_core.storage import failing_as, write_atomically

Storage = str | PathLike[str] | None
# A trial whose worker has been silent for `GRACE_SECONDS` is given up, and another takes its place.
HEARTBEAT_SECONDS, GRACE_SECONDS = 5, 30
STANDING = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.RUNNING)
TRIALS_FOR_IMPORTANCE = 4
_ENTRY = b'{"op_code"'


def study_name(data: ChoiceData, *settings: object) -> str:
    """The same for the same choices and settings, so that only like work ever shares a study."""
    # Stored studies go by this name, so it cannot become the dataset's fingerprint.
    rows = pd.util.hash_pandas_object(data.table[data.roles.columns], index=False)
    levels = data.roles.recipe.max_levels
    described = f"({_described(data.roles)}, {settings!r})" + (f"{levels} levels" if levels else "")
    if (recipe := data.roles.recipe).interactions or recipe.base:
        described += repr((recipe.interactions, recipe.base))
    digest = hashlib.sha256(rows.to_numpy().tobytes() + described.encode())
    return f"sda-1-{digest.hexdigest()[:16]}"


def _described(roles: Roles) -> str:
    """In the words of version 2 of the recipe, which had other names for the same things."""
    steps = [replace(each, kind="log") if each.called else each for each in roles.recipe.transforms]
    recipe = replace(roles.recipe, transforms=tuple(steps))
    described = repr(replace(roles, weight=roles.frequency, recipe=recipe))
    weighted = f" weighted by {roles.weight}" if roles.weight else ""
    return described.replace("Counts(frequency=", "Counts(weight=") + weighted


def without_login(url: str) -> str:
    """Which database a URL means, in words that are safe to store."""
    try:
        parts = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise SdaError("A study's URL is written as postgresql://HOST/DATABASE.") from error
    kind, name = parts.get_backend_name(), parts.database
    if kind == "sqlite" and name:
        name = str(Path(name).resolve())
    return str(URL.create(kind, host=parts.host, port=parts.port, database=name))


@contextmanager
def open_study(storage: Storage, name: str, direction: StudyDirection) -> Iterator[optuna.Study]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        quiet = warnings.catch_warnings(action="ignore", category=ExperimentalWarning)
        with quiet, _opened(storage) as opened:
            study = optuna.create_study(
                storage=opened, study_name=name, direction=direction, load_if_exists=True
            )
            if isinstance(opened, JournalStorage):
                # A file has one worker, so a trial that is running belongs to one that died.
                for trial in study.get_trials(states=[TrialState.RUNNING]):
                    study.tell(trial.number, state=TrialState.FAIL)
            yield study
    except (SQLAlchemyError, StorageInternalError) as error:
        # Optuna wraps SQLAlchemy's error, which wraps the driver's.
        inner = error if isinstance(error, SQLAlchemyError) else error.__cause__ or error
        cause = str(getattr(inner, "orig", inner)).strip().partition("\n")[0]
        raise SdaError(f"The study's database cannot be used: {cause}") from error
    finally:
        optuna.logging.set_verbosity(verbosity)


def run_trial(study: optuna.Study, score: Callable[[optuna.Trial], float]) -> None:
    """Another worker may give the trial up, as when this one's laptop sleeps. It is then lost."""
    try:
        study.optimize(score, n_trials=1)
    except (ValueError, AssertionError) as error:
        # Optuna has no class for this error, and may fail an assertion while it handles it.
        if "Cannot tell a FAIL trial" not in f"{error} {error.__context__}":
            raise
        caution("A trial was given up while this worker was silent. Another takes its place.")


def snapshot(study: optuna.Study, measure: str) -> Study:
    """The trials that count. Those of workers that have died are first given up."""
    optuna.storages.fail_stale_trials(study)
    trials = tuple(
        Trial(
            number,
            trial.state.name.lower(),
            trial.value if trial.state == TrialState.COMPLETE else None,
            trial.params,
            trial.duration.total_seconds() if trial.duration else 0.0,
        )
        for number, trial in enumerate(study.get_trials(False, STANDING), 1)
    )
    enough = len({trial.score for trial in trials} - {None}) >= TRIALS_FOR_IMPORTANCE
    with warnings.catch_warnings(action="ignore"):
        importance = optuna.importance.get_param_importances(study) if enough else {}
    return Study(measure, trials, {name: float(share) for name, share in importance.items()})


@contextmanager
def _opened(storage: Storage) -> Iterator[BaseStorage]:
    if storage is None:
        yield InMemoryStorage()
    elif "://" in str(storage):
        yield _database(str(storage))
    else:
        with _journal(Path(storage)) as journal:
            yield journal


@contextmanager
def _journal(path: Path) -> Iterator[JournalStorage]:
    with failing_as(f'Could not use the study file "{path}"'):
        try:
            lock = FileLock(f"{path}.worker.lock").acquire(blocking=False)
        except Timeout as error:
            message = f'Another worker is using "{path}". To share a study, use a database URL.'
            raise SdaError(message) from error
    with lock:
        with failing_as(f'Could not use the study file "{path}"'):
            if path.exists():
                _keep_sound_lines(path)
            # Optuna's own lock is a file, which a killed worker leaves behind.
            Path(f"{path}.lock").unlink(missing_ok=True)
            backend = JournalFileBackend(str(path), JournalFileOpenLock(str(path)))
        try:
            journal = JournalStorage(backend)
        except (ValueError, LookupError, TypeError, AssertionError) as error:
            raise SdaError(f'"{path}" is damaged. Delete it to start the study again.') from error
        yield journal


def _database(url: str) -> RDBStorage:
    def connect() -> RDBStorage:
        # SQLAlchemy 2.0 and 2.1 differ in the driver that they assume.
        named = url.replace("postgresql://", "postgresql+psycopg://", 1)
        return RDBStorage(named, heartbeat_interval=HEARTBEAT_SECONDS, grace_period=GRACE_SECONDS)

    try:
        return connect()
    except ImportError as error:
        raise SdaError('PostgreSQL needs a driver: pip install "psycopg[binary]".') from error
    except SQLAlchemyError:
        # Of two workers that find an empty database, one loses the race to make its tables.
        time.sleep(2)
        return connect()


def _keep_sound_lines(path: Path) -> None:
    """Cut the journal at its first bad line, since each line builds on those before it."""
    with path.open("r+b") as file:
        text = file.read()
        if text and not text.startswith(_ENTRY) and b"\n" + _ENTRY not in text:
            raise SdaError(f'"{path}" is not a study file. Choose another name.')
        # A kill in the middle of a write leaves half a line at the end. That is no loss.
        lines = text.split(b"\n")[:-1]
        sound = list(takewhile(_is_entry, lines))
        if len(sound) < len(lines):
            copy = path.with_name(f"{path.name}.damaged")
            write_atomically(copy, text)
            caution(
                f'"{path}" is damaged at line {len(sound) + 1:,}, so later trials are run again.'
                f' The damaged file is kept as "{copy.name}".'
            )
        file.truncate(sum(len(line) + 1 for line in sound))


def _is_entry(line: bytes) -> bool:
    try:
        return "op_code" in from_json(line)
    except (ValueError, TypeError):
        return False
