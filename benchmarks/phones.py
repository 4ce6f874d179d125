"""A student's phone: it keeps its cookie, and fills in the ballot's form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPRedirectHandler, ProxyHandler, build_opener

ACCEPTED, THANKS = 303, "Your vote is in"


@dataclass(frozen=True)
class Reply:
    status: int
    page: str

    def form(self, place: int = 1) -> dict[str, str]:
        """The ballot on this page, with the option at that place ticked on every menu."""
        (ballot,) = re.findall(r'name="ballot" value="(.+?)"', self.page)
        return {"ballot": ballot} | dict.fromkeys(
            re.findall(r'name="(q\d)"', self.page), str(place)
        )


class _Stay(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Phone:
    """Only `send` follows a redirect."""

    def __init__(self, server: str) -> None:
        self.server, self.cookies = server, CookieJar()
        self._browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies), _Stay())

    def open(self, path: str = "/vote", form: Mapping[str, str] | None = None) -> Reply:
        body = None if form is None else urlencode(form).encode()
        try:
            response = self._browser.open(self.server + path, body, timeout=60)
        except HTTPError as refusal:
            response = refusal
        with response:
            return Reply(response.status, response.read().decode())

    def send(self, form: Mapping[str, str]) -> Reply:
        reply = self.open(form=form)
        return self.open() if reply.status == ACCEPTED else reply

    def vote(self, place: int = 1) -> Reply:
        return self.send(self.open().form(place))
