"""What happens to this set if I edit it, and why?"""

import streamlit as st

from app import navigation
from app.actions import submit
from app.market.session import market_session
from app.text import markdown
from app.what_if import editor, tabs
from app.what_if.session import current_session
from app.widgets.audience import pick_audience
from app.widgets.jobs import offer_refits
from app.widgets.layout import answer, cautions, contained, open_tab
from app.widgets.option_table import option_table
from app.widgets.run_picker import heading_with_run
from app.widgets.share_bars import share_bars
from sda_core.analysis.verdict.sentences import of_a_miss
from sda_core.specs.catalog import is_plain_logit

opened = heading_with_run("What if")
audience = pick_audience(opened)
session = current_session(opened, audience)
draft = session.draft
whose = "" if audience.is_everyone else f"{audience.title}. "
answer(
    whose + draft.summary() if len(draft.after) else "This set is empty. Add an option to begin."
)
if session.has_other_chooser and draft.options:
    st.warning(
        "This set is not one of theirs, so the prediction mixes another chooser's attributes with"
        " the tastes that you picked. Random set opens one of their own."
    )
editor.toolbar(session)
editing, result = st.columns([6, 5], gap="large")

# The result is sent first, so that it shows without waiting for the controls.
with result, contained():
    if len(draft.after):
        # The logit and any refits describe everyone.
        has_logit = audience.is_everyone and not is_plain_logit(opened.model.spec)
        logit = draft.shares(opened.baseline) if has_logit else None
        refits = opened.refits if audience.is_everyone else ()
        with st.container(height=340 if len(draft.after) > 8 else "content", border=False):
            shares = draft.bands(refits) if opened.uncertainty.source else draft.shares()
            heading = opened.uncertainty.heading
            st.html(share_bars(shares, opened.model, session.colours, logit, heading))
        for sentence in draft.broken_rules(refits):
            st.info(markdown(sentence))
        cautions(draft.cautions())
        if len(draft.options) > 2 and not draft.after.index.isin(draft.before.index).all():
            cautions([of_a_miss(effect) for effect in opened.missed_effects])
        if draft.edited and not opened.uncertainty.is_95_percent:
            offer_refits(opened.run, "Add 95% intervals")

with editing:
    with st.container(horizontal=True):
        how = st.segmented_control(
            "Edit by",
            ["Table", "Drag"],
            default="Table",
            required=True,
            label_visibility="collapsed",
        )
        editor.chooser_editor(session)
    if how == "Drag":
        editor.drag_editor(session)
    elif draft.options:
        option_table(session, "option")
    editor.option_buttons(session)
    editor.reference_editor(session)

if draft.options:
    questions = {
        "Why": tabs.why_tab,
        "Contributions": tabs.contributions_tab,
        "Sweep": tabs.sweep_tab,
        "Decoy map": tabs.decoy_tab,
    }
    open_tab(questions, "ask", session)

if rules := draft.rules:

    def carry() -> None:
        market_session(opened).carry(rules, session.set_id or "")
        st.switch_page(navigation.page("market"))

    submit(
        "Make these edits in every set",
        opened.run.id,
        carry,
        icon=":material/arrow_forward:",
        help="Numbers move by the same amounts, and options go by their names in the data.",
    )
navigation.next_step("market", "Next: try a change on the whole market")
