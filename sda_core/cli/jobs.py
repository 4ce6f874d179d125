"""Doing a job in the terminal, and printing what came of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Abort, echo

from sda_core.errors import SdaError

if TYPE_CHECKING:
    from sda_core.runs.comparisons import KeptComparison
    from sda_core.runs.job import Job, Status
    from sda_core.runs.run import Run
    from sda_core.runs.store import Store


def do(job: "Job", said: tuple[str, ...] = ()) -> "Status":
    """`said` are warnings that the user has seen already."""
    from sda_core.runs.worker import work
    from sda_core.training.progress import share_bar

    job.file("cancel").unlink(missing_ok=True)
    with share_bar("Working") as advance:
        status = work(job, lambda now: advance(now.done, now.description))
    for note in (note for note in status.notes if note not in said):
        echo(f"Warning: {note}", err=True)
    if status.state == "cancelled":
        echo(f"Stopped. To go on: sda runs resume {job.folder.name}", err=True)
        raise Abort
    return status


@contextmanager
def keeping(store: "Store[Any]", name: str, keep: bool) -> Iterator[None]:
    """Work that is not to be kept stays until it has succeeded, so that it can be resumed."""
    try:
        yield
    except BaseException:
        if name in store.ids():
            echo(f"So far it is kept as {store.noun} {name}, with a copy of the data.", err=True)
        raise
    if keep:
        echo(f"Kept as {store.noun} {name}.", err=True)
    else:
        store.discard(name)


def print_run(run: "Run", status: "Status", out: Path | None = None) -> None:
    if status.state != "finished":
        raise SdaError(status.message)
    fitted = run.model()
    echo(f"{fitted.describe()}.", err=True)
    echo(fitted.standing(), err=True)
    if out:
        fitted.save(out)
    if study := run.study():
        echo(study.table().to_string(float_format="{:.4g}".format, na_rep=""))
        echo(study.summary())
        for name, share in study.importance.items():
            echo(f"Importance of {name}: {share:.0%}")
    figures = {"log_likelihood": fitted.log_likelihood}
    if fitted.record.coefficients:
        echo(fitted.coefficients().to_string(float_format="{:.4g}".format))
        figures |= {"aic": fitted.aic, "bic": fitted.bic}
    for name, figure in (figures | status.scores).items():
        echo(f"{name:<14} {figure:.4f}")


def print_comparison(kept: "KeptComparison", status: "Status") -> None:
    if status.state != "finished":
        raise SdaError(status.message)
    found = kept.so_far()
    if found.verdict:
        echo("\n".join([repr(found.verdict), *found.verdict.caveats(), ""]))
    if found.results:
        echo(f"{found.summary()}\n\n{found.to_markdown()}", nl=False)
    for note in found.cautions():
        echo(f"Warning: {note}", err=True)
    for model, error in found.failures().items():
        echo(f'Warning: "{model}" failed. {error}', err=True)
