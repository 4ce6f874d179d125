"""Where a personal model and the verdict on its data keep different context, each page says why."""

from contextlib import suppress

import streamlit as st

from app import selection, state
from app.text import markdown
from sda_core.analysis.verdict.result import Verdict
from sda_core.errors import SdaError
from sda_core.specs.catalog import DEFAULT_MODEL


def beside_the_verdict(opened: state.Opened) -> None:
    if opened.model.offers.tests_context:
        _say_why(state.library().comparisons.verdict_on(opened.data), opened)


def beside_the_run(verdict: Verdict) -> None:
    """The newest personal model of the chosen data. A damaged one is named on other pages."""
    library = state.library()
    with suppress(SdaError):
        for run in library.runs_on(selection.current().dataset).values():
            if run.request.settings.model == DEFAULT_MODEL and run.model_path.exists():
                opened = state.opened(run)
                if library.comparisons.verdict_on(opened.data) == verdict:
                    _say_why(verdict, opened)
                return


def _say_why(verdict: Verdict | None, opened: state.Opened) -> None:
    if verdict and (said := verdict.beside(opened.model)):
        st.info(markdown(said))
