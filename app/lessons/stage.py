"""The plane with its readings beside it. Only this part of a page reruns during a drag."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.components.plane import Reference
from app.components.readout import Bar, Bars, Curve, Curves, Piece, Table
from app.lessons.menu_editor import COLOURS, MenuEditor, points
from app.widgets.layout import answer
from sda_core.analysis.lessons.shopper import Menu, dollars
from sda_core.analysis.lessons.view import View
from sda_core.charts.palette import ACCENT
from sda_core.model.choice_model import ChoiceModel

DIMENSIONS = ("price", "quality")
HEIGHT = 412
# The weight bars' full length, unless a weight exceeds it.
FULL_WEIGHT = 3.0


def cross_hair(view: View) -> Reference:
    price, quality = view.reference
    label = f"reference: {dollars(round(price))}, {quality:.2f} stars"
    return Reference(price, quality, label, *(1 if slope > 0 else -1 for slope in view.slopes))


def share_bars(view: View, other: View | None = None) -> Bars:
    marks = view.plain_shares if other is None else other.shares
    bars = [
        Bar(option.label, [Piece(share, COLOURS[option.label])], f"{share:.0%}", mark)
        for option, share, mark in zip(view.menu, view.shares, marks, strict=True)
    ]
    return Bars("Share of all choices", bars, "▎ MNL" if other is None else "▎ the truth")


def contest_bar(view: View) -> Bars:
    share = view.pair_share
    pieces = [Piece(share, COLOURS["A"]), Piece(1 - share, COLOURS["B"])]
    bar = Bar("A", pieces, f"{share:.0%}", view.pair_share_alone)
    return Bars("Between A and B", [bar], "▎ with those two alone")


def weight_bars(view: View) -> Bars:
    full = max(FULL_WEIGHT, *view.weights)
    bars = [
        Bar(name, [Piece(weight / full, ACCENT)], f"{weight:.2f}")
        for name, weight in zip(DIMENSIONS, view.weights, strict=True)
    ]
    return Bars("Weights", bars, "how much each dimension counts")


def felt_curves(view: View) -> Curves:
    curve, colours = view.curve(), [COLOURS[option.label] for option in view.menu]
    relative, perceived = view.terms["relative"].T, view.terms["perceived"].T
    curves = [
        Curve(
            name,
            curve.relative.round(3).tolist(),
            curve.perceived[:, place].round(3).tolist(),
            list(zip(relative[place], perceived[place], colours, strict=True)),
        )
        for place, name in enumerate(DIMENSIONS)
    ]
    return Curves("How gains and losses feel", curves)


def signed(number: float) -> str:
    return f"{number:z.2f}".replace("-", "−")


def arithmetic(view: View, label: str) -> Table:
    labels = [option.label for option in view.menu]
    row = labels.index(label) if label in labels else 0
    heading = ["", "value", "− reference", "= gain or loss", "felt as", "× weight", "= adds"]
    rows = [
        [name, *(signed(term[row, place]) for term in view.terms.values())]
        for place, name in enumerate(DIMENSIONS)
    ]
    rivals = ", ".join(
        f"{other} {signed(score)}"
        for other, score in zip(labels, view.scores, strict=True)
        if other != labels[row]
    )
    total = (
        f"Its score is the sum, {signed(view.scores[row])}. Beside {rivals}, that wins"
        f" {view.shares[row]:.0%}."
    )
    return Table(f"The arithmetic for {labels[row]}", [heading, *rows], total)


def stage(
    editor: MenuEditor,
    model: ChoiceModel,
    *,
    headline: DeltaGenerator | None,
    focus: Callable[[], str],
    has_reference: bool = True,
    truth: ChoiceModel | None = None,
    ghosts: Menu = (),
) -> None:
    """`headline` receives the page's sentence. Shares are set beside `truth`'s, or else MNL's."""

    @st.fragment
    def live() -> None:
        view = View(model, editor.menu())
        shares = share_bars(view, View(truth, view.menu) if truth else None)
        editor.plane(
            view.shares.tolist(),
            reference=cross_hair(view) if has_reference else None,
            ghosts=points(ghosts),
            beside=[shares, contest_bar(view), weight_bars(view), felt_curves(view)],
            below=[arithmetic(view, focus())],
            height=HEIGHT,
        )
        if headline:
            with headline:
                answer(view.sentence())

    live()
