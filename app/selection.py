"""What the user is working on: one dataset, with one of its runs and one of its comparisons.

The address holds it, so a reload, a link and Back all bring it back. Streamlit empties the address
on a change of page, and a lesson's has no selection, so the tab's drafts have a copy.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace

import streamlit as st

from app import address, drafts, notices, state
from sda_core.errors import SdaError
from sda_core.runs.comparisons import KeptComparison
from sda_core.runs.library import Work
from sda_core.runs.run import Run

FIRST = "shop"
GONE = "That data is not in this workspace. Choose other data, or restore it from the trash."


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
    drafts.keep("selection", Selection, _held, _resume)
    link = address.followed() or {}
    if any(key in link for key in KEYS):
        hold(_from_link(link))
    return replace(_held(), dataset=state.library().kept_as(_held().dataset))


def hold(selection: Selection) -> None:
    st.session_state["selection"] = selection


def publish() -> None:
    """Put the selection in the address. `history.js` decides whether that is a step for Back."""
    link, shown = current().to_link(), st.query_params.to_dict()
    if link != {key: shown[key] for key in KEYS if key in shown}:
        # Streamlit keeps the open tab's parameter.
        st.query_params.from_dict(link)


def choose_dataset(dataset_id: str) -> None:
    notices.dismiss()
    hold(Selection(dataset_id))


def choose_run(run_id: str) -> None:
    notices.dismiss()
    hold(replace(_turned_to(state.workspace().open(run_id)), run=run_id))


def choose_comparison(comparison_id: str) -> None:
    notices.dismiss()
    kept = state.library().comparisons.open(comparison_id)
    hold(replace(_turned_to(kept), comparison=comparison_id))


def without(name: str) -> Selection:
    """The selection once a dataset, a run or a comparison is deleted. Ask before deleting it.

    If nothing else has a copy of the chosen data, it stays chosen, and pages say that it is gone.
    """
    chosen, library = current(), state.library()
    dataset = chosen.dataset
    if dataset == name:
        with suppress(SdaError):
            holders = [*library.runs_on(name), *library.comparisons_on(name)]
            dataset = next((own for own in holders if own != name), name)
    run_id, comparison_id = (
        own if own != name else None for own in (chosen.run, chosen.comparison)
    )
    return Selection(dataset, run_id, comparison_id)


def has_data() -> bool:
    return _exists(current().dataset)


def lacks(what: str) -> str:
    """The sentence for a page that has nothing to show."""
    if not has_data():
        return GONE
    return f"{state.library().title(current().dataset)} has no {what} yet."


def run(finished: bool = False) -> Run | None:
    """The chosen run, or else the newest on the chosen data. A `finished` one has a model."""
    chosen, library = current(), state.library()
    try:
        known = chosen.run in library.runs.all_ids()
        candidates = [library.runs.open(chosen.run)] if chosen.run and known else []
        if has_data() and (not candidates or (finished and not candidates[0].model_path.exists())):
            candidates = list(library.runs_on(chosen.dataset).values())
        found = next((own for own in candidates if own.model_path.exists() or not finished), None)
        if found:
            _say_if_gone(None if known else chosen.run, "model")
            hold(replace(chosen, run=found.id))
        return found
    finally:
        publish()


def comparison() -> KeptComparison | None:
    """The chosen comparison, or else the newest on the chosen data."""
    chosen, library = current(), state.library()
    try:
        name = chosen.comparison if chosen.comparison in library.comparisons.all_ids() else None
        if name is None and has_data():
            name = next(iter(library.comparisons_on(chosen.dataset)), None)
            _say_if_gone(chosen.comparison, "comparison")
            hold(replace(chosen, comparison=name))
        return library.comparisons.open(name) if name else None
    finally:
        publish()


def _held() -> Selection:
    held: Selection = st.session_state.get("selection", Selection())
    return held


def _resume(draft: Selection) -> None:
    if "selection" not in st.session_state and _exists(draft.dataset):
        hold(draft)


def _exists(dataset: str) -> bool:
    library = state.library()
    return dataset in [*library.titles, *library.runs.ids(), *library.comparisons.ids()]


def _say_if_gone(name: str | None, noun: str) -> None:
    if name:
        st.toast(f"The {noun} that you had open is no longer in this workspace.")


def _turned_to(work: Work) -> Selection:
    """The selection as it is if it has the same data as `work`, and otherwise that data."""
    held, library = current(), state.library()
    with suppress(SdaError):
        if library.fingerprint(held.dataset) == work.fingerprint:
            return held
    return Selection(library.dataset_of(work))


def _from_link(link: Mapping[str, str]) -> Selection:
    """A link may name only a run or a comparison, which then says what the data is."""
    library, dataset = state.library(), link.get("dataset")
    run_id, comparison_id = link.get("run"), link.get("comparison")
    with suppress(SdaError):
        if not dataset and run_id:
            dataset = library.dataset_of(library.runs.open(run_id))
        elif not dataset and comparison_id:
            dataset = library.dataset_of(library.comparisons.open(comparison_id))
    return Selection(dataset or run_id or comparison_id or FIRST, run_id, comparison_id)
