"""`sda runs`."""

from typing import Annotated

import typer

from sda_core.cli.jobs import do, print_comparison, print_run
from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError
from sda_core.wording import counted

cli = typer.Typer(rich_markup_mode=None)


@cli.callback(invoke_without_command=True)
def runs(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List the runs and comparisons in the workspace, resume one, or delete some."""
    context.obj = workspace
    if context.invoked_subcommand is None:
        list_runs(context)


@cli.command("list")
def list_runs(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List runs and comparisons, newest first."""
    from sda_core.runs.comparisons import Comparisons
    from sda_core.runs.workspace import Workspace

    own = Workspace(workspace or context.obj)
    comparisons = Comparisons(own)
    compared = comparisons.ids()
    if not own.ids() + compared:
        typer.echo(f'No runs in "{own.root}" yet. Make one with sda train.', err=True)
    for name in sorted(own.ids() + compared, reverse=True):
        try:
            if name in compared:
                kept = comparisons.open(name)
                job, dataset = kept.job, kept.request.dataset
                what = counted(len(kept.request.plan.models), "model")
            else:
                run = own.open(name)
                job, dataset, what = run.training, run.request.dataset, run.request.settings.model
            typer.echo(f"{name:<22}{job.status().state:<13}{what:<15} {dataset}")
        except SdaError as error:
            typer.echo(f"{name:<22}{'damaged':<13}{error}")


@cli.command()
def resume(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="RUN")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Go on with a run, a study or a comparison that was stopped. If it finished, print it."""
    from sda_core.runs.comparisons import Comparisons
    from sda_core.runs.job import Job, Status
    from sda_core.runs.workspace import Workspace

    def finished(job: Job) -> Status:
        status = job.status()
        if status.active:
            raise SdaError(f'"{name}" is still at work.')
        if status.state != "finished":
            return do(job)
        for note in status.notes:
            typer.echo(f"Warning: {note}", err=True)
        return status

    own = Workspace(workspace or context.obj)
    if name in Comparisons(own).ids():
        kept = Comparisons(own).open(name)
        print_comparison(kept, finished(kept.job))
    else:
        run = own.open(name)
        print_run(run, finished(run.training))


@cli.command()
def delete(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="RUN...")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Move runs or comparisons to the trash, with their models and their copies of the data."""
    from sda_core.runs.comparisons import Comparisons
    from sda_core.runs.workspace import Workspace

    own = Workspace(workspace or context.obj)
    for name in ids:
        trash_id = (Comparisons(own) if name in Comparisons(own).ids() else own).delete(name)
        typer.echo(f"Deleted {name}. To undo it: sda trash restore {trash_id}", err=True)
