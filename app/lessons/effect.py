"""One context effect: what people did, beside what each model predicts."""

import streamlit as st

from app.components.readout import Bar, Bars, Piece, readout
from app.lessons.link import Linked
from app.lessons.menu_editor import COLOURS, MenuEditor
from app.lessons.models import comparison
from app.lessons.scenes import Effects
from app.lessons.stage import cross_hair
from app.text import markdown
from app.widgets.layout import answer
from sda_core.teaching.claims import Effect
from sda_core.teaching.effects import Account
from sda_core.teaching.shopper import LABELS
from sda_core.teaching.view import View


def stacks(title: str, effect: Effect, account: Account, aside: str) -> Bars:
    bars = [
        Bar(
            trial.title,
            [
                Piece(share, COLOURS[label], f"{label} {share:.0%}")
                for label, share in zip(LABELS, shares, strict=False)
            ],
            f"{figure:.0%}",
        )
        for trial, shares, figure in zip(
            effect.trials, account.shares, (account.before, account.after), strict=True
        )
    ]
    return Bars(title, bars, aside)


def show(page: Linked[Effects]) -> None:
    scene, headline = page.scene, st.container()
    words, middle, right = st.columns((1.1, 1.7, 1.6), gap="medium")
    variant = "same_stars" if scene.lesson == "regularity" else "everyone"
    with words:
        controls = st.container(gap="xsmall")
        found = comparison(scene.lesson, scene.fitted, scene.dominance, getattr(scene, variant))
    effect = found.effect
    with controls:
        st.markdown(effect.claim)
        menus = {number: trial.title for number, trial in enumerate(effect.trials, 1)}
        st.radio("On the plane", **page.bind_choice("menu", menus, moved=None))
        st.toggle(
            "Fit the model to this study",
            help="In place of the hand-set shopper, Anchored SDA's parts with every number"
            " fitted to the study's shares.",
            **page.bind("fitted"),
        )
        if effect.variant:
            st.toggle(effect.variant[0], **page.bind(variant))
        if not scene.fitted:
            st.toggle(
                "Dominance",
                help="The shopper's fifth dial. It acts only where one option is worse than another"
                " on one count, and no better on the other.",
                **page.bind("dominance"),
            )
            added = effect.dominance if scene.dominance else ""
            st.markdown(f"**In the hand-set model.** {markdown(f'{effect.mechanism} {added}')}")
    with headline:
        answer(found.sentence())
    with right:
        kind = "fitted" if found.is_fitted else "set by hand"
        sections = [
            stacks("Real people", effect, found.people, found.measure),
            stacks("The best MNL", effect, found.mnl, found.mnl.verdict(found.people)),
            stacks(f"Set-dependent, {kind}", effect, found.sda, found.sda.verdict(found.people)),
        ]
        readout(sections, key="study")
        st.caption(markdown(found.small_print()))
        st.caption(markdown(effect.study.source))

    start = effect.trials[page.scene.menu - 1].menu
    editor = MenuEditor(
        lambda: page.scene.moved or start, lambda menu: page.change(moved=menu), page.about("menu")
    )

    @st.fragment
    def live() -> None:
        view = View(found.model, editor.menu())
        editor.plane(view.shares.tolist(), reference=cross_hair(view), height=420)
        figure = view.shares[0] if effect.absolute else view.pair_share
        st.caption(f"On this plane, the set-dependent model puts {found.measure} at {figure:.0%}.")

    with middle:
        live()
