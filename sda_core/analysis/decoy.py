"""What one more option, placed anywhere on two attributes, does to one option against another."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from sda_core.analysis import edits, extrapolation
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, counted, no_such, whole_percent

# A change in share below the first is rounding. Below the second, it is not worth a claim.
NO_EFFECT, SMALLEST_LIFT = 1e-9, 0.01
STEPS, MOST_STEPS = 41, 201
_PLAIN_UNIT = re.compile(r"(.+) \((\$|[A-Za-z ]+)\)")
Span = tuple[float, float]


@dataclass(frozen=True)
class Spot:
    """A place for the decoy, and the shares with it there."""

    x: float
    y: float
    target_share: float
    pair_share: float
    decoy_share: float


@dataclass(frozen=True, eq=False, repr=False)
class DecoyMap:
    """`pair_share` is P(target) / (P(target) + P(rival)), and `baseline` is that with no decoy.

    `target_share` and `decoy_share` are of all choices, and `target_alone` is the former with no
    decoy. Grids are [len(ys), len(xs)]. `options` has the set's own positions, as columns `x` and
    `y` indexed by label. `beyond` marks the spots at which the decoy is unlike any option that the
    model saw, and `unseen_size` says so if the set with it is too large.
    """

    target: str
    rival: str
    x_title: str
    y_title: str
    xs: Floats
    ys: Floats
    options: pd.DataFrame
    baseline: float
    pair_share: Floats
    target_alone: float
    target_share: Floats
    decoy_share: Floats
    beyond: Flags
    unseen_size: str | None

    def __repr__(self) -> str:
        return f"<DecoyMap: {self.sentence()}>"

    @property
    def change(self) -> Floats:
        return self.pair_share - self.baseline

    @property
    def best(self) -> Spot | None:
        """Where the target's own share rises most, among options like those that the model saw.

        None if no such spot raises it by a point, as under a logit. An option that only lifts it
        against the rival, by taking from both, is no help.
        """
        lift = np.where(self.beyond, 0, self.target_share - self.target_alone)
        if lift.max() < SMALLEST_LIFT:
            return None
        row, column = np.unravel_index(lift.argmax(), lift.shape)
        grids = self.target_share, self.pair_share, self.decoy_share
        shares = (float(grid[row, column]) for grid in grids)
        return Spot(float(self.xs[column]), float(self.ys[row]), *shares)

    def sentence(self) -> str:
        pair, now = f"{self.target}'s share against {self.rival}", whole_percent(self.baseline)
        if np.abs(self.change).max() < NO_EFFECT:
            return f"No added option on this map changes {pair}, which is {now}."
        if self.beyond.all():
            return (
                f"Every option on this map is unlike those that the model saw. Now {pair} is {now}."
            )
        where = "like those in the data" if self.beyond.any() else "on this map"
        if (best := self.best) is None:
            said = (
                f"No added option {where} raises {self.target}'s share of all choices, which is"
                f" {whole_percent(self.target_alone)}, by as much as a point. Now {pair} is {now}."
            )
        else:
            like = f" {where}" if self.beyond.any() else ""
            said = (
                f"An added option{like} helps {self.target} most where"
                f" {_phrase(self.x_title, best.x)} and {_phrase(self.y_title, best.y)}. That moves"
                f" {self.effect(best)}."
            )
        return f"{said} {self.unseen_size}" if self.unseen_size else said

    def effect(self, spot: Spot) -> str:
        """What a decoy there does, to follow the word "moves"."""
        alone, beside = whole_percent(self.target_alone), whole_percent(spot.target_share)
        return (
            f"{self.target}'s share of all choices from {alone} to {beside}, and"
            f" {self.target}'s share against {self.rival} from {whole_percent(self.baseline)} to"
            f" {whole_percent(spot.pair_share)}. The added option takes"
            f" {whole_percent(spot.decoy_share)}"
        )

    def shading(self, full: float) -> list[list[int]]:
        """The change at each spot, as a percentage of `full` and at most all of it."""
        rows: list[list[int]] = (
            (100 * self.change / full).clip(-100, 100).round().astype(int).tolist()
        )
        return rows

    def to_frame(self) -> pd.DataFrame:
        """One row per spot: `x`, `y`, each of the grids, and the `change` in `pair_share`."""
        x, y = np.meshgrid(self.xs, self.ys)
        names = ("pair_share", "change", "decoy_share", "beyond", "target_share")
        grids = {name: getattr(self, name) for name in names}
        return pd.DataFrame({name: g.ravel() for name, g in ({"x": x, "y": y} | grids).items()})


def decoy_map(
    model: ChoiceModel,
    options: pd.DataFrame,
    x: str,
    y: str,
    *,
    target: object,
    rival: object,
    x_range: Span | None = None,
    y_range: Span | None = None,
    steps: int = STEPS,
) -> DecoyMap:
    """Add a decoy to one set at every spot of a grid, and see how two of its options fare.

    Args:
        options: One set, in the model's columns. It needs no set id and no chosen column.
        x, y: Two numeric attributes. On all the others, the decoy is a copy of the target.
        target, rival: Two labels from the item column.
        x_range, y_range: By default, the set's own range and one standard deviation of the
            training data either side, but no further than that data went.
        steps: How many spots lie along each axis.
    """
    if not 2 <= steps <= MOST_STEPS:
        raise SdaError(f"A decoy map takes 2 to {MOST_STEPS} steps along each axis, not {steps}.")
    menus = _one_set(model, options)
    xs, ys = _axis(model, menus, x, x_range, steps), _axis(model, menus, y, y_range, steps)
    return map_of(model, menus, x, y, target, rival, (xs, ys))


def map_of(
    model: ChoiceModel,
    menus: Menus,
    x: str,
    y: str,
    target: object,
    rival: object,
    axes: tuple[Floats, Floats] | None = None,
) -> DecoyMap:
    """`decoy_map`, of one set that is ready to edit. `axes` has the spots along x, and along y."""
    if x == y:
        raise SdaError(f'A decoy map needs two different attributes, and both are "{x}".')
    labels = menus.option.tolist()
    first, second = _pair(menus, cells.label(target), cells.label(rival))
    xs, ys = axes or (_axis(model, menus, name, None, STEPS) for name in (x, y))

    # One copy of the set for each spot, with the decoy last.
    crowded = menus.with_copies(np.array([first]), "decoy").repeated(len(xs) * len(ys))
    is_decoy = np.arange(len(crowded.table)) % (len(labels) + 1) == len(labels)
    for name, grid in zip((x, y), np.meshgrid(xs, ys), strict=True):
        crowded = edits.with_values(
            model, crowded, name, is_decoy, grid.ravel()[crowded.set_of_row]
        )
    after = model.log_probability(crowded).reshape(len(ys), len(xs), -1)
    before = model.log_probability(menus)
    unseen = extrapolation.unseen_options(model, crowded)[is_decoy]
    has_seen_data = model.record.sets > 0
    places = {"x": model.encoding.values(menus, x), "y": model.encoding.values(menus, y)}
    return DecoyMap(
        target=labels[first],
        rival=labels[second],
        x_title=model.roles.label(x),
        y_title=model.roles.label(y),
        xs=xs,
        ys=ys,
        options=pd.DataFrame(places).set_axis(labels)[~menus.is_none].dropna(),
        baseline=float(expit(before[first] - before[second])),
        pair_share=expit(after[..., first] - after[..., second]),
        target_alone=float(np.exp(before[first])),
        target_share=np.exp(after[..., first]),
        decoy_share=np.exp(after[..., -1]),
        beyond=unseen.reshape(len(ys), len(xs)) & has_seen_data,
        unseen_size=extrapolation.unseen_size(model, crowded) if has_seen_data else None,
    )


def _phrase(title: str, value: float) -> str:
    """`price ($)` -> `price is $400`, and `time (min)` -> `time is 90 min`."""
    name, unit = found.groups() if (found := _PLAIN_UNIT.fullmatch(title)) else (title, "")
    return (
        f"{name} is ${amount(value)}"
        if unit == "$"
        else f"{name} is {amount(value)} {unit}".strip()
    )


def _one_set(model: ChoiceModel, options: pd.DataFrame) -> Menus:
    roles = model.roles
    unnamed = {name: 1 for name in roles.set_id if name not in options}
    data = model.read(options.drop(columns=[roles.chosen], errors="ignore").assign(**unnamed))
    if len(data) != 1:
        raise SdaError(
            f"A decoy map is of one set, and this table has {counted(len(data), 'set')}."
        )
    return edits.editable(model, data)


def _pair(menus: Menus, target: str, rival: str) -> tuple[int, int]:
    labels = menus.option.tolist()
    for label in (target, rival):
        if label not in labels:
            raise SdaError(no_such("option", label, labels))
    if target == rival:
        raise SdaError(f'The target and the rival are both "{target}". Name two options.')
    if menus.is_none[labels.index(target)]:
        raise SdaError(f'"{target}" has no attributes for a decoy to copy. Name another target.')
    return labels.index(target), labels.index(rival)


def _axis(model: ChoiceModel, menus: Menus, name: str, span: Span | None, steps: int) -> Floats:
    known = edits.amount_named(model, name)
    if span is None:
        span = _neighbourhood(
            known, cells.numbers(model.encoding.values(menus, name))[~menus.is_none]
        )
    if not (np.isfinite(span).all() and span[0] < span[1]):
        raise SdaError(f'The range of "{name}" must rise, and it runs from {span[0]} to {span[1]}.')
    return np.linspace(*span, steps)


def _neighbourhood(known: Amount, own: Floats) -> Span:
    """The whole training range would put the best spot on some outlier, far from this set."""
    own = own[~np.isnan(own)]
    low, high = (own.min(), own.max()) if len(own) else (known.mean, known.mean)
    below, above = max(low - known.scale, known.low), min(high + known.scale, known.high)
    return min(low, below), max(high, above)
