"""What the user is working on: one dataset, with one of its runs and one of its comparisons.

The address holds it, so a reload, a link and Back all bring it back. Streamlit empties the address
on a change of page, so the session has a copy.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace

import streamlit as st

from app import state
from sda_core.errors import SdaError
from sda_core.runs.comparisons import KeptComparison
from sda_core.runs.library import Work
from sda_core.runs.run import Run

FIRST = "swissmetro"


@dataclass(frozen=True)
class Selection:
    """Without a `run` or a `comparison`, the dataset's newest is meant."""

    dataset: str = FIRST
    run: str | None = None
    comparison: str | None = None

    def to_link(self) -> dict[str, str]:
        return {key: name for key, name in asdict(self).items() if name}


KEYS = [field.name for field in fields(Selection)]


def current() -> Selection:
    """Every work page calls this. An address that differs from the copy is where the user went."""
    held: Selection = st.session_state.get("selection", Selection())
    link = {key: st.query_params[key] for key in KEYS if key in st.query_params}
    return _hold(_from_link(link) if link and link != held.to_link() else held)


def choose_dataset(dataset_id: str) -> None:
    _hold(Selection(dataset_id))


def choose_run(run_id: str) -> None:
    _hold(replace(_turned_to(state.workspace().open(run_id)), run=run_id))


def choose_comparison(comparison_id: str) -> None:
    kept = state.library().comparisons.open(comparison_id)
    _hold(replace(_turned_to(kept), comparison=comparison_id))


def after_deleting(name: str) -> None:
    """Let go of a dataset, a run or a comparison."""
    kept = {key: own for key, own in current().to_link().items() if own != name}
    _hold(_from_link(kept))


def run(finished: bool = False) -> Run | None:
    """The chosen run, or else the newest on the chosen data. A `finished` one has a model."""
    chosen, library = current(), state.library()
    candidates = [library.runs.open(chosen.run)] if chosen.run else []
    if not candidates or (finished and not candidates[0].model_path.exists()):
        candidates = list(library.runs_on(chosen.dataset).values())
    found = next((own for own in candidates if own.model_path.exists() or not finished), None)
    if found:
        _hold(replace(chosen, run=found.id))
    return found


def comparison() -> KeptComparison | None:
    """The chosen comparison, or else the newest on the chosen data."""
    chosen, library = current(), state.library()
    name = chosen.comparison or next(iter(library.comparisons_on(chosen.dataset)), None)
    _hold(replace(chosen, comparison=name))
    return library.comparisons.open(name) if name else None


def _turned_to(work: Work) -> Selection:
    """The selection as it is if it has the same data as `work`, and otherwise that data."""
    held: Selection = st.session_state.get("selection", Selection())
    library = state.library()
    with suppress(SdaError):
        if library.fingerprint(held.dataset) == work.fingerprint:
            return held
    return Selection(library.dataset_of(work))


def _from_link(link: Mapping[str, str]) -> Selection:
    """A link may name only a run or a comparison, which then says what the data is."""
    library, dataset = state.library(), link.get("dataset")
    with suppress(SdaError):
        if dataset is None and "run" in link:
            dataset = library.dataset_of(library.runs.open(link["run"]))
        elif dataset is None and "comparison" in link:
            dataset = library.dataset_of(library.comparisons.open(link["comparison"]))
    return Selection(dataset or FIRST, link.get("run"), link.get("comparison"))


def _hold(selection: Selection) -> Selection:
    st.session_state["selection"] = selection
    # One write, since each is a step in the browser's history.
    others = {key: text for key, text in st.query_params.to_dict().items() if key not in KEYS}
    if st.query_params.to_dict() != selection.to_link() | others:
        st.query_params.from_dict(selection.to_link() | others)
    return selection
