"""Doing a job in the terminal, and printing what came of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from typer import Abort, echo

from sda_core.errors import SdaError

if TYPE_CHECKING:
    from sda_core.runs.comparisons import KeptComparison
    from sda_core.runs.job import Job, Status
    from sda_core.runs.run import Run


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


def print_run(run: "Run", status: "Status", out: Path | None = None) -> None:
    if status.state != "finished":
        raise SdaError(status.message)
    fitted = run.model()
    echo(f"{fitted.describe()}. Kept as run {run.id}.", err=True)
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
    echo(f"Kept as comparison {kept.id}.", err=True)
