"""The workspace, and the run that follows the user from page to page."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from sda_core.charts.palette import option_colours
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.runs.run import Run, open_run
from sda_core.runs.workspace import Workspace

if TYPE_CHECKING:
    from sda_core.analysis.dimensions.views import Dimensions
    from sda_core.model.choice_model import ChoiceModel

FIRST_RUN = "swissmetro"


@dataclass(frozen=True)
class Opened:
    """A finished run, loaded once and shared by every visitor. Nothing in it may be changed."""

    run: Run
    model: "ChoiceModel"
    data: ChoiceData

    @cached_property
    def dimensions(self) -> "Dimensions":
        from sda_core.analysis.dimensions.views import Dimensions

        return Dimensions(self.model, self.data)

    @cached_property
    def baseline(self) -> "ChoiceModel":
        """A plain logit, fitted to the sets that the model learned from."""
        from sda_core.training.fit import fit_baseline

        return fit_baseline(self.run.request.settings.split(self.data)[0])

    @cached_property
    def options(self) -> list[str]:
        return cells.levels(self.data.table[self.data.roles.item])[1]

    def colours(self, labels: list[str]) -> dict[str, str]:
        """Options that recur across the dataset keep their colour from set to set."""
        recurring = self.options if len(self.options) <= 8 else []
        return option_colours([*recurring, *labels])


def workspace() -> Workspace:
    return Workspace()


def finished_runs() -> dict[str, Run]:
    """The runs that have a model. A damaged one is listed on the Train page only."""
    return {name: run for name, run in workspace().readable().items() if run.model_path.exists()}


def current_run_id() -> str:
    return str(st.session_state.get("run_id") or st.query_params.get("run", FIRST_RUN))


def current_dataset_title() -> str:
    """That of the dataset which was last chosen, by itself or through a run."""
    return str(st.session_state.get("dataset_title", ""))


def follow_dataset(title: str) -> None:
    """Every page turns to this dataset, and to its newest model if it has one."""
    st.session_state["dataset_title"] = title
    st.session_state.pop("comparison", None)
    own = [name for name, run in finished_runs().items() if run.request.dataset == title]
    if own and current_run_id() not in own:
        choose_run(own[0])


def choose_run(run_id: str) -> None:
    st.session_state["run_id"] = run_id


def opened(run: Run) -> Opened:
    return _open(str(run.folder), run.model_path.stat().st_mtime_ns)


@st.cache_resource(max_entries=6, show_spinner="Opening the model")
def _open(folder: str, saved_at: int) -> Opened:
    run = open_run(Path(folder))
    return Opened(run, run.model(), run.data())
