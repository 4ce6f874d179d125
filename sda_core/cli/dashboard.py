"""`sda app`."""

import os
import socket
import threading
import time
import webbrowser
from typing import Annotated

from typer import Option

from sda_core import bundle
from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError

ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
TEACHING = "SDA_TEACH"


def app(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free port from 8501.")
    ] = None,
    workspace: WorkspaceFolder = None,
    browser: Annotated[bool, Option(help="Open the dashboard in your browser.")] = True,
    teach: Annotated[
        bool, Option("--teach", help="Serve only the lessons: no uploads, jobs or workspace.")
    ] = False,
) -> None:
    """Start the dashboard, for this computer only."""
    from streamlit.web import cli as streamlit

    free = next(filter(_is_free, [port] if port else USUAL_PORTS), None)
    if free is None:
        raise SdaError(f"Port {port or USUAL_PORTS[0]} is in use. Choose another with --port.")
    if workspace:
        os.environ["SDA_WORKSPACE"] = str(workspace.expanduser().resolve())
    os.environ[TEACHING] = "1" if teach else "0"
    if browser:
        threading.Thread(target=_open_when_ready, args=(free,), daemon=True).start()
    # Flags outrank any Streamlit settings of the user's that would expose the server.
    flags = [f"--server.port={free}", f"--server.address={ADDRESS}", "--server.headless=true"]
    flags.append("--browser.gatherUsageStats=false")
    streamlit.main(["run", str(bundle.APP / "main.py"), *flags], prog_name="streamlit")


def _is_free(port: int) -> bool:
    try:
        socket.create_server((ADDRESS, port)).close()
    except OSError:
        return False
    return True


def _open_when_ready(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((ADDRESS, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://{ADDRESS}:{port}")
