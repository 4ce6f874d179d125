"""A card for each dimension of the personal model."""

from functools import partial
from pathlib import Path

import streamlit as st

from app import selection, state
from app.dimensions.bars import Bar, bars
from app.dimensions.effects import effects_section
from app.dimensions.renaming import rename
from app.navigation import next_step
from app.text import html, markdown
from app.widgets.downloads import download
from app.widgets.layout import chart
from app.widgets.price import choose_price
from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.cards.units import Unit
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.export import to_csv
from sda_core.analysis.inference.figure import Interval
from sda_core.charts.cards import gains_and_losses
from sda_core.charts.palette import ACCENT, GAIN, LOSS
from sda_core.choices.examples import EXAMPLES
from sda_core.wording import share_with_interval

STYLE = Path(__file__).with_name("cards.css")
SHOWN_AT_FIRST = 12
# Of more than three times this many levels, so many of the best and of the worst are drawn.
LEVELS_AT_EACH_END = 6
INFLUENCE = "Influence: how far each dimension moves a person's odds between these options"


def cards_tab(opened: state.Opened) -> None:
    st.html(STYLE)
    influence, settings = st.columns([3, 1], gap="large")
    with settings:
        cards = opened.dimensions.cards(choose_price(opened, "Price, for money"))
        rename(opened)
        if opened.model.offers.personal:
            next_step("people", "See how people differ")
    with st.spinner("Working out what each change is worth"):
        shown = list(cards)[:SHOWN_AT_FIRST]
        worths = cards.worths()
    with influence:
        rows = [
            Bar(card.name, card.influence, share_with_interval(*card.influence), ACCENT)
            for card in shown
        ]
        st.html(bars(INFLUENCE, rows))
    example = EXAMPLES.get(selection.current().dataset)
    about = f"{example.about} " if example else ""
    st.caption(markdown(about + cards.basis()))
    effects_section(opened, cards)
    for card in shown:
        _draw(card)
    if len(cards) > len(shown) and st.toggle(f"Show all {len(cards)} dimensions"):
        for card in list(cards)[len(shown) :]:
            _draw(card)
    if sentence := opened.dimensions.none_summary():
        st.markdown(markdown(f"{sentence} It has no place on a dimension."))
    with st.container(horizontal=True, horizontal_alignment="right"):
        download("The cards, as CSV", partial(to_csv, cards.table()), "cards.csv")
        download("Every worth, as CSV", partial(to_csv, worths), "worths.csv")


def _draw(card: Card) -> None:
    said = [("worth", card.worth), ("caveat", card.caveat)]
    said += [("caveat", text) for text in card.cautions]
    said += [("more", text) for text in (*card.context, card.choosers)]
    words = "".join(f'<p class="{kind}">{html(text)}</p>' for kind, text in said if text)
    heading = f"<h3>{html(card.name)} <small>{card.importance}</small></h3>"
    pictures = "".join(map(_picture, card.worths))
    if by_option := card.by_option:
        rows = [Bar(name, by, Unit().figure(by), ACCENT) for name, by in by_option.effects.items()]
        pictures += bars(f"That step's effect by {by_option.category}, in log-odds", rows)
    drawn = f'<div class="card"><div>{heading}{words}</div><div>{pictures}</div></div>'
    with st.container(border=True):
        if card.reference is None or card.reference.curve is None:
            st.html(drawn)
            return
        left, right = st.columns([5, 2], vertical_alignment="center")
        left.html(drawn)
        with right:
            curve = gains_and_losses(card.reference.curve, card.reference.label)
            chart(curve, key=f"gains_and_losses_{card.dimension}")


def _picture(worths: AttributeWorths) -> str:
    table = worths.table[["level", "worth", "low", "high"]].to_numpy()
    rows = [
        Bar(level, Interval(worth, low, high), text, GAIN if worth > 0 else LOSS)
        for (level, worth, low, high), text in zip(table, worths.in_words(), strict=True)
    ]
    heading, ends = worths.heading, LEVELS_AT_EACH_END
    if len(rows) > 3 * ends:
        heading += f": the best and the worst of {len(rows)}. The download has all."
        rows = rows[:ends] + rows[-ends:]
    return bars(heading, rows)
