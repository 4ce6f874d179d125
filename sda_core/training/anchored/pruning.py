"""Dropping, merging, ordering and rescaling the dimensions of an anchored model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch

State = dict[str, Tensor]
_SHARED = (
    "value.warps",
    "weight.log_floor",
    "weight.log_total_power",
    "opt_out.constant",
    "opt_out.by_context",
    "opt_out.log_dissimilarity",
)
_DIMENSION_BY_DIMENSION = ("weight.by_range", "weight.by_level")
_VALUES = ("value.slopes", "value.bends")
_CURVATURE = "curve.log_curvature"


def select(state: State, kept: list[int]) -> State:
    """The entries of some dimensions, in a new order."""
    chosen = {name: t if name in _SHARED else t[..., kept] for name, t in state.items()}
    return chosen | {name: chosen[name][kept] for name in _DIMENSION_BY_DIMENSION}


def rebuilt(scorer: Aggregator, state: State) -> Aggregator:
    slopes = state["value.slopes"]
    # Making parts draws random numbers, which must not depend on how many are tried.
    with torch.random.fork_rng(devices=[]):
        result = type(scorer)(scorer.spec, replace(scorer.shape, dimensions=slopes.shape[1]))
    result.to(slopes).load_state_dict(state)
    return result


@dataclass(frozen=True)
class Smaller:
    """A model without a dimension that had this `share` of the influence.

    `correlation` is between the lost dimension and the one that it joined.
    """

    kept: list[int]
    scorer: Aggregator
    share: float
    correlation: float = 0.0


@torch.no_grad()
def one_smaller(scorer: Aggregator, batch: Batch) -> Iterator[Smaller]:
    """Each way to lose a dimension: drop it, or fold its values into a stronger one."""
    terms = scorer(batch)
    # Only differences within sets matter. Both are [rows, dimensions].
    value, contribution = (
        batch.sets.among_real(terms.value),
        batch.sets.among_real(terms.contribution),
    )
    influence, size = contribution.norm(dim=0), value.norm(dim=0).clamp(min=1e-6)
    # The least-squares slope of each contribution on its value.
    slope = (contribution * value).sum(dim=0) / size**2
    correlation = (value / size).T @ (value / size)
    state = scorer.state_dict()
    for lost in range(len(slope)):
        kept = [other for other in range(len(slope)) if other != lost]
        share = float(influence[lost] / influence.sum().clamp(min=1e-12))
        dropped = rebuilt(scorer, select(state, kept))
        # The lost dimension had a say in the others' weights. Their values make up for that.
        drift = (terms.weight[:, kept].log() - dropped(batch).weight.log()).mean(dim=0).exp()
        yield Smaller(kept, rebuilt(scorer, _stretched(select(state, kept), drift)), share)
        for host in kept:
            if influence[host] > influence[lost] and slope[host] > 0:
                ratio = slope[lost] / slope[host]
                growth = (value[:, host] + ratio * value[:, lost]).norm() / size[host]
                merged = select(_merged(state, lost, host, ratio, growth), kept)
                smaller = rebuilt(scorer, _stretched(merged, drift))
                yield Smaller(kept, smaller, share, float(correlation[host, lost]))


def _merged(state: State, lost: int, host: int, ratio: Tensor, growth: Tensor) -> State:
    """The host's values gain `ratio` times the other's. Its curve bends where it did before."""
    changed = {name: state[name].clone() for name in (*_VALUES, _CURVATURE)}
    for name in _VALUES:
        changed[name][:, host] += ratio * changed[name][:, lost]
    changed[_CURVATURE][host] -= growth.clamp(min=1).log()
    return state | changed


@torch.no_grad()
def standardised(scorer: Aggregator, batch: Batch) -> Aggregator:
    """The same model, in order of influence, with values that have a standard deviation of 1."""
    values, contributions = [], []
    for piece in batch.pieces():
        terms = scorer(piece)
        values.append(terms.value if piece.sets.real is None else terms.value[piece.sets.real])
        contributions.append(piece.sets.among_real(terms.contribution))
    unit = torch.cat(values).std(dim=0, correction=0).clamp(min=1e-9)
    state = _stretched(scorer.state_dict(), 1 / unit)
    state["weight.unit"] = state["weight.unit"] * unit
    order = torch.cat(contributions).square().sum(dim=0).argsort(descending=True, stable=True)
    return rebuilt(scorer, select(state, order.tolist()))


def _stretched(state: State, factor: Tensor) -> State:
    """Each dimension's values times a factor, with its curve stretched to match."""
    values = {name: state[name] * factor for name in _VALUES}
    return state | values | {_CURVATURE: state[_CURVATURE] - factor.log()}
