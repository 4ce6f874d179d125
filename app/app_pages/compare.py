"""Which model is best, and does context matter in my data?"""

import streamlit as st

from app import state
from app.compare.form import new_comparison
from app.compare.tabs import TABS
from app.navigation import next_step
from app.widgets.jobs import offer_to_resume, watch
from app.widgets.layout import answer, open_tab
from sda_core.runs.comparisons import Comparisons, KeptComparison
from sda_core.wording import counted


def title(kept: KeptComparison) -> str:
    request = kept.request
    made = "bundled" if kept.id == request.example else f"{request.created.astimezone():%d %b %X}"
    what = counted(len(request.plan.models), "model") if request.plan.models else "verdict"
    return f"{request.dataset} · {what} · {made}"


def likeliest(kept: dict[str, KeptComparison]) -> str:
    """The newest comparison on the dataset that the user is working with."""
    dataset = state.current_dataset_title()
    return next((name for name in kept if kept[name].request.dataset == dataset), state.FIRST_RUN)


shelf = Comparisons(state.workspace())
readable = shelf.readable()
wanted = st.session_state.pop("new_comparison", None) or st.session_state.get("comparison")
wanted = wanted or st.query_params.get("comparison")
st.session_state["comparison"] = wanted if wanted in readable else likeliest(readable)
heading, picker, button = st.columns([3, 4, 2], vertical_alignment="center")
heading.title("Compare", anchor=False)
shown = picker.selectbox(
    "Comparison",
    list(readable),
    format_func=lambda name: title(readable[name]),
    key="comparison",
    label_visibility="collapsed",
)
st.query_params["comparison"] = shown
if button.button("New comparison", type="primary", width="stretch"):
    new_comparison(shelf)

kept = readable[shown]
status, found = kept.job.status(), kept.so_far()


def refresh_on_news(_: object) -> None:
    if kept.so_far() != found:
        st.rerun()


if found.verdict or found.results:
    answer(found.verdict.summary() if found.verdict else found.summary())
if status.active:
    watch(kept.job, refresh_on_news)
elif status.state != "finished":
    offer_to_resume(kept.job, status)
if tabs := {name: tab for name, (tab, needs) in TABS.items() if getattr(found, needs)}:
    open_tab(tabs, "show", found)

with st.container(horizontal=True):
    next_step("train", "Next: train the model that suits your data")
    if shown in shelf.ids() and not status.active:
        with st.popover("Delete", type="tertiary"):
            st.write("This deletes the comparison and its copy of the data.")
            st.button("Delete for good", on_click=shelf.delete, args=(shown,))
