"""The yardstick for pages.py: the least that Streamlit can draw."""

import streamlit as st

st.title("Empty")
