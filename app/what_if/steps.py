"""One edit of a set, as data. The list of them is the page's draft, and Undo's history too."""

from dataclasses import dataclass, field
from typing import Literal

from app import state
from sda_core.analysis.what_if.what_if import WhatIf

Edit = Literal["start", "change", "add", "remove", "rename", "reset", "keep"]


@dataclass(frozen=True)
class Step:
    """`of` is the set to start from, or the option to edit or copy. `name` is its new one."""

    edit: Edit
    of: str | None = None
    values: dict[str, float | str | None] = field(default_factory=dict)
    name: str | None = None

    def applied(self, draft: WhatIf, opened: state.Opened) -> WhatIf:
        option = self.of or ""
        match self.edit:
            case "start":
                sets = opened.dimensions.sets
                return draft.restart(None if self.of is None else sets.find(self.of))
            case "change":
                return draft.change(option, self.values)
            case "add":
                return draft.add(like=self.of)
            case "remove":
                return draft.remove(option)
            case "rename":
                return draft.rename(option, self.name)
            case "reset":
                return draft.reset()
            case "keep":
                return draft.keep()
