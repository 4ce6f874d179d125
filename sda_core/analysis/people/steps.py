"""The steps in which tastes are told: more of an amount, a yes, a level, or "none of these".

A step's worth to a person is the log-odds between two options that differ only by that step.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.choices.encoding.attributes import Amount, Category
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.choices.values.transforms import undo
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.people import probes, worth_columns
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.scorer import Personal
from sda_core.wording import amount

# An attribute is tied to the others if they explain this share of its variance within sets.
TIED = 0.9


@dataclass(frozen=True)
class Step:
    """`label` heads a row, and `thing` is what someone likes who takes the step.

    The step is input number `to`, less the input `start` where a category has just two levels.
    """

    attribute: str
    kind: Literal["amount", "yes", "level", "none"]
    label: str
    thing: str
    to: int
    start: int | None = None


class Steps:
    """A step for each input of a personal model, but for the position and for missing values."""

    def __init__(self, model: ChoiceModel) -> None:
        assert isinstance(model.scorer, Personal)
        self.model, self.scorer = model, model.scorer
        self.all = list(self._listed())
        self.index = pd.Index([step.label for step in self.all], name="step")

    def columns(self, choosers: Tensor, scorer: Personal | None = None) -> Tensor:
        """[choosers, steps, columns]. Times a person's multipliers, it gives each step's worth."""
        distinct, place = _distinct(choosers)
        by_input = worth_columns(scorer or self.scorer, self.model.encoding, distinct)
        return (self._contrasts @ by_input)[place]

    def tied(self, batch: Batch) -> list[str]:
        """The attributes that never vary by themselves, so that a step in one is unrealistic."""
        real = batch.sets.among_real(batch.x).numpy()
        spans, found = self.model.encoding.spans, []
        gram = real.T @ real
        for name in dict.fromkeys(step.attribute for step in self.all if step.kind != "none"):
            own = np.zeros(len(gram), dtype=bool)
            own[spans[name]] = True
            across = gram[~own][:, own]
            explained = across.T @ np.linalg.pinv(gram[~own][:, ~own], 1e-10, True) @ across
            if explained.trace() > TIED * gram[own][:, own].trace():
                found.append(name)
        return found

    @cached_property
    def _contrasts(self) -> Tensor:
        """[steps, inputs]"""
        rows = torch.eye(len(self.model.encoding.inputs), dtype=torch.float64)
        return torch.stack(
            [rows[s.to] - (0 if s.start is None else rows[s.start]) for s in self.all]
        )

    def _listed(self) -> Iterator[Step]:
        encoding = self.model.encoding
        for number, attribute in enumerate(encoding.attributes):
            first = encoding.spans[attribute.name].start
            if number == self.scorer.shape.structure.position:
                continue
            if isinstance(attribute, Category):
                yield from _of_levels(attribute, first)
            elif attribute.is_yes_or_no:
                name = attribute.name
                yield Step(name, "yes", f"{name}: yes, against no", f'"{name}"', first)
            else:
                yield self._of_amount(attribute, first)
        if encoding.has_none:
            label = f"{NONE_INPUT}, against an average option"
            yield Step(NONE_INPUT, "none", label, f'"{NONE_INPUT}"', len(encoding.inputs) - 1)

    def _of_amount(self, attribute: Amount, place: int) -> Step:
        encoding, name = self.model.encoding, attribute.name
        ends = attribute.mean + attribute.scale * probes(encoding)[0][place, :, place].numpy()
        column = name
        if transform := encoding.transform_named(name):
            ends, column = undo(ends, transform.kind), transform.column
        unit = self.model.roles.units.get(column)
        low, high = (amount(round(end, 9) + 0) for end in ends.tolist())
        label = f"{column}: {high}, against {low}{f' ({unit})' if unit else ''}"
        is_twice = column != name and column in encoding.by_name
        return Step(name, "amount", f"{label}, as {name}" if is_twice else label, column, place)


def _of_levels(attribute: Category, first: int) -> Iterator[Step]:
    name, levels = attribute.name, [level or "(blank)" for level in attribute.levels]
    if len(levels) == 2:
        label, thing = f"{name}: {levels[1]}, against {levels[0]}", f'{name} "{levels[1]}"'
        yield Step(name, "level", label, thing, first + 1, first)
        return
    for number, level in enumerate(levels):
        label = f"{name}: {level}, against the average"
        yield Step(name, "level", label, f'{name} "{level}"', first + number)


def _distinct(choosers: Tensor) -> tuple[Tensor, Tensor]:
    if not choosers.shape[1]:
        return choosers[:1], torch.zeros(len(choosers), dtype=torch.long)
    distinct, place = choosers.unique(dim=0, return_inverse=True)
    return distinct, place
