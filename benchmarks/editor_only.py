"""The yardstick for benchmarks/what_if.py: a page that holds an editor and echoes one cell."""

import pandas as pd
import streamlit as st

echo = st.container(key="answer")
table = pd.DataFrame(
    {"option": ["A", "B", "C"], "price": [100.0, 200, 300], "quality": [2.0, 3, 4]}
)
echo.write(f"The first price is {st.data_editor(table, hide_index=True)['price'][0]}.")
