"""A run: one folder with a request to train, its data, its status and the model that came of it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sda_core.choices import cells
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import table_path
from sda_core.choices.read import read_like
from sda_core.choices.roles import Roles
from sda_core.runs.job import Job

if TYPE_CHECKING:
    from sda_core.model.choice_model import ChoiceModel


@dataclass(frozen=True)
class Settings:
    """`test` is the share of people kept out of training, to score the model on."""

    model: str
    seed: int = 0
    test: float = 0.0
    dimensions: int | None = None


@dataclass(frozen=True)
class Request:
    """A run on a bundled `example` keeps no copy of the data."""

    dataset: str
    roles: Roles
    settings: Settings
    created: datetime
    example: str | None = None
    version: int = 1


@dataclass(frozen=True)
class Run:
    folder: Path
    request: Request

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def training(self) -> Job:
        return Job(self.folder, "train")

    @property
    def stability(self) -> Job:
        return Job(self.folder, "stability")

    @property
    def model_path(self) -> Path:
        return self.folder / "model.sda"

    @property
    def data_path(self) -> Path:
        example = self.request.example
        return table_path(example) if example else self.folder / "data.parquet"

    def data(self) -> ChoiceData:
        """All of it, with any popularity as the model met it: learned without the test sets."""
        data, settings = read_like(self.data_path, self.request.roles), self.request.settings
        if settings.test and data.roles.recipe.popularity:
            return data.learn_popularity(data.held_out(settings.test, settings.seed))
        return data

    def split(self, data: ChoiceData) -> tuple[ChoiceData, ChoiceData | None]:
        """The sets that the model learned from, and those kept from it, if any."""
        settings = self.request.settings
        return data.split(settings.test, settings.seed) if settings.test else (data, None)

    def model(self) -> "ChoiceModel":
        from sda_core.model.choice_model import load

        return load(self.model_path)


def table_bytes(data: ChoiceData) -> bytes:
    """The clean table, as Parquet. That has no type for a mix of numbers and text."""
    table = data.table[data.roles.kept].reset_index(drop=True)
    for name in table.columns:
        if table[name].dtype in ("object", "category"):
            table[name] = (
                table[name].astype(object).map(cells.label, na_action="ignore").astype("str")
            )
    return table.to_parquet(index=False)
