"""Widgets that a new key has replaced."""

import streamlit as st


def hide(key: str) -> None:
    """Streamlit would show the old widget beside its successor until the run ends."""
    st.html(f"<style>.st-key-{key} {{ display: none; }}</style>")
