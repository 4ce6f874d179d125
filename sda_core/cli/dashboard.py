"""`sda app`."""

import errno
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from sda_core import bundle
from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
USUAL_PORTS = range(8501, 8601)


def app(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free port from 8501.")
    ] = None,
    workspace: WorkspaceFolder = None,
    browser: Annotated[bool, Option(help="Open the dashboard in your browser.")] = True,
    teach: Annotated[
        bool, Option("--teach", help="Serve only the lessons: no uploads, jobs or workspace.")
    ] = False,
    address: Annotated[
        str, Option(help="Where to listen. Anyone who can reach it can use the dashboard.")
    ] = LOOPBACK,
    allow_host: Annotated[
        list[str] | None, Option(help="A host name that visitors will type. It may be repeated.")
    ] = None,
) -> None:
    """Start the dashboard. It is for this computer only, unless you give --address."""
    from streamlit.web import cli as streamlit

    free = _first_free(address, [port] if port else USUAL_PORTS)
    local = LOOPBACK if address == EVERY_ADDRESS else address
    if workspace:
        os.environ["SDA_WORKSPACE"] = str(workspace.expanduser().resolve())
    os.environ[bundle.TEACHING] = "1" if teach else "0"
    if browser:
        threading.Thread(target=_open_when_ready, args=(local, free), daemon=True).start()
    # Flags outrank any Streamlit settings of the user's that would expose the server.
    flags = [f"--server.port={free}", f"--server.address={address}", "--server.headless=true"]
    flags.append("--browser.gatherUsageStats=false")
    flags += [f"--server.allowedHosts={host}" for host in ("localhost", local, *(allow_host or []))]
    streamlit.main(["run", str(bundle.APP / "main.py"), *flags], prog_name="streamlit")


def _first_free(address: str, ports: Sequence[int]) -> int:
    for port in ports:
        try:
            socket.create_server((address, port)).close()
            return port
        except OSError as error:
            # Windows reserves ranges of ports, and denies access to them.
            reserved = isinstance(error, PermissionError) and len(ports) > 1
            if error.errno != errno.EADDRINUSE and not reserved:
                raise SdaError(f"Cannot listen on {address}:{port}. {error.strerror}") from error
    raise SdaError(f"Port {ports[0]} is in use. Choose another with --port.")


def _open_when_ready(address: str, port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((address, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://{address}:{port}")
