"""Did my file come in right?"""

import streamlit as st

from app.importing.review import next_steps, review
from app.importing.scoring import score_a_file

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
if VIEWS[view] is not review:
    next_steps()
