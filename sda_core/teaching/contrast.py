"""How much A's share against B differs between two menus, when people choose more than once."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from sda_core.choices.values.cells import Floats

LEVEL = 0.05


@dataclass(frozen=True)
class Contrast:
    """A's share against B on each menu, and a 95% interval for the second less the first."""

    first: float
    second: float
    low: float
    high: float
    p_value: float

    @property
    def change(self) -> float:
        return self.second - self.first

    @property
    def points(self) -> int:
        return points_between(self.first, self.second)

    @property
    def beyond_chance(self) -> bool:
        return self.p_value < LEVEL


def contrast(picks: Floats) -> Contrast | None:
    """From counts of [people, products, the two menus, A and B]. None if nothing can be compared.

    Menus are compared within each product, and pooled with Mantel and Haenszel's weights. The
    interval adds one pick of A and one of B to each menu (Agresti and Caffo 2000), which keeps it
    honest in a small class. Its variance is the larger of two: that of independent picks, and
    the jackknife's over people, which allows for one person's picks being alike.
    """
    picks = picks[:, (picks.sum(axis=(0, 3)) > 0).all(axis=1)]
    picks = picks[picks.any(axis=(1, 2, 3))]
    people, products = picks.shape[:2]
    if people < 2:
        return None
    first, second = _pooled_shares(picks.sum(axis=0)).tolist()
    padded = picks.sum(axis=0) + 1 / products
    jackknife = (people - 1) * _change(padded - picks).var()
    error = float(np.sqrt(max(jackknife, independent_variance(padded))))
    centre, reach = float(_change(padded)), error * float(stats.t.isf(LEVEL / 2, people - 1))
    p_value = float(2 * stats.t.sf(abs(centre) / error, people - 1))
    return Contrast(first, second, max(-1, centre - reach), min(1, centre + reach), p_value)


def independent_variance(totals: Floats) -> float:
    """Of the change, from counts of [products, menus, A and B]."""
    shares, sizes = _pooled_shares(totals), totals.sum(axis=2)
    return float((_weights(totals)[:, None] ** 2 * shares * (1 - shares) / sizes).sum())


def points_between(first: float, second: float) -> int:
    """Between the shares as they are printed, so that a reader's subtraction agrees."""
    return round(100 * second) - round(100 * first)


def p_words(p_value: float) -> str:
    return "p under 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def _weights(totals: Floats) -> Floats:
    sizes = totals.sum(axis=-1)
    precision = sizes.prod(axis=-1) / sizes.sum(axis=-1)
    weights: Floats = precision / precision.sum(axis=-1, keepdims=True)
    return weights


def _pooled_shares(totals: Floats) -> Floats:
    """[..., products, menus, A and B] -> [..., menus]"""
    shares = totals[..., 0] / totals.sum(axis=-1)
    pooled: Floats = (_weights(totals)[..., None] * shares).sum(axis=-2)
    return pooled


def _change(totals: Floats) -> Floats:
    shares = _pooled_shares(totals)
    return shares[..., 1] - shares[..., 0]
