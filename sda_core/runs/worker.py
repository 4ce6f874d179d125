"""The life of a job. The dashboard runs this as a process, and the command line calls it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from sda_core.errors import SdaError, StopRequestedError, collecting_cautions
from sda_core.runs.job import Job, Status
from sda_core.runs.reporter import SECONDS_BETWEEN_REPORTS, OnStatus, Reporter
from sda_core.storage import failing_as, locked


def work(job: Job, on_status: OnStatus = None, queue: bool = False) -> Status:
    """Do a job and record how it ended. With `queue`, wait for other queued jobs first."""
    reporter = Reporter(job, on_status)
    with locked(job.file("lock")), collecting_cautions() as notes:
        # Another process may have done the work while this one waited for the lock.
        if job.exists and job.stored().state == "finished":
            return job.stored()
        try:
            with failing_as("The work could not go on"), _turn(reporter, queue):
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
    work(Job(Path(sys.argv[1]), sys.argv[2]), queue=True)
