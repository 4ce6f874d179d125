"""A dashboard on loopback, started the way a user starts it."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

SDA = Path(sys.executable).with_name("sda")


class Server:
    def __init__(self, workspace, *flags, command=SDA, env=None):
        self.env = env or {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.workspace = Path(workspace)
        self.command = [command, "app", "--no-browser", "--port", str(self.port), *flags]
        self.command += ["--workspace", self.workspace]

    def start(self):
        # A checkout on the path would hide imports that fail for users.
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, cwd=Path.home(), env=env | self.env
        )
        for _ in range(600):
            assert self.process.poll() is None, "the server ended"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        self.stop()
        raise TimeoutError("the server never listened")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
