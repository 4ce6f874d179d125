"""`sda app`."""

import errno
import os
import secrets
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import ifaddr
from typer import Option, echo

from sda_core import bundle
from sda_core.cli.options import WorkspaceFolder
from sda_core.errors import SdaError
from sda_core.runs import classroom
from sda_core.storage import failing_as

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
USUAL_PORTS = range(8501, 8601)


@dataclass(frozen=True)
class Site:
    """Where the server listens, and the names that visitors were promised. `ip` is numeric."""

    ip: str
    port: int
    names: Sequence[str]

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.ip).is_loopback

    @property
    def local(self) -> str:
        return LOOPBACK if self.ip == EVERY_ADDRESS else self.ip

    @property
    def here(self) -> str:
        """The server as this computer reaches it."""
        return f"http://{self.local}:{self.port}"

    @property
    def hosts(self) -> list[str]:
        """What other devices may call it, likeliest first."""
        own = _own_addresses() if self.ip == EVERY_ADDRESS else [self.ip]
        return [*self.names, *([] if self.is_loopback else own)]

    @property
    def origins(self) -> list[str]:
        """The server as other devices reach it. On loopback, that is through a proxy."""
        hosts = [host for host in self.hosts if "*" not in host]
        return [f"https://{h}" if self.is_loopback else f"http://{h}:{self.port}" for h in hosts]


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
        str, Option(help="Where to listen. Beyond this computer, the workspace needs a key.")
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
    if votes and not teach:
        raise SdaError("--votes needs --teach, or students could reach the workspace.")
    with failing_as(f'--address takes an IPv4 address or a name of this computer, not "{address}"'):
        ip = socket.gethostbyname(address)
    site = Site(ip, _first_free(ip, [port] if port else USUAL_PORTS), allow_host or [])
    if workspace:
        os.environ["SDA_WORKSPACE"] = str(workspace.expanduser().resolve())
    key = "" if teach or site.is_loopback else secrets.token_urlsafe(24)
    os.environ |= {bundle.TEACHING: "1" if teach else "0", bundle.KEY: key}
    os.environ.pop(classroom.VARIABLE, None)
    if votes:
        path, lines = _open_classroom(votes, site)
    else:
        path = f"/?key={key}" if key else ""
        lines = _directions(site, path, teach)

    def announce() -> None:
        echo("\n".join(lines))
        if browser:
            webbrowser.open(site.here + path)

    _once_listening(site, announce)
    _serve(site, address, teach)


def _serve(site: Site, address: str, teach: bool) -> None:
    from streamlit.web import cli as streamlit

    # app/.streamlit/config.toml outranks the user's own files, but not these variables.
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    flags = [f"--server.port={site.port}", f"--server.address={site.ip}"]
    hosts = dict.fromkeys(["localhost", site.local, address or site.ip, *site.hosts])
    flags += [f"--server.allowedHosts={host}" for host in hosts]
    if teach:
        # Streamlit takes an upload from any session, even where no page asks for one.
        flags += ["--client.showErrorDetails=none", "--server.maxUploadSize=0"]
    # No install claims the name `app`, and the server imports it before any page has run.
    sys.path.append(str(bundle.APP.parent))
    streamlit.main(["run", str(bundle.APP / "server.py"), *flags], prog_name="streamlit")


def _directions(site: Site, path: str, teach: bool) -> list[str]:
    lines = [f"{'The lessons are' if teach else 'The dashboard is'} at {site.here}{path}"]
    lines += [f"From other devices: {origin}{path}" for origin in site.origins]
    if path:
        lines.append("Whoever has that link can use your workspace. Each start makes a new key.")
    return lines


def _open_classroom(file: Path, site: Site) -> tuple[str, list[str]]:
    """The path of the lecturer's link, and the directions to print."""
    from sda_core.runs.votes import Votes

    file = file.expanduser().resolve()
    origin, *others = site.origins or [site.here]
    # Opened now, so that a file that cannot be used stops the command and not the class.
    with Votes(file):
        room = classroom.Classroom(str(file), origin)
    room.announce()
    lines = [f"Students vote at {origin}{classroom.BALLOT_PATH}"]
    if not site.origins:
        lines.append(
            f"Phones cannot reach that. They need a shared network, and --address {EVERY_ADDRESS}."
        )
    elif others:
        rest = ", ".join([host for host in site.hosts if "*" not in host][1:])
        lines.append(f"If phones cannot reach that, give --allow-host one of: {rest}")
    path = f"{classroom.LECTURER_PATH}?key={room.key}"
    return path, [*lines, f"Your private link, to keep off the projector: {site.here}{path}"]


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


def _once_listening(site: Site, action: Callable[[], None]) -> None:
    def wait() -> None:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((site.local, site.port)) == 0:
                    break
            time.sleep(0.1)
        action()

    threading.Thread(target=wait, daemon=True).start()
