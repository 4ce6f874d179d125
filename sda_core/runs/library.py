"""Which runs and comparisons belong to which data. They are joined by content, never by title."""

from contextlib import suppress
from functools import cached_property

from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES, load_example
from sda_core.errors import SdaError
from sda_core.runs.comparisons import Comparisons, KeptComparison
from sda_core.runs.datasets import Datasets
from sda_core.runs.run import Run, open_run
from sda_core.runs.workspace import PRETRAINED, Workspace

Work = Run | KeptComparison


class Library:
    """A view of a workspace as it stands. Make a new one after a change.

    A dataset's id is that of a kept dataset or of an example. Data that is neither, as after
    `sda train`, goes by the id of a run or a comparison that has a copy of it.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.runs = workspace
        self.datasets = Datasets(workspace)
        self.comparisons = Comparisons(workspace)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Of the kept datasets, then the examples."""
        return self.datasets.titles() | {name: own.title for name, own in EXAMPLES.items()}

    def title(self, dataset_id: str) -> str:
        return self.titles.get(dataset_id) or self._holder(dataset_id).request.dataset

    def data(self, dataset_id: str) -> ChoiceData:
        if dataset_id in EXAMPLES:
            return load_example(dataset_id)
        if dataset_id in self.titles:
            return self.datasets.data(dataset_id)
        return self._holder(dataset_id).data()

    def fingerprint(self, dataset_id: str) -> str:
        if dataset_id in EXAMPLES:
            return open_run(PRETRAINED / dataset_id).fingerprint
        if dataset_id in self.titles:
            return self.datasets.fingerprint(dataset_id)
        return self._holder(dataset_id).fingerprint

    def dataset_of(self, work: Work) -> str:
        """Of several datasets with the same content, one that still has the work's title."""
        if work.request.example:
            return work.request.example
        alike = []
        with suppress(SdaError):
            alike = self._by_fingerprint.get(work.fingerprint, [])
        same_title = [name for name in alike if self.titles[name] == work.request.dataset]
        return [*same_title, *alike, work.id][0]

    def title_of(self, work: Work) -> str:
        """What its data is called now."""
        return self.titles.get(self.dataset_of(work), work.request.dataset)

    def runs_on(self, dataset_id: str) -> dict[str, Run]:
        return self.runs.on(self.fingerprint(dataset_id))

    def comparisons_on(self, dataset_id: str) -> dict[str, KeptComparison]:
        return self.comparisons.on(self.fingerprint(dataset_id))

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for dataset_id in self.titles:
            with suppress(SdaError):
                found.setdefault(self.fingerprint(dataset_id), []).append(dataset_id)
        return found

    def _holder(self, name: str) -> Work:
        if name in self.runs.ids():
            return self.runs.open(name)
        if name in self.comparisons.ids():
            return self.comparisons.open(name)
        raise SdaError("That dataset is not in this workspace. Choose another.")
