"""A progress bar on standard error, drawn only in a terminal or a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from sda_core.model.record import Epoch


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
