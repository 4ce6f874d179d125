"""From a table's features to a model's inputs. The encoding travels with the model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute, Category, FixedAmount
from sda_core.choices.encoding.products import Product, products_of
from sda_core.choices.encoding.support import MOST_LEVELS, Support
from sda_core.choices.encoding.variation import comparable, idle_features
from sda_core.choices.menus import Menus
from sda_core.choices.recipes.recipe import Transform
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.transforms import OF_NUMBERS
from sda_core.errors import DataError, SdaError, caution
from sda_core.wording import no_such

NONE_INPUT = "none of these"


@dataclass(frozen=True)
class Attributes:
    """`attributes` differ between a set's options. `context` describes the chooser or occasion."""

    attributes: tuple[Attribute, ...]
    context: tuple[Attribute, ...]

    @property
    def by_name(self) -> dict[str, Attribute]:
        return {attribute.name: attribute for attribute in (*self.attributes, *self.context)}

    @property
    def amounts(self) -> list[Amount]:
        return [attribute for attribute in self.attributes if isinstance(attribute, Amount)]

    @property
    def quantities(self) -> list[Amount]:
        """The amounts that can be more or less, and not only yes or no."""
        return [amount for amount in self.amounts if not amount.is_yes_or_no]

    def attribute(self, name: str) -> Attribute:
        if name not in self.by_name:
            raise SdaError(no_such("attribute", name, self.by_name))
        return self.by_name[name]


@dataclass(frozen=True)
class Encoding(Attributes):
    """An amount named by one of `transforms` or `products` is worked out when scoring."""

    has_none: bool
    set_sizes: tuple[int, int]
    transforms: tuple[Transform, ...] = ()
    support: Support | None = None
    people: tuple[str, ...] = ()
    products: tuple[Product, ...] = ()
    fixed: tuple[FixedAmount, ...] = ()

    @classmethod
    def learn(cls, data: ChoiceData) -> Self:
        real = _real_rows(data)
        options, sets = data.table.iloc[real], data.set_of_row[real]
        _, first_rows, renumbered = np.unique(sets, return_index=True, return_inverse=True)
        attributes: list[Attribute] = []
        context: list[Attribute] = []
        values, weights, firsts = comparable(data), data.weights[sets], first_rows[renumbered]
        idle, recipe = idle_features(data, values), data.roles.recipe
        for name in data.roles.features:
            if name in idle:
                caution(idle[name])
                continue
            own = values[name][real]
            varies = not np.array_equal(own, own[firsts], equal_nan=True)
            learned = (
                Category.learn(options[name], weights, recipe.max_levels, recipe.base.get(name))
                if name in data.roles.categories
                else Amount.learn(options[name], weights)
            )
            (attributes if varies else context).append(learned)
        if not attributes:
            raise DataError("No attribute differs between the options of a set. Add one that does.")
        sizes = data.per_set(~data.is_none)
        set_sizes = (int(sizes.min()), int(sizes.max()))
        encoding = cls(tuple(attributes), tuple(context), bool(data.is_none.any()), set_sizes)
        return encoding.with_transforms(recipe.transforms).with_interactions(data)

    def with_interactions(self, data: ChoiceData) -> Self:
        """Learn an amount for each product. That of two features of the chooser is context."""
        encoding, real = self, _real_rows(data)
        for pair in data.roles.recipe.interactions:
            if not all(name in self.by_name for name in pair):
                continue
            first, second = map(self.attribute, pair)
            for product in products_of(first, second):
                grown = replace(encoding, products=(*encoding.products, product))
                column = grown.values(data.menus, product.name).iloc[real]
                learned = Amount.learn(column, data.weights[data.set_of_row[real]])
                if len(learned.knots) == 1:
                    caution(f'"{product.name}" never varies, so it is left out.')
                elif first in self.context and second in self.context:
                    encoding = replace(grown, context=(*grown.context, learned))
                else:
                    encoding = replace(grown, attributes=(*grown.attributes, learned))
        return encoding

    @property
    def amounts(self) -> list[Amount]:
        """Without the products, which cannot be set by themselves."""
        return [amount for amount in super().amounts if not self.product_named(amount.name)]

    def product_named(self, name: str) -> Product | None:
        return next((each for each in self.products if each.name == name), None)

    def with_transforms(self, steps: tuple[Transform, ...]) -> Self:
        """Take on those of a recipe's transforms that make one of the amounts from a number."""
        own = [
            each
            for each in steps
            if each.kind in OF_NUMBERS and isinstance(self.by_name.get(each.name), Amount)
        ]
        return replace(self, transforms=tuple(own))

    def with_support(self, menus: Menus) -> Self:
        """Remember which combinations of attributes these options have."""
        columns = [
            column
            for attribute, span in zip(self.attributes, self.spans.values(), strict=True)
            for column in range(span.start, span.stop)
            if len(attribute.inputs) <= MOST_LEVELS
        ]
        inputs = self.encode_options(menus)[~menus.is_none]
        return replace(self, support=Support.learn(inputs, columns))

    @property
    def meanings(self) -> list[str]:
        """What the transforms' names would leave a reader to guess wrongly."""
        logs = [each for each in self.transforms if each.kind == "log1p"]
        return [f'"{each.name}" is the logarithm of 1 + {each.column}.' for each in logs]

    def transform_named(self, name: str) -> Transform | None:
        return next((each for each in self.transforms if each.name == name), None)

    @cached_property
    def columns(self) -> Attributes:
        """The attributes as the user has them: "price", where the model reads "log price"."""

        def untransformed(attributes: tuple[Attribute, ...]) -> tuple[Attribute, ...]:
            found: dict[str, Attribute] = {}
            for attribute in attributes:
                transform = self.transform_named(attribute.name)
                if transform and isinstance(attribute, Amount):
                    found.setdefault(transform.column, attribute.before(transform))
                elif not self.product_named(attribute.name):
                    found[attribute.name] = attribute
            return tuple(found.values())

        return Attributes(untransformed(self.attributes), untransformed(self.context))

    def values(self, menus: Menus, name: str) -> pd.Series:
        """A column of the menus, a transform of one, or a product of two."""
        if product := self.product_named(name):
            return self._product(menus, product)
        if (transform := self.transform_named(name)) is None:
            return menus.table[name]
        own = np.where(menus.is_none, np.nan, cells.numbers(menus.table[transform.column]))
        # An infinity is there only if reading was told to treat it as missing.
        own[np.isinf(own)] = np.nan
        return pd.Series(OF_NUMBERS[transform.kind].forward(own), menus.table.index, name=name)

    def with_product_columns(self, data: ChoiceData) -> ChoiceData:
        """For views that look every attribute up in the table. Scoring never reads them."""
        return data.with_columns(
            {own.name: self._product(data.menus, own) for own in self.products}
        )

    def _product(self, menus: Menus, product: Product) -> pd.Series:
        real = _real_rows(menus)
        found = np.full(len(menus.table), np.nan)
        found[real] = 1
        for factor in product.factors:
            column = self.values(menus, factor.attribute).iloc[real]
            found[real] *= factor.values(self.attribute(factor.attribute), column)
        return pd.Series(found, menus.table.index, name=product.name)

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

    def encode_options(self, menus: Menus) -> Floats:
        """[rows, inputs], in the table's order. A none option is average but for its own flag."""
        real = _real_rows(menus)
        inputs = np.zeros((len(menus.table), len(self.inputs)))
        for attribute, span in zip(self.attributes, self.spans.values(), strict=True):
            inputs[real, span] = attribute.encode(self.values(menus, attribute.name).iloc[real])
        if self.has_none:
            inputs[:, -1] = menus.is_none
        return inputs

    def encode_context(self, menus: Menus) -> Floats:
        """[sets, context inputs]: the mean over each set's options, which normally all agree."""
        real = _real_rows(menus)
        sets = menus.set_of_row[real]
        sums = [
            np.bincount(sets, column, len(menus))
            for attribute in self.context
            for column in attribute.encode(self.values(menus, attribute.name).iloc[real]).T
        ]
        sizes = np.bincount(sets, minlength=len(menus)).clip(min=1)
        return np.ascontiguousarray((np.reshape(sums, (len(sums), len(menus))) / sizes).T)


def _real_rows(menus: Menus | ChoiceData) -> cells.Ints | slice:
    return np.flatnonzero(~menus.is_none) if menus.is_none.any() else slice(None)
