"""The life of a job. The dashboard runs this as a process, and the command line calls it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from sda_core.errors import SdaError, StopRequestedError, collecting_cautions
from sda_core.garbage import collect_less
from sda_core.model.record import Epoch
from sda_core.runs.job import Job, Status

SECONDS_BETWEEN_REPORTS = 0.25
OnStatus = Callable[[Status], None] | None


class Reporter:
    """Keeps a job's status file up to date, and notices a request to cancel."""

    def __init__(self, job: Job, on_status: OnStatus) -> None:
        self.job = job
        self.on_status = on_status
        self.status = Status("queued")
        self.written = 0.0

    def epoch(self, epoch: Epoch) -> None:
        self.status = replace(self.status, epochs=(*self.status.epochs, epoch))
        self.progress(epoch.done)

    def progress(self, done: float) -> None:
        self.status = replace(self.status, done=done)
        if self.on_status:
            self.on_status(self.status)
        if self.job.file("cancel").exists():
            raise StopRequestedError
        if time.monotonic() - self.written > SECONDS_BETWEEN_REPORTS:
            self.publish(self.status)

    def publish(self, status: Status) -> None:
        self.status, self.written = status, time.monotonic()
        self.job.write(status)


def work(job: Job, on_status: OnStatus = None, queue: bool = False) -> Status:
    """Do a job and record how it ended. With `queue`, wait for other queued jobs first."""
    reporter = Reporter(job, on_status)
    with job.lock, collecting_cautions() as notes:
        try:
            with _turn(reporter, queue):
                reporter.publish(Status("running"))
                # Imported late, so that the lock is held before the wait for torch.
                from sda_core.runs.tasks import TASKS

                scores = TASKS[job.kind](job.folder, reporter)
            ending = replace(reporter.status, state="finished", done=1.0, scores=scores)
        except (StopRequestedError, KeyboardInterrupt):
            ending = replace(reporter.status, state="cancelled")
        except SdaError as error:
            ending = replace(reporter.status, state="failed", message=str(error))
        except Exception as error:
            message = f"Unexpected {type(error).__name__}: {error}"
            reporter.publish(replace(reporter.status, state="failed", message=message))
            raise
        ending = replace(ending, notes=tuple(notes))
        # On a full disk the job will show as interrupted, and the caller still learns why.
        with suppress(SdaError):
            reporter.publish(ending)
    return ending


@contextmanager
def _turn(reporter: Reporter, queue: bool) -> Iterator[None]:
    """One background job at a time, so that jobs do not starve the dashboard."""
    turn = FileLock(reporter.job.folder.parents[1] / "turn.lock")
    while queue and not turn.is_locked:
        reporter.progress(0.0)
        with suppress(Timeout):
            turn.acquire(timeout=SECONDS_BETWEEN_REPORTS)
    try:
        yield
    finally:
        turn.release()


if __name__ == "__main__":
    collect_less()
    work(Job(Path(sys.argv[1]), sys.argv[2]), queue=True)
