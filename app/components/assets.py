"""Register a component from the script and style sheet that carry its name."""

from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from app.palette import GAIN, LOSS, NEUTRAL


def register(name: str) -> ComponentRenderer:
    """Inline scripts cannot import one another, so the shared helpers are put in front."""
    colours = f":host {{ --gain: {GAIN}; --loss: {LOSS}; --neutral: {NEUTRAL}; }}\n"
    return st.components.v2.component(
        f"sda_{name}",
        css=colours + _read("shared.css") + _read(f"{name}.css"),
        js=_read("shared.js") + _read(f"{name}.js"),
    )


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
