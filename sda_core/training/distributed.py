"""Devices, and training under `torchrun`. With one process, each of these steps does nothing.

Every process holds all the data and makes the same batches, then takes its own part of each.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
import torch.distributed as group
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from sda_core.errors import SdaError
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer

Item = TypeVar("Item")


def find_device(name: str) -> torch.device:
    """The name "auto" means a GPU if torch can use one, else the CPU."""
    # A GPU whose driver is too old is counted, but is not available.
    usable = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    gpus = [f"cuda:{number}" for number in range(usable)]
    if name == "cpu" or (name == "auto" and not gpus):
        return torch.device("cpu")
    if name in ("auto", "cuda") and gpus:
        return torch.device(gpus[int(os.environ.get("LOCAL_RANK", 0)) % len(gpus)])
    if name not in gpus:
        found = ", ".join(f'"{device}"' for device in ("auto", "cpu", *gpus))
        raise SdaError(f'There is no device "{name}" on this machine. Choose from {found}.')
    return torch.device(name)


@contextmanager
def joined() -> Iterator[None]:
    """Meet the other processes, if `torchrun` started any."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    group.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield
    finally:
        group.destroy_process_group()


def processes() -> int:
    return group.get_world_size() if group.is_available() and group.is_initialized() else 1


def is_leader() -> bool:
    return processes() == 1 or group.get_rank() == 0


def own_part(batch: Batch) -> tuple[Batch, int]:
    """This process's sets, and into how many parts the batch was cut."""
    if not 1 < processes() <= len(batch):
        return batch, 1
    which = torch.arange(group.get_rank(), len(batch), processes(), device=batch.x.device)
    return batch.take(which), processes()


def own_share(items: Sequence[Item]) -> Sequence[Item]:
    return items[group.get_rank() :: processes()] if processes() > 1 else items


def gathered(item: Item) -> list[Item]:
    """Every process's, in the same order for them all."""
    items = [item] * processes()
    if processes() > 1:
        group.all_gather_object(items, item)
    return items


def averaging(scorer: Scorer) -> Callable[[Batch], Tensor]:
    """The scorer's `score`, whose gradients are averaged over the processes."""
    if processes() == 1:
        return scorer.score
    return DistributedDataParallel(_Score(scorer), broadcast_buffers=False)


def averaged(tensor: Tensor) -> Tensor:
    if processes() == 1:
        return tensor
    group.all_reduce(tensor)
    return tensor / processes()


def follow_the_leader(tensor: Tensor) -> Tensor:
    if processes() > 1:
        group.broadcast(tensor, src=0)
    return tensor


class _Score(nn.Module):
    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self.scorer = scorer

    def forward(self, batch: Batch) -> Tensor:
        return self.scorer.score(batch)
