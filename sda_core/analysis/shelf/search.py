"""Finding the best line-ups: by trying them all, or by differential evolution and a climb."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy.optimize import Bounds, differential_evolution

from sda_core.analysis.shelf.levers import TO_EXTRAPOLATE
from sda_core.analysis.shelf.simulator import Simulator
from sda_core.analysis.shelf.space import OFF, SIZE, UNSEEN, Candidates, Space
from sda_core.choices.values.cells import Floats, Ints
from sda_core.errors import SdaError
from sda_core.wording import counted, joined, no_such

Method = Literal["auto", "exhaustive", "evolution"]
Progress = Callable[[float], object]
Hashes = NDArray[np.uint64]

# In the units of `Simulator.work`: all that "auto" spends on trying everything, and on one batch.
AFFORDABLE, BATCH = 3e7, 4e5
ALWAYS_AFFORDABLE, MOST_FOR_AUTO, MOST_EXHAUSTIVE = 5_000, 1_000_000, 20_000_000
POPULATION, GENERATIONS, CLIMBERS, MOST_STEPS, MOST_NEIGHBOURS = 200, 150, 3, 50, 5_000
KEPT, FINALISTS, RECHECKED_AT_ONCE = 1_000, 32, 16
# A condensed crowd's share may be this far out, so line-ups that near a least share are rechecked.
SHARE_SLACK = 0.03
# Ranks every line-up that breaks a rule below every line-up that does not.
PENALTY = 1e18


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best line-ups that were found, from the best down, as `Space.candidates` takes them.

    Attributes:
        values: The objective for each.
        scored: How many line-ups were looked at. Evolution may look at one more than once.
        rechecked: If a condensed crowd scored them, how many were then put to everyone.
        excluded: How many of them broke each rule.
    """

    versions: Ints
    values: Floats
    is_exhaustive: bool
    scored: int
    rechecked: int
    excluded: Counter[str]


def search(
    space: Space,
    method: Method = "auto",
    seed: int = 0,
    on_progress: Progress = lambda _: None,
    fixed: pd.DataFrame | None = None,
) -> Ranking:
    """With `fixed` products, every line-up is judged against them, as `Simulator` says."""
    if method not in get_args(Method):
        raise SdaError(no_such("method", method, get_args(Method)))
    if method == "exhaustive" and space.size > MOST_EXHAUSTIVE:
        raise SdaError(
            f"There are {written(space.size)} line-ups, and at most {MOST_EXHAUSTIVE:,} can be"
            ' tried one by one. Give fewer values, or leave the method at "auto".'
        )
    shelf = space.shelf
    exact = Simulator(shelf.model, shelf.choosers, fixed=fixed)
    judge = _Judge(space, replace(exact, quick=space.size * len(space.names) * exact.work > BATCH))
    affordable = np.clip(AFFORDABLE / judge.work, ALWAYS_AFFORDABLE, MOST_FOR_AUTO)
    is_exhaustive = method == "exhaustive" or space.size <= (affordable if method == "auto" else 1)
    share = 0.9 if judge.simulator.is_condensed else 1.0
    on_progress(0.0)
    if is_exhaustive:
        _try_all(judge, lambda done: on_progress(share * done))
    else:
        _evolve(judge, seed, lambda done: on_progress(0.8 * share * done))
        _climb(judge, seed, lambda done: on_progress(share * (0.8 + 0.2 * done)))
    final = judge
    if judge.simulator.is_condensed:
        final = _Judge(space, exact)
        _recheck(judge, final, lambda done: on_progress(share + (1 - share) * done))
    allowed = np.flatnonzero(final.shortfall <= 0)[:FINALISTS]
    if not len(allowed):
        raise SdaError(_impossible(judge, is_exhaustive))
    on_progress(1.0)
    rechecked = final.scored if final is not judge else 0
    return Ranking(
        final.versions[allowed],
        final.values[allowed],
        is_exhaustive,
        judge.scored,
        rechecked,
        judge.excluded,
    )


def written(size: int) -> str:
    digits = len(str(size)) - 1
    return f"{size:,}" if digits < 15 else f"over 10^{digits}"


class _Judge:
    """Scores line-ups, and keeps the best of them in order, with their values and shortfalls."""

    def __init__(self, space: Space, simulator: Simulator) -> None:
        self.space, self.simulator = space, simulator
        self.work = len(space.names) * simulator.work
        self.versions = np.empty((0, len(space.own)), dtype=np.int64)
        self.values, self.shortfall = np.empty(0), np.empty(0)
        self.identities, self.changed = np.empty(0, dtype=np.uint64), np.empty(0, dtype=np.intp)
        self.scored, self.least_shortfall = 0, np.inf
        self.excluded: Counter[str] = Counter()

    @property
    def batch(self) -> int:
        return int(np.clip(BATCH / self.work, 16, 20_000))

    def __call__(self, versions: Ints) -> Floats:
        """The objective or, far below any objective, how nearly a line-up keeps the rules."""
        found = self.space.candidates(versions)
        self.scored += len(versions)
        self.excluded.update({rule: int((own > 0).sum()) for rule, own in found.broken.items()})
        broken = np.sum([*found.broken.values()], axis=0)
        fitness: Floats = -PENALTY * (1 + broken)
        if (legal := broken == 0).any():
            line_ups = found.line_ups[legal]
            shares = self.simulator.shares(line_ups)
            values = replace(found, per_sale=found.per_sale[legal]).values(shares)
            shortfall = self.space.shortfall(shares, line_ups)
            fitness[legal] = np.where(shortfall > 0, -PENALTY * shortfall - PENALTY / 1e3, values)
            self.least_shortfall = min(self.least_shortfall, shortfall.min())
            changed = (found.designs != self.space.designs_today).sum(axis=1)
            identities = self._identities(found)
            self._keep(versions[legal], values, shortfall, identities[legal], changed[legal])
        return fitness

    def _identities(self, candidates: Candidates) -> Hashes:
        """The same for line-ups that offer the same products, under whichever names.

        A condensed crowd cannot be trusted to rank those whose costs differ, so they stay apart.
        """
        by_product = candidates.designs.view(np.uint64)
        if self.simulator.is_condensed:
            per_sale = np.where(by_product, candidates.per_sale, 0.0)
            by_product = by_product ^ hash_array(per_sale.ravel()).reshape(per_sale.shape)
        identities: Hashes = hash_array(by_product.ravel()).reshape(by_product.shape).sum(axis=1)
        return identities

    def _keep(
        self, versions: Ints, values: Floats, shortfall: Floats, identities: Hashes, changed: Ints
    ) -> None:
        versions = np.concatenate([self.versions, versions])
        values, shortfall = np.r_[self.values, values], np.r_[self.shortfall, shortfall]
        identities, changed = np.r_[self.identities, identities], np.r_[self.changed, changed]
        # Of equals, the one with the fewest products comes first, and then the least changed.
        rounded = np.round(values / (np.abs(values).max() or 1), 10)
        order = np.lexsort((changed, (versions != OFF).sum(axis=1), -rounded))
        # Those that clearly reach the least share, just reach it and just miss it are kept apart.
        bands = np.digitize(shortfall, [-SHARE_SLACK, 0, SHARE_SLACK], right=True)
        alike = pd.DataFrame({"identity": identities, "band": bands.clip(min=1)})
        order = order[~alike.iloc[order].duplicated().to_numpy()]
        place = pd.Series(order).groupby(bands[order]).cumcount().to_numpy()
        order = order[(bands[order] < 3) & (place < KEPT)]
        self.versions, self.values = versions[order], values[order]
        self.shortfall, self.identities = shortfall[order], identities[order]
        self.changed = changed[order]


def _try_all(judge: _Judge, on_progress: Progress) -> None:
    levers, size = judge.space.levers, judge.space.size
    shape = [own.versions + own.is_optional for own in levers]
    for start in range(0, size, judge.batch):
        numbers = np.arange(start, min(start + judge.batch, size))
        versions = np.column_stack(np.unravel_index(numbers, shape))
        judge(versions - [own.is_optional for own in levers])
        on_progress((numbers[-1] + 1) / size)


def _evolve(judge: _Judge, seed: int, on_progress: Progress) -> None:
    """A gene is a place among one attribute's values, or says whether a product is there."""
    levers = judge.space.levers
    by_product = [own.counts + ([2] if own.is_optional else []) for own in levers]
    counts, ends = np.concatenate(by_product), np.cumsum([len(own) for own in by_product])

    generations, generation = min(GENERATIONS, 1 + judge.space.size // POPULATION), count()

    def loss(population: Floats) -> Floats:
        on_progress(next(generation) / (generations + 1))
        genes = np.split(population.T.round().astype(np.int64), ends[:-1], axis=1)
        versions = []
        for own, places in zip(levers, genes, strict=True):
            version = own.version(places[:, : len(own.counts)])
            versions.append(np.where(places[:, -1], version, OFF) if own.is_optional else version)
        distinct, place = np.unique(np.column_stack(versions), axis=0, return_inverse=True)
        return -judge(distinct)[place]

    random = np.random.default_rng(seed)
    try:
        differential_evolution(
            loss,  # type: ignore[arg-type]
            Bounds(0, counts - 1),
            strategy="randtobest1bin",
            maxiter=generations,
            init=random.uniform(-0.5, counts - 0.5, (POPULATION, len(counts))),
            integrality=np.ones(len(counts), dtype=bool),
            vectorized=True,
            updating="deferred",
            tol=0,
            polish=False,
            rng=random,
        )
    except RuntimeError as error:
        # SciPy wraps any ValueError, and so a message that is meant for the user.
        raise error.__cause__ or error from None


def _climb(judge: _Judge, seed: int, on_progress: Progress) -> None:
    """From the best few, move to the best neighbour until none is better."""
    random, starts = np.random.default_rng(seed), judge.versions[judge.shortfall <= 0][:CLIMBERS]
    for number, here in enumerate(starts):
        for _ in range(MOST_STEPS):
            on_progress(number / len(starts))
            near = np.array([*_neighbours(judge.space, here)])
            near = np.vstack([here, random.permutation(near)[:MOST_NEIGHBOURS]])
            batches = np.split(near, range(judge.batch, len(near), judge.batch))
            fitness = np.concatenate([judge(batch) for batch in batches])
            if fitness.argmax() == 0:
                break
            here = near[fitness.argmax()]


def _neighbours(space: Space, here: Ints) -> Iterator[Ints]:
    """Line-ups in which one product is changed, or left off."""
    for number, levers in enumerate(space.levers):
        near = levers.near(max(0, int(here[number])), MOST_NEIGHBOURS // len(here))
        for version in [*near, *([OFF] if levers.is_optional else [])]:
            yield np.where(np.arange(len(here)) == number, version, here)


def _recheck(rough: _Judge, exact: _Judge, on_progress: Progress) -> None:
    """Put the best to everyone, until the errors seen so far could lift no other to the top."""
    errors: list[float] = []
    for start in range(0, len(rough.versions), RECHECKED_AT_ONCE):
        on_progress(start / len(rough.versions))
        some = slice(start, start + RECHECKED_AT_ONCE)
        best = exact.values[exact.shortfall <= 0][:1]
        if len(best) and rough.values[start] + max(errors) + np.ptp(errors) <= best[0]:
            break
        values = exact(rough.versions[some])
        errors += (values - rough.values[some])[values > -PENALTY / 1e3].tolist()


def _impossible(judge: _Judge, is_exhaustive: bool) -> str:
    opening = "No line-up keeps every rule."
    if not is_exhaustive:
        opening = "The search found no line-up that keeps every rule."
    if np.isfinite(judge.least_shortfall):
        gap = max(judge.least_shortfall, 0.001) * 100
        return (
            f"{opening} The nearest falls {gap:.1f} points short of the least share. Lower it, or"
            " let more vary."
        )
    broken = [f"{times:,} {rule}" for rule, times in judge.excluded.most_common() if times]
    beyond = judge.excluded[UNSEEN] or judge.excluded[SIZE]
    remedy = TO_EXTRAPOLATE if beyond else "Drop a rule, or let more vary."
    return f"{opening} Of {counted(judge.scored, 'line-up')} tried, {joined(broken)}. {remedy}"
