"""A study of the lecturer's own. The address holds it, so a bookmark keeps it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from app.actions import action
from app.lessons.link import Linked
from app.lessons.scenes import Live
from app.text import markdown
from app.typed import tie, tie_choice
from sda_core.teaching.poll.study import LETTERS, MOST_PRODUCTS, Product, Study
from sda_core.teaching.typed_in import LONGEST_NAME, LONGEST_UNIT

Item = TypeVar("Item")
ORDINALS = ("First", "Second")
BETTER = {False: "Less is better", True: "More is better"}
ON = {"first": "First menu", "second": "Second menu", "both": "Both menus"}
HIDDEN: dict[str, Any] = {"label_visibility": "collapsed"}
OFFER_COLUMNS = (0.15, 2, 1.3, 1.3, 1.3, 0.8)


def swapped(items: Sequence[Item], place: int, *new: Item) -> tuple[Item, ...]:
    return (*items[:place], *new, *items[place + 1 :])


class Form:
    """`study` is asked afresh at each change, since two boxes can change in one request."""

    def __init__(self, page: Linked[Live], study: Callable[[], Study]) -> None:
        self.page, self.study = page, study

    def edit(self, **changes: object) -> None:
        self.page.change(own=self.study().changed(**changes))

    def names(self) -> None:
        def retitle(which: int, title: str) -> None:
            self.edit(menu_titles=swapped(self.study().menu_titles, which, title))

        study = self.study()
        titled = tie("own_title", study.title, lambda title: self.edit(title=title))
        st.text_input("Title", max_chars=LONGEST_NAME, help="Hidden until the reveal.", **titled)
        for which, ordinal in enumerate(ORDINALS):
            tied = tie(f"own_menu_{which}", study.menu_titles[which], partial(retitle, which))
            st.text_input(f"{ordinal} menu's name", max_chars=LONGEST_NAME, **tied)

    def attribute(self, which: int) -> None:
        def change(field: str, value: object) -> None:
            known = self.study().attributes
            self.edit(attributes=swapped(known, which, known[which].changed(**{field: value})))

        def tied(field: str) -> tuple[str, object, Callable[[object], None]]:
            return f"own_{which}_{field}", getattr(attribute, field), partial(change, field)

        attribute, ordinal = self.study().attributes[which], ORDINALS[which]
        st.text_input(f"{ordinal} attribute", max_chars=LONGEST_NAME, **tie(*tied("name")))
        st.text_input(f"{ordinal} unit", max_chars=LONGEST_UNIT, **tie(*tied("unit")))
        name, better, on_change = tied("more_is_better")
        choice = tie_choice(name, BETTER, better, on_change, BETTER.__getitem__)
        st.selectbox(f"{ordinal} direction", **choice)
        st.checkbox("On the ballot", **tie(*tied("shown")))

    def products(self) -> None:
        products = self.study().products
        place = min(self.page.scene.product, len(products)) - 1
        with st.container(horizontal=True, vertical_alignment="bottom"):
            numbers = range(1, len(products) + 1)
            picked = self.page.bind("product", place + 1, "default")
            st.segmented_control("Product", numbers, required=True, **picked)
            named = tie(
                f"own_product_{place}",
                products[place].name,
                lambda name: self._change_product(place, name=name),
            )
            st.text_input("Product's name", max_chars=LONGEST_NAME, **named)
            add = partial(self._copy_product, place)
            action("Add a product", len(products), add, disabled=len(products) == MOST_PRODUCTS)
            action(
                "Remove this product",
                (place, len(products)),
                partial(self._remove_product, place),
                disabled=len(products) == 1,
            )
        self._offers(place, products[place])

    def _offers(self, place: int, product: Product) -> None:
        titles = [attribute.title for attribute in self.study().attributes]
        headings = ["", "Name (optional)", *titles, "On", ""]
        for column, heading in zip(st.columns(OFFER_COLUMNS), headings, strict=True):
            column.caption(markdown(heading))
        for row in range(len(product.offers)):
            self._offer(place, row, product)

        def add() -> None:
            offers = self.study().products[place].offers
            self._change_product(place, offers=(*offers, offers[0].changed(name="", on="second")))

        size = len(product.offers)
        action("Add an option", (place, size), add, disabled=size == len(LETTERS))

    def _offer(self, place: int, row: int, product: Product) -> None:
        def change(field: str, value: object) -> None:
            offers = self.study().products[place].offers
            new = offers[row].changed(**{field: value})
            self._change_product(place, offers=swapped(offers, row, new))

        def revalue(which: int, value: float) -> None:
            values = self.study().products[place].offers[row].values
            change("values", swapped(values, which, value))

        offer, letter, key = product.offers[row], LETTERS[row], f"own_offer_{place}_{row}"
        first, name, *boxes, on, last = st.columns(OFFER_COLUMNS, vertical_alignment="center")
        first.markdown(f"**{letter}**")
        named = tie(f"{key}_name", offer.name, partial(change, "name"))
        name.text_input(f"{letter}'s name", max_chars=LONGEST_NAME, **HIDDEN, **named)
        for which, box in enumerate(boxes):
            tied = tie(f"{key}_{which}", offer.values[which], partial(revalue, which))
            label = f"{letter}'s {ORDINALS[which].lower()} attribute"
            box.number_input(label, step=1.0, format="%g", **HIDDEN, **tied)
        choice = tie_choice(f"{key}_on", ON, offer.on, partial(change, "on"), ON.__getitem__)
        is_pair = row < 2
        on.selectbox(f"{letter}'s menus", disabled=is_pair, **HIDDEN, **choice)
        if not is_pair:
            with last:
                remove = partial(self._remove_offer, place, row)
                action(f"Remove {letter}", (place, offer), remove, type="tertiary")

    def _change_product(self, place: int, **changes: object) -> None:
        products = self.study().products
        self.edit(products=swapped(products, place, products[place].changed(**changes)))

    def _copy_product(self, place: int) -> None:
        products = self.study().products
        self.edit(
            products=(*products, products[place].changed(name=f"Product {len(products) + 1}"))
        )
        self.page.change(product=len(products) + 1)

    def _remove_product(self, place: int) -> None:
        products = self.study().products
        with self.page.undoable(f'"{products[place].name}" is removed.'):
            self.edit(products=swapped(products, place))

    def _remove_offer(self, place: int, row: int) -> None:
        product = self.study().products[place]
        with self.page.undoable(f'Option {LETTERS[row]} of "{product.name}" is removed.'):
            self._change_product(place, offers=swapped(product.offers, row))


def study_form(page: Linked[Live], study: Callable[[], Study]) -> None:
    form = Form(page, study)
    if page.scene.own is None:
        # A link may name no study, and Undo needs one to go back to.
        form.edit()
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True):
            form.names()
        for which in range(len(ORDINALS)):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                form.attribute(which)
    with st.container(border=True, gap="xsmall"):
        form.products()
