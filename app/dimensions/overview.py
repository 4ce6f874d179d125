"""All the dimensions at a glance, and their names."""

from functools import partial

import streamlit as st

from app import state
from app.actions import key_for
from app.dimensions import ensemble
from app.notices import refusals, tell
from app.text import markdown
from app.widgets.downloads import number, show_table
from app.widgets.layout import chart
from sda_core.charts.dimensions import influence_bars
from sda_core.wording import quoted

INTERVAL = "The ends of a 95% interval."
COLUMNS = {
    "dimension": "",
    "name": "Name",
    "rewards": st.column_config.TextColumn("What it rewards", width="large"),
    "influence": number("Influence", "percent", "Its share of all movement in the options' odds."),
    "influence_low": number("from", "percent", INTERVAL),
    "influence_high": number("to", "percent", INTERVAL),
    "loss_aversion": number("Loss aversion", meaning="A typical loss against an equal gain."),
    "loss_aversion_low": number("from", meaning=INTERVAL),
    "loss_aversion_high": number("to", meaning=INTERVAL),
    "reference": number("Reference", meaning="0 is the set's worst option, and 1 its best."),
    "reference_low": number("from", meaning=INTERVAL),
    "reference_high": number("to", meaning=INTERVAL),
    "weight": number("Mean weight", meaning="Log-odds per unit of value, as it is felt."),
    "strength": None,
}
NEGLIGIBLE_STRENGTH = 0.05
OF_AN_AVERAGE_PERSON = (
    "Whiskers are 95% intervals. Influence is that on an average person, so it is small for an"
    " attribute that some like and others dislike."
)


def overview_tab(opened: state.Opened) -> None:
    overview = opened.dimensions.overview()
    if overview["strength"].sum() < NEGLIGIBLE_STRENGTH:
        st.warning("No dimension moves the odds by much: the model found little in these choices.")
    stability = opened.stability
    stable = None if stability is None else stability.table()
    if opened.intervals:
        is_stable = True if stable is None else stable["stable"]
        stable = opened.intervals.table().assign(stable=is_stable)
    bars, names = st.columns([3, 1], gap="large")
    with bars:
        if opened.model.offers.mechanisms:
            overview = overview.drop(columns="weight").sort_values("influence", ascending=False)
            ensemble.mechanisms(opened, stable)
        else:
            chart(influence_bars(overview, stable))
    with names:
        if opened.model.offers.mechanisms:
            st.caption(ensemble.MECHANISMS)
        elif opened.intervals:
            st.caption(OF_AN_AVERAGE_PERSON)
        elif stability is not None:
            st.caption(f"{stability.summary()} Whiskers show how influence varied among them.")
        with st.popover("Rename the dimensions"):
            _rename(opened)
    if opened.intervals:
        overview = overview.join(opened.intervals.table()).filter(list(COLUMNS))
    show_table(overview.dropna(axis=1, how="all"), "dimensions", COLUMNS)
    if sentence := opened.dimensions.none_summary():
        st.markdown(markdown(f"{sentence} It has no place on a dimension."))


def _rename(opened: state.Opened) -> None:
    shown, keys = opened.model.names, {}
    with st.form(f"names_{opened.run.id}", border=False):
        for place, name in enumerate(opened.dimensions.overview()["name"], 1):
            own = shown.get(place, "")
            keys[place] = key_for("Dimension", (opened.run.id, place, own))
            st.text_input(f"Dimension {place}", own, key=keys[place], placeholder=name)
        # A callback still has these boxes, even if another tab has renamed a dimension since.
        keep = partial(_keep_names, opened, keys)
        st.form_submit_button("Keep these names", type="primary", on_click=keep)


def _keep_names(opened: state.Opened, keys: dict[int, str]) -> None:
    """Only the names that were edited here, so that another tab's others stay."""
    shown, workspace = opened.model.names, state.workspace()
    typed = {place: st.session_state[key].strip() for place, key in keys.items()}
    edited = {place: name for place, name in typed.items() if name != shown.get(place, "")}
    if not edited:
        return
    with refusals():
        stored = state.opened(workspace.open(opened.run.id)).model.names
        workspace.name_dimensions(opened.run, edited)
        theirs = {
            place: stored[place]
            for place in edited
            if stored.get(place) not in (None, shown.get(place), edited[place])
        }
        if theirs:
            undo = partial(workspace.name_dimensions, opened.run, theirs)
            tell(f"That replaced {quoted(theirs.values())}, which another tab had saved.", undo)
