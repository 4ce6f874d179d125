"""`sda train`, `sda predict` and `sda evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Abort, Option, echo

import sda_core as sda
from sda_core.cli.options import ModelFile, TableFiles, WorkspaceFolder, check_destination
from sda_core.cli.reading import FileFlags, RoleFlags, with_flags
from sda_core.errors import SdaError
from sda_core.specs.catalog import DEFAULT_MODEL, catalog, find_spec
from sda_core.storage import write_atomically


@with_flags
def train(
    files: TableFiles,
    flags: RoleFlags,
    file_flags: FileFlags,
    model: Annotated[str, Option(metavar="NAME", help=", ".join(catalog()))] = DEFAULT_MODEL,
    dimensions: Annotated[int | None, Option(help="Fix the number of dimensions.")] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    test: Annotated[float, Option(metavar="SHARE", help="Hold out people to score on.")] = 0.0,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Also save the model here.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Fit a model to choices, and keep it as a run."""
    from sda_core.choices.read import read_new
    from sda_core.runs.run import Settings
    from sda_core.runs.worker import work
    from sda_core.runs.workspace import Workspace
    from sda_core.training.progress import progress_bar

    find_spec(model)
    check_destination("--out", out, files)
    roles = flags.roles(file_flags)
    if roles.recipe.layout.kind != "survey" and not roles.chosen:
        raise SdaError(
            "Name the column that says what was chosen, with --chosen. sda check guesses it."
        )
    data = read_new(files, roles)
    for note in data.notes:
        echo(f"Warning: {note}", err=True)
    echo(f"Read {repr(data)[1:-1]}.", err=True)
    runs = Workspace(workspace)
    run = runs.create(data, files[0].name, Settings(model, seed, test, dimensions))
    with progress_bar() as advance:
        status = work(run.training, advance)
    for note in (note for note in status.notes if note not in data.notes):
        echo(f"Warning: {note}", err=True)
    if status.state != "finished":
        runs.delete(run.id)
        raise SdaError(status.message) if status.message else Abort()

    fitted = run.model()
    echo(f"{repr(fitted)[1:-1]}. Kept as run {run.id}.", err=True)
    if out:
        fitted.save(out)
    if fitted.record.coefficients:
        echo(fitted.coefficients().to_string())
    for name, figure in {"log_likelihood": fitted.log_likelihood, **status.scores}.items():
        echo(f"{name:<15}{figure:.4f}")


@with_flags
def predict(
    model: ModelFile,
    files: TableFiles,
    file_flags: FileFlags,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .xlsx or .csv for a spreadsheet instead.")
    ] = None,
) -> None:
    """Write each option's probability to standard output, as CSV."""
    from sda_core.analysis.export import to_csv, to_excel

    check_destination("--out", out, [model, *files])
    fitted = sda.load(model)
    scored = fitted.predict(file_flags.open(files, fitted.roles.recipe.file))
    if out:
        write = to_excel if out.suffix.lower() == ".xlsx" else to_csv
        write_atomically(out, write(scored.reset_index(drop=True)))
    else:
        scored.to_csv(sys.stdout, index=False, lineterminator="\n")


@with_flags
def evaluate(model: ModelFile, files: TableFiles, file_flags: FileFlags) -> None:
    """Print log-loss, top-1, top-5 and mean rank on choices that were made."""
    fitted = sda.load(model)
    tables = file_flags.open(files, fitted.roles.recipe.file)
    for name, figure in sda.evaluate(fitted, tables).items():
        echo(f"{name:<15}{figure:.4f}")
