"""A shopper on the stage. Only this part of a page reruns during a drag."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.components.plane import Reference
from app.components.readout import Bar, Bars, Piece, Table
from app.lessons.menu_editor import COLOURS, MenuEditor, points
from app.widgets.layout import answer
from app.widgets.readings import HEIGHT, Readings
from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.shopper import PRICES, STARS, Menu
from sda_core.teaching.storefront import USUAL, Storefront
from sda_core.teaching.view import View, menu_shares, plain_model


def readings_of(view: View, store: Storefront = USUAL) -> Readings:
    return Readings(
        view,
        options=[store.name(label) for label in view.options],
        colours=[COLOURS[label] for label in view.options],
        dimensions=(store.price.name, store.quality.name),
    )


def cross_hair(view: View, store: Storefront = USUAL) -> Reference | None:
    def on_the_shelf(axis: str, amount: float) -> tuple[float, str]:
        scale, ends = (store.price, PRICES) if axis == view.axes[0] else (store.quality, STARS)
        shown = scale.shown(amount, ends)
        return shown, scale.rounded(shown)

    return readings_of(view, store).cross_hair(on_the_shelf)


def share_bars(view: View, other: View | None = None, store: Storefront = USUAL) -> Bars:
    beside = ("the logit", view.plain_shares) if other is None else ("the truth", other.shares)
    return readings_of(view, store).shares(beside)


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


def stage(
    editor: MenuEditor,
    model: ChoiceModel,
    *,
    headline: DeltaGenerator | None,
    focus: Callable[[], str],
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
        readings = readings_of(view, store)
        # A straight curve is drawn too, so that a dial can be seen to bend it.
        curves = {name: view.curve(place) for place, name in enumerate(readings.dimensions)}
        inside = readings.weights((0, 1)), readings.curves(curves)
        editor.plane(
            view.shares.tolist(),
            reference=cross_hair(view, store),
            ghosts=points(ghosts),
            beside=[shares, contest_bar(view, store), *profit, *inside],
            below=[readings.arithmetic(focus())],
            height=HEIGHT,
        )
        if headline:
            with headline:
                answer(sentence(view, store))

    live()
