"""From a table's features to a model's inputs. The encoding travels with the model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute, Category
from sda_core.choices.encoding.variation import comparable, idle_features
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import DataError, SdaError, caution
from sda_core.wording import no_such

NONE_INPUT = "none of these"


@dataclass(frozen=True)
class Encoding:
    """`attributes` differ between a set's options. `context` describes the chooser or occasion."""

    attributes: tuple[Attribute, ...]
    context: tuple[Attribute, ...]
    has_none: bool
    set_sizes: tuple[int, int]

    @classmethod
    def learn(cls, data: ChoiceData) -> Self:
        real = _real_rows(data)
        options, sets = data.table.iloc[real], data.set_of_row[real]
        _, first_rows, renumbered = np.unique(sets, return_index=True, return_inverse=True)
        attributes: list[Attribute] = []
        context: list[Attribute] = []
        values, weights, firsts = comparable(data), data.weights[sets], first_rows[renumbered]
        idle = idle_features(data, values)
        for name in data.roles.features:
            if name in idle:
                caution(idle[name])
                continue
            kind = Category if name in data.roles.categories else Amount
            own = values[name][real]
            # Most attributes show in the first few rows that they vary.
            varies = any(
                not np.array_equal(own[:rows], own[firsts[:rows]], equal_nan=True)
                for rows in (1000, None)
            )
            (attributes if varies else context).append(kind.learn(options[name], weights))
        if not attributes:
            raise DataError("No feature differs between the options of a set. Add one that does.")
        sizes = data.per_set(~data.is_none)
        set_sizes = (int(sizes.min()), int(sizes.max()))
        return cls(tuple(attributes), tuple(context), bool(data.is_none.any()), set_sizes)

    @property
    def inputs(self) -> list[str]:
        """The names of the columns that `encode_options` returns."""
        names = [name for attribute in self.attributes for name in attribute.inputs]
        return [*names, NONE_INPUT] if self.has_none else names

    @property
    def context_inputs(self) -> list[str]:
        return [name for attribute in self.context for name in attribute.inputs]

    @property
    def spans(self) -> dict[str, slice]:
        """Where each attribute's columns lie among the inputs."""
        ends = np.cumsum([len(attribute.inputs) for attribute in self.attributes]).tolist()
        return {
            attribute.name: slice(end - len(attribute.inputs), end)
            for attribute, end in zip(self.attributes, ends, strict=True)
        }

    @property
    def amounts(self) -> list[Amount]:
        return [attribute for attribute in self.attributes if isinstance(attribute, Amount)]

    def attribute(self, name: str) -> Attribute:
        known = {attribute.name: attribute for attribute in (*self.attributes, *self.context)}
        if name not in known:
            raise SdaError(no_such("attribute", name, known))
        return known[name]

    def encode_options(self, data: ChoiceData) -> Floats:
        """[rows, inputs], in the table's order. A none option is average but for its own flag."""
        real = _real_rows(data)
        inputs = np.zeros((len(data.table), len(self.inputs)), order="F")
        for attribute, span in zip(self.attributes, self.spans.values(), strict=True):
            inputs[real, span] = attribute.encode(data.table[attribute.name].iloc[real])
        if self.has_none:
            inputs[:, -1] = data.is_none
        return inputs

    def encode_context(self, data: ChoiceData) -> Floats:
        """[sets, context inputs]: the mean over each set's options, which normally all agree."""
        real = _real_rows(data)
        sets = data.set_of_row[real]
        sums = [
            np.bincount(sets, column, len(data))
            for attribute in self.context
            for column in attribute.encode(data.table[attribute.name].iloc[real]).T
        ]
        sizes = np.bincount(sets, minlength=len(data)).clip(min=1)
        return np.ascontiguousarray((np.reshape(sums, (len(sums), len(data))) / sizes).T)


def _real_rows(data: ChoiceData) -> cells.Ints | slice:
    return np.flatnonzero(~data.is_none) if data.is_none.any() else slice(None)
