"""Carry app/ and data/ inside the package, so that a wheel claims no name but sda_core."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for folder in ("app", "data"):
                build_data["force_include"][folder] = f"sda_core/_bundled/{folder}"
