"""What each level or amount is worth, found by changing one real option among its real rivals.

An amount is moved only across the stretch in which it lies, and the stretches are added up. These
are accumulated local effects (Apley and Zhu 2020), which never ask about an option unlike any in
the data. They take in everything that the model has: options' own curves, interactions and context.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import numpy as np
import pandas as pd
import torch

from sda_core.analysis.dimensions.cards.probes import Sample, evenly
from sda_core.analysis.dimensions.draws import FEW_ROWS, MANY_ROWS, Draws, Figures, Measure
from sda_core.analysis.dimensions.trends import quantile
from sda_core.analysis.edits import Cell
from sda_core.choices.encoding.attributes import OTHER, Amount, Attribute
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.model.tensors import encode
from sda_core.scoring.scorer import Scorer

MOST_AMOUNTS = 6


@dataclass(frozen=True)
class Switch:
    """Each of these rows is given the cells `before`, and then those `after`."""

    rows: Ints
    before: dict[str, Cell]
    after: dict[str, Cell]


@dataclass(frozen=True)
class Plan:
    """How one attribute is measured.

    Attributes:
        points: Its amounts or levels. `base` is the place of the one that others are set against.
        paths: [points, switches]: the switches that lead from the base to each point.
        per_unit: [switches]: the weights that give an amount's mean slope over real options.
        usual: For a category, each amount that goes with the level: its median at each point.
    """

    attribute: Attribute
    points: list[Cell]
    base: int
    switches: list[Switch]
    paths: Floats
    per_unit: Floats | None = None
    usual: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Worth:
    """In log-odds: each of the plan's points against its base, and one more unit of an amount."""

    plan: Plan
    by_point: Figures
    slope: Figures | None


def worths(draws: Draws, sample: Sample, ties: Ties, price: str | None) -> dict[str, Worth]:
    """By column of the user's. One that never varies by itself is left out."""
    model, contested = draws.model, (sample.menus.sizes > 1)[sample.menus.set_of_row]
    plans = []
    for attribute in model.columns.attributes:
        column = sample.menus.table[attribute.name]
        free = ties.free_rows(attribute.name) & contested & (sample.row_weights > 0)
        free &= column.notna().to_numpy()
        if attribute.name == price and column.min() == 0 and column.nunique() > 2:
            # As in Market: a price of zero usually says that this price does not apply.
            free &= (column > 0).to_numpy()
        if isinstance(attribute, Amount) and not attribute.is_yes_or_no:
            plans.append(_along_amounts(attribute, sample, free))
        else:
            plans.append(_among_levels(attribute, sample, free, ties))
    switches = [switch for plan in plans if plan for switch in plan.switches]
    if not switches:
        return {}
    by_option = _effects(draws, sample, switches, MANY_ROWS)(draws.model.scorer)
    of_a_few = _effects(draws, sample, switches, FEW_ROWS)
    effects = draws.figures(lambda scorer: of_a_few(scorer).mean(axis=1), by_option.mean(axis=1))
    effects = effects.with_noise(by_option.std(axis=1) / math.sqrt(by_option.shape[1]))
    found, first = {}, 0
    for plan in filter(None, plans):
        own = effects[first : first + len(plan.switches)]
        first += len(plan.switches)
        slope = None if plan.per_unit is None else own.combined(plan.per_unit)
        found[plan.attribute.name] = Worth(plan, own.combined(plan.paths), slope)
    return found


def round_amounts(amounts: Floats, weights: Floats) -> Floats:
    """All of them if they are few. Otherwise round numbers that span the middle 90%."""
    distinct = np.unique(amounts)
    if len(distinct) <= MOST_AMOUNTS:
        return distinct
    low, median, high = quantile(amounts, np.array([0.05, 0.5, 0.95]), weights)
    if low == high:
        low, high = distinct[[0, -1]]
    is_skewed = 0 < 10 * low <= high and median - low < (high - low) / 4
    grids = _rising_by_factors(low, high) if is_skewed else _rising_by_steps(low, high)
    grid = next((grid for grid in grids if len(grid) <= MOST_AMOUNTS), distinct[:0])
    return grid if len(grid) > 1 else np.array([low, high])


def _rising_by_steps(low: float, high: float) -> Iterator[Floats]:
    for power in count(math.floor(math.log10((high - low) / MOST_AMOUNTS))):
        for step in (10.0**power, 2 * 10.0**power, 5 * 10.0**power):
            yield step * np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float)


def _rising_by_factors(low: float, high: float) -> Iterator[Floats]:
    tens = 10.0 ** np.arange(math.floor(math.log10(low)), math.log10(high) + 1)
    for grid in (np.outer(tens, [1, 2, 5]), np.outer(tens, [1, 3]), tens, tens[::2]):
        yield grid[(grid >= low) & (grid <= high)]


def _along_amounts(attribute: Amount, sample: Sample, free: Flags) -> Plan | None:
    name, rows = attribute.name, np.flatnonzero(free)
    amounts, weights = sample.menus.table[name].to_numpy()[rows], sample.row_weights[rows]
    points = round_amounts(amounts, weights)
    if len(points) < 2:
        return None
    switches, shares = [], []
    for low, high in pairwise(points):
        outside = np.abs(amounts - amounts.clip(low, high))
        switches.append(Switch(rows[outside == outside.min()], {name: low}, {name: high}))
        shares.append(weights[outside == outside.min()].sum())
    base = int(np.abs(points - quantile(amounts, 0.5, weights)).argmin())
    from_lowest = np.tri(len(points), len(switches), -1)
    per_unit = np.array(shares) / sum(shares) / np.diff(points)
    paths = from_lowest - from_lowest[base]
    return Plan(attribute, points.tolist(), base, switches, paths, per_unit)


def _among_levels(attribute: Attribute, sample: Sample, free: Flags, ties: Ties) -> Plan | None:
    name, table = attribute.name, sample.menus.table
    known: list[Cell] = [0.0, 1.0] if isinstance(attribute, Amount) else [*attribute.levels]
    rows = {level: free & (table[name] == level).to_numpy() for level in known if level != OTHER}
    levels = [level for level in rows if rows[level].any()]
    if len(levels) < 2:
        return None
    tied = [tie.amount for tie in ties.inseparable if tie.attribute == name]
    usual = {other: [_median(table[other][rows[level]]) for level in levels] for other in tied}
    usual = {other: own for other, own in usual.items() if np.isfinite(own).all()}
    cells = [
        {name: level} | {other: own[place] for other, own in usual.items()}
        for place, level in enumerate(levels)
    ]
    switches = [
        Switch(np.flatnonzero(rows[levels[0]] | rows[level]), cells[0], after)
        for level, after in zip(levels[1:], cells[1:], strict=True)
    ]
    return Plan(attribute, levels, 0, switches, np.eye(len(levels))[:, 1:], usual=usual)


def _median(amounts: pd.Series) -> float:
    return float(amounts.quantile(0.5, interpolation="lower"))


def _effects(draws: Draws, sample: Sample, switches: list[Switch], rows: int) -> Measure:
    """[switches, a sample of their options]: the change in that option's log-odds."""
    each, weights = sample.sets_within(rows, 2 * len(switches)), sample.row_weights
    picked = np.array([evenly(own.rows, weights[own.rows], each) for own in switches])
    picked = picked.repeat(2, axis=0).ravel()
    menus, origin = sample.copies(sample.menus.set_of_row[picked])
    is_switched = origin == picked[menus.set_of_row]
    columns = {name: own.to_numpy(copy=True) for name, own in menus.table.items()}
    edits = [cells for switch in switches for cells in (switch.before, switch.after)]
    for cells, places in zip(edits, np.flatnonzero(is_switched).reshape(-1, each), strict=True):
        for name, cell in cells.items():
            columns[name][places] = cell
    edited = replace(menus, table=pd.DataFrame(columns))
    batch, starts = encode(edited, draws.model.encoding), menus.first_rows

    def measure(scorer: Scorer) -> Floats:
        logs = torch.cat([scorer.log_probability(piece) for piece in batch.pieces()]).numpy()
        rivals = np.logaddexp.reduceat(np.where(is_switched, -np.inf, logs), starts)
        log_odds = (logs[is_switched] - rivals).reshape(-1, 2, each)
        return np.asarray(log_odds[:, 1] - log_odds[:, 0])

    return measure
