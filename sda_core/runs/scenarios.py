"""Saved scenarios: one JSON file each."""

import hashlib
import re
from os import PathLike
from pathlib import Path

from sda_core.analysis.market.scenario import Scenario
from sda_core.choices import limits
from sda_core.errors import SdaError
from sda_core.records import read_record, record_bytes
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import Workspace
from sda_core.storage import changing, make_folder, write_atomically
from sda_core.wording import no_such

LONGEST_NAME = 80


def save_scenario(scenario: Scenario, path: str | PathLike[str]) -> None:
    # People edit scenarios by hand, so they have no checksum.
    write_atomically(Path(path), record_bytes(scenario))


def load_scenario(path: str | PathLike[str]) -> Scenario:
    return read_record(Path(path), Scenario, "scenario", limits.SCENARIO_BYTES)


class Scenarios:
    """The scenarios of a workspace, by name. Any model with the same columns can run them."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.folder = workspace.root / "scenarios"

    def read_all(self) -> tuple[dict[str, Scenario], list[str]]:
        """Those that open, and a message for each that does not."""
        found, problems = {}, []
        for path in sorted(self.folder.glob("*.json")):
            try:
                scenario = load_scenario(path)
                found[scenario.name] = scenario
            except SdaError as error:
                problems.append(str(error))
        return found, problems

    def find(self, name_or_path: str) -> Scenario:
        found, _ = self.read_all()
        if name_or_path in found:
            return found[name_or_path]
        if name_or_path.endswith(".json") or Path(name_or_path).is_file():
            return load_scenario(name_or_path)
        raise SdaError(no_such("scenario file or saved scenario", name_or_path, found))

    def save(self, scenario: Scenario, replacing: Scenario | None = None) -> None:
        """Refuse to overwrite anything but `replacing`, the version that the caller opened."""
        if not 0 < len(scenario.name.strip()) <= LONGEST_NAME:
            raise SdaError(f"Give the scenario a name of 1 to {LONGEST_NAME} characters.")
        path = self.path(scenario.name)
        make_folder(self.folder)
        with changing(self.root):
            if path.exists() and load_scenario(path) not in (replacing, scenario):
                raise SdaError(
                    f'A different scenario is already saved as "{scenario.name}". Choose another'
                    " name, or open that one and edit it."
                )
            save_scenario(scenario, path)

    def delete(self, name: str) -> str:
        """Move it to the trash, and return its id there."""
        trash = Trash(self)
        with changing(self.root):
            if self.path(name).exists():
                return trash.put(self.path(name), name, name)
            unknown = no_such("saved scenario", name, self.read_all()[0])
            return trash.id_of("scenario", name, otherwise=unknown)

    def path(self, name: str) -> Path:
        """Readable, yet safe whatever the name holds."""
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "scenario"
        return self.folder / f"{slug}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.json"
