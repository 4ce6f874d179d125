"""Checkpoints, from which a killed fit resumes to the very same result.

A fit is a fixed series of calls to the epoch loop. A resumed fit makes the same calls, and each
takes up its own checkpoint: at the epoch where it was cut off, or at its end.
"""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from sda_core.errors import caution
from sda_core.storage import write_atomically
from sda_core.training import distributed

FORMAT_VERSION = 1
SECONDS_BETWEEN = 2.0
_paths: ContextVar[Iterator[Path] | None] = ContextVar("paths", default=None)


@contextmanager
def checkpointing(folder: Path) -> Iterator[None]:
    """For one fit, always of the same data and settings. Its checkpoints go when it succeeds."""
    token = _paths.set(folder / f"checkpoint.{number}.safetensors" for number in count())
    try:
        yield
    finally:
        _paths.reset(token)
    if distributed.is_leader():
        for path in folder.glob("checkpoint.*.safetensors"):
            path.unlink()


@dataclass
class Course:
    """How far one call of the loop has come. `losses` has each epoch's training and validation."""

    best: list[Tensor]
    best_loss: float = math.inf
    best_epoch: int = 0
    losses: list[tuple[float, float | None]] = field(default_factory=list)
    ended: bool = False


class Checkpoint:
    """Does nothing outside `checkpointing`."""

    def __init__(self, optimiser: torch.optim.Optimizer) -> None:
        paths = _paths.get()
        self.path = next(paths) if paths else None
        self.optimiser = optimiser
        self.parameters: list[Tensor] = optimiser.param_groups[0]["params"]
        self.saved = time.monotonic()

    def save(self, course: Course) -> None:
        due = course.ended or time.monotonic() - self.saved >= SECONDS_BETWEEN
        if not (self.path and due and distributed.is_leader()):
            return
        tensors = {"generator": torch.get_rng_state()}
        for number, parameter in enumerate(self.parameters):
            own = {"now": parameter, "best": course.best[number], **self.optimiser.state[parameter]}
            tensors |= {f"{number}.{name}": own[name].detach().contiguous() for name in own}
        notes = {**vars(course), "best": None, "version": FORMAT_VERSION}
        write_atomically(self.path, safetensors.torch.save(tensors, {"course": json.dumps(notes)}))
        self.saved = time.monotonic()

    def restore(self) -> Course | None:
        """Put the parameters, the optimiser and the random generator back as they were saved."""
        if not (self.path and self.path.exists()):
            return None
        try:
            with safe_open(self.path, "pt") as file:
                notes = json.loads(file.metadata()["course"])
            tensors = safetensors.torch.load(self.path.read_bytes())
            shapes = [tensors[f"{number}.now"].shape for number in range(len(self.parameters))]
            usable = notes.pop("version") == FORMAT_VERSION
        except (SafetensorError, KeyError, ValueError, TypeError):
            usable = False
        if not usable or shapes != [parameter.shape for parameter in self.parameters]:
            caution("A checkpoint could not be used, so its stage was trained again.")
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
        return Course(**notes | {"best": best})
