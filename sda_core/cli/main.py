"""`sda`: its commands, and the rule that a user's mistake is a message and exit status 2."""

import sys
import warnings

import typer

from sda_core.cli import check, compare, dashboard, market, models, runs, training, trash
from sda_core.errors import SdaError

cli = typer.Typer(
    help="See how the options on offer change what people choose.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    dashboard.app,
    check.check,
    training.train,
    training.tune,
    compare.compare,
    models.predict,
    models.evaluate,
    market.simulate,
    market.report,
):
    cli.command()(command)
cli.add_typer(runs.cli, name="runs")
cli.add_typer(trash.cli, name="trash")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        cli(prog_name="sda")
    except SdaError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
