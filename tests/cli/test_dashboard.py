"""`sda app`, up to the point where it would listen."""

import os
import re

import pytest
from streamlit.web import cli as streamlit

from sda_core import bundle
from sda_core.cli import dashboard
from sda_core.runs.classroom import Classroom
from tests.terminal import run_sda


@pytest.fixture(autouse=True)
def flags_served(monkeypatch):
    flags = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(dashboard, "_first_free", lambda *_: 8501)
    monkeypatch.setattr(dashboard, "_own_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setattr(dashboard, "_once_listening", lambda _, action: action())
    monkeypatch.setattr(streamlit, "main", lambda words, **_: flags.extend(words))
    return flags


@pytest.mark.parametrize(
    ("flags", "ballot", "lecturer"),
    [
        ("", "http://127.0.0.1:8501", "127.0.0.1"),
        ("--address 0.0.0.0", "http://192.0.2.7:8501", "127.0.0.1"),
        ("--address 192.0.2.7", "http://192.0.2.7:8501", "192.0.2.7"),
        ("--address 0.0.0.0 --allow-host class.test", "http://class.test:8501", "127.0.0.1"),
        ("--address 0.0.0.0 --allow-host *.test", "http://192.0.2.7:8501", "127.0.0.1"),
        ("--allow-host proxy.test", "https://proxy.test", "127.0.0.1"),
    ],
)
def test_a_class_is_given_two_addresses(tmp_path, capsys, flags, ballot, lecturer):
    assert not run_sda("app", "--no-browser", "--teach", "--votes", tmp_path / "v", *flags.split())
    assert re.findall(r"http\S+", capsys.readouterr().out) == [
        f"{ballot}/vote",
        f"http://{lecturer}:8501/lecturer?key={Classroom.announced().key}",
    ]


@pytest.mark.parametrize(
    ("flags", "keyed"),
    [
        ("", False),
        ("--address=localhost", False),
        ("--allow-host=proxy.test", False),
        ("--address=0.0.0.0 --teach", False),
        ("--address=0.0.0.0", True),
        ("--address=192.0.2.7", True),
        ("--address=", True),
        ("--address=0", True),
    ],
)
def test_the_workspace_has_a_key_however_another_address_is_spelt(flags, keyed):
    assert not run_sda("app", "--no-browser", *flags.split())
    assert bool(os.environ[bundle.KEY]) == keyed


def test_students_are_shown_no_traceback_and_can_upload_nothing(flags_served):
    assert not run_sda("app", "--no-browser", "--teach")
    assert {"--client.showErrorDetails=none", "--server.maxUploadSize=0"} <= set(flags_served)


@pytest.mark.parametrize(
    ("flags", "words"), [("v.db", "needs --teach"), ("gone/v.db --teach", "cannot be used")]
)
def test_a_wrong_command_starts_nothing(flags_served, monkeypatch, tmp_path, capsys, flags, words):
    monkeypatch.chdir(tmp_path)
    assert run_sda("app", "--no-browser", "--votes", *flags.split())
    assert words in capsys.readouterr().err
    assert flags_served == [*tmp_path.iterdir()] == []
