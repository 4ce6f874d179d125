"""The reveal: the effect, the shares, and the shopper fitted to the class."""

from collections.abc import Sequence

import streamlit as st

from app import navigation
from app.components.readout import Bar, Bars, Piece, Table, readout
from app.lessons.link import scene_of
from app.lessons.menu_editor import COLOURS
from app.lessons.scenes import TOUR_START, VERSION, Principles
from app.live.menus import menus_table
from app.text import markdown
from app.widgets.layout import answer, chart
from app.widgets.readings import signed
from sda_core.charts.palette import PALE
from sda_core.charts.poll import effect_figure
from sda_core.teaching.poll.dials import Dial, fit_dials
from sda_core.teaching.poll.finding import Finding
from sda_core.teaching.poll.study import Study
from sda_core.teaching.shopper import OPENING
from sda_core.wording import counted

METHOD = (
    "Lines are 95% intervals, which allow for one student's picks being alike. Menus are compared"
    " within each product and then pooled, so a change may be adjusted from the counted one. A"
    " logit scores each option alone, so it predicts no change. Differing tastes can cause one too,"
    " if many pick the other options."
)


def show(found: Finding, who: str) -> None:
    """`who` names the voters."""
    answer(found.sentence())
    study, effect = found.study, found.effect
    first = study.products[0]
    a, b = map(study.describe, first.offers[:2])
    st.markdown(
        markdown(f'The ballot had no letters. For "{first.name}", A was {a}, and B was {b}.')
    )
    if effect:
        forest, shares, dials = st.columns((1.5, 1.2, 1.1), gap="medium")
        with forest:
            name = f"{who}, adjusted" if found.is_adjusted else who
            chart(effect_figure(name, effect, study.published), key="effect")
            st.caption(METHOD)
        with shares:
            title = f"{who}, {counted(found.students, 'vote')}"
            sections = [_stacks(title, study, found.shares.tolist(), found.pair_shares)]
            if known := study.published:
                sections.append(_stacks(known.citation, study, known.shares, known.pair_shares))
            readout(sections, key="class_shares")
            if study.published:
                st.caption(markdown(study.published.note))
        with dials:
            _dials(fit_dials(study, found.picks))
    with st.expander("What was on the menus"):
        menus_table(study)


def _stacks(
    title: str, study: Study, shares: Sequence[Sequence[float]], pair_shares: Sequence[float]
) -> Bars:
    bars = []
    for name, (a, b, *_), figure in zip(study.menu_titles, shares, pair_shares, strict=True):
        pieces = [Piece(a, COLOURS["A"], f"A {a:.0%}"), Piece(b, COLOURS["B"], f"B {b:.0%}")]
        others = Piece(1 - a - b, PALE, f"others {1 - a - b:z.0%}")
        bars.append(Bar(name, [*pieces, others], f"{figure:.0%}"))
    return Bars(title, bars, "A against B")


def _dials(dials: list[Dial]) -> None:
    rows = [["", "fitted", "95% interval"]]
    for dial in dials:
        figures = [signed(dial.estimate), f"{signed(dial.low)} to {signed(dial.high)}"]
        name = dial.name.replace("_", " ").capitalize()
        rows.append([name, *(figures if dial.is_measured else ["", "not measured"])])
    readout([Table("The shopper, fitted to these votes", rows, lead=True)], key="class_dials")
    words = (
        "Loss aversion of 1 and dominance of 0 do nothing. Both are fitted with the made-up"
        " shopper's other dials held still, so they hold only within that model."
    )
    if not all(dial.is_measured for dial in dials):
        words += " A dial that these votes cannot measure keeps its usual setting."
    if any(dial.is_beyond_the_dial for dial in dials):
        words += " Free play stops at a dial's end."
    st.caption(words)
    if any(dial.is_measured for dial in dials):
        fitted = vars(OPENING) | {dial.name: dial.setting for dial in dials}
        scene = scene_of(Principles).changed(lesson="play", **TOUR_START, **fitted)
        st.page_link(
            navigation.page(navigation.LANDING),
            label="Free play with these dials",
            icon=":material/arrow_forward:",
            query_params={"v": VERSION} | scene.to_link(),
        )
