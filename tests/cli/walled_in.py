"""`sda`, on loopback whatever it asks for. Any try at the outside is printed, and refused."""

import socket
import sys

from sda_core.cli import dashboard
from sda_core.cli.main import main

OWN_ADDRESS = "192.0.2.7"
OUTSIDE = "Tried the outside:"


def refuse_the_outside(event, details):
    if event in ("socket.connect", "socket.sendto") and isinstance(details[1], tuple):
        host = details[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = details[0]
    else:
        return
    if host not in ("127.0.0.1", "0.0.0.0", "localhost"):
        print(OUTSIDE, host, flush=True)
        raise OSError("This test has no outside.")


if __name__ == "__main__":
    bind = socket.socket.bind
    socket.socket.bind = lambda line, address: bind(line, ("127.0.0.1", address[1]))
    dashboard._own_addresses = lambda: [OWN_ADDRESS]
    sys.addaudithook(refuse_the_outside)
    main()
