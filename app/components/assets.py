"""Register a component from the scripts and style sheets in this folder."""

from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from sda_core.charts.palette import GAIN, LOSS, NEUTRAL


def register(*parts: str) -> ComponentRenderer:
    """Named for its last part. Inline scripts cannot import one another, so they are joined."""
    colours = f":host {{ --gain: {GAIN}; --loss: {LOSS}; --neutral: {NEUTRAL}; }}\n"
    css, js = (_joined(parts, suffix) for suffix in ("css", "js"))
    return st.components.v2.component(f"sda_{parts[-1]}", css=colours + css, js=js)


def _joined(parts: tuple[str, ...], suffix: str) -> str:
    files = (Path(__file__).with_name(f"{part}.{suffix}") for part in parts)
    return "".join(file.read_text(encoding="utf-8") for file in files if file.exists())
