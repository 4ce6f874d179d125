"""What has the model learned that people care about?"""

import streamlit as st

from app.dimensions.cards import cards_tab
from app.dimensions.detail import detail_tab
from app.dimensions.overview import overview_tab
from app.dimensions.sets import sets_tab
from app.dimensions.stability import stability_tab
from app.navigation import next_step
from app.text import markdown
from app.widgets.layout import answer, open_tab
from app.widgets.run_picker import heading_with_run
from app.widgets.second_opinion import beside_the_verdict

opened = heading_with_run("Dimensions")
views = opened.dimensions
answer(views.summary())
if sentences := views.context_summary():
    st.caption(markdown(sentences))
beside_the_verdict(opened)
if not opened.model.offers.identified:
    st.warning(
        f"{opened.model.spec.title}'s dimensions are not identified: another seed gives different"
        " ones, and may swap gains with losses. Train Personal SDA for dimensions that can be read."
    )

if opened.model.offers.attribute_in_one_dimension:
    # A card's dimension is an attribute, which always comes back.
    tabs = {"Cards": cards_tab, "Sets": sets_tab}
    tabs |= {"Stability": stability_tab} if opened.stability else {}
else:
    tabs = {"Overview": overview_tab, "One dimension": detail_tab, "Sets": sets_tab}
    tabs["Stability"] = stability_tab
open_tab(tabs, "view", opened)

if len(views.sample) < len(views.data):
    st.caption(
        f"These views show a random sample of {len(views.sample):,} of {len(views.data):,} sets."
    )
next_step("what_if", "Next: edit a set and see what changes")
