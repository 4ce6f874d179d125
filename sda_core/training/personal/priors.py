"""Normal priors, centred on a plain logit. Most of their variances are learned from the data.

    variance of a group = (|theta|^2 + POOLING * its family's variance) / (gamma + POOLING)

gamma is how many of the group's parameters the data determines (MacKay 1992). So a curve, or an
effect of the chooser, for which there is no evidence shrinks to nothing.
"""

import copy
import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from sda_core.scoring.personal.parts import first_segments, marked
from sda_core.scoring.personal.scorer import Personal
from sda_core.training.terms import placed

POOLING = 3.0
# A family's first guess counts as this many parameters.
FIRST_GUESS = 0.1


@dataclass(frozen=True)
class Family:
    """Some entries of one parameter. `groups` numbers those that share a learned variance."""

    parameter: str
    where: Tensor | bool
    sd: float
    centre: float = 0.0
    groups: Tensor | int | None = None


@dataclass(frozen=True)
class Priors:
    """Each tensor has an entry for each free parameter. `free` is their places among them all.

    `group` and `family` are numbered from zero. `shapes` are those of the scorer's parameters.
    """

    shapes: dict[str, torch.Size]
    free: Tensor
    centre: Tensor
    first_variance: Tensor
    is_learned: Tensor
    group: Tensor
    family: Tensor

    @classmethod
    def of(cls, scorer: Personal, context_owners: list[int]) -> Self:
        """`context_owners` has the number of the attribute behind each context input."""
        # For each entry: its family, group, centre, sd, and whether that is learned.
        tables = {
            name: torch.full((*own.shape, 5), -1.0, dtype=torch.float64)
            for name, own in scorer.named_parameters()
        }
        for number, family in enumerate(_families(scorer, context_owners)):
            if (table := tables.get(family.parameter)) is not None:
                learned = family.groups is not None
                fields = (
                    number,
                    family.groups if learned else 0,
                    family.centre,
                    family.sd,
                    learned,
                )
                entries = [torch.as_tensor(own).double().expand(table.shape[:-1]) for own in fields]
                where = torch.as_tensor(family.where).expand(table.shape[:-1])
                table[where] = torch.stack(entries, dim=-1)[where]
        whole = torch.cat([table.view(-1, 5) for table in tables.values()])
        free = (whole[:, 0] >= 0).nonzero().squeeze(1)
        _, _, centre, sd, is_learned = whole[free].T
        group = whole[free, :2].unique(dim=0, return_inverse=True)[1]
        shapes = {name: own.shape for name, own in scorer.named_parameters()}
        return cls(shapes, free, centre, sd**2, is_learned > 0, group, whole[free, 0].long())

    def by_name(self, entries: Tensor) -> dict[str, Tensor]:
        """From a number for each free parameter to whole parameters, with zeros elsewhere."""
        sizes = [shape.numel() for shape in self.shapes.values()]
        parts = entries.new_zeros(sum(sizes)).index_copy(0, self.free, entries).split(sizes)
        return {
            name: part.view(self.shapes[name])
            for name, part in zip(self.shapes, parts, strict=True)
        }

    def among_all(self, covariance: Tensor) -> Tensor:
        size = sum(shape.numel() for shape in self.shapes.values())
        return placed(covariance, self.free.tolist(), size)

    def applied(self, scorer: Personal, theta: Tensor) -> Personal:
        """A copy of the scorer with these free parameters."""
        moved = copy.deepcopy(scorer)
        whole = parameters_to_vector(scorer.parameters()).index_copy(0, self.free, theta)
        vector_to_parameters(whole, moved.parameters())
        return moved

    def log_density(self, theta: Tensor, variance: Tensor) -> float:
        return -float(((theta - self.centre) ** 2 / variance).sum()) / 2

    def learned(self, theta: Tensor, variance: Tensor, covariance: Tensor) -> Tensor:
        """The next variances, given the posterior under these."""
        squares = (theta - self.centre) ** 2
        gamma = (1 - covariance.diagonal() / variance).clamp(min=0)

        def pooled(by: Tensor, towards: Tensor, strength: float) -> Tensor:
            total = by.bincount(squares)[by] + strength * towards
            return total / (by.bincount(gamma)[by] + strength)

        of_family = pooled(self.family, self.first_variance, FIRST_GUESS)
        return pooled(self.group, of_family, POOLING).where(self.is_learned, variance)


def _families(scorer: Personal, context_owners: list[int]) -> list[Family]:
    """Where families overlap, the later holds. An entry in none of them stays as it starts."""
    value, layout, shape = scorer.value, scorer.layout, scorer.shape
    owners = torch.tensor([*shape.owners, *([len(shape.owners)] if shape.has_none else [])])
    is_level = ~marked(shape.inputs, [*shape.knots]) & (owners.bincount()[owners] > 2)
    column = value.segments.column
    is_level_step = first_segments(column)
    graded = marked(shape.dimensions, layout.graded)

    chooser = scorer.chooser
    is_curve = torch.cat([marked(len(chooser.plain), []), ~first_segments(chooser.segments.column)])
    of_chooser = torch.tensor(context_owners, dtype=torch.long)[chooser.inputs]
    of_taste = [*layout.homes_of_tastes, -1]
    pairs = of_chooser[:, None] * (shape.dimensions + 3) + torch.tensor(of_taste) + 1
    is_flag = marked(layout.tastes + 1, [*range(len(layout.scaled), layout.tastes)])
    varies = ~marked(layout.tastes + 1, [] if shape.structure.dominance else [layout.tastes])
    correlated = shape.structure.tastes == "correlated"
    below = torch.ones(layout.tastes + 1, layout.tastes + 1).tril(-1).bool()
    return [
        Family("value.slopes", True, 3.0),
        Family("value.slopes", is_level, 1.0, groups=owners),
        Family("value.slopes", value.direction != 0, 2.0, centre=-1.0),
        Family("value.bends", ~is_level_step, 0.3, groups=column),
        Family("value.bends", value.turns, 1.0, groups=column),
        Family("value.by_option", is_level_step, 0.3, groups=column),
        Family("value.by_option", ~is_level_step, 0.2, groups=column),
        Family("chooser.effects", ~is_curve[:, None] & is_flag, 0.3, groups=pairs),
        Family("chooser.effects", ~is_curve[:, None] & ~is_flag, 0.15, groups=pairs),
        Family("chooser.effects", is_curve[:, None] & is_flag, 0.2, groups=pairs),
        Family("chooser.effects", is_curve[:, None] & ~is_flag, 0.1, groups=pairs),
        Family("tastes.log_sd", varies, 1.0, centre=math.log(0.3)),
        Family("tastes.loadings", below & varies[:, None] & correlated, 0.3, groups=0),
        Family("reference.logits", graded, 2.0),
        Family("curve.log_aversion", graded, 0.5, groups=0),
        Family("curve.log_curvature", graded, 1.0, centre=math.log(0.15)),
        Family("weight.by_range", graded, 0.3, groups=0),
        Family("weight.by_total_range", True, 0.5),
        Family("weight.log_floor", True, 1.0),
        Family("dominance_effects", True, 1.0),
    ]
