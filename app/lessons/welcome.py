"""What a newcomer is looking at, and where to go next."""

import streamlit as st

from app.navigation import next_step

WHAT = (
    "The lettered dots are products, and the shares say how often a made-up shopper picks each."
    " The classic multinomial logit (MNL) scores each product alone, but this shopper compares them"
    " by four principles (dimensions, a reference point, loss aversion and shifting weights) and"
    " notices dominance."
)
WAYS_ON = {"live": "Teach a class", "dimensions": "Explore an example", "data": "Bring your data"}


def welcome() -> None:
    with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(WHAT, width="stretch")
        with st.container(key="ways_on", horizontal=True, width="content", gap="xxsmall"):
            for page, label in WAYS_ON.items():
                next_step(page, label)
