"""Two computers on one cable, as network namespaces. Neither has a way to anywhere else.

They belong to a user namespace, so making them takes no privileges, and they end with the test.
"""

import shlex
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Computer:
    """The network namespace of the process `pid`."""

    pid: int
    address: str

    def command(self, *words):
        return [
            "nsenter",
            f"--target={self.pid}",
            "--user",
            "--net",
            "--preserve-credentials",
            *words,
        ]

    def ip(self, words):
        subprocess.run(self.command("ip", *words.split()), check=True, capture_output=True)

    def launcher(self, program, path):
        """An executable that runs `program` here, for a caller that takes no command."""
        path.write_text(f'#!/bin/sh\nexec {shlex.join(self.command(program))} "$@"\n')
        path.chmod(0o700)
        return path


@contextmanager
def two_computers():
    """Raises `OSError` or `CalledProcessError` where the system does not allow them."""
    with ExitStack() as holders:

        def hold(address, *unshare):
            # It says when its namespace is there, and keeps it until its input closes.
            command = [*unshare, "sh", "-c", "echo ready; exec cat"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            holder = holders.enter_context(subprocess.Popen(command, **pipes))
            if not holder.stdout.readline():
                raise subprocess.CalledProcessError(holder.wait(), command)
            return Computer(holder.pid, address)

        first = hold("192.0.2.1", "unshare", "--user", "--map-root-user", "--net")
        second = hold("192.0.2.2", *first.command("unshare", "--net"))
        first.ip(f"link add cable type veth peer name cable netns {second.pid}")
        for computer in (first, second):
            computer.ip(f"address add {computer.address}/24 dev cable")
            computer.ip("link set cable up")
            computer.ip("link set lo up")
        yield first, second
