"""What the room sees: how to join and how many have voted, and after the reveal the result."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

import segno
import streamlit as st

from app.actions import action
from app.lessons.link import Linked
from app.lessons.scenes import Live
from app.live import result
from app.live.polls import delete_poll, download_votes
from app.text import html, markdown
from sda_core.runs.classroom import BALLOT_PATH, Classroom
from sda_core.runs.votes import Poll, Votes
from sda_core.teaching.poll.finding import Finding
from sda_core.wording import counted

LOCAL = ("127.0.0.1", "localhost")
STATES = {"ready": "Voting has not opened.", "closed": "Voting has closed."}


def ballot_address(room: Classroom) -> str:
    """The address of this page, which is right behind a proxy too, unless phones cannot use it."""
    here = urlsplit(st.context.url or "")
    is_public = here.hostname and here.hostname not in LOCAL
    return (f"{here.scheme}://{here.netloc}" if is_public else room.origin) + BALLOT_PATH


def count(votes: int) -> None:
    noun = "vote" if votes == 1 else "votes"
    st.html(f'<div role="status"><span class="join-count">{votes:,}</span> {noun}</div>')


def for_lecturer(page: Linked[Live], room: Classroom, votes: Votes) -> None:
    """The address names the poll, so that its result stays up and its link lasts."""
    running = _open_poll(votes)

    def find() -> Poll | None:
        # One that is opened meanwhile, as from the lecturer's other screen, takes over.
        if (now := _open_poll(votes)) and now != running:
            page.change(poll=now.id)
        if page.scene.poll:
            return _named(votes, page.scene.poll) or now
        return votes.due() or votes.current()

    if (poll := find()) and poll.id != page.scene.poll:
        page.change(poll=poll.id)
        st.rerun()
    if running and running != poll:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("Another poll is taking votes.")
            action("Project that one", running.id, partial(page.change, poll=running.id))
    _show(room, votes, find, is_lecturer=True)


def for_student(room: Classroom, votes: Votes) -> None:
    """A result that the address names, or else the poll that was opened last."""

    def find() -> Poll | None:
        named = _named(votes, st.query_params.get("poll"))
        return named if named and named.state == "revealed" else votes.current()

    if (running := _open_poll(votes)) and running != find():
        st.link_button("A new poll is open. Get your ballot", ballot_address(room), type="primary")
    _show(room, votes, find, is_lecturer=False)


def _open_poll(votes: Votes) -> Poll | None:
    current = votes.current()
    return current if current and current.state == "open" else None


def _named(votes: Votes, poll_id: str | None) -> Poll | None:
    return next((poll for poll in votes.polls() if poll.id == poll_id), None)


def _show(
    room: Classroom, votes: Votes, find: Callable[[], Poll | None], is_lecturer: bool
) -> None:
    poll, running = find(), _open_poll(votes)

    @st.fragment(run_every=1 if is_lecturer else 3)
    def watch() -> None:
        if (find(), _open_poll(votes)) != (poll, running):
            st.rerun()
        if poll and poll.state != "revealed":
            handed_out, cast = votes.counts(poll)
            count(cast)
            st.markdown(f"of {counted(handed_out, 'ballot')} handed out")

    if poll and poll.state == "revealed":
        st.subheader(markdown(poll.study.title), anchor=False)
        result.show(Finding.of(poll.study, votes.votes(poll)), "This class")
        if is_lecturer:
            with st.container(horizontal=True, vertical_alignment="center"):
                download_votes(votes, poll)
                delete_poll(votes, poll)
        watch()
        return
    address, words = ballot_address(room), st.container(key="join")
    # The address leads to whichever poll is open, so it is not shown beside another.
    is_next = running in (None, poll)
    if is_next:
        code, words = words.columns((1, 1.25), gap="large", vertical_alignment="center")
        picture = segno.make(address, error="m").svg_data_uri(scale=14, border=4, light="white")
        code.html(f'<img class="join-code" alt="QR code for the ballot" src="{html(picture)}">')
        words.markdown("Scan the code, or go to")
        words.html(f'<p class="join-address">{html(address.removeprefix("http://"))}</p>')
    with words:
        watch()
        hidden = "The result stays hidden until the reveal."
        st.markdown(STATES.get(poll.state, hidden) if poll else "No poll is open yet.")
        if poll and is_lecturer:
            _controls(votes, poll, can_open=is_next)
        if is_lecturer and urlsplit(address).hostname in LOCAL:
            st.warning("Phones cannot reach that address. Restart with `--address 0.0.0.0`.")


def _controls(votes: Votes, poll: Poll, can_open: bool) -> None:
    with st.container(horizontal=True, horizontal_alignment="center"):
        if poll.state == "open":
            action("Close voting", poll.id, partial(votes.close, poll.id), type="primary")
        else:
            action("Open voting", poll.id, partial(votes.open, poll.id), disabled=not can_open)
        # Only once voting has closed: a reveal cannot be taken back.
        closed = poll.state == "closed"
        reveal = partial(votes.reveal, poll.id)
        action(
            "Reveal",
            poll.id,
            reveal,
            disabled=not closed,
            type="primary" if closed else "secondary",
        )
