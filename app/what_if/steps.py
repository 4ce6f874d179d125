"""One edit of a set, as data. The list of them is the page's draft, and Undo's history too."""

from dataclasses import dataclass
from typing import Literal

from app import state
from sda_core.analysis.scenarios.scenario import Rule
from sda_core.analysis.what_if.what_if import WhatIf


@dataclass(frozen=True)
class Step:
    """`of` is the set to start from, or the option that takes a new `name`."""

    edit: Literal["start", "apply", "add", "rename", "reset", "keep"]
    of: str | None = None
    name: str | None = None
    rules: tuple[Rule, ...] = ()

    def applied(self, draft: WhatIf, opened: state.Opened) -> WhatIf:
        match self.edit:
            case "start":
                sets = opened.dimensions.sets
                return draft.restart(None if self.of is None else sets.find(self.of))
            case "apply":
                return draft.apply(*self.rules)
            case "add":
                return draft.add()
            case "rename":
                return draft.rename(str(self.of), self.name)
            case "reset":
                return draft.reset()
            case "keep":
                return draft.keep()
