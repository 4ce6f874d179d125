"""A run: one folder with a request to train, its data, its status and the model that came of it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import table_path
from sda_core.choices.read import read_like
from sda_core.choices.recipes.roles import Roles
from sda_core.model.study import Study
from sda_core.records import read_if_sound, read_record
from sda_core.runs.job import Job
from sda_core.runs.tables import DATA_FILE, fingerprint_in, read_table
from sda_core.specs.catalog import catalog, find_spec, is_plain_logit
from sda_core.specs.search import Search
from sda_core.specs.solvers import FitSettings
from sda_core.specs.spec import Spec

if TYPE_CHECKING:
    from sda_core.model.choice_model import ChoiceModel


@dataclass(frozen=True)
class Settings:
    """How a run is trained.

    Attributes:
        test: The share of people kept out of a first fit, to score it on.
        final_fit: The model is then fitted to everyone. Runs of formats 1 and 2 kept the first fit.
        spec: Given where the model is not a catalog row as it stands.
        search: Given where the model is tuned.
        stream: The path of a file that is streamed. The run's own data is then a sample of it.
    """

    model: str
    seed: int = 0
    test: float = 0.0
    dimensions: int | None = None
    spec: Spec | None = None
    search: Search | None = None
    device: str = "cpu"
    stream: str | None = None
    passes: int = 1
    final_fit: bool = True

    @classmethod
    def of(cls, spec: Spec) -> Self:
        return cls(spec.name, spec=None if spec == catalog().get(spec.name) else spec)

    @property
    def fitted_spec(self) -> Spec:
        return self.spec or find_spec(self.model)

    @property
    def is_baseline(self) -> bool:
        return self.model == "mnl" and is_plain_logit(self.fitted_spec)

    def for_fit(self, roles: Roles) -> FitSettings:
        return FitSettings(self.seed, self.dimensions, roles.less_is_better, roles.more_is_better)

    def split(self, data: ChoiceData) -> tuple[ChoiceData, ChoiceData | None]:
        """The sets that the first fit learns from, and those kept from it, if any."""
        return data.split(self.test, self.seed) if self.test else (data, None)


@dataclass(frozen=True)
class Request:
    """`dataset` is the title that the data had then. A run on an `example` keeps no copy of it."""

    dataset: str
    roles: Roles
    settings: Settings
    created: datetime
    example: str | None
    fingerprint: str | None
    data_checksum: str | None = None
    version: int = 3


@dataclass(frozen=True)
class Run:
    folder: Path
    request: Request

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        """The model and the data, as they were called when the run was made."""
        settings = self.request.settings
        spec = settings.spec or catalog().get(settings.model)
        return f"{spec.title if spec else settings.model} on {self.request.dataset}"

    @property
    def is_pretrained(self) -> bool:
        return self.id.split("-")[0] == self.request.example

    @property
    def fingerprint(self) -> str:
        return self.request.fingerprint or fingerprint_in(self.folder, self.data)

    @property
    def training(self) -> Job:
        return Job(self.folder, "train")

    @property
    def stability(self) -> Job:
        return Job(self.folder, "stability")

    @property
    def jobs(self) -> tuple[Job, ...]:
        return self.training, self.stability

    @property
    def study_path(self) -> Path:
        return self.folder / "study.json"

    def study(self) -> Study | None:
        return read_if_sound(self.study_path, Study, "study")

    @property
    def model_path(self) -> Path:
        return self.folder / "model.sda"

    @property
    def data_path(self) -> Path:
        example = self.request.example
        return table_path(example) if example else self.folder / DATA_FILE

    def data(self) -> ChoiceData:
        """All of it, with any popularity as the model met it."""
        request, settings = self.request, self.request.settings
        if request.example:
            data = read_like(self.data_path, request.roles)
        else:
            data = read_table(self.folder, request.roles, request.data_checksum)
        if settings.test and not settings.final_fit and data.roles.recipe.popularity:
            return data.learn_popularity(data.held_out(settings.test, settings.seed))
        return data

    def learned_from(self, data: ChoiceData) -> ChoiceData:
        """The part of its `data` that the model has seen."""
        settings = self.request.settings
        return data if settings.final_fit else settings.split(data)[0]

    def model(self) -> "ChoiceModel":
        from sda_core.model.choice_model import load

        return load(self.model_path)


def open_run(folder: Path) -> Run:
    return Run(folder, read_record(folder / "run.json", Request, "run"))
