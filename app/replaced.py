"""Widgets that a new key has replaced."""

import secrets

import streamlit as st


def new_key() -> str:
    """Never a count: after a restart, the browser reports the widgets of the session before."""
    return secrets.token_hex(6)


def hide(key: str) -> None:
    """Streamlit would show the old widget beside its successor until the run ends."""
    st.html(f"<style>.st-key-{key} {{ display: none; }}</style>")
