"""What a phone shows: plain HTML, with no script."""

from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment
from starlette.responses import HTMLResponse

from sda_core.runs.classroom import BALLOT_PATH
from sda_core.runs.votes import Poll
from sda_core.teaching.poll.ballots import Ballot

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:;"
    " form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
AGAIN = BALLOT_PATH, "Check again"
_TEMPLATE = Environment(autoescape=True, trim_blocks=True).from_string(
    Path(__file__).with_name("ballot.html").read_text(encoding="utf-8")
)


def message(heading: str, words: str, status: int = 200, **shown: object) -> HTMLResponse:
    page = _TEMPLATE.render({"heading": heading, "words": words, "links": [AGAIN]} | shown)
    return HTMLResponse(page, status, HEADERS)


def name_of(poll: Poll, ballot: Ballot) -> str:
    """It comes back with the form, so a page from an earlier poll cannot vote in this one."""
    return f"{poll.id}-{ballot.number}"


def form(
    poll: Poll, ballot: Ballot, problem: str = "", typed: Mapping[str, object] | None = None
) -> HTMLResponse:
    """It has neither the study's title nor the options' letters, which would give the game away."""
    menus = []
    for question in ballot.questions:
        product = poll.study.products[question.product]
        offers = product.menu(question.menu)
        menus.append((product.name, [offers[letter] for letter in question.order]))
    return message(
        "Which would you buy?",
        "Pick one from each menu, by yourself. There are no right answers.",
        400 if problem else 200,
        problem=problem,
        ballot=name_of(poll, ballot),
        menus=menus,
        attributes=poll.study.attributes,
        typed=typed or {},
        links=[],
    )


def picks_in(typed: Mapping[str, object], ballot: Ballot) -> str:
    """The letters of the options that a form ticks. A menu without a tick gives none."""
    picks = ""
    for number, question in enumerate(ballot.questions, 1):
        letters = {str(place): letter for place, letter in enumerate(question.order, 1)}
        picks += letters.get(str(typed.get(f"q{number}")), "")
    return picks
