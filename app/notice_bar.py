"""The notice, at the foot of the window wherever the page is scrolled to."""

from functools import partial
from pathlib import Path

import streamlit as st

from app import actions, notices
from app.text import markdown

SCRIPT = "".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("actions.js", "drawer.js", "history.js")
)


def notice_bar(page: str) -> None:
    """Its place is always taken, so that the page below is not rebuilt when a notice comes."""
    with st.container(key="overlay"):
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
        notice = notices.current()
        if notice is None:
            return
        if notice.page not in (None, page):
            notices.dismiss()
            return
        notice.page = page
        with st.container(key="told", horizontal=True, vertical_alignment="center"):
            (st.error if notice.refused else st.info)(markdown(notice.text))
            if notice.undo:
                actions.action("Undo that", notice.text, partial(_undo, notice), type="primary")
            actions.action("Dismiss", notice.text, notices.dismiss, type="tertiary")


def _undo(notice: notices.Notice) -> None:
    notices.dismiss()
    if notice.undo:
        notice.undo()
