"""Rules from other packages. tests/specs/test_installed_rule.py installs one for real."""

from importlib import metadata
from types import SimpleNamespace

import pytest

import sda_core as sda
from sda_core.specs import registry
from tests.worlds import read_trips, trips


class Low(sda.Reference):
    title, formula = "Low", "m_i"

    def forward(self, seen):
        return seen.low


class Untitled(sda.Weight):
    pass


@pytest.fixture
def install(monkeypatch):
    def provide(package, **loaders):
        dist = SimpleNamespace(name=package)
        points = [
            SimpleNamespace(name=name, dist=dist, load=load) for name, load in loaders.items()
        ]
        monkeypatch.setattr(metadata, "entry_points", lambda group: points)
        registry._added.cache_clear()

    yield provide
    registry._added.cache_clear()


@pytest.mark.parametrize(
    ("load", "cause"),
    [(lambda: 1 / 0, "division"), (lambda: len, "subclass"), (lambda: Untitled, "needs a title")],
)
def test_a_broken_rule_is_named_and_the_others_work(load, cause, install):
    install("theirs", bad=load, low=lambda: Low)
    with pytest.warns(sda.DataWarning, match='"bad" of "theirs"'):
        assert sda.assemble(reference="low").providers == (("reference", "theirs"),)
    with pytest.raises(sda.SdaError, match=cause):
        sda.assemble(weight="bad")


def test_a_built_in_rule_cannot_be_taken_over(install):
    install("theirs", mean=lambda: Low)
    assert registry.registered("reference")["mean"].provider is None


def test_a_rule_of_the_same_name_from_another_package_is_not_taken_for_it(install, tmp_path):
    install("ours", low=lambda: Low)
    model = sda.fit(read_trips(trips()), sda.assemble(reference="low", curve="log"))
    model.save(tmp_path / "m.sda")
    assert sda.load(tmp_path / "m.sda").offers.reference_points
    install("theirs", low=lambda: Low)
    with pytest.raises(sda.ModelFileError, match='Install the package "ours"'):
        sda.load(tmp_path / "m.sda")
