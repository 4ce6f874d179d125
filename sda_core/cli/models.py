"""`sda predict` and `sda evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option, echo

import sda_core as sda
from sda_core.cli.options import ModelFile, Stream, TableFiles, check_destination, streamed
from sda_core.cli.reading import FileFlags, with_flags
from sda_core.errors import SdaError
from sda_core.storage import write_atomically


@with_flags
def predict(
    model: ModelFile,
    files: TableFiles,
    file_flags: FileFlags,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .xlsx or .csv for a spreadsheet instead.")
    ] = None,
    stream: Stream = False,
) -> None:
    """Write each option's probability to standard output, as CSV."""
    from sda_core.analysis.export import csv_text, to_csv, to_excel
    from sda_core.choices.stream import table_pieces

    check_destination("--out", out, [model, *files])
    fitted = sda.load(model)
    if stream:
        if out:
            raise SdaError("--stream writes to standard output. Redirect that to a file.")
        for number, piece in enumerate(table_pieces(streamed(files), fitted.roles)):
            sys.stdout.write(csv_text(fitted.predict(piece), header=not number))
        return
    scored = fitted.predict(file_flags.open(files, fitted.roles.recipe.file))
    if out:
        write = to_excel if out.suffix.lower() == ".xlsx" else to_csv
        write_atomically(out, write(scored.reset_index(drop=True)))
    else:
        sys.stdout.write(csv_text(scored))


@with_flags
def evaluate(
    model: ModelFile, files: TableFiles, file_flags: FileFlags, stream: Stream = False
) -> None:
    """Print log-loss, top-1, top-5 and mean rank on choices that were made."""
    fitted = sda.load(model)
    scores = sda.evaluate(
        fitted,
        sda.stream_choices(streamed(files), recipe=fitted.roles)
        if stream
        else file_flags.open(files, fitted.roles.recipe.file),
    )
    for name, figure in scores.items():
        echo(f"{name:<15}{figure:.4f}")
