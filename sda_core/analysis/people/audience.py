"""`Audience`: whose choices an analysis is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sda_core.choices.data import ChoiceData
from sda_core.model.choice_model import ChoiceModel


@dataclass(frozen=True, eq=False)
class Audience:
    """Give its `model` and `data` to `WhatIf`, `Market` or `Shelf`, in place of everyone's.

    Attributes:
        model: It predicts any set with these people's tastes, and with the chooser's attributes
            that the set has. Its intervals allow for how little may be known of those tastes, so
            use no refits with it: they are everyone's.
        data: The sets that they answered. A segment's are those of the people placed in it.
    """

    name: str
    model: ChoiceModel
    data: ChoiceData
    kind: Literal["everyone", "segment", "person"] = "everyone"
    cautions: tuple[str, ...] = ()

    @cached_property
    def set_names(self) -> list[str]:
        return self.data.set_names()

    @property
    def title(self) -> str:
        return f'Segment "{self.name}"' if self.kind == "segment" else self.name

    @property
    def is_everyone(self) -> bool:
        return self.kind == "everyone"
