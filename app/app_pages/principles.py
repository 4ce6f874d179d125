import streamlit as st

st.title("Four principles")
