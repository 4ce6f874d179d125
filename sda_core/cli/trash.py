"""`sda trash`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sda_core.cli.options import WorkspaceFolder
from sda_core.wording import counted

if TYPE_CHECKING:
    from sda_core.runs.trash import Trash

cli = typer.Typer(rich_markup_mode=None)


@cli.callback(invoke_without_command=True)
def trash(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """List deleted work, such as runs and shelves, restore one item, or empty the trash."""
    context.obj = workspace
    if context.invoked_subcommand is not None:
        return
    items = _open(context, workspace).items()
    if not items:
        typer.echo("The trash is empty.", err=True)
    for item in items:
        deleted = f"{item.deleted.astimezone():%Y-%m-%d %H:%M}"
        typer.echo(f"{item.id:<29}{item.kind:<12}{deleted}  {item.title}")


@cli.command()
def restore(
    context: typer.Context,
    trash_id: Annotated[str, typer.Argument(metavar="ID", help="As sda trash lists it.")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Put something back. Nothing is overwritten."""
    item = _open(context, workspace).restore(trash_id)
    typer.echo(f'Restored the {item.kind} "{item.title}".', err=True)


@cli.command()
def empty(context: typer.Context, workspace: WorkspaceFolder = None) -> None:
    """Delete everything in the trash for good."""
    found = _open(context, workspace)
    count = len(found.items())
    found.empty()
    typer.echo(f"Deleted {counted(count, 'item')} for good.", err=True)


def _open(context: typer.Context, workspace: WorkspaceFolder) -> "Trash":
    from sda_core.runs.trash import Trash
    from sda_core.runs.workspace import Workspace

    return Trash(Workspace(workspace or context.obj))
