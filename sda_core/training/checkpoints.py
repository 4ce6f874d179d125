"""Checkpoints, from which a killed fit resumes to the very same result.

A fit is a fixed series of calls to the epoch loop. A resumed fit makes the same calls, and each
takes up its own checkpoint: at the epoch where it was cut off, or at its end. A fitter without
that loop keeps each stage's result instead.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from sda_core.errors import caution
from sda_core.records import parse_record, record_bytes
from sda_core.storage import patiently, read_bytes, write_atomically
from sda_core.training import distributed

SECONDS_BETWEEN = 2.0
_UNUSABLE = "A checkpoint could not be used, so its stage was trained again."
_BAD_FILE = (SafetensorError, OSError, KeyError, ValueError, TypeError)
Tensors = dict[str, Tensor]


@dataclass
class Course:
    """How far one call of the loop has come. `losses` has each epoch's training and validation."""

    best_loss: float | None = None
    best_epoch: int = 0
    losses: list[tuple[float, float | None]] = field(default_factory=list)
    ended: bool = False
    version: int = 2


class Checkpoints:
    """For one job, always of the same data and settings. Without a folder, nothing is kept."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._numbers = count()

    def next(self, optimiser: torch.optim.Optimizer) -> "Checkpoint":
        return Checkpoint(self._next_path(), optimiser)

    def stage(
        self, title: str, solve: Callable[[], Tensors], replay: Callable[[Tensors], None]
    ) -> Tensors:
        """What `solve` returns. If that was kept under this title, `replay` is told instead."""
        path = self._next_path()
        if path and path.exists():
            try:
                kept_title, tensors = _read(path)
            except _BAD_FILE:
                kept_title = None
            if kept_title == title:
                replay(tensors)
                return tensors
            caution(_UNUSABLE)
        tensors = solve()
        if path and distributed.is_leader():
            _write(path, title, tensors)
        return tensors

    def clear(self) -> None:
        """Call this once the job's result is safely stored."""
        if self.folder and distributed.is_leader():
            for path in self.folder.glob("checkpoint.*.safetensors"):
                # One that is left behind only takes up room.
                with suppress(OSError):
                    patiently(path.unlink)

    def _next_path(self) -> Path | None:
        name = f"checkpoint.{next(self._numbers)}.safetensors"
        return self.folder / name if self.folder else None


class Checkpoint:
    def __init__(self, path: Path | None, optimiser: torch.optim.Optimizer) -> None:
        self.path = path
        self.optimiser = optimiser
        self.parameters: list[Tensor] = optimiser.param_groups[0]["params"]
        self.saved = time.monotonic()

    def save(self, course: Course, best: list[Tensor]) -> None:
        due = course.ended or time.monotonic() - self.saved >= SECONDS_BETWEEN
        if not (self.path and due and distributed.is_leader()):
            return
        tensors = {"generator": torch.get_rng_state()}
        for number, parameter in enumerate(self.parameters):
            own = {"now": parameter, "best": best[number], **self.optimiser.state[parameter]}
            tensors |= {f"{number}.{name}": own[name].detach() for name in own}
        _write(self.path, record_bytes(course).decode(), tensors)
        self.saved = time.monotonic()

    def restore(self) -> tuple[Course, list[Tensor]] | None:
        """Put the parameters, the optimiser and the random generator back as they were saved.

        The result is the course so far, with the best parameters.
        """
        if not (self.path and self.path.exists()):
            return None
        try:
            text, tensors = _read(self.path)
            course = parse_record(text.encode(), Course, "checkpoint", self.path.name)
            shapes = [tensors[f"{number}.now"].shape for number in range(len(self.parameters))]
        except _BAD_FILE:
            shapes = []
        if shapes != [parameter.shape for parameter in self.parameters]:
            caution(_UNUSABLE)
            return None
        torch.set_rng_state(tensors.pop("generator"))
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            number, name = key.split(".")
            state.setdefault(int(number), {})[name] = tensor.clone()
        best = [state[n].pop("best").to(now.device) for n, now in enumerate(self.parameters)]
        for place, parameter in enumerate(self.parameters):
            parameter.detach().copy_(state[place].pop("now"))
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        return course, best


def _write(path: Path, course: str, tensors: Tensors) -> None:
    tensors = {name: own.contiguous() for name, own in tensors.items()}
    notes = {"course": course, "checksum": _checksum(course, tensors)}
    write_atomically(path, safetensors.torch.save(tensors, notes))


def _read(path: Path) -> tuple[str, Tensors]:
    tensors = safetensors.torch.load(read_bytes(path))
    with safe_open(path, "pt") as file:
        notes = file.metadata()
    # Version 1 has no checksum.
    if "checksum" in notes and notes["checksum"] != _checksum(notes["course"], tensors):
        raise ValueError("The checksum does not match.")
    return notes["course"], tensors


def _checksum(course: str, tensors: Tensors) -> str:
    digest = hashlib.sha256(course.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()
