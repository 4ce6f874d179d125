"""Theorem 1 on a table of hotels."""

import streamlit as st

from app.components.readout import Table, readout
from app.lessons.link import Linked
from app.lessons.scenes import Theory
from app.text import markdown
from app.widgets.layout import answer
from sda_core.charts.palette import ACCENT, GAIN, LOSS, OPTIONS, faded
from sda_core.teaching.theory import regions

REGION_COLOURS = (ACCENT, OPTIONS[0], OPTIONS[1])
MODELS = {"single score": "best single score", "aggregator": "aggregator"}


def show(page: Linked[Theory]) -> None:
    headline = st.container()
    table, rules, inside = st.columns((1, 1.35, 1.35), gap="large")
    words = rules.container(gap="xxsmall")
    rules.segmented_control(
        "Exceptions built into the aggregator (k)",
        (0, 1, 2),
        required=True,
        help="Each takes one triple basis, so there are $5k + 1$ dimensions.",
        **page.bind("k", given_as="default"),
    )

    built = regions.construct(page.scene.k)
    with headline:
        answer(built.sentence())
    with table:
        rows = [[name, f"{a}", f"${b}", f"{c} km"] for name, a, b, c in regions.HOTELS.itertuples()]
        readout([Table("Six hotels", [["", *regions.HOTELS.columns], *rows])], key="hotels")
    words.markdown("**A made-up traveller**")
    for rule, colour in zip(regions.RULES, REGION_COLOURS, strict=True):
        words.markdown(f':color[■]{{foreground="{colour}"}} {markdown(rule.words)}')
    with inside, st.container(gap="xsmall"):
        menu = st.selectbox("Look inside a menu", **page.bind_choice("menu", built.menus.index))
        parts = built.by_module(menu)
        rows = [[name, *(f"{part:.2f}" for part in row)] for name, row in parts.T.iterrows()]
        picks = built.menus.loc[menu]
        result = f"it picks {picks['aggregator']}, and the traveller {picks['traveller']}"
        sums = Table("Aggregator", [["", *parts.index], *rows], result, lead=True)
        readout([sums], key="inside")
    st.html(_every_menu(built))
    small, large = (regions.named(menu) for menu in regions.reversal())
    first, second = built.menus["traveller"][[small, large]]
    st.caption(
        f"Each column is a menu, coloured by its region, with the traveller's pick filled in. A"
        f" cross below it is a model's miss. The traveller takes {first} from {small} but {second}"
        f" from {large}, so every single score is wrong on one of them. One threshold can single"
        " out only one hotel per region, so the proof's construction is exact on a table chosen to"
        " suit it, as this one is."
    )


def _every_menu(built: regions.Construction) -> str:
    """A column for each menu. They wrap, so that none is squeezed on a phone."""
    hotels = list(regions.HOTELS.index)
    columns = ["".join(f"<span>{name}</span>" for name in [*[""] * len(hotels), *MODELS.values()])]
    for menu, picks in built.menus.sort_values("region", kind="stable").iterrows():
        colour, cells = REGION_COLOURS[picks["region"]], []
        for hotel in hotels:
            fill = colour if hotel == picks["traveller"] else faded(colour, 0.25)
            is_in = hotel in str(menu)
            cells.append(f'<b style="background: {fill}">{hotel}</b>' if is_in else "<b></b>")
        for model, title in MODELS.items():
            mark, ink = ("•", GAIN) if picks[model] == picks["traveller"] else ("✕", LOSS)
            told = f"From {menu}, the {title} picks {picks[model]}"
            cells.append(f'<i style="color: {ink}" title="{told}">{mark}</i>')
        columns.append("".join(cells))
    return f'<div class="menus">{"".join(f"<div>{column}</div>" for column in columns)}</div>'
