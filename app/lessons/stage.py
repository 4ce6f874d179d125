"""The plane with its readings beside it. Only this part of a page reruns during a drag."""

from collections.abc import Callable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.components.plane import Reference
from app.components.readout import Bar, Bars, Curve, Curves, Piece, Table
from app.lessons.menu_editor import COLOURS, MenuEditor, points
from app.widgets.layout import answer
from sda_core.charts.palette import ACCENT
from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.shopper import Menu
from sda_core.teaching.storefront import USUAL, Storefront
from sda_core.teaching.view import View, menu_shares, plain_model

HEIGHT = 370
# The weight bars' full length, unless a weight exceeds it.
FULL_WEIGHT = 3.0


def beside_the_plane(widths: Sequence[float]) -> Sequence[DeltaGenerator]:
    """Columns for the controls and the plane. On a phone, `lessons.css` puts the plane first."""
    return st.container(key="plane_first").columns(widths, gap="medium")


def dimensions(store: Storefront) -> tuple[str, str]:
    return store.price.name, store.quality.name


def cross_hair(view: View, store: Storefront = USUAL) -> Reference:
    label = f"reference: {store.spot(*view.reference)}"
    better_x, better_y = (1 if slope > 0 else -1 for slope in view.slopes)
    return Reference(*store.shown(*view.reference), label, better_x, better_y)


def share_bars(view: View, other: View | None = None, store: Storefront = USUAL) -> Bars:
    marks = view.plain_shares if other is None else other.shares
    bars = [
        Bar(store.name(option.label), [Piece(share, COLOURS[option.label])], f"{share:.0%}", mark)
        for option, share, mark in zip(view.menu, view.shares, marks, strict=True)
    ]
    return Bars("Share of all choices", bars, "▎ the logit" if other is None else "▎ the truth")


def contest_bar(view: View, store: Storefront) -> Bars:
    share = view.pair_share
    pieces = [Piece(share, COLOURS["A"]), Piece(1 - share, COLOURS["B"])]
    bar = Bar(store.name("A"), pieces, f"{share:.0%}", view.pair_share_alone)
    title = f"{bar.label}'s share against {store.name('B')}"
    return Bars(title, [bar], "▎ with those two alone")


def profits(view: View, store: Storefront) -> Table:
    menus = view.menu, view.menu[:2]
    by_model = {
        "this shopper": (view.shares, view.shares_alone),
        "the logit": menu_shares(plain_model(), menus),
    }
    rows = [
        [name, *(store.price.written(round(x, 2)) for x in map(store.profit, menus, shares))]
        for name, shares in by_model.items()
    ]
    heading = ["", "this shelf", "A and B alone"]
    return Table("Profit per shopper", [heading, *rows], "everyone buys one", lead=True)


def weight_bars(view: View, store: Storefront) -> Bars:
    full = max(FULL_WEIGHT, *view.weights)
    bars = [
        Bar(name, [Piece(weight / full, ACCENT)], f"{weight:.2f}")
        for name, weight in zip(dimensions(store), view.weights, strict=True)
    ]
    return Bars("Weights", bars, "how much each dimension counts")


def felt_curves(view: View, store: Storefront) -> Curves:
    curve, colours = view.curve(), [COLOURS[option.label] for option in view.menu]
    relative, perceived = view.terms["relative"].T, view.terms["perceived"].T
    curves = [
        Curve(
            name,
            curve.relative.round(3).tolist(),
            curve.perceived[:, place].round(3).tolist(),
            list(zip(relative[place], perceived[place], colours, strict=True)),
        )
        for place, name in enumerate(dimensions(store))
    ]
    return Curves("How gains and losses feel", curves)


def signed(number: float) -> str:
    return f"{number:z.2f}".replace("-", "−")


def arithmetic(view: View, label: str, store: Storefront = USUAL) -> Table:
    labels = [option.label for option in view.menu]
    row = labels.index(label) if label in labels else 0
    headings = ["value", "− reference", "= gain or loss", "felt as", "× weight", "= adds"]
    columns = list(zip(headings, view.terms.values(), strict=True))
    if view.divides_by_weight:
        gap = view.terms["value"] - view.terms["reference"]
        columns[2:2] = [("= gap", gap), ("÷ range", view.terms["weight"])]
    rows = [
        [name, *(signed(term[row, place]) for _, term in columns)]
        for place, name in enumerate(dimensions(store))
    ]
    if view.dominance.any():
        rows.append(["dominance", *[""] * (len(columns) - 1), signed(view.dominance[row])])
    rivals = ", ".join(
        f"{store.name(other)} {signed(score)}"
        for other, score in zip(labels, view.scores, strict=True)
        if other != labels[row]
    )
    total = (
        f"Its score is the sum, {signed(view.scores[row])}. Beside {rivals}, that wins"
        f" {view.shares[row]:.0%}."
    )
    heading = ["", *(heading for heading, _ in columns)]
    return Table(f"The arithmetic for {store.name(labels[row])}", [heading, *rows], total)


def stage(
    editor: MenuEditor,
    model: ChoiceModel,
    *,
    headline: DeltaGenerator | None,
    focus: Callable[[], str],
    has_reference: bool = True,
    truth: ChoiceModel | None = None,
    ghosts: Menu = (),
    sentence: Callable[[View, Storefront], str] = View.sentence,
) -> None:
    """`headline` receives the `sentence`. Shares are set beside `truth`'s, or the logit's."""

    @st.fragment
    def live() -> None:
        view, store = View(model, editor.menu()), editor.store
        shares = share_bars(view, View(truth, view.menu) if truth else None, store)
        profit = [profits(view, store)] if store.sells(view.menu) else []
        inside = weight_bars(view, store), felt_curves(view, store)
        editor.plane(
            view.shares.tolist(),
            reference=cross_hair(view, store) if has_reference else None,
            ghosts=points(ghosts),
            beside=[shares, contest_bar(view, store), *profit, *inside],
            below=[arithmetic(view, focus(), store)],
            height=HEIGHT,
        )
        if headline:
            with headline:
                answer(sentence(view, store))

    live()
