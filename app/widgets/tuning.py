"""Asking for a study, and showing one."""

import streamlit as st

from app.widgets.downloads import number
from app.widgets.layout import chart
from sda_core.charts.training import importance_bars, trial_history
from sda_core.model.study import Study
from sda_core.specs.search import PRESETS, Search
from sda_core.wording import counted

COLUMNS = {
    "score": number("Validation score", "%.4f"),
    "rate": number("Rate", "%.2e"),
    "weight_decay": number("Weight decay", "%.2e"),
    "keep": number("Units kept", "percent"),
    "seconds": number("Seconds", "%.1f"),
    "best_so_far": None,
}


def ask_search(label: str) -> Search | None:
    if not st.toggle(label):
        return None
    left, middle, right = st.columns([3, 2, 2])
    name = left.selectbox("Preset", PRESETS, format_func=str.capitalize)
    preset = PRESETS[name]
    trials = middle.number_input("Trials", 1, 10_000, preset.trials)
    minutes = right.number_input("Minutes", 1, 100_000, preset.minutes, placeholder="Any")
    limit = f" in {counted(minutes, 'minute')}" if minutes else ""
    st.caption(
        f"Up to {counted(trials, 'trial')}{limit}. {preset.summary} The held-out people play no"
        " part in it."
    )
    return Search(name, trials, minutes)


def show_study(study: Study) -> None:
    st.write(study.summary())
    history, importance = st.columns([3, 2])
    with history:
        chart(trial_history(study), key="trial_history")
    with importance:
        if study.importance:
            chart(importance_bars(study.importance), key="trial_importance")
        else:
            st.caption("Which setting matters most will show once four trials have finished.")
    st.dataframe(study.table().iloc[::-1], column_config=COLUMNS, height=180, placeholder="")
