"""Saved shelves."""

from os import PathLike
from pathlib import Path

from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.runs.named import NamedFiles


class Shelves(NamedFiles[SavedShelf]):
    """The shelves of a workspace, by name."""

    record = SavedShelf
    noun = "shelf"
    folder_name = "shelves"


def save_shelf(shelf: SavedShelf, path: str | PathLike[str]) -> None:
    Shelves.write(shelf, Path(path))


def load_shelf(path: str | PathLike[str]) -> SavedShelf:
    return Shelves.load(Path(path))
