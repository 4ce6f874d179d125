"""A server on every address, started by a user whose own Streamlit settings are careless."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.cli.walled_in import OUTSIDE, OWN_ADDRESS

pytestmark = pytest.mark.slow

CARELESS_FILE = """
[server]
enableCORS = false
enableXsrfProtection = false
enableAgentApi = true
corsAllowedOrigins = ["http://other.test"]
allowedHosts = ["*"]
baseUrlPath = "elsewhere"
[browser]
gatherUsageStats = true
[theme]
base = "http://other.test/theme.toml"
"""
CARELESS_VARIABLES = {
    "STREAMLIT_SERVER_ENABLE_CORS": "false",
    "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false",
    "STREAMLIT_SERVER_ENABLE_AGENT_API": "true",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
    "STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "full",
    "STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE": "false",
}


@dataclass
class Running:
    """Every request goes to loopback. A host's name only goes in its headers."""

    port: int
    log: Path

    @property
    def links(self):
        return re.findall(r"http://\S+", self.log.read_text())

    def get(self, path, host="localhost", method="GET", **headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as line:
            line.request(method, path, headers={"Host": f"{host}:{self.port}", **headers})
            reply = line.getresponse()
            reply.text = reply.read().decode()
            return reply

    def session(self, host="localhost", **headers):
        line = socket.create_connection(("127.0.0.1", self.port))
        address = f"ws://{host}:{self.port}/_stcore/stream"
        return connect(address, sock=line, additional_headers=headers)

    def opens_a_session(self, host="localhost", **headers):
        try:
            with self.session(host, **headers):
                return True
        except InvalidStatus:
            return False


@contextmanager
def started(home, *flags):
    (home / ".streamlit").mkdir()
    (home / ".streamlit" / "config.toml").write_text(CARELESS_FILE)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        running = Running(probe.getsockname()[1], home / "log")
    command = [sys.executable, "-m", "tests.cli.walled_in", "app", "--no-browser", *flags]
    command += ["--address", "0.0.0.0", f"--port={running.port}", f"--workspace={home / 'work'}"]
    root = str(Path(__file__).parents[2])
    env = os.environ | CARELESS_VARIABLES | {"HOME": str(home), "PYTHONPATH": root}
    with (
        running.log.open("w") as log,
        subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            for _ in range(1200):
                assert process.poll() is None, running.log.read_text()
                if running.links:
                    break
                time.sleep(0.1)
            yield running
        finally:
            process.kill()


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with started(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    with started(tmp_path_factory.mktemp("home"), "--teach") as running:
        yield running


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", OWN_ADDRESS])
def test_the_workspace_needs_its_key_under_every_name(keyed, host):
    for path in ("/", "/data", "/?key=", "/?key=wrong", "/media/any.csv", "/_stcore/metrics"):
        assert keyed.get(path, host).status == 403
    assert not keyed.opens_a_session(host)
    assert not keyed.opens_a_session(host, Cookie=f"sda_key_{keyed.port}=wrong")


def test_each_printed_link_lets_its_holder_in(keyed):
    links = [re.fullmatch(r"http://(.+):\d+(/\?key=.{32})", link) for link in keyed.links]
    assert [link[1] for link in links] == ["127.0.0.1", OWN_ADDRESS]
    for host, path in (link.groups() for link in links):
        reply = keyed.get(path, host)
        assert (reply.status, reply.getheader("Location")) == (303, "/")
        cookie, *attributes = reply.getheader("Set-Cookie").split("; ")
        assert "HttpOnly" in attributes
        assert keyed.get("/data", host, Cookie=cookie).status == 200
        assert keyed.opens_a_session(host, Cookie=cookie, Origin=f"http://{host}:{keyed.port}")


def test_lessons_need_no_key_at_any_printed_address(lessons):
    hosts = "127.0.0.1", OWN_ADDRESS
    assert lessons.links == [f"http://{host}:{lessons.port}" for host in hosts]
    for host in hosts:
        assert lessons.get("/", host).status == 200
        assert lessons.opens_a_session(host)


def test_no_other_site_can_drive_it_and_nothing_asks_the_outside(lessons):
    for origin in ("http://other.test", "http://localhost:1", "null"):
        assert not lessons.opens_a_session(Origin=origin)
    assert not lessons.opens_a_session("other.test")
    assert lessons.get("/", "other.test").status == 400
    reply = lessons.get("/_stcore/host-config", Origin="http://other.test")
    assert reply.getheader("Access-Control-Allow-Origin") is None
    assert json.loads(reply.text)["allowedOrigins"] == []
    assert OUTSIDE not in lessons.log.read_text()


def test_uploads_need_their_token_and_there_is_no_agent_api(lessons):
    assert lessons.get("/_stcore/upload_file/a/b", method="PUT").status == 403
    assert "not_available" in lessons.get("/_stcore/agent/interact", method="POST").text


def test_a_students_browser_is_told_to_report_nothing(lessons):

    with lessons.session() as session:
        session.send(BackMsg(rerun_script={}).SerializeToString())
        messages = (ForwardMsg.FromString(session.recv(timeout=60)) for _ in range(10))
        told = next(each.new_session for each in messages if each.HasField("new_session"))
    assert not told.config.gather_usage_stats
