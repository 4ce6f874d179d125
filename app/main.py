"""The entry point: navigation, and the rule that a user's mistake is a message."""

import sys
from pathlib import Path

import streamlit as st

# A wheel does not claim the name `app`, so this process makes it importable for itself.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.append(root)

from app import navigation
from app.text import message
from sda_core.errors import SdaError, collecting_cautions

st.set_page_config(page_title="SDA dashboard", layout="wide", initial_sidebar_state="collapsed")
for sheet in ("style.css", "lessons/lessons.css"):
    st.html(Path(__file__).parent / sheet)
try:
    # Pages show the cautions that concern them. The rest would only fill the server's log.
    with collecting_cautions():
        navigation.run()
except SdaError as error:
    st.error(message(error))
