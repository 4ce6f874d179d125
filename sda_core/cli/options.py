"""Arguments that several commands share. Commands import the library late, to keep --help quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sda_core.errors import SdaError

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by sda train.")]
_FORMATS = "CSV, TSV, Excel, Parquet, Stata or SPSS, plain or compressed."
TableFile = Annotated[Path, Argument(metavar="FILE", help=_FORMATS)]
TableFiles = Annotated[
    list[Path], Argument(metavar="FILE...", help=f"{_FORMATS} A survey is two files.")
]
Stream = Annotated[bool, Option("--stream", help="Read a long Parquet table in pieces.")]
Refits = Annotated[
    int, Option(min=0, help="Refit on this many halves of FILE, so that intervals cover the model.")
]
WorkspaceFolder = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Where runs are kept. Default: $SDA_WORKSPACE, or your data folder."
    ),
]


def columns(text: str | None) -> list[str]:
    """`a, b` -> ["a", "b"]"""
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def streamed(files: list[Path]) -> Path:
    if len(files) > 1:
        raise SdaError(f"--stream takes one file, not {len(files)}.")
    return files[0]


def check_destination(flag: str, out: Path | None, inputs: list[Path]) -> None:
    """Before the work, so that a long fit does not end in a path error."""
    if out is None:
        return
    if out.is_dir() or not out.resolve().parent.is_dir():
        raise SdaError(f'{flag} must name a file in a folder that exists, not "{out}".')
    if out.exists() and any(file.exists() and out.samefile(file) for file in inputs):
        raise SdaError(f'{flag} would overwrite the input "{out}". Choose another name.')
