"""Did my file come in right?"""

import streamlit as st

from app.importing.review import review
from app.importing.scoring import score_a_file
from app.navigation import next_step

VIEWS = {"Import and check": review, "Score a new file": score_a_file}

heading, switch = st.columns([3, 2], vertical_alignment="center")
heading.title("Data", anchor=False)
view = switch.container(horizontal_alignment="right").segmented_control(
    "View",
    list(VIEWS),
    default=next(iter(VIEWS)),
    required=True,
    key="task",
    bind="query-params",
    label_visibility="collapsed",
)
VIEWS[view]()
with st.container(horizontal=True):
    next_step("train", "Train a model")
    next_step("compare", "Ask whether context matters")
