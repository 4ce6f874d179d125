"""The decoy map: live for a hand-set shopper, and as a figure for the pretrained models."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app import state
from app.components.plane import Region, Star
from app.components.readout import Bar, Bars, Piece
from app.lessons.link import Linked
from app.lessons.menu_editor import COLOURS, MenuEditor
from app.lessons.models import model_of
from app.lessons.scenes import Effects
from app.lessons.stage import share_bars
from app.text import markdown
from app.widgets.layout import answer, beside_the_plane, chart
from sda_core.analysis.decoy import decoy_map
from sda_core.charts.decoy import decoy_figure
from sda_core.charts.dominance import mark_decoys
from sda_core.choices.examples import EXAMPLES
from sda_core.choices.values import cells
from sda_core.runs.run import open_run
from sda_core.runs.workspace import PRETRAINED
from sda_core.teaching.decoys import ON_THE_PLANE, best_decoy, decoy_sentence, pair_map
from sda_core.teaching.shopper import Shopper, presets
from sda_core.teaching.view import View

# The change in share that gets the full colour. It is fixed, so that shoppers can be compared.
FULL_COLOUR = 0.3


def show(page: Linked[Effects]) -> None:
    headline, shoppers = st.container(), presets()
    controls, drawn = beside_the_plane((1, 3.35))
    # Straight from the bundle: a lesson never looks in the workspace.
    trained = [name for name in EXAMPLES if (PRETRAINED / name).is_dir()]
    titles = {name: f"Trained on {EXAMPLES[name].title}" for name in trained}
    with controls:
        model = _pick(page, "model", "Model", [*shoppers, *trained], titles)
    if model in shoppers:
        _live_map(page, shoppers[model], headline, controls, drawn)
    else:
        _trained_map(page, model, headline, controls, drawn)


def _pick(
    page: Linked[Effects],
    field: str,
    label: str,
    choices: Sequence[str],
    titles: dict[str, str] | None = None,
) -> str:
    """What is on offer depends on other picks, so one that no longer is gives way to the first."""
    wanted = getattr(page.scene, field)
    labels = {name: (titles or {}).get(name, name) for name in choices}
    picked: str = st.selectbox(
        label, **page.bind_choice(field, labels, wanted if wanted in choices else choices[0])
    )
    return picked


def _live_map(
    page: Linked[Effects],
    shopper: Shopper,
    headline: DeltaGenerator,
    controls: DeltaGenerator,
    drawn: DeltaGenerator,
) -> None:
    controls.markdown(
        "Each spot is coloured by what a third option there would do to A's share against B:"
        f" :blue[**blue**] helps A and :orange[**orange**] helps B. Full colour is"
        f" {100 * FULL_COLOUR:.0f} points."
    )
    controls.markdown(
        "Inside a dashed corner, a third option is **dominated**: dearer or worse than A or B, and"
        " no better on the other count. Dominated by just one of them, it is a decoy."
    )
    controls.markdown("Drag C to try a spot. Drag A or B to redraw the map.")
    editor = MenuEditor(
        lambda: page.scene.options, lambda menu: page.change(options=menu), page.about()
    )
    model = model_of(shopper)

    @st.fragment
    def live() -> None:
        view = View(model, editor.menu())
        found = pair_map(model, view.menu[:2])
        against_b = {"alone": view.pair_share_alone, "beside C": view.pair_share}
        of_all = {"alone": found.target_alone, "beside C": view.shares[0]}
        if best := best_decoy(found, ON_THE_PLANE):
            of_all["best decoy"] = best.target_share
        editor.plane(
            view.shares.tolist(),
            can_add=False,
            shading=[row[::2] for row in found.shading(FULL_COLOUR)[::2]],
            star=best and Star(best.x, best.y, "best decoy"),
            regions=[
                Region(price, quality, f"dominated by {label}", COLOURS[label], *ON_THE_PLANE)
                for label, price, quality in view.menu[:2]
            ],
            beside=[
                _bars_of_a("A's share against B", against_b),
                _bars_of_a("A's share of all choices", of_all),
                share_bars(view),
            ],
            height=470,
        )
        with headline:
            answer(decoy_sentence(found, ON_THE_PLANE))

    with drawn:
        live()


def _bars_of_a(title: str, shares: dict[str, float]) -> Bars:
    bars = [Bar(name, [Piece(x, COLOURS["A"])], f"{x:.0%}") for name, x in shares.items()]
    return Bars(title, bars)


def _trained_map(
    page: Linked[Effects],
    example: str,
    headline: DeltaGenerator,
    controls: DeltaGenerator,
    drawn: DeltaGenerator,
) -> None:
    opened = state.opened(open_run(PRETRAINED / example))
    data, amounts = opened.data, [amount.name for amount in opened.model.encoding.amounts]
    with controls, st.container(gap="xsmall"):
        shown = min(page.scene.set, len(data))
        number = st.number_input("Set", 1, len(data), **page.bind("set", shown))
        options = data.table[data.set_of_row == number - 1]
        labels = [cells.label(label) for label in options[data.roles.item]]
        target = _pick(page, "target", "Option to help", labels)
        rival = _pick(page, "rival", "Against", [label for label in labels if label != target])
        x = _pick(page, "x", "Across", amounts)
        y = _pick(page, "y", "Up", [name for name in amounts if name != x])
    found = decoy_map(opened.model, options, x, y, target=target, rival=rival)
    better = opened.model.roles.direction(x), opened.model.roles.direction(y)
    figure = decoy_figure(found, opened.colours(labels), height=420)
    is_ordered = all(better) and target in found.options.index
    with headline:
        answer(decoy_sentence(found, better) if is_ordered else found.sentence())
    with drawn:
        chart(mark_decoys(figure, found, better) if is_ordered else figure)
        if not is_ordered:
            st.caption("No region is marked as dominated, as an axis has no declared better end.")
        st.caption(
            markdown(
                f"{EXAMPLES[example].about} On other attributes the added option copies"
                f" {target}. The map is a model's prediction, and nobody was shown these options."
            )
        )
