"""`sda app`."""

import errno
import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import ifaddr
from typer import Option, echo

from sda_core import bundle
from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError
from sda_core.runs import classroom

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
    votes: Annotated[
        Path | None,
        Option(help="With --teach: take votes from a class's phones, and keep them in this file."),
    ] = None,
) -> None:
    """Start the dashboard. It is for this computer only, unless you give --address."""
    from streamlit.web import cli as streamlit

    if votes and not teach:
        raise SdaError("--votes needs --teach, or students could reach the workspace.")
    free = _first_free(address, [port] if port else USUAL_PORTS)
    local = LOOPBACK if address == EVERY_ADDRESS else address
    if workspace:
        os.environ["SDA_WORKSPACE"] = str(workspace.expanduser().resolve())
    os.environ[bundle.TEACHING] = "1" if teach else "0"
    os.environ.pop(classroom.VARIABLE, None)
    hosts, path = allow_host or [], ""
    if votes:
        hosts = hosts or (_own_addresses() if address == EVERY_ADDRESS else [])
        path = _open_classroom(votes, hosts or [local], local, free)
    if browser:
        threading.Thread(target=_open_when_ready, args=(local, free, path), daemon=True).start()
    # Flags outrank any Streamlit settings of the user's that would expose the server.
    flags = [f"--server.port={free}", f"--server.address={address}", "--server.headless=true"]
    flags.append("--browser.gatherUsageStats=false")
    flags += [f"--server.allowedHosts={host}" for host in ("localhost", local, *hosts)]
    # No install claims the name `app`, and the server imports it before any page has run.
    sys.path.append(str(bundle.APP.parent))
    streamlit.main(["run", str(bundle.APP / "server.py"), *flags], prog_name="streamlit")


def _open_classroom(file: Path, hosts: Sequence[str], local: str, port: int) -> str:
    """Print both addresses, and return the path of the lecturer's."""
    from sda_core.runs.votes import Votes

    file = file.expanduser().resolve()
    # Opened now, so that a file that cannot be used stops the command and not the class.
    with Votes(file):
        room = classroom.Classroom(str(file), f"http://{hosts[0]}:{port}")
    room.announce()
    path = f"{classroom.LECTURER_PATH}?key={room.key}"
    echo(f"Students vote at {room.origin}{classroom.BALLOT_PATH}")
    if hosts[0] == LOOPBACK:
        echo(
            f"Phones cannot reach that. They need a shared network, and --address {EVERY_ADDRESS}."
        )
    elif len(hosts) > 1:
        echo(f"If phones cannot reach that, give --allow-host one of: {', '.join(hosts[1:])}")
    echo(f"Your private link, to keep off the projector: http://{local}:{port}{path}")
    return path


def _own_addresses() -> list[str]:
    """The addresses by which other devices may reach this computer."""
    found = (own.ip for adapter in ifaddr.get_adapters() for own in adapter.ips if own.is_IPv4)
    addresses = map(ip_address, map(str, found))
    return [str(own) for own in addresses if not (own.is_loopback or own.is_link_local)]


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


def _open_when_ready(address: str, port: int, path: str) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((address, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://{address}:{port}{path}")
