"""`sda compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sda_core.cli.jobs import do, keeping, print_comparison
from sda_core.cli.options import Keep, TableFiles, WorkspaceFolder, check_destination, columns
from sda_core.cli.reading import FileFlags, RoleFlags, Text, with_flags
from sda_core.cli.training import Minutes, Trials
from sda_core.errors import SdaError
from sda_core.specs.catalog import catalog
from sda_core.specs.search import search_if_asked
from sda_core.storage import write_atomically

ENDINGS = (".csv", ".xlsx", ".md", ".tex")


@with_flags
def compare(
    files: TableFiles,
    flags: RoleFlags,
    file_flags: FileFlags,
    models: Annotated[
        Text, Option(metavar="A,B", help='Catalog names, "all", or "none" for the verdict alone.')
    ] = None,
    table: Annotated[
        str,
        Option(metavar="NAME", help="models, sizes (Table 6), ablations (Table 7), dimensions."),
    ] = "models",
    steps: Annotated[Text, Option(metavar="N,N", help="The set sizes, or the dimensions.")] = None,
    splits: Annotated[int, Option(help="How many random splits.")] = 3,
    test: Annotated[float, Option(metavar="SHARE", help="Of people, in each split.")] = 0.2,
    seed: int = 0,
    preset: Annotated[Text, Option(metavar="NAME", help="Tune each fit: default or paper.")] = None,
    trials: Trials = None,
    minutes: Minutes = None,
    verdict: Annotated[bool, Option(help="Also ask whether context matters.")] = True,
    out: Annotated[Path | None, Option(metavar="FILE", help=", ".join(ENDINGS))] = None,
    keep: Keep = False,
    workspace: WorkspaceFolder = None,
    hold_out: Annotated[
        str, Option(metavar="NAME", help="people, or sets: some of each person's choices.")
    ] = "people",
) -> None:
    """Say whether context matters, and score models on the same splits."""
    from sda_core.analysis.compare.plan import make_plan
    from sda_core.analysis.export import to_csv, to_excel
    from sda_core.runs.comparisons import Comparisons
    from sda_core.runs.workspace import Workspace

    check_destination("--out", out, [*files, flags.recipe])
    if out and out.suffix.lower() not in ENDINGS:
        raise SdaError(f"--out must end in one of {', '.join(ENDINGS)}.")
    if not all(step.isdecimal() for step in columns(steps)):
        raise SdaError("--steps takes whole numbers, such as 10,20,30.")
    named = {"all": list(catalog()), "none": [], None: None}.get(models, columns(models))
    search = search_if_asked(preset, trials, minutes)
    data = flags.read(files, file_flags)
    numbers = [*map(int, columns(steps))]
    plan = make_plan(data, named, table, numbers, splits, test, seed, search, hold_out)
    comparisons = Comparisons(Workspace(workspace))
    kept = comparisons.create(data, files[0].name, plan, verdict)
    with keeping(comparisons, kept.id, bool(keep or workspace or not out)):
        print_comparison(kept, do(kept.job, data.notes))
        if out:
            found = kept.so_far()
            writers = {
                ".csv": lambda: to_csv(found.table()),
                ".xlsx": lambda: to_excel(found.table()),
                ".md": lambda: found.to_markdown().encode(),
                ".tex": lambda: found.to_latex().encode(),
            }
            write_atomically(out, writers[out.suffix.lower()]())
