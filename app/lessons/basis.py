"""The triple basis, menu by menu."""

import streamlit as st

from app.components.readout import Bar, Bars, Piece, Table, readout
from app.lessons.link import Linked
from app.lessons.scenes import Theory
from app.widgets.layout import answer
from sda_core.charts.palette import OPTIONS
from sda_core.teaching.theory.basis import BASIS, basis_sentence, triple_basis


def show(page: Linked[Theory]) -> None:
    headline = st.container()
    controls, menus = st.columns((1, 2.6), gap="large")
    with controls:
        st.markdown(
            "Five utilities score three items. On each menu, a utility's weight is its range there,"
            " raised to a power."
        )
        st.slider(
            "Power of the range",
            0.0,
            2.0,
            step=0.05,
            help="$\\rho$ in `tversky`. Item 1 wins by $2^{1+\\rho} - 2$.",
            **page.bind("rho"),
        )

    scored = triple_basis(page.scene.rho)
    utilities = [f"u{number}" for number in range(1, len(BASIS) + 1)]
    with headline:
        answer(basis_sentence(scored))
    with controls:
        rows = [[f"item {n}", *(f"{u:g}" for u in row)] for n, row in enumerate(BASIS.T, 1)]
        readout([Table("The utilities", [["", *utilities], *rows])], key="utilities")
        st.markdown(
            "So five dimensions make a switch: it has an opinion on one menu and none on the rest."
            " Theorem 1 builds exceptions to a rule from such switches."
        )
    longest = max(menu.scores.max() for menu in scored)
    cells = [cell for _ in range(2) for cell in menus.columns(2, border=True)]
    for number, (cell, menu) in enumerate(zip(cells, scored, strict=True)):
        names = [f"item {item + 1}" for item in menu.items]
        bars = [
            Bar(name, [Piece(score / longest, OPTIONS[item])], f"{score:.2f}")
            for name, item, score in zip(names, menu.items, menu.scores, strict=True)
        ]
        terms = zip(["weight", *names], [menu.weights, *menu.contributions], strict=True)
        rows = [[name, *(f"{term:.2f}" for term in row)] for name, row in terms]
        title = f"Menu {{{', '.join(str(item + 1) for item in menu.items)}}}"
        result = "a tie" if menu.winner is None else f"item {menu.winner + 1} wins"
        with cell:
            sums = Table("", [["", *utilities], *rows], "each score adds up weight × utility")
            readout([Bars(title, bars, result), sums], key=f"menu_{number}")
