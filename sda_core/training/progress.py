"""How a fit is going: its history, and a bar that is drawn only in a terminal or a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from sda_core.model.record import Epoch


class History:
    """Numbers the epochs as fitters report them, and passes each on."""

    def __init__(self, on_epoch: Callable[[Epoch], None]) -> None:
        self.on_epoch = on_epoch
        self.epochs: list[Epoch] = []

    def report(self, stage: str, training: float, validation: float | None, done: float) -> None:
        self.epochs.append(Epoch(len(self.epochs) + 1, stage, training, validation, done))
        self.on_epoch(self.epochs[-1])

    def report_step(self, loss: float, typical: int = 10) -> None:
        """For a solver that cannot know how far it has to go: `typical` steps halve the rest."""
        done = self.epochs[-1].done if self.epochs else 0.0
        self.report("Solving", loss, None, 1 - (1 - done) * 0.5 ** (1 / typical))


@contextmanager
def share_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the share done and, if it has changed, a title."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        line = bar.add_task(title, total=1)
        yield lambda done, title=None: bar.update(line, completed=done, description=title)


@contextmanager
def progress_bar() -> Iterator[Callable[[Epoch], None]]:
    with share_bar("Starting") as advance:
        yield lambda epoch: advance(epoch.done, epoch.description)
