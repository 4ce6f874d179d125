"""Theorems 2 and 3, beside a measured gap."""

import streamlit as st

from app.lessons.link import Linked
from app.lessons.models import errors
from app.lessons.scenes import ATTRIBUTE_COUNTS, SAMPLE_SIZES, Theory
from app.widgets.layout import answer, chart
from sda_core.charts.theory import gap_figure
from sda_core.teaching.theory.bounds import bound

TITLES = {"sdw": "Theorem 2: set weights (SDW)", "sdr": "Theorem 3: set references (SDR)"}
FORMULAS = {
    "sdw": r"R \le 2 X_\infty^2\, \lambda_w \sqrt{2 \log(2d) / m}",
    "sdr": r"R \le 2 W_1 \lambda_\mu (1 + \lambda_r) X_\infty \sqrt{2 \log(2d) / m}",
}
CAVEAT = (
    "**What this does not certify.** The theorems cover SDW and SDR only, and leave a constant"
    " open, which is 1 here. They assume limits on the weights that these fits do not obey, and"
    " Theorem 3 subtracts the reference where the fitted SDR takes an inner product. Read the"
    " slopes, not the heights: four times the data halves the bound, and more attributes barely"
    " raise it."
)


def show(page: Linked[Theory]) -> None:
    headline, scene = st.container(), page.scene
    controls, figures = st.columns((1, 3.2), gap="medium")
    with controls:
        st.radio(
            "Bound",
            help="The gap is at most $2R + O\\big(\\sqrt{\\log(1/\\delta)/m}\\big)$, with"
            f" ${FORMULAS[scene.model]}$. Here $\\delta = 0.05$, and the norms are 1.",
            **page.bind_choice("model", TITLES),
        )
        st.select_slider("Training sets (m)", SAMPLE_SIZES, **page.bind("sets"))
        st.select_slider("Attributes (d)", ATTRIBUTE_COUNTS, **page.bind("attributes"))
        st.slider(
            "Sensitivity to the set",
            0.1,
            3.0,
            step=0.1,
            help="The Lipschitz constant, $\\lambda_w$ or $\\lambda_r$, that the bound assumes.",
            **page.bind("lipschitz"),
        )
        st.caption(
            "The gap is test error less training error, measured on simulated choices among four"
            " options and averaged over several samples."
        )
    sweeps = {
        "training sets (m)": {sets: (sets, scene.attributes) for sets in SAMPLE_SIZES},
        "attributes (d)": {count: (scene.sets, count) for count in ATTRIBUTE_COUNTS},
    }
    with headline:
        limit = bound(scene.model, scene.sets, scene.attributes, scene.lipschitz)
        answer(errors(scene.model, scene.sets, scene.attributes).sentence(limit))
    columns = figures.columns(2)
    figures.markdown(CAVEAT)
    here = (scene.sets, scene.attributes)
    for column, (title, sizes), at in zip(columns, sweeps.items(), here, strict=True):
        with column:
            with st.spinner("Fitting small models"):
                gaps = [errors(scene.model, *size).gap for size in sizes.values()]
            limits = [bound(scene.model, *size, scene.lipschitz) for size in sizes.values()]
            chart(gap_figure(title, list(sizes), limits, gaps, at), key=title)
