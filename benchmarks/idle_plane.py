"""The yardstick for drag.py: the same component, with a Python side that does nothing."""

import sys
from pathlib import Path

import streamlit as st

sys.path.append(str(Path(__file__).resolve().parents[1]))

from app.components.plane import Axis, Point, plane


@st.fragment
def live() -> None:
    axes = Axis("price", 50, 500, 5), Axis("quality", 1, 5, 0.05)
    plane([Point("A", 300, 4, "#009e73")], *axes, key="plane", about=str, on_move=lambda _: None)


live()
