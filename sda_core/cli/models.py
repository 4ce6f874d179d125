"""`sda train`, `sda predict` and `sda evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Abort, Option, echo

import sda_core as sda
from sda_core.cli.options import ModelFile, TableFile, WorkspaceFolder, columns
from sda_core.errors import SdaError
from sda_core.specs.catalog import DEFAULT_MODEL, catalog, find_spec

ONE, MANY = "COL", "COL[,COL]"


def train(
    file: TableFile,
    set_id: Annotated[str, Option("--set", metavar=MANY, help="Says which set a row is in.")],
    item: Annotated[str, Option(metavar=ONE, help="Names each option within its set.")],
    chosen: Annotated[str, Option(metavar=ONE, help="Marks the option that was chosen.")],
    person: Annotated[str | None, Option(metavar=ONE, help="Names the chooser.")] = None,
    features: Annotated[str | None, Option(metavar=MANY, help="Default: all others.")] = None,
    categories: Annotated[str, Option(metavar=MANY, help="Numbers that are codes.")] = "",
    weight: Annotated[str | None, Option(metavar=ONE, help="How much a set counts.")] = None,
    none: Annotated[str | None, Option(metavar="LABEL", help='The "none" item.')] = None,
    less_is_better: Annotated[str, Option(metavar=MANY, help="More is never better.")] = "",
    more_is_better: Annotated[str, Option(metavar=MANY, help="More is never worse.")] = "",
    model: Annotated[str, Option(metavar="NAME", help=", ".join(catalog()))] = DEFAULT_MODEL,
    dimensions: Annotated[int | None, Option(help="Fix the number of dimensions.")] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    test: Annotated[float, Option(metavar="SHARE", help="Hold out people to score on.")] = 0.0,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Also save the model here.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Fit a model to a table with one row per option shown, and keep it as a run."""
    from sda_core.runs.run import Settings
    from sda_core.runs.worker import work
    from sda_core.runs.workspace import Workspace
    from sda_core.training.progress import progress_bar

    find_spec(model)
    _check_destination(out, file)
    data = sda.read_choices(
        file,
        set_id=columns(set_id),
        item=item,
        chosen=chosen,
        person=person,
        features=None if features is None else columns(features),
        categories=columns(categories),
        weight=weight,
        none=none,
        less_is_better=columns(less_is_better),
        more_is_better=columns(more_is_better),
    )
    echo(f"Read {repr(data)[1:-1]}.", err=True)
    runs = Workspace(workspace)
    run = runs.create(data, file.name, Settings(model, seed, test, dimensions))
    with progress_bar() as advance:
        status = work(run.training, advance)
    for note in status.notes:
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


def predict(model: ModelFile, file: TableFile) -> None:
    """Write each option's probability to standard output, as CSV."""
    sda.load(model).predict(file).to_csv(sys.stdout, index=False, lineterminator="\n")


def evaluate(model: ModelFile, file: TableFile) -> None:
    """Print log-loss, top-1, top-5 and mean rank on choices that were made."""
    for name, figure in sda.evaluate(sda.load(model), file).items():
        echo(f"{name:<15}{figure:.4f}")


def _check_destination(out: Path | None, file: Path) -> None:
    """Before training, so that a long fit does not end in a path error."""
    if out is None:
        return
    if out.is_dir() or not out.resolve().parent.is_dir():
        raise SdaError(f'--out must name a file in a folder that exists, not "{out}".')
    if out.resolve() == file.resolve():
        raise SdaError(f'--out would overwrite the data in "{file}". Choose another name.')
