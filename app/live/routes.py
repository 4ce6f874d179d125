"""The ballot and the lecturer's private link. Neither starts a Streamlit session."""

import asyncio
import logging
import re
import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.live import ballot_page
from app.live.ballot_page import HEADERS, message
from app.live.room import LECTURER_COOKIE, votes_of
from sda_core.errors import SdaError
from sda_core.runs.classroom import BALLOT_PATH, LECTURER_PATH, Classroom
from sda_core.runs.votes import Poll
from sda_core.runs.votes_file import VotesFileError

DEVICE_COOKIE, DEVICE_SECONDS = "sda_device", 30 * 24 * 3600
LARGEST_FORM_BYTES = 2_000
# A campus may share one address, so that limit fits a full hall, and counts only new ballots.
# Addresses stay in memory for the minute, and are written nowhere.
EACH_DEVICE, EACH_ADDRESS = parse("60/minute"), parse("1200/minute")
_TOKEN = re.compile(r"[0-9a-f]{32}")


class Desk:
    """Answers the phones."""

    def __init__(self, room: Classroom) -> None:
        self.room, self.votes = room, votes_of(room)
        self.limiter = FixedWindowRateLimiter(MemoryStorage())
        # The file takes one writer at a time, so more threads would only fight over its lock.
        self.clerk = ThreadPoolExecutor(1)

    async def vote(self, request: Request) -> Response:
        token = request.cookies.get(DEVICE_COOKIE, "")
        device = token if _TOKEN.fullmatch(token) else secrets.token_hex(16)
        if device == token and not self.limiter.hit(EACH_DEVICE, "device", device):
            return _too_fast()
        try:
            if request.method == "POST":
                typed = dict(await request.form(max_files=0))
                return await self._in_turn(self._receive, device, typed)
            address = request.client.host if request.client else ""
            response = await self._in_turn(self._show, device, address)
        except ClientDisconnect:
            # The phone left the network while it was sending. It still has its ballot.
            return Response(status_code=400)
        except VotesFileError as error:
            logging.getLogger(__name__).error(error)
            return message("The server could not save that", "Tell your lecturer.", 503)
        except SdaError as error:
            return message("That was not counted", str(error), 409)
        response.set_cookie(DEVICE_COOKIE, device, DEVICE_SECONDS, path=BALLOT_PATH, httponly=True)
        return response

    def lecturer(self, request: Request) -> Response:
        """The key moves into a cookie, so that the address on the projector never holds it."""
        if not self.room.admits(request.query_params.get("key", "")):
            words = "Each start of the server prints a new private link. Use the latest."
            return message("That is not the lecturer's link", words, 403, links=[])
        # The plan would show a class what it is about to be tested on.
        page = "/live?v=2&lesson=class" if self.votes.due() else "/live"
        response = RedirectResponse(page, 303, HEADERS)
        response.set_cookie(LECTURER_COOKIE, self.room.key, httponly=True)
        return response

    async def _in_turn(self, answer: Callable[..., Response], *asked: object) -> Response:
        return await asyncio.wrap_future(self.clerk.submit(answer, *asked))

    def _show(self, device: str, address: str) -> Response:
        poll = self.votes.current()
        held = self.votes.ballot(poll, device) if poll else None
        if poll and held and held.picks:
            return _thanks(poll)
        if poll is None or poll.state != "open":
            words = "Keep this page open. Your ballot appears when the lecturer opens a poll."
            return message("No poll is open", words, waiting=True, links=[])
        if held is None and not self.limiter.hit(EACH_ADDRESS, "address", address):
            return _too_fast()
        return ballot_page.form(poll, held or self.votes.hand_out(poll, device))

    def _receive(self, device: str, typed: Mapping[str, object]) -> Response:
        poll = self.votes.current()
        held = self.votes.ballot(poll, device) if poll else None
        if not (poll and held and typed.get("ballot") == ballot_page.name_of(poll, held)):
            raise SdaError("That ballot is from another poll, or this browser refuses cookies.")
        picks = ballot_page.picks_in(typed, held)
        if not held.picks and len(picks) < len(held.questions):
            return ballot_page.form(poll, held, "Pick one option from each menu.", typed)
        if self.votes.cast(poll, device, picks).picks != picks:
            raise SdaError("This device has already voted, and its first vote stands.")
        # A redirect, so that reloading the thanks does not send the form again.
        return RedirectResponse(BALLOT_PATH, 303, HEADERS)


def routes(room: Classroom | None) -> list[Route]:
    if room is None:
        return [Route(BALLOT_PATH, _no_votes)]
    desk = Desk(room)
    return [
        Route(BALLOT_PATH, desk.vote, methods=["GET", "POST"], max_body_size=LARGEST_FORM_BYTES),
        Route(LECTURER_PATH, desk.lecturer),
    ]


def _thanks(poll: Poll) -> Response:
    if poll.state == "revealed":
        result = f"/live?v=2&lesson=class&poll={poll.id}", "See it"
        return message("Thank you", "The result is out.", waiting=True, links=[result])
    words = "Your vote is in. The result will be on the projector."
    return message("Thank you", words, waiting=True, links=[])


def _too_fast() -> Response:
    response = message("Too many requests", "Wait a minute, and then try again.", 429)
    response.headers["Retry-After"] = "60"
    return response


def _no_votes(_: Request) -> Response:
    words = "The lecturer starts one that does with: sda app --teach --votes FILE"
    return message("This server takes no votes", words, 404, links=[])
