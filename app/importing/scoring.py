"""A trained model's probabilities for a new file, which need not say what was chosen."""

from functools import partial

import pandas as pd
import streamlit as st

from app import state
from app.importing.memory import remembered
from app.importing.upload import Files, upload
from app.text import markdown, message
from app.widgets.downloads import downloads, number
from app.widgets.layout import answer, cautions
from app.widgets.run_picker import pick_run, say_there_is_no_model
from sda_core.errors import SdaError, collecting_cautions
from sda_core.runs.run import Run
from sda_core.wording import counted, quoted

ROWS_SHOWN = 1000


def score_a_file() -> None:
    headline = st.container()
    form, result = st.columns([1, 2], gap="large")
    with form:
        run = pick_run()
    if run is None:
        with result:
            say_there_is_no_model()
        return
    roles, title = run.request.roles, state.library().title_of(run)
    with form:
        try:
            opened = upload("File to score", "score", roles.recipe.file)
            if opened:
                inputs = (opened.key, opened.options, run.id)
                scored, notes = remembered("scored", inputs, partial(_score, run, opened))
        except SdaError as error:
            result.error(message(error))
            opened = None
    if not opened:
        with headline:
            answer(
                f"This model scores any {roles.recipe.layout.kind} file like {title},"
                f" with {counted(len(roles.features), 'attribute')}. No chosen column is needed."
            )
        result.caption(markdown(f"The attributes: {quoted(roles.features, 40)}."))
        return
    with headline:
        answer(f"Scored {counted(len(scored), 'option')}. Each set's probabilities sum to one.")
    with result:
        cautions(notes)
        columns = {"probability": number("probability", "percent")}
        table = st.container(key="under_headline")
        table.dataframe(scored.head(ROWS_SHOWN), hide_index=True, column_config=columns, height=320)
        if len(scored) > ROWS_SHOWN:
            st.caption(f"The first {ROWS_SHOWN:,} rows. The downloads have all of them.")
        downloads(scored, "predictions")


def _score(run: Run, opened: Files) -> tuple[pd.DataFrame, list[str]]:
    with collecting_cautions() as notes:
        return run.model().predict(opened.tables).reset_index(drop=True), notes
