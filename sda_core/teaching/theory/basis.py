"""A triple basis (Definition 3): five utilities that speak on one menu and tie on the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.specs.catalog import catalog

# A row for each of the five utilities, and a column for each of the three items.
BASIS = np.array([(0, 1, 2), (0, 2, 1), (1, 2, 0), (2, 0, 0), (2, 0, 2)], dtype=float)
MENUS = ((0, 1), (0, 2), (1, 2), (0, 1, 2))
TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Scored:
    """One menu. `weights` is [dimensions] and `contributions` [items on the menu, dimensions]."""

    items: tuple[int, ...]
    weights: Floats
    contributions: Floats

    @property
    def scores(self) -> Floats:
        total: Floats = self.contributions.sum(axis=1)
        return total

    @property
    def margin(self) -> float:
        second, first = np.sort(self.scores)[-2:]
        return float(first - second)

    @property
    def winner(self) -> int | None:
        """None if the top is a tie."""
        return self.items[self.scores.argmax()] if self.margin > TIE else None


@torch.no_grad()
def aggregate(utilities: Floats, menus: Sequence[tuple[int, ...]], rho: float) -> list[Scored]:
    """Score menus under `tversky`, with `utilities` [dimensions, items] as the items' values."""
    if not 0 <= rho <= 10:
        raise SdaError(f"The power of the range runs from 0 to 10, not {rho}.")
    dimensions = len(utilities)
    shape = Shape(dimensions, 0, dimensions, owners=tuple(range(dimensions)))
    scorer = Aggregator(replace(catalog()["tversky"], dimensions=dimensions), shape).double()
    scorer.get_parameter("value.slopes").fill_(1)
    scorer.get_parameter("weight.log_power").fill_(rho).log_()
    sizes = [len(menu) for menu in menus]
    x = torch.tensor(utilities.T[[item for menu in menus for item in menu]], dtype=torch.float64)
    terms = scorer(Batch.of(x, sizes))
    pieces = zip(menus, terms.weight.split(sizes), terms.contribution.split(sizes), strict=True)
    return [Scored(menu, weight[0].numpy(), parts.numpy()) for menu, weight, parts in pieces]


def triple_basis(rho: float = 1.0) -> list[Scored]:
    """All four menus of two or three items."""
    return aggregate(BASIS, MENUS, rho)


def basis_sentence(menus: Sequence[Scored]) -> str:
    decided = [menu for menu in menus if menu.winner is not None]
    if not decided:
        return "With equal weights the five utilities add up to one score, and all four menus tie."
    wins = (
        f"Item {menu.items[menu.scores.argmax()] + 1} wins the menu"
        f" {{{', '.join(str(item + 1) for item in menu.items)}}} by {menu.margin:.2f}."
        for menu in decided
    )
    ties = len(menus) - len(decided)
    return (
        f"{' '.join(wins)} The other {ties} menus tie exactly, which no single score can arrange."
    )
