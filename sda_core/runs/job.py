"""A job: a process that reports through files, so that it outlives whoever is watching."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from sda_core.errors import SdaError
from sda_core.model.record import Epoch
from sda_core.records import DamagedError, read_record, record_bytes, write_record
from sda_core.storage import changing, failing_as, overwrite

State = Literal["starting", "queued", "running", "finished", "cancelled", "failed", "interrupted"]
# How long a new worker has to take its lock before it is presumed dead.
START_SECONDS = 30
# What a job writes last. A comparison's result grows as it goes, so it proves nothing.
_PRODUCTS = {"train": "model.sda", "stability": "stability.result.json"}
# Windows ignores `start_new_session`. There, a worker with a hidden console of its own outlives
# the user's. Other systems have no such flags.
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


@dataclass(frozen=True)
class Status:
    """`message` says why a job failed. `notes` are the warnings that it met."""

    state: State
    done: float = 0.0
    message: str = ""
    notes: tuple[str, ...] = ()
    epochs: tuple[Epoch, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    version: int = 1

    @property
    def description(self) -> str:
        return self.epochs[-1].description if self.epochs else "Working"

    @property
    def active(self) -> bool:
        return self.state in ("starting", "queued", "running")


@dataclass(frozen=True)
class Job:
    """One kind of work ("train", "stability", "compare") in `folder`."""

    folder: Path
    kind: str

    def file(self, ending: str) -> Path:
        return self.folder / f"{self.kind}.{ending}"

    @property
    def lock(self) -> FileLock:
        """Held by the worker for as long as it lives."""
        return FileLock(self.file("lock"))

    @property
    def result(self) -> Path:
        return self.file("result.json")

    @property
    def exists(self) -> bool:
        return self.file("json").exists()

    def write(self, status: Status) -> None:
        write_record(self.file("json"), status)

    def insist(self, status: Status) -> None:
        """Write a change of state even on a full disk, if without its epochs. It never raises."""
        try:
            self.write(status)
        except SdaError:
            with suppress(SdaError):
                overwrite(self.file("json"), record_bytes(replace(status, epochs=())))

    def stored(self) -> Status:
        """As the worker last wrote it, whether or not the worker still lives.

        If that is damaged, the job's product says whether it finished.
        """
        try:
            return read_record(self.file("json"), Status, "job status")
        except DamagedError:
            note = f'"{self.file("json")}" is damaged, so this job\'s progress and scores are lost.'
            if self.kind in _PRODUCTS and (self.folder / _PRODUCTS[self.kind]).exists():
                return Status("finished", 1.0, notes=(note,))
            return Status("running", notes=(note,))

    def status(self) -> Status:
        status = self.stored()
        if not status.active:
            return status
        try:
            age = time.time() - self.file("json").stat().st_mtime
            if status.state == "starting" and age < START_SECONDS:
                return status
            with self.lock.acquire(blocking=False):
                # The worker is gone, but it may have finished since the first read.
                status = self.stored()
        except Timeout:
            return status
        except OSError:
            # The folder is read-only, or gone. No worker can be at work in it.
            pass
        return replace(status, state="interrupted") if status.active else status

    def start(self) -> None:
        """Run in a detached process, which survives a page refresh and a server restart.

        A job that has finished, or is at work, is left alone.
        """
        with changing(self.folder.parents[1]):
            if not self.folder.exists():
                raise SdaError("That work has been deleted. Restore it from the trash first.")
            if not self._needs_a_worker():
                return
            try:
                with failing_as(f'Could not start the work in "{self.folder}"'):
                    self.file("cancel").unlink(missing_ok=True)
                    self.write(Status("starting"))
                    self._launch()
            except SdaError as error:
                self._fail_to_start(str(error))
                raise

    def cancel(self) -> None:
        """Ask the worker to stop, which it does at the end of its epoch."""
        if self.folder.exists():
            with failing_as(f'Could not write in "{self.folder}"'):
                self.file("cancel").touch()

    def _needs_a_worker(self) -> bool:
        if not self.exists:
            return True
        status = self.status()
        if status.state == "starting":
            # A new request is "starting" too. Only a launch makes a log.
            return not self.file("log").exists()
        return not status.active and status.state != "finished"

    def _launch(self) -> None:
        command = [sys.executable, "-P", "-m", "sda_core.runs.worker", str(self.folder), self.kind]
        # One core is left for the dashboard.
        threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))}
        with self.file("log").open("wb") as log:
            worker = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**threads, **os.environ},
                start_new_session=True,
                creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
            )
        threading.Thread(target=self._see_out, args=(worker,), daemon=True).start()

    def _see_out(self, worker: "subprocess.Popen[bytes]") -> None:
        """Python exits with 1 after an error, which may come before the worker can report."""
        if worker.wait() == 1:
            self._fail_to_start(f'The work could not start. "{self.file("log")}" may say why.')

    def _fail_to_start(self, message: str) -> None:
        with suppress(SdaError):
            if self.stored().state == "starting":
                self.insist(Status("failed", message=message))
