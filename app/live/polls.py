"""The lecturer's list of polls."""

from functools import partial

import streamlit as st

from app.actions import action, key_for
from app.lessons.link import Linked
from app.lessons.scenes import Live
from app.notices import tell
from app.text import markdown
from app.widgets.downloads import download
from sda_core.analysis.export import to_csv
from sda_core.runs.votes import Poll, Votes
from sda_core.teaching.poll.ballots import votes_table
from sda_core.teaching.poll.ready import READY
from sda_core.wording import counted

STATES = {"ready": "not opened yet", "open": "open", "closed": "closed", "revealed": "revealed"}


def title_of(poll: Poll) -> str:
    return f'"{poll.study.title}" of {poll.made.astimezone():%d %b %Y, %H:%M}'


def download_votes(votes: Votes, poll: Poll) -> None:
    def content() -> bytes:
        return to_csv(votes_table(poll.study, votes.votes(poll)))

    download("Download the votes", content, f"votes-{poll.id}.csv")


def delete_poll(votes: Votes, poll: Poll) -> None:
    def delete() -> None:
        votes.delete(poll.id)
        tell(f"{title_of(poll)} is deleted.", partial(votes.restore, poll.id))

    with st.popover("Delete", key=key_for("Delete", poll.id)):
        st.markdown(markdown(f"Delete {title_of(poll)} and its votes? You can restore it."))
        action("Delete this poll", poll.id, delete, type="primary")


def show(page: Linked[Live], votes: Votes) -> None:
    polls = votes.polls()
    st.markdown(markdown(f"{counted(len(polls), 'poll')} in {votes.path.name}."))
    for poll in polls:
        with st.container(horizontal=True, vertical_alignment="center", key=f"poll_{poll.id}"):
            cast = counted(votes.counts(poll)[1], "vote")
            st.text(f"{title_of(poll)} · {STATES[poll.state]} · {cast}", width="stretch")
            action("Project", poll.id, partial(page.change, lesson="class", poll=poll.id))
            action("Use again", poll.id, partial(_use_again, page, poll))
            download_votes(votes, poll)
            delete_poll(votes, poll)
    if deleted := votes.polls(deleted=True):
        with st.expander("Deleted polls", key="deleted_polls", icon=":material/delete:"):
            for poll in deleted:
                _deleted(votes, poll)


def _use_again(page: Linked[Live], poll: Poll) -> None:
    for name, ready in READY.items():
        if ready == poll.study:
            page.change(lesson="plan", study=name)
            return
    own = poll.study.as_own()
    page.change(lesson="plan", study="own", own=page.scene.own or own, product=1)
    if page.scene.own != own:
        with page.undoable("That study has taken the place of your own."):
            page.change(own=own)


def _deleted(votes: Votes, poll: Poll) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"deleted_{poll.id}"):
        st.text(title_of(poll), width="stretch")
        action("Restore", poll.id, partial(votes.restore, poll.id))
        with st.popover("Erase", key=key_for("Erase", poll.id)):
            st.markdown(markdown(f"Erase {title_of(poll)} from the file? This cannot be undone."))
            action("Erase for good", poll.id, partial(votes.erase, poll.id))
