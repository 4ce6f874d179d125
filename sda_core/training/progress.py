"""A progress bar on standard error, drawn only when that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from sda_core.model.record import Epoch


@contextmanager
def progress_bar() -> Iterator[Callable[[Epoch], None]]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        line = bar.add_task("Starting", total=1)

        def advance(epoch: Epoch) -> None:
            loss = epoch.validation_loss or epoch.training_loss
            bar.update(line, completed=epoch.done, description=f"{epoch.stage}, loss {loss:.4f}")

        yield advance
