"""What `sda app` serves: the dashboard, and the few addresses that need no Streamlit session."""

import os
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route

from app.gate import Gate
from app.live.routes import routes
from sda_core.bundle import KEY
from sda_core.runs.classroom import Classroom


def landing(request: Request) -> RedirectResponse:
    """Streamlit serves its first page at the bare address, and not under its name."""
    return RedirectResponse(f"/?{request.url.query}".removesuffix("?"))


hosts = st.get_option("server.allowedHosts")
app = st.App(
    Path(__file__).with_name("main.py"),
    routes=[Route("/principles", landing), *routes(Classroom.announced())],
    middleware=[
        Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
        Middleware(Gate, key=os.environ.get(KEY, "")),
    ],
)
