"""Saved scenarios."""

from os import PathLike
from pathlib import Path

from sda_core.analysis.scenarios.scenario import Scenario
from sda_core.runs.named import NamedFiles


class Scenarios(NamedFiles[Scenario]):
    """The scenarios of a workspace, by name. Any model with the same columns can run them."""

    record = Scenario
    noun = "scenario"
    folder_name = "scenarios"


def save_scenario(scenario: Scenario, path: str | PathLike[str]) -> None:
    Scenarios.write(scenario, Path(path))


def load_scenario(path: str | PathLike[str]) -> Scenario:
    return Scenarios.load(Path(path))
