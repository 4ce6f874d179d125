"""Saved shelves."""

from os import PathLike
from pathlib import Path

from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.model.choice_model import ChoiceModel
from sda_core.runs.named import NamedFiles


class Shelves(NamedFiles[SavedShelf]):
    """The shelves of a workspace, by name."""

    record = SavedShelf
    noun = "shelf"
    folder_name = "shelves"

    def newest_for(self, model: ChoiceModel) -> SavedShelf | None:
        found = self.read_all()[0].values()
        fitting = [own for own in found if own.fits(model) and self.path(own.name).exists()]
        return max(fitting, key=lambda own: self.path(own.name).stat().st_mtime, default=None)


def save_shelf(shelf: SavedShelf, path: str | PathLike[str]) -> None:
    Shelves.write(shelf, Path(path))


def load_shelf(path: str | PathLike[str]) -> SavedShelf:
    return Shelves.load(Path(path))
