"""The class, with simulated students. Nothing is stored."""

from functools import partial

import streamlit as st

from app.actions import action
from app.lessons.link import Linked, scene_of
from app.lessons.scenes import MOST_SIMULATED, Live, Principles
from app.live import result
from app.live.plan import study_of
from app.live.projector import count
from app.text import markdown
from app.widgets.downloads import download
from sda_core.analysis.export import to_csv
from sda_core.teaching.poll.ballots import Ballot, votes_table
from sda_core.teaching.poll.finding import Finding
from sda_core.teaching.poll.rehearsal import rehearse
from sda_core.teaching.poll.study import Study
from sda_core.teaching.shopper import preset_of


def show(page: Linked[Live]) -> None:
    scene, study = page.scene, study_of(page.scene)
    study.check()
    like = "as in the published study" if study.published else "as free play's shopper does"
    ways = {True: f"Choose {like}", False: "Choose as a logit, with no effect"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.warning(markdown(f'A rehearsal of "{study.title}". These students are simulated.'))
        st.number_input("Simulated students", 2, MOST_SIMULATED, width=150, **page.bind("students"))
        st.selectbox("They", width=290, **page.bind_choice("effect", ways))
        another = partial(page.change, sample=(scene.sample + 1) % 2**31)
        action("Another class", scene.sample, another)
    shopper = scene_of(Principles).shopper
    if scene.effect and not study.published:
        st.caption(
            markdown(f"Free play's shopper is now: {preset_of(shopper) or 'your own dials'}.")
        )
    votes = rehearse(study, scene.students, scene.effect, scene.sample, shopper)
    if scene.revealed:
        result.show(Finding.of(study, votes), "Simulated class")
        table = partial(votes_table, study, votes)
        download("Download the simulated votes", lambda: to_csv(table()), "simulated-votes.csv")
        return
    phone, counter = st.columns((1, 1.25), gap="large", vertical_alignment="center")
    with phone, st.container(border=True, gap="xxsmall"):
        _first_ballot(study, votes[0])
    with counter, st.container(key="join", horizontal_alignment="center"):
        count(len(votes))
        st.markdown("In class, a QR code is beside this count, and the result stays hidden.")
        action("Reveal", "rehearsal", partial(page.change, revealed=True), type="primary")


def _first_ballot(study: Study, ballot: Ballot) -> None:
    st.caption("The first simulated student's ballot")
    for question, pick in zip(ballot.questions, ballot.picks or "", strict=True):
        product = study.products[question.product]
        offers = product.menu(question.menu)
        lines = (
            f"{'◉' if letter == pick else '○'} {study.describe(offers[letter])}"
            for letter in question.order
        )
        st.markdown(f"**{markdown(product.name)}**  \n" + markdown("\n".join(lines)))
