"""Answers in money, which Market and Shelf both give."""

import pandas as pd
import streamlit as st

from app.text import markdown
from app.widgets.downloads import downloads
from app.widgets.layout import cautions, chart
from sda_core.analysis.inference.worth import Worth
from sda_core.analysis.scenarios.price_curve import PriceCurve
from sda_core.charts.market import price_curves, worth_bar


def show_worth(worth: Worth, label: str, meaning: str) -> None:
    st.markdown(markdown(worth.summary()))
    if pd.notna(worth.estimate):
        chart(worth_bar(worth.estimate, worth.low, worth.high, label))
    cautions(worth.cautions())
    st.caption(meaning)
    change = pd.Index([worth.contrast.description], name="change")
    downloads(pd.DataFrame([worth.interval], change), "willingness-to-pay")


def show_price_curve(prices: PriceCurve, label: str, today: float | None) -> None:
    st.markdown(markdown(prices.summary()))
    figures = price_curves(prices, label, today)
    for column, figure in zip(st.columns(2, gap="large"), figures, strict=True):
        with column:
            chart(figure)
    cautions(prices.cautions())
    downloads(prices.curve, "price-curve")
