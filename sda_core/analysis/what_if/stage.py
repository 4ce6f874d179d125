"""`Stage`: one set as a model sees it. What if and the lessons draw the same one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from sda_core.analysis import edits
from sda_core.analysis.what_if.homes import Home, homes, plain_names, usual_axes
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import TERMS
from sda_core.wording import no_such

CURVE_POINTS, LEAST_REACH = 41, 2.0
# A curve that strays less than this from a straight line, as a share of its height, has no bend.
STRAIGHT = 1e-6


class Place(NamedTuple):
    """A reference point in its amount's units. `better` is 1 if gains lie above it, or else -1."""

    amount: float
    better: int


class Curve(NamedTuple):
    """How each gain or loss is felt. The options of these `rows` stand `across` and `up` on it."""

    relative: Floats
    felt: Floats
    rows: Ints
    across: Floats
    up: Floats


class Stage:
    """Arrays have a row for each of the `options`. Dimensions are numbered from zero.

    Args:
        axes: The two amounts of the plane. By default, the price and the strongest other.
        names: The dimensions' names.

    Attributes:
        terms: The steps of `explain`, each with a column for every dimension.
        others: The terms of the score that are no dimension's.
    """

    def __init__(
        self,
        model: ChoiceModel,
        menus: Menus,
        axes: Sequence[str] | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        self.model, self.menus, self._names = model, menus, names
        self.axes = usual_axes(model) if axes is None else _checked(model, axes)
        self.options: list[str] = menus.option.tolist()
        self.is_real: Flags = ~menus.is_none
        found = model.terms(menus)
        self.terms: dict[str, Floats] = {name: found[name] for name in TERMS}
        self.others = dict(zip(model.scorer.other_terms, found["others"].T, strict=True))
        self.scores: Floats = found["contribution"].sum(axis=1) + found["others"].sum(axis=1)
        self.shares: Floats = found["probability"]

    def __repr__(self) -> str:
        return self.table().round(2).to_string()

    @property
    def names(self) -> Sequence[str]:
        return self._names or plain_names(self.model)

    @property
    def weights(self) -> Floats:
        return self._of_the_set("weight")

    @property
    def divides_by_weight(self) -> bool:
        """Whether a gain or loss is taken as a share of the range, which is also the weight."""
        return self.model.spec.comparison == "over_weight"

    @cached_property
    def judged(self) -> Flags:
        """By dimension: whether, in this set, options are gains or losses against a point."""
        offers = self.model.offers
        judged = np.full(self.model.dimensions, offers.reference_points and offers.set_references)
        if offers.gain_loss_curve and offers.values_on_a_line:
            relative, felt = (part[:CURVE_POINTS] for part in self._felt)
            strays = np.abs(felt - relative * felt[-1] / relative[-1]).max(axis=0)
            judged |= strays > STRAIGHT * np.abs(felt).max(axis=0)
        is_compared = np.isin(np.arange(len(judged)), self.model.scorer.compared)
        has_a_point: Flags = judged & is_compared & np.isfinite(self._of_the_set("reference"))
        return has_a_point

    @cached_property
    def on_the_plane(self) -> list[int]:
        """The dimensions that the axes move. Without a plane, the first two that are judged."""
        if not self.axes:
            return [int(each) for each in np.flatnonzero(self.judged)[:2]]
        return [home.dimension for home in self._homes.values()]

    @cached_property
    def references(self) -> dict[str, Place]:
        """By axis, where it has a reference point."""
        places, values = {}, self._of_the_set("reference")
        for axis, home in self._homes.items():
            if home.ruler and self.judged[home.dimension]:
                (amount,) = home.ruler.amounts(self.model.scorer, values[[home.dimension]])
                if np.isfinite(amount):
                    places[axis] = Place(float(amount), home.way * self._sign(home.dimension))
        return places

    def curve(self, dimension: int) -> Curve:
        """A negative weight makes more value a loss, so its curve is turned round."""
        relative, felt = (self._sign(dimension) * part[:, dimension] for part in self._felt)
        rising, rows = np.argsort(relative[:CURVE_POINTS]), np.flatnonzero(self.is_real)
        own = CURVE_POINTS + rows
        return Curve(relative[rising], felt[rising], rows, relative[own], felt[own])

    @cached_property
    def curves(self) -> dict[str, Curve]:
        """By name: those of the dimensions on the plane, and of each `gain_loss` pair."""
        curves = {self.names[n]: self.curve(n) for n in self.on_the_plane if self.judged[n]}
        if self.model.offers.attribute_in_one_dimension:
            for name, sides in self.model.encoding.gain_loss.items():
                if set(sides) <= homes(self.model).keys():
                    curves[name] = self._of_a_pair(*sides)
        return curves

    @cached_property
    def added(self) -> Floats:
        """[options, dimensions and then `others`]: log-odds, against the real options' mean.

        A lone offer has no rivals to take a mean of, so its terms are left as they are.
        """
        added = np.column_stack([self.terms["contribution"], *self.others.values()])
        centred: Floats = added - self._centre(added)
        return centred

    @property
    def added_at_reference(self) -> Floats:
        """By dimension, on the scale of `added`. NaN where it is not `judged`."""
        return np.where(self.judged, -self._centre(self.terms["contribution"]), np.nan)

    def table(self) -> pd.DataFrame:
        """By `option` and `term`: each step of the sum. An option's contributions are its score."""
        index = pd.MultiIndex.from_product(
            [self.options, [*self.names, *self.others]], names=["option", "term"]
        )
        blank = [np.full(len(self.options), np.nan)] * len(self.others)
        of_others = dict.fromkeys(TERMS, blank) | {"contribution": [*self.others.values()]}
        steps = {name: np.column_stack([self.terms[name], *of_others[name]]) for name in TERMS}
        return pd.DataFrame({name: step.ravel() for name, step in steps.items()}, index)

    @cached_property
    def _homes(self) -> dict[str, Home]:
        """By axis. Two amounts that pool in one dimension cannot both have it."""
        found: dict[str, Home] = {}
        for axis in self.axes:
            taken = [home.dimension for home in found.values()]
            free = [own for own in homes(self.model).get(axis, ()) if own.dimension not in taken]
            if free:
                found[axis] = free[0]
        return found

    @cached_property
    def _felt(self) -> tuple[Floats, Floats]:
        """Gains and losses by dimension, and how they are felt: an even grid, then the options."""
        own = np.nan_to_num(self.terms["relative"]) * self.is_real[:, None]
        reach = np.abs(own).max(axis=0).clip(min=LEAST_REACH)
        relative = np.vstack([np.linspace(-1, 1, CURVE_POINTS)[:, None] * reach, own])
        encoding = self.model.encoding
        # Encoding the chooser would slow a drag, and only these two can change a curve.
        is_framed = encoding.condition or encoding.references
        context = (
            encoding.encode_context(self.menus) if is_framed else encoding.average_context[None]
        )
        felt = self.model.scorer.felt_by(torch.from_numpy(context), torch.from_numpy(relative))
        return relative, felt.numpy()

    def _of_a_pair(self, gain: str, loss: str) -> Curve:
        """In the user's units and in log-odds. An option stands on it twice, once on each side."""
        table, rows, model = self.menus.table, np.flatnonzero(self.is_real), self.model
        gains, losses = (table[side].to_numpy(float)[rows] for side in (gain, loss))
        probe = self.menus.take(rows[:1]).repeated(CURVE_POINTS)
        for side, own in ((gain, gains), (loss, losses)):
            highest = np.nanmax([edits.amount_named(model, side).high, *own])
            probe = probe.with_values(side, ~probe.is_none, np.linspace(0, highest, CURVE_POINTS))
        dimensions = [homes(model)[side][0].dimension for side in (gain, loss)]
        of_gain, of_loss = (model.terms(probe)["perceived"] * self.weights)[:, dimensions].T
        across = np.r_[gains, -losses]
        up = self.terms["contribution"][rows][:, dimensions].T.ravel()
        known = np.isfinite(across)
        sizes = np.r_[-probe.table[loss].to_numpy()[:0:-1], probe.table[gain].to_numpy()]
        line = sizes, np.r_[of_loss[:0:-1], of_gain]
        return Curve(*line, np.tile(rows, 2)[known], across[known], up[known])

    def _centre(self, terms: Floats) -> Floats:
        centre: Floats = terms[self.is_real].mean(axis=0) * (self.is_real.sum() > 1)
        return centre

    def _of_the_set(self, term: str) -> Floats:
        of_a_real_option: Floats = self.terms[term][self.is_real.argmax()]
        return of_a_real_option

    def _sign(self, dimension: int) -> int:
        return -1 if self.weights[dimension] < 0 else 1


def _checked(model: ChoiceModel, axes: Sequence[str]) -> tuple[str, ...]:
    amounts = [amount.name for amount in model.columns.quantities]
    for name in axes:
        if name not in amounts:
            raise SdaError(no_such("numeric attribute", name, amounts))
    if axes and (len(axes) != 2 or axes[0] == axes[1]):
        raise SdaError("A plane needs two different numeric attributes.")
    return tuple(axes)
