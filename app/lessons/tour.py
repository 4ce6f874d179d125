"""The guided path: switch a principle on, predict, then see."""

from functools import partial

import streamlit as st

from app.actions import action
from app.lessons.free_play import COLUMNS, below, editor_of
from app.lessons.link import Linked
from app.lessons.models import model_of
from app.lessons.scenes import TOUR_START, Principles
from app.lessons.stage import stage
from app.text import markdown
from sda_core.teaching.shopper import PLAIN
from sda_core.teaching.tour import GUESSES, STEPS, Step
from sda_core.teaching.view import Reveal, View

WORDS = {"rises": "Rises", "stays": "Stays", "falls": "Falls"}


def ask(page: Linked[Principles]) -> None:
    st.markdown("**What does A's share against B do?**")
    with st.container(horizontal=True, gap="xsmall"):
        for guess in GUESSES:
            vote = partial(page.change, guess=guess, moved=None)
            action(WORDS[guess], page.scene.step, vote, width="stretch")


def reveal(page: Linked[Principles], step: Step, guess: str) -> None:
    if page.scene.moved not in (None, step.after):
        st.info("You have moved the options, so this step's answer is not for this shelf.")
        action("Put them back", page.scene.step, partial(page.change, moved=None))
        return
    outcome, plain = (Reveal.of(step, model_of(shopper)) for shopper in (step.shopper, PLAIN))
    right = guess == outcome.direction
    verdict = "**Right.**" if right else f"**You said it {guess}.**"
    (st.success if right else st.info)(
        f"{verdict} A's share against B {outcome}. Under the logit it {plain}."
    )
    st.markdown(markdown(step.why))


def steps(page: Linked[Principles]) -> None:
    def go(number: int) -> None:
        page.change(step=number, guess=None, moved=None, focus="A")

    number, answered = page.scene.step, page.scene.guess is not None
    last = number == len(STEPS)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        action("Back", number, partial(go, number - 1), disabled=number == 1, type="tertiary")
        action(
            ("Now play freely" if last else "Next") if answered else "Skip",
            number,
            lambda: page.change(lesson="play", **TOUR_START) if last else go(number + 1),
            type="primary" if answered else "tertiary",
        )


def show(page: Linked[Principles]) -> None:
    guess, step = page.scene.guess, STEPS[page.scene.step - 1]
    headline = st.container()
    editor = editor_of(page, "moved", step.after if guess else step.before)
    controls, scene = st.columns((COLUMNS[0] + 0.25, COLUMNS[1]), gap="medium")
    with controls, st.container(gap="xsmall"):
        st.subheader(f"{page.scene.step} of {len(STEPS)}: {step.title}", anchor=False)
        st.markdown(markdown(step.idea))
        st.markdown(markdown(step.change))
        if guess:
            reveal(page, step, guess)
        else:
            ask(page)
        steps(page)
    with scene:
        stage(
            editor,
            model_of(step.shopper),
            headline=headline,
            focus=lambda: page.scene.focus,
            ghosts=() if guess else step.newcomers,
            # The tour asks about one figure, which a second would seem to contradict.
            sentence=View.contest,
        )
    below(page, editor)
