"""The ballot and the private link, over HTTP on loopback."""

import socket
import threading

import pytest
import uvicorn
from bs4 import BeautifulSoup
from limits import parse
from starlette.applications import Starlette

from app.live import routes
from app.live.room import LECTURER_COOKIE, votes_of
from benchmarks.phones import THANKS, Phone
from benchmarks.poll import audit, classroom, vote_at_once
from sda_core.runs.classroom import Classroom
from sda_core.runs.votes import Votes
from sda_core.teaching.poll.ready import READY

STUDY = READY["attraction"]


@pytest.fixture
def room(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as line:
        room = Classroom(str(tmp_path / "votes.db"), f"http://127.0.0.1:{line.getsockname()[1]}")
        app = Starlette(routes=routes.routes(room))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        serving = threading.Thread(target=server.run, args=([line],))
        serving.start()
        with votes_of(room):
            yield room
            server.should_exit = True
            serving.join()


@pytest.fixture
def votes(room):
    return votes_of(room)


@pytest.fixture
def phone(room):
    return Phone(room.origin)


def test_a_ballot_survives_a_reload_and_counts_once(votes, phone):
    assert "No poll is open" in phone.open().page
    poll = votes.start(STUDY)
    ballot = phone.open()
    assert phone.open() == ballot
    assert len(ballot.page) < 8_000
    assert "<script" not in ballot.page
    for _ in range(2):
        assert THANKS in phone.send(ballot.form(2)).page
    assert "its first vote stands" in phone.send(ballot.form(3)).page
    assert THANKS in phone.open().page
    assert votes.counts(poll) == (1, 1)


def test_the_vote_is_for_the_options_that_were_ticked(votes, phone):
    poll = votes.start(STUDY)
    ballot = phone.open()
    phone.send(ballot.form(2))
    (cast,) = votes.votes(poll)
    menus = BeautifulSoup(ballot.page, "html.parser").select("fieldset")
    for menu, question, pick in zip(menus, cast.questions, cast.picks, strict=True):
        product = STUDY.products[question.product]
        assert menu.legend.text == product.name
        assert f"${product.menu(question.menu)[pick].values[0]:g}" in menu.select("label")[1].text


@pytest.mark.parametrize("tick", ["", "0", "4", "A"])
def test_an_unfinished_ballot_comes_back_with_its_ticks(votes, phone, tick):
    poll = votes.start(STUDY)
    reply = phone.send(phone.open().form() | {"q3": tick})
    assert (reply.status, reply.page.count(" checked>")) == (400, 3)
    assert votes.counts(poll) == (1, 0)


def test_a_late_stale_borrowed_or_oversized_form_is_not_counted(room, votes, phone):
    first = votes.start(STUDY)
    form = phone.open().form()
    assert Phone(room.origin).send(form).status == 409
    assert phone.send(form | {"more": "x" * routes.LARGEST_FORM_BYTES}).status == 413
    votes.close(first.id)
    assert "Voting has closed" in phone.send(form).page
    second = votes.start(STUDY)
    phone.open()
    assert "from another poll" in phone.send(form).page
    assert votes.votes(first) == votes.votes(second) == []
    assert THANKS in phone.vote().page


def test_a_phone_learns_nothing_of_the_study_or_the_votes_before_the_reveal(room, votes, phone):
    poll = votes.start(STUDY)
    pages = [phone.open().page, phone.vote().page]
    for _ in range(5):
        Phone(room.origin).vote(2)
    votes.close(poll.id)
    assert phone.open().page == pages[1]
    for secret in (STUDY.title, "Decoy", "Noguchi", room.key, "/live"):
        assert secret not in "".join(pages)
    votes.reveal(poll.id)
    assert f"poll={poll.id}" in phone.open().page


@pytest.mark.parametrize("query", ["", "?key=", "?key=wrong", "?key=%C3%A9"])
def test_only_the_printed_link_makes_a_lecturer(room, phone, query):
    assert phone.open(f"/lecturer{query}").status == 403
    assert not phone.cookies
    assert phone.open(f"/lecturer?key={room.key}").status == 303
    (cookie,) = phone.cookies
    assert (cookie.name, cookie.has_nonstandard_attr("HttpOnly")) == (LECTURER_COOKIE, True)


def test_nothing_stored_names_a_device_or_the_lecturers_key(room, votes, phone):
    votes.start(STUDY)
    phone.vote()
    stored = b"".join(path.read_bytes() for path in votes.path.parent.glob("votes.db*"))
    assert b"Headphones" in stored
    (cookie,) = phone.cookies
    for private in (cookie.value, "127.0.0.1", "urllib", room.key):
        assert private.encode() not in stored


def test_the_lecturers_text_stays_text(votes, phone):
    name = '<img src="x"> {{ 7 * 7 }} &amp;'
    product = STUDY.products[0]
    offers = tuple(offer.changed(name=name) for offer in product.offers)
    attributes = STUDY.attributes[0].changed(name=name, unit="<i>"), STUDY.attributes[1]
    votes.start(
        STUDY.changed(attributes=attributes, products=(product.changed(name=name, offers=offers),))
    )
    page = BeautifulSoup(phone.open().page, "html.parser")
    assert page.text.count(name) == 1 + 3 + 3
    assert not page.select("img, i")


def test_a_hasty_device_is_slowed_and_its_neighbours_are_not(room, votes, phone, monkeypatch):
    monkeypatch.setattr(routes, "EACH_DEVICE", parse("5/hour"))
    votes.start(STUDY)
    assert [phone.open().status for _ in range(8)] == [200] * 6 + [429] * 2
    assert THANKS in Phone(room.origin).vote().page


def test_an_address_past_its_limit_still_sends_the_ballots_it_has(room, votes, phone, monkeypatch):
    monkeypatch.setattr(routes, "EACH_ADDRESS", parse("2/hour"))
    votes.start(STUDY)
    phone.open()
    assert [Phone(room.origin).open().status for _ in range(2)] == [200, 429]
    assert THANKS in phone.vote().page


def test_a_vote_that_cannot_be_stored_is_not_acknowledged(votes, phone):
    votes.start(STUDY)
    form = phone.open().form()
    votes._db.execute("PRAGMA query_only = ON")
    reply = phone.send(form)
    assert reply.status == 503
    assert "votes.db" not in reply.page
    votes._db.execute("PRAGMA query_only = OFF")
    assert THANKS in phone.send(form).page


@pytest.mark.slow
def test_a_server_killed_in_mid_poll_keeps_every_vote_that_it_acknowledged(tmp_path):
    with Votes(file := tmp_path / "votes.db") as votes:
        poll = votes.start(STUDY)
    with classroom(file) as (url, first_link, kill):
        receipts = vote_at_once(url, lambda count: count >= 50 and kill())
    assert 50 <= len(receipts) < 300
    with classroom(file) as (url, link, _):
        assert THANKS in Phone(url).vote().page
    assert link.split("=")[1] != first_link.split("=")[1]
    with Votes(file) as votes:
        assert f" {len(receipts)} of them kept as sent" in audit(votes, poll, receipts)
        assert votes.counts(poll)[1] < 300
