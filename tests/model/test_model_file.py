"""A model file opens whole, or is refused by name."""

import json
import os
import zipfile

import pytest

import sda_core as sda


@pytest.fixture
def path(fitted, tmp_path):
    fitted("mnl").save(tmp_path / "model.sda")
    return tmp_path / "model.sda"


def rewrite_header(path, **changes):
    with zipfile.ZipFile(path) as archive:
        header, weights = (
            json.loads(archive.read("model.json")),
            archive.read("weights.safetensors"),
        )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps(header | changes))
        archive.writestr("weights.safetensors", weights)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:300] + bytes([whole[300] ^ 1]) + whole[301:],
        lambda whole: b"trip,option\n1,a\n",
    ],
    ids=["empty", "truncated", "one bit flipped", "another kind of file"],
)
def test_damage_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(sda.ModelFileError, match=r'"model\.sda" is damaged'):
        sda.load(path)


@pytest.mark.parametrize("changes", [{"dimensions": 2}, {"roles": 3}, {"version": "one"}])
def test_a_header_that_does_not_fit_is_refused(path, changes):
    rewrite_header(path, **changes)
    with pytest.raises(sda.ModelFileError, match="damaged"):
        sda.load(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    rewrite_header(path, version=99)
    with pytest.raises(sda.ModelFileError, match=r"format 99.*Upgrade"):
        sda.load(path)


def test_a_full_disk_leaves_the_earlier_model(path, fitted, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sda.SdaError, match="No space left"):
        fitted("sda").save(path)
    assert sda.load(path).spec.name == "mnl"
    assert list(path.parent.iterdir()) == [path]


def test_names_are_kept(path):
    sda.load(path).with_names({1: " Value for money "}).save(path)
    assert sda.load(path).names == {1: "Value for money"}
