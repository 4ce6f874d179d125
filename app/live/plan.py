"""Before class: pick a study or type one, and see how many students it needs."""

from functools import partial

import streamlit as st

from app import drafts
from app.actions import action
from app.lessons.link import Linked
from app.lessons.scenes import Live
from app.live.menus import menus_table
from app.live.study_form import study_form
from app.notices import tell
from app.text import markdown
from app.typed import tie
from app.widgets.layout import answer
from sda_core.errors import SdaError
from sda_core.runs.votes import Votes
from sda_core.teaching.poll.class_size import size_sentence
from sda_core.teaching.poll.ready import READY
from sda_core.teaching.poll.study import Study
from sda_core.wording import counted

WITH_PHONES = "sda app --teach --votes class.db --address 0.0.0.0"
TITLES = {name: study.title for name, study in READY.items()} | {"own": "Your own"}


def study_of(scene: Live) -> Study:
    if scene.study != "own":
        return READY[scene.study]
    return scene.own or _as_own(READY["attraction"])


def keep_draft(page: Linked[Live]) -> None:
    """The address holds the plan too, but only while this page is open."""

    def plan() -> Live:
        return Live(**{name: getattr(page.scene, name) for name in Live.SETTINGS["plan"]})

    def resume(draft: Live) -> None:
        """A link comes first, though one without a study of its own leaves the lecturer's."""
        before = page.scene
        if before == Live() or (before.lesson == "class" and plan() == Live()):
            page.change(**{name: getattr(draft, name) for name in Live.SETTINGS["plan"]})
        else:
            page.change(own=before.own or draft.own)
        if page.scene != before:
            st.query_params.from_dict(page.scene.to_link())

    drafts.keep("plan", Live, plan, resume)


def show(page: Linked[Live], votes: Votes | None) -> None:
    """Without `votes`, a study can only be rehearsed."""

    def pick(name: str) -> None:
        """A first study of one's own starts from the one that was on the screen."""
        start = _as_own(study_of(page.scene)) if name == "own" else None
        page.change(study=name, own=page.scene.own or start)

    study, headline = study_of(page.scene), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = tie("study", page.scene.study, pick, "default")
        st.segmented_control(
            "Study", TITLES, format_func=TITLES.__getitem__, required=True, **picked
        )
        st.space("stretch")
        buttons = st.container(horizontal=True, width="content")
    if page.scene.study == "own":
        study_form(page, lambda: study_of(page.scene))
    try:
        study.check()
    except SdaError as error:
        headline.warning(markdown(error))
        return
    with headline:
        answer(size_sentence(study))
    with buttons:
        action("Rehearse it", "plan", partial(page.change, lesson="rehearse", revealed=False))
        if votes:
            action("Save for later", "plan", partial(_save, page, votes))
            action("Open voting", "plan", partial(_open, page, votes), type="primary")
    st.markdown(
        f"Each student sees {counted(len(study.products), 'menu')}: one of the two for each"
        " product, dealt at random and in balance, with the options shuffled. Both menus hold A and"
        " B. The question is whether the rest of the menu changes A's share against B."
    )
    menus_table(study)
    if published := study.published:
        first, second = published.pair_shares
        st.caption(
            markdown(
                f"In {published.citation}, A's share against B went from {first:.0%} to"
                f" {second:.0%}. {published.note}"
            )
        )
    if votes is None:
        st.info(f"To take votes from phones, start the server with `{WITH_PHONES}`.")
    else:
        st.info("This tab gives the design away, so keep it off the projector.")


def _as_own(study: Study) -> Study:
    return study.as_own().changed(title="My study", menu_titles=("Menu 1", "Menu 2"))


def _save(page: Linked[Live], votes: Votes) -> None:
    poll = votes.add(study_of(page.scene))
    page.change(lesson="polls")
    tell(f'"{poll.study.title}" is saved. In class, open voting under Projector.')


def _open(page: Linked[Live], votes: Votes) -> None:
    votes.start(study_of(page.scene))
    page.change(lesson="class", poll=None)
