"""Questions about the edited set."""

from typing import Literal

import streamlit as st

from app.text import markdown
from app.what_if.session import Session
from app.what_if.stage import axes_of
from app.widgets.downloads import downloads
from app.widgets.jobs import offer_refits
from app.widgets.layout import cautions, chart
from app.widgets.price import choose_price
from app.widgets.share_bars import share_bars
from sda_core.analysis.what_if.what_if import NO_DIMENSION
from sda_core.charts.decoy import decoy_figure
from sda_core.charts.what_if import POINTS, signed_bars, sweep_curves
from sda_core.wording import amount


def why_tab(session: Session) -> None:
    draft, opened = session.draft, session.opened
    height: int | Literal["content"] = 340 if len(draft.after) > 8 else "content"
    with st.container(height=height, width=760, border=False):
        logit = draft.shares(session.logit) if session.logit else None
        heading = opened.uncertainty.heading
        st.html(share_bars(session.bands, opened.model, session.colours, logit, heading))
    if draft.edited and not opened.uncertainty.is_95_percent:
        offer_refits(opened.run, "Add 95% intervals")
    if not draft.can_split:
        st.caption(
            f"{draft.model.spec.title} is not an aggregator: it has no reference points or weights,"
            " so a change in share cannot be split into causes."
        )
        downloads(draft.shares(), "shares")
        return
    if not draft.edited:
        st.caption("Once you edit the set, each change in share is split here into its causes.")
        return
    parts = draft.parts()
    options = parts.index.tolist()
    by_cause, by_dimension = st.columns(2, gap="large")
    with by_cause:
        option = st.selectbox("Why the share of", options, options.index(draft.lead_option()))
        causes = parts.loc[[option]].iloc[0]
        chart(signed_bars(causes, POINTS, 100), key="by_cause")
        st.caption(
            "Shapley values: they sum to the change, whatever the order. Rivals may change, join or"
            " leave. A logit has only the first two causes."
        )
        downloads(draft.shares().join(parts), "shares-and-causes")
    with by_dimension:
        cause = st.selectbox("Open a cause", list(causes.index), int(causes.abs().argmax()))
        names = session.opened.dimensions.overview()["name"].to_dict()
        rest = "joining, leaving or none" if draft.model.roles.none else "joining or leaving"
        rest = "no dimension" if draft.model.scorer.other_terms else rest
        table = draft.parts_by_dimension(option).rename(names | {NO_DIMENSION: rest})
        chart(signed_bars(table[cause], POINTS, 100), key="by_dimension")
        downloads(table, "causes-by-dimension")


def sweep_tab(session: Session) -> None:
    draft = session.draft
    names = [attribute.name for attribute in draft.model.columns.quantities]
    if not names:
        st.info("A sweep needs a numeric attribute, and the model has none.")
        return
    controls = st.columns(4)
    option = controls[0].selectbox("Option", draft.options)
    with controls[2]:
        price = choose_price(session.opened)
    name = controls[1].selectbox("Attribute", names, names.index(price) if price in names else 0)
    target = controls[3].number_input("Target share (%)", 0.1, 99.9, None, 5.0, "%g")
    now, label = draft.after[name][option], draft.model.roles.label(name)
    if target is not None:
        needed = draft.reach(option, name, target / 100)
        st.markdown(
            markdown(
                f"No {name} within the training range gives {option} a share of {target:g}%."
                if needed is None
                else f"The share reaches {target:g}% when {label} goes from {amount(now)}"
                f" to {needed:,.2f}."
            )
        )
    sweep = draft.sweep(option, name, price=price)
    measures = ["share", "revenue"] if price else ["share"]
    for column, measure in zip(st.columns(len(measures), gap="large"), measures, strict=True):
        with column:
            chart(sweep_curves(sweep, measure, f"{option}: {label}", now, session.colours))
    cautions(draft.sweep_cautions(sweep, option, name))
    downloads(sweep, "sweep")


def decoy_tab(session: Session) -> None:
    draft = session.draft
    if len(draft.options) < 2:
        st.info("A decoy shifts one option against another, so add a second option.")
        return
    if not (axes := axes_of(session)):
        st.info(
            "This needs two numeric attributes that are not yes or no, and the model has fewer."
        )
        return
    controls, drawing = st.columns([1, 2], gap="large")
    with controls:
        target = st.selectbox("Help", draft.options)
        rival = st.selectbox("Against", [name for name in draft.options if name != target])
        found = draft.decoy_map(target, rival, *axes)
        st.markdown(markdown(found.sentence()))
        st.caption(markdown(f"On every other attribute, the added option is a copy of {target}."))
    with drawing:
        chart(decoy_figure(found, session.colours))
        downloads(found.to_frame(), "decoy-map")
