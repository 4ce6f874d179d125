"""The steps in which tastes are told: more of an amount, a yes, a level, or "none of these".

A step's worth to a person is the log-odds between two options that differ only by that step, and
are otherwise average. `Contrasts` gives an amount's step, and the amounts that go with a level.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.edits import Cell
from sda_core.analysis.inference.contrast import Contrasts
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import AVERAGE, Amount, Category
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.narrowed import as_personal
from sda_core.model.tensors import encode
from sda_core.model.worths import worth_columns
from sda_core.scoring.scorer import Scorer
from sda_core.wording import amount, joined

SAMPLE_ROWS = 50_000
# An attribute is collinear if the others explain this share of its variance within sets.
COLLINEAR = 0.9


@dataclass(frozen=True)
class Step:
    """`label` heads a row, and `thing` names the step in a sentence.

    A `level` is set against the average one, and an `either` against the only other. Where it
    fixes some amounts, `proviso` says what the other option has.
    """

    attribute: str
    kind: Literal["amount", "yes", "either", "level", "none"]
    label: str
    thing: str
    proviso: str = ""


class Steps:
    """Those of a personal model's attributes, without the position and missing values."""

    def __init__(self, model: ChoiceModel, data: ChoiceData) -> None:
        self.model, self.scorer = model, as_personal(model.scorer)
        self._data = data

    @cached_property
    def all(self) -> list[Step]:
        return [step for step, _ in self._with_pairs]

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index([step.label for step in self.all], name="step")

    @cached_property
    def pairs(self) -> Tensor:
        return torch.from_numpy(np.stack([pair for _, pair in self._with_pairs]))

    def columns(self, choosers: Tensor, scorer: Scorer | None = None) -> Tensor:
        """[choosers, steps, columns]. Times a person's multipliers, it gives each step's worth."""
        distinct, place = choosers[:1], torch.zeros(len(choosers), dtype=torch.long)
        if choosers.shape[1]:
            distinct, place = choosers.unique(dim=0, return_inverse=True)
        return worth_columns(as_personal(scorer or self.scorer), self.pairs, distinct)[place]

    @property
    def one_way(self) -> list[bool]:
        """By step: whether the model makes it count in the same direction for everyone."""
        layout, attributes = self.scorer.layout, self.model.encoding.attributes
        numbers = [own for n in layout.one_way for own in layout.structure.dimensions[n]]
        return [step.attribute in [attributes[n].name for n in numbers] for step in self.all]

    def collinear(self) -> list[str]:
        """The attributes that hardly vary by themselves. A step allows for ties, so not those."""
        batch, encoding = encode(self._menus, self.model.encoding), self.model.encoding
        centred = batch.sets.among_real(batch.x).numpy()
        gram, found, ties = centred.T @ centred, [], self._contrasts.ties.inseparable
        tied = {name for tie in ties for name in (tie.amount, tie.attribute)}
        for name in dict.fromkeys(step.attribute for step in self.all if step.kind != "none"):
            own = np.zeros(len(gram), dtype=bool)
            own[encoding.spans[name]] = True
            across = gram[~own][:, own]
            explained = across.T @ np.linalg.pinv(gram[~own][:, ~own], 1e-10, True) @ across
            if name not in tied and explained.trace() > COLLINEAR * gram[own][:, own].trace():
                found.append(name)
        return found

    @cached_property
    def _menus(self) -> Menus:
        return edits.editable(self.model, self._data.sample_rows(SAMPLE_ROWS))

    @cached_property
    def _contrasts(self) -> Contrasts:
        return Contrasts(self.model, self._menus)

    @cached_property
    def _with_pairs(self) -> list[tuple[Step, Floats]]:
        return list(self._listed())

    def _listed(self) -> Iterator[tuple[Step, Floats]]:
        """With each step, the inputs of its two options: [2, inputs]."""
        encoding = self.model.encoding
        for number, attribute in enumerate(encoding.attributes):
            if number == self.scorer.shape.structure.position:
                continue
            if isinstance(attribute, Category):
                yield from self._of_levels(attribute)
            elif attribute.is_yes_or_no:
                yield self._of_yes(attribute)
            else:
                yield self._of_amount(attribute)
        if encoding.has_none:
            pair = np.zeros((2, len(encoding.inputs)))
            pair[1, -1] = 1
            label = f"{NONE_INPUT}, against an average option"
            yield Step(NONE_INPUT, "none", label, f'"{NONE_INPUT}"'), pair

    def _of_amount(self, attribute: Amount) -> tuple[Step, Floats]:
        encoding, name = self.model.encoding, attribute.name
        column, span = edits.own_column(self.model, name), encoding.spans[name]
        pair = np.zeros((2, len(encoding.inputs)))
        if encoding.product_named(name):
            ends = attribute.mean + np.array([0, attribute.scale])
            pair[:, span] = attribute.encode(pd.Series(ends))
        else:
            ends = self._ends(column)
            pair[:, span] = self._encoded(column, ends)[:, span]
        label = f"{column}: {amount(ends[1])}, against {amount(ends[0])}{self._unit(column)}"
        if sum(edits.own_column(self.model, own.name) == column for own in encoding.attributes) > 1:
            label, column = f"{label}, through {name}", name
        return Step(name, "amount", label, column), pair

    def _ends(self, column: str) -> Floats:
        """The usual step up from the median amount, or up to the highest if that is too near."""
        step = self._contrasts.usual_step(edits.own_amount(self.model, column))
        amounts = self._menus.table[column]
        free = amounts[self._contrasts.ties.free_rows(column)].dropna()
        free = free if len(free) else amounts.dropna()
        start = min(free.quantile(0.5, interpolation="lower"), free.max() - step)
        start = max(start, free.min())
        return np.array([start, start + step])

    def _encoded(self, column: str, amounts: Floats) -> Floats:
        """[amounts, inputs]: one real option, with each of these amounts."""
        table = self._menus.table.iloc[[int(self._menus.is_none.argmin())] * len(amounts)]
        menus = Menus.of(table.assign(**{column: amounts}), [len(amounts)])
        return self.model.encoding.encode_options(menus)

    def _unit(self, column: str) -> str:
        return self.model.roles.label(column).removeprefix(column)

    def _of_yes(self, attribute: Amount) -> tuple[Step, Floats]:
        name = attribute.name
        pair, note = self._between(attribute, [0.0, 1.0])
        return Step(name, "yes", f"{name}: yes, against no{note}", f'"{name}"', note), pair

    def _of_levels(self, attribute: Category) -> Iterator[tuple[Step, Floats]]:
        name, levels = attribute.name, attribute.levels
        is_either = len(levels) == 2
        for level in levels[1:] if is_either else levels:
            pair, note = self._between(attribute, [levels[0] if is_either else AVERAGE, level])
            rival = (levels[0] or "(blank)") if is_either else "the average"
            label = f"{name}: {level or '(blank)'}, against {rival}{note}"
            thing = f'{name} "{level}"'
            yield Step(name, "either" if is_either else "level", label, thing, note), pair

    def _between(self, attribute: Amount | Category, levels: list[Cell]) -> tuple[Floats, str]:
        """Where a level fixes an amount, each option has the usual amount of its own level."""
        encoding, notes = self.model.encoding, []
        pair = np.zeros((2, len(encoding.inputs)))
        pair[:, encoding.spans[attribute.name]] = attribute.encode(pd.Series(levels))
        ties = [tie for tie in self._contrasts.ties.inseparable if tie.attribute == attribute.name]
        for side, level in enumerate(levels):
            usual = self._contrasts.tied_amounts(attribute.name, levels[1 - side], level)
            for column, value in usual.items():
                inputs = self._encoded(column, np.array([value]))[0]
                for name, span in encoding.spans.items():
                    if edits.own_column(self.model, name) == column:
                        pair[side, span] = inputs[span]
                if not any(tie.amount == column and level in tie.levels for tie in ties):
                    notes.append(f"{column} {amount(float(value))}{self._unit(column)}")
        return pair, f" with {joined(notes)}" if notes else ""
