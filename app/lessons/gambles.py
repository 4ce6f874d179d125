"""The same gamble is taken or refused according to what else has been on offer."""

import streamlit as st

from app.lessons.link import Linked
from app.lessons.scenes import Effects
from app.text import markdown
from app.widgets.layout import answer, chart
from sda_core.charts.effects import effects_figure
from sda_core.charts.observed import acceptance_map
from sda_core.choices.examples import EXAMPLES
from sda_core.model.record import Effect
from sda_core.runs.pretrained import load_pretrained
from sda_core.teaching import gambles


def show(page: Linked[Effects]) -> None:
    gain, loss, shares = page.scene.gain, page.scene.loss, gambles.acceptance()["observed"]
    answer(gambles.sentence(gain, loss))
    controls, maps, model = st.columns((1.1, 2, 1.4), gap="medium")
    with controls:
        st.markdown(
            "Two groups each judged 256 gambles for real money. Their losses were the same, but"
            " one group's gains were twice as large. Pick a gamble that both were offered."
        )
        st.slider("Gain", gambles.GAINS[0], gambles.GAINS[-1], step=2, **page.bind("gain"))
        st.slider("Loss", gambles.LOSSES[0], gambles.LOSSES[-1], **page.bind("loss"))
        st.caption(markdown(f"Data: {EXAMPLES['gambles'].credit}."))
    with maps, st.container(gap="xsmall"):
        most_gain = shares.index.unique("gain").max()
        for group, title in gambles.GROUPS.items():
            st.markdown(f"**{title}**")
            chart(acceptance_map(shares.loc[group], gain, loss, most_gain), key=group)
    with model:
        st.markdown("**What the model learns from them**")
        chart(effects_figure(_loss_aversion()), key="aversion")
        st.caption(
            "On the maps' dotted line, gain and loss are equal. Whoever minds a loss more than a"
            " gain refuses those gambles, and some to their right. So loss aversion is no fixed"
            " trait: it follows the range of what is on offer."
        )


@st.cache_resource(show_spinner=False)
def _loss_aversion() -> list[Effect]:
    return [each for each in load_pretrained("gambles").effects if each.measure == "loss aversion"]
