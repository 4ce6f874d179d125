"""`sda runs`."""

from typing import Annotated

import typer

from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError

cli = typer.Typer(rich_markup_mode=None)


@cli.callback(invoke_without_command=True)
def runs(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List the runs in the workspace, or delete some."""
    context.obj = workspace
    if context.invoked_subcommand is None:
        list_runs(context)


@cli.command("list")
def list_runs(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List runs, newest first."""
    from sda_core.runs.workspace import Workspace

    kept = Workspace(workspace or context.obj)
    if not kept.ids():
        typer.echo(f'No runs in "{kept.root}" yet. Make one with sda train.', err=True)
    for run_id in kept.ids():
        try:
            run = kept.open(run_id)
            state, request = run.training.status().state, run.request
            typer.echo(f"{run_id:<22}{state:<13}{request.settings.model:<16}{request.dataset}")
        except SdaError as error:
            typer.echo(f"{run_id:<22}{'damaged':<13}{error}")


@cli.command()
def delete(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="RUN...")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Delete runs, with their models and their copies of the data."""
    from sda_core.runs.workspace import Workspace

    for run_id in ids:
        Workspace(workspace or context.obj).delete(run_id)
        typer.echo(f"Deleted {run_id}.", err=True)
