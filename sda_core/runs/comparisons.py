"""Comparisons kept in a workspace: each a folder with a request, data and results so far."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sda_core import bundle
from sda_core.analysis.compare.comparison import Comparison
from sda_core.analysis.compare.plan import Plan
from sda_core.analysis.verdict.result import Verdict
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import table_path
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.read import read_like
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import SdaError
from sda_core.records import read_record
from sda_core.runs.job import Job
from sda_core.runs.store import Store
from sda_core.runs.tables import fingerprint_in, read_table
from sda_core.runs.workspace import Workspace
from sda_core.wording import counted

BUNDLED = bundle.DATA / "comparisons"


@dataclass(frozen=True)
class ComparisonRequest:
    dataset: str
    roles: Roles
    plan: Plan
    verdict: bool
    created: datetime
    example: str | None
    fingerprint: str | None
    data_checksum: str | None = None
    version: int = 3


@dataclass(frozen=True)
class KeptComparison:
    folder: Path
    request: ComparisonRequest

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        models = self.request.plan.models
        asked = counted(len(models), "model") if models else "The verdict"
        return f"{asked} on {self.request.dataset}"

    @property
    def fingerprint(self) -> str:
        return self.request.fingerprint or fingerprint_in(self.folder, self.data)

    @property
    def job(self) -> Job:
        return Job(self.folder, "compare")

    @property
    def jobs(self) -> tuple[Job, ...]:
        return (self.job,)

    def data(self) -> ChoiceData:
        request = self.request
        if request.example:
            return read_like(table_path(request.example), request.roles)
        return read_table(self.folder, request.roles, request.data_checksum)

    def so_far(self) -> Comparison:
        stored = self.job.result
        return (
            read_record(stored, Comparison, "comparison")
            if stored.exists()
            else Comparison(self.request.plan)
        )


def open_comparison(folder: Path) -> KeptComparison:
    return KeptComparison(
        folder, read_record(folder / "comparison.json", ComparisonRequest, "comparison")
    )


class Comparisons(Store[KeptComparison]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root / "comparisons", BUNDLED, "comparison", open_comparison)

    def create(
        self, data: ChoiceData, dataset: str, plan: Plan, verdict: bool, example: str | None = None
    ) -> KeptComparison:
        """Store a request. It starts with `.job.start()`."""
        request = ComparisonRequest(
            dataset, data.roles, plan, verdict, datetime.now(UTC), example, fingerprint(data)
        )
        return self.add(request, request.created, "compare", None if example else data)

    def verdict_on(self, data: ChoiceData) -> Verdict | None:
        """The newest one that was reached on these very choices, with the same features."""
        for kept in self.on(fingerprint(data)).values():
            if set(kept.request.roles.features) == set(data.roles.features):
                with suppress(SdaError):
                    if found := kept.so_far().verdict:
                        return found
        return None
