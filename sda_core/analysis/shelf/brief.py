"""What a search is asked for. It is data, so a saved shelf can hold it."""

from dataclasses import dataclass, field
from typing import Literal

from sda_core.analysis.scenarios.scenario import Strict

Cell = float | str | None
Objective = Literal["profit", "revenue", "share"]


@dataclass(frozen=True)
class Brief(Strict):
    """The arguments of `Shelf.best`, but for the costs."""

    vary: dict[str, dict[str, tuple[Cell, ...]]] = field(default_factory=dict)
    price: str | None = None
    maximise: Objective = "profit"
    optional: tuple[str, ...] = ()
    price_order: tuple[str, ...] = ()
    forbid: tuple[dict[str, Cell], ...] = ()
    least_share: float | dict[str, float] = 0.0
    distinct: bool = True
    extrapolate: bool = False
