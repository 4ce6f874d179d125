"""What has the model learned that people care about?"""

import streamlit as st

from app.dimensions.cards import cards_tab
from app.dimensions.stability import stability_tab
from app.navigation import next_step
from app.widgets.layout import answer, contained, open_tab
from app.widgets.run_picker import heading_with_run
from app.widgets.second_opinion import beside_the_verdict

opened = heading_with_run("Dimensions")
views = opened.dimensions
answer(views.summary())
beside_the_verdict(opened)
if not opened.model.offers.identified:
    st.warning(
        f"{opened.model.spec.title}'s dimensions are not identified: another seed gives different"
        " ones, and may swap gains with losses. Train Personal SDA for dimensions that can be read."
    )

# A dimension that is an attribute always comes back.
if opened.stability or not opened.model.offers.attribute_in_one_dimension:
    open_tab({"Cards": cards_tab, "Stability": stability_tab}, "view", opened)
else:
    with contained():
        cards_tab(opened)

if len(views.sample) < len(views.data):
    st.caption(
        f"These views show a random sample of {len(views.sample):,} of {len(views.data):,} sets."
    )
next_step("what_if", "Next: edit a set and see what changes")
