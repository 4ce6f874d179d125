"""Every dial of the shopper, and a shelf to rearrange."""

from dataclasses import asdict

import streamlit as st

from app.lessons.link import Linked
from app.lessons.menu_editor import MenuEditor
from app.lessons.models import model_of
from app.lessons.scenes import TOUR_START, Principles
from app.lessons.shelf_form import options_table, storefront_form
from app.lessons.stage import stage
from app.lessons.welcome import welcome
from app.text import markdown
from app.typed import tie_choice
from app.widgets.layout import beside_the_plane
from sda_core.teaching.shopper import (
    LIMITS,
    REFERENCE_RULES,
    WEIGHT_RULES,
    Menu,
    preset_of,
    presets,
)
from sda_core.teaching.storefront import USUAL, Storefront

COLUMNS = (1, 3.7)
HOW = (
    "Drag an option with a finger or the mouse, or Tab to it and use the arrow keys. A double"
    " click adds one, and Delete removes it. The address bar holds this whole scene."
)


def editor_of(
    page: Linked[Principles], field: str, start: Menu = (), store: Storefront = USUAL
) -> MenuEditor:
    """The arithmetic follows whichever option was last moved or added."""

    def menu() -> Menu:
        return getattr(page.scene, field) or start

    def remember(changed: Menu) -> None:
        touched = [option.label for option in changed if option not in menu()]
        stayed = {own.label for own in menu()} & {own.label for own in changed}
        page.change(
            **{field: changed},
            focus=touched[0] if touched else page.scene.focus,
            store=page.scene.store.stocking(stayed) if field == "options" else page.scene.store,
        )

    return MenuEditor(menu, remember, page.about("step", "store"), store)


def preset_picker(page: Linked[Principles], label: str) -> None:
    known = presets()

    def choose(title: str | None) -> None:
        if title:
            page.change(**asdict(known[title]))

    tied = tie_choice("preset", known, preset_of(page.scene.shopper), choose)
    st.selectbox(label, placeholder="Your own dials", **tied)


def dials(page: Linked[Principles]) -> None:
    shopper, store = page.scene.shopper, page.scene.store
    zero, one = store.spot(300, 3), store.spot(200, 4)
    st.selectbox(
        "Reference point",
        help="$r(s_i)$: what a value is compared with. "
        + markdown(f"Both values are 0 at {zero}, and 1 at {one}."),
        **page.bind_choice("reference", REFERENCE_RULES | {"zero": f"Fixed at {zero}"}),
    )
    st.slider(
        "Loss aversion",
        *LIMITS["loss_aversion"],
        step=0.05,
        disabled=shopper.curve != "anchored",
        help="$\\lambda$: a loss is felt $\\lambda$ times as much as an equal gain.",
        **page.bind("loss_aversion"),
    )
    st.slider(
        "Curvature",
        *LIMITS["curvature"],
        step=0.05,
        disabled=shopper.curve != "anchored",
        help="$k$ in $\\mu(z) = \\tanh(kz)/k$: how soon more of the same stops mattering.",
        **page.bind("curvature"),
    )
    st.selectbox(
        "Weights",
        help="$w(s_i)$: a total of 3 shared in proportion to $\\text{range}^\\rho$, or"
        " $\\text{range}^\\rho$ itself, or 1.5 each.",
        **page.bind_choice("weight", WEIGHT_RULES),
    )
    st.slider(
        "Power of the range",
        *LIMITS["power"],
        step=0.05,
        disabled=shopper.weight not in ("range_share", "range_power"),
        help="$\\rho$: how strongly a weight follows its dimension's range.",
        **page.bind("power"),
    )
    st.slider(
        "Dominance",
        *LIMITS["dominance"],
        step=0.05,
        help="$\\delta$: an option that another beats on one count, and at least matches on the"
        " other, loses $\\delta$ from its score. The one that beats it gains $\\delta / 2$. This"
        " is our addition to the paper's four principles.",
        **page.bind("dominance"),
    )


def below(page: Linked[Principles], editor: MenuEditor) -> None:
    st.caption(HOW)
    # Drawn only when open: the browser revisits every widget on the page at each step of a drag.
    table = st.expander("Edit the options as a table", key="table", on_change="rerun")
    if not table.open:
        return
    with table, st.container(width=460, gap="xsmall"):
        options_table(editor)
        labels = [option.label for option in editor.menu()]
        shown = page.scene.focus if page.scene.focus in labels else "A"
        st.segmented_control(
            "Arithmetic for", labels, required=True, **page.bind("focus", shown, "default")
        )


def show(page: Linked[Principles]) -> None:
    welcome()
    headline, editor = st.container(), editor_of(page, "options", store=page.scene.store)
    controls, scene = beside_the_plane(COLUMNS)
    with controls, st.container(key="dial_panel", gap="xxsmall"):
        preset_picker(page, "Shopper")
        dials(page)
        editor.buttons()
    with scene:
        model = model_of(page.scene.shopper)
        stage(editor, model, headline=headline, focus=lambda: page.scene.focus)
    below(page, editor)
    storefront_form(page)
    st.button(
        "Take the principles one at a time",
        icon=":material/arrow_forward:",
        type="tertiary",
        on_click=lambda: page.change(lesson="tour", **TOUR_START),
    )
