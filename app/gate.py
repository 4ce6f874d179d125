"""Who is let in: only the server's own pages, and where there is a key, only its holders."""

import secrets
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

NO_KEY = "This dashboard needs a key. Open the link that sda app printed when it last started."


class Gate:
    """An empty `key` asks for none."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app, self.key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, visit: HTTPConnection) -> ASGIApp:
        # A browser shares a host's cookies among its ports, and each server has its own key.
        cookie = f"sda_key_{visit.scope['server'][1]}"
        admitted = not self.key or self._is_key(visit.cookies.get(cookie, ""))
        if visit.scope["type"] == "websocket":
            return self.app if admitted and _is_from_own_page(visit) else WebSocketClose()
        if self.key and self._is_key(visit.query_params.get("key", "")):
            # The key moves into a cookie, so that a link to a page never holds it.
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self.key, httponly=True)
            return response
        return self.app if admitted else PlainTextResponse(NO_KEY, 403)

    def _is_key(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self.key.encode())


def _is_from_own_page(visit: HTTPConnection) -> bool:
    """To judge any other page, Streamlit would ask an outside service for this host's address."""
    origin = visit.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == visit.headers.get("host")
