"""Arguments that several commands share. Commands import the library late, to keep --help quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by sda train.")]
TableFile = Annotated[Path, Argument(metavar="FILE", help="CSV, TSV (plain or .gz) or Parquet.")]
WorkspaceFolder = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Where runs are kept. Default: $SDA_WORKSPACE, or your data folder."
    ),
]


def columns(text: str | None) -> list[str]:
    """`a, b` -> ["a", "b"]"""
    return [name.strip() for name in (text or "").split(",") if name.strip()]
