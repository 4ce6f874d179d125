"""How a job at work tells of its progress."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sda_core.errors import SdaError, StopRequestedError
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
            self.written = time.monotonic()
            # The work is worth more than one report, and the next will catch up.
            with suppress(SdaError):
                self.job.write(self.status)

    def publish(self, status: Status) -> None:
        """A change of state."""
        self.status, self.written = status, time.monotonic()
        self.job.insist(status)
