"""Which runs and comparisons belong to which data. They are joined by content, never by title."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property

from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES, load_example
from sda_core.choices.fingerprint import fingerprint
from sda_core.errors import SdaError
from sda_core.runs.comparisons import Comparisons, KeptComparison
from sda_core.runs.datasets import LONGEST_TITLE, Datasets
from sda_core.runs.run import Run, open_run
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import PRETRAINED, Workspace
from sda_core.storage import changing
from sda_core.wording import counted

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
        return self.titles.get(dataset_id) or self.title_of(self._holder(dataset_id))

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
        """Of several datasets with the same content, the oldest that had the work's title then."""
        if work.request.example:
            return work.request.example
        alike = []
        with suppress(SdaError):
            alike = self._by_fingerprint.get(work.fingerprint, [])
        named = [name for name in alike if work.request.dataset == self._title_then(name, work)]
        return [*named, *alike, work.id][0]

    def kept_as(self, dataset_id: str) -> str:
        """The id of a dataset in place of that of a copy, once the data is kept or restored."""
        if dataset_id in EXAMPLES or dataset_id in self.datasets.ids():
            return dataset_id
        try:
            return self.dataset_of(self._holder(dataset_id))
        except SdaError:
            return dataset_id

    def title_of(self, work: Work) -> str:
        """What its data is called now. Data that is not kept is dated, if its title is shared."""
        if title := self.titles.get(self.dataset_of(work)):
            return title
        title = work.request.dataset
        namesakes = self._first_used.get(title, {})
        if len(namesakes) < 2 and title not in self.titles.values():
            return title
        since = namesakes.get(work.fingerprint, work.request.created)
        return f"{title} (as of {since.astimezone():%d %b %H:%M:%S})"

    def runs_on(self, dataset_id: str) -> dict[str, Run]:
        return self.runs.on(self.fingerprint(dataset_id))

    def comparisons_on(self, dataset_id: str) -> dict[str, KeptComparison]:
        return self.comparisons.on(self.fingerprint(dataset_id))

    def results_on(self, dataset_id: str) -> str:
        """`2 runs and 1 comparison`, or nothing."""
        runs, comparisons = self.runs_on(dataset_id), self.comparisons_on(dataset_id)
        counts = {"run": len(runs), "comparison": len(comparisons)}
        return " and ".join(counted(count, noun) for noun, count in counts.items() if count)

    def correct(self, dataset_id: str, data: ChoiceData) -> str:
        """Keep a dataset's next version, and return its id.

        The old one stays for the sake of any results on it, and otherwise goes to the trash.
        """
        with changing(self.runs.root):
            differs = self.datasets.fingerprint(dataset_id) != fingerprint(data)
            is_needed = differs and self.results_on(dataset_id)
            new_id = self.datasets.correct(dataset_id, data)
            if new_id != dataset_id and not is_needed:
                self.datasets.delete(dataset_id)
        return new_id

    def undo_correction(self, dataset_id: str) -> None:
        """Move a corrected dataset to the trash, and give its title back to the version before."""
        datasets, trash = self.datasets, Trash(self.runs)
        with changing(self.runs.root):
            record, title = datasets.record(dataset_id), datasets.titles()[dataset_id]
            if (before := record.earlier[-1]) not in datasets.ids():
                trash.restore(trash.id_of("dataset", before, "The trash has been emptied since."))
            datasets.delete(dataset_id)
            if not datasets.later(before):
                datasets.rename(before, title[:LONGEST_TITLE])

    def _title_then(self, dataset_id: str, work: Work) -> str:
        if dataset_id in EXAMPLES:
            return self.titles[dataset_id]
        record = self.datasets.record(dataset_id)
        then = record.title_at(work.request.created)
        # One that was restored beside a namesake is listed under another title than its record's.
        return self.titles[dataset_id] if then == record.title else then

    @cached_property
    def _first_used(self) -> dict[str, dict[str, datetime]]:
        """By title and then by fingerprint, for data that is not kept."""
        works: list[Work] = [*self.runs.readable().values(), *self.comparisons.readable().values()]
        found: dict[str, dict[str, datetime]] = {}
        for work in sorted(works, key=lambda own: own.request.created):
            with suppress(SdaError):
                if work.fingerprint not in self._by_fingerprint:
                    namesakes = found.setdefault(work.request.dataset, {})
                    namesakes.setdefault(work.fingerprint, work.request.created)
        return found

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[str]]:
        """Kept datasets, oldest first, and then examples."""
        found: dict[str, list[str]] = {}
        for dataset_id in sorted(self.titles, key=lambda name: (name in EXAMPLES, name)):
            with suppress(SdaError):
                found.setdefault(self.fingerprint(dataset_id), []).append(dataset_id)
        return found

    def _holder(self, name: str) -> Work:
        if name in self.runs.ids():
            return self.runs.open(name)
        if name in self.comparisons.ids():
            return self.comparisons.open(name)
        raise SdaError("That dataset is not in this workspace. Choose another.")
