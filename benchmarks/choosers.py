"""Simulated choosers with and without context effects, written in NumPy alone.

Everyone makes ten choices from sets of three to five options with four attributes.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import log_softmax

import sda_core as sda
from sda_core.choices.values.cells import Floats

ATTRIBUTES, MOST_OPTIONS, CHOICES_EACH = 4, 5, 10
# [sets, options, attributes] of part-worths, NaN where there is no option -> [sets, options]
Rule = Callable[[Floats, np.random.Generator], Floats]


def _linear(f: Floats, _: np.random.Generator) -> Floats:
    return np.asarray(f.sum(axis=2))


def _curved(f: Floats, _: np.random.Generator) -> Floats:
    a, b, c, d = f.transpose(2, 0, 1)
    return np.asarray(2 * np.tanh(a) - np.exp(-0.7 * b) + c - 0.4 * c**2 + d + 0.5 * a * d)


def _by_person(f: Floats, tastes: Floats) -> Floats:
    return np.asarray((f * tastes.repeat(CHOICES_EACH, axis=0)[:, None]).sum(axis=2))


def _normal_tastes(f: Floats, random: np.random.Generator) -> Floats:
    return _by_person(f, random.normal(1.3, 1.0, (len(f) // CHOICES_EACH, ATTRIBUTES)))


def _two_segments(f: Floats, random: np.random.Generator) -> Floats:
    segments = np.array([[2.5, 0.2, 2.0, 0.5], [0.2, 2.5, 0.5, 2.0]])
    return _by_person(f, segments[random.integers(2, size=len(f) // CHOICES_EACH)])


def _consistent(f: Floats, random: np.random.Generator) -> Floats:
    return 30 * _linear(f, random)


def _lexicographic(f: Floats, random: np.random.Generator) -> Floats:
    """Each person ranks the attributes, and looks at the next only where the first is level."""
    ranks = random.random((len(f) // CHOICES_EACH, ATTRIBUTES)).argsort(axis=1)
    return _by_person(f.round(), np.asarray(10 ** (1 + ranks), dtype=float))


def _some_follow_one(f: Floats, random: np.random.Generator) -> Floats:
    """Three in ten always take the best on one attribute, as if it were the cheapest."""
    follows = random.random((len(f) // CHOICES_EACH, 1)) < 0.3
    return _by_person(f, np.where(follows, [1e3, 0, 0, 0], 1.0))


def _first_is_favoured(f: Floats, random: np.random.Generator) -> Floats:
    return np.asarray(_linear(f, random) + 1.2 * (np.arange(MOST_OPTIONS) == 0))


def _pooled(f: Floats) -> tuple[Floats, Floats, Floats]:
    low, mean, high = (
        pool(f, axis=1, keepdims=True) for pool in (np.nanmin, np.nanmean, np.nanmax)
    )
    return low, mean, high


def _range_weights(f: Floats, _: np.random.Generator) -> Floats:
    low, _mean, high = _pooled(f)
    return np.asarray((f * (high - low) / (high - low).mean(axis=2, keepdims=True)).sum(axis=2))


def _loss_aversion(f: Floats, _: np.random.Generator) -> Floats:
    low, _mean, high = _pooled(f)
    return np.asarray(2 * np.minimum(f - (low + high) / 2, 0).sum(axis=2))


def _concavity(f: Floats, _: np.random.Generator) -> Floats:
    return np.asarray(1.5 * ((f - _pooled(f)[0]) ** 0.3).sum(axis=2))


def _section_a2(f: Floats, _: np.random.Generator) -> Floats:
    """On two hidden dimensions, each the sum of two attributes."""
    values = f[:, :, :2] + f[:, :, 2:]
    low, mean, high = _pooled(values)
    felt, roots = np.tanh(values - mean), np.sqrt(high - low)
    weights = 2 * roots / roots.sum(axis=2, keepdims=True)
    return np.asarray((weights * np.where(felt > 0, felt, 2.25 * felt)).sum(axis=2))


def _leads(f: Floats) -> Floats:
    """[sets, options, rivals, attributes]"""
    return f[:, :, None] - f[:, None]


def _regret(f: Floats, _: np.random.Generator) -> Floats:
    """Chorus (2010): regret for every rival that is better on an attribute."""
    regret = np.log1p(np.exp(-2 * _leads(f)))
    return np.asarray(-np.nansum(regret, axis=(2, 3)) / 4)


def _by_sampling(f: Floats, _: np.random.Generator) -> Floats:
    """Stewart, Chater and Brown (2006): an amount is worth its rank among those on offer."""
    rivals = (~np.isnan(f[:, :, :1])).sum(axis=1) - 1
    return np.asarray(1.8 * (_leads(f) > 0).sum(axis=(2, 3)) / rivals)


def _extremeness_aversion(f: Floats, _: np.random.Generator) -> Floats:
    """The further an option is from the set's centre, the less it is liked."""
    return np.asarray(f.sum(axis=2) - np.linalg.norm(f - _pooled(f)[1], axis=2))


def _crowding(f: Floats, _: np.random.Generator) -> Floats:
    """Options lose by having near neighbours, whether those are better or worse."""
    nearness = np.exp(-np.linalg.norm(_leads(f), axis=3))
    return np.asarray(f.sum(axis=2) - 2 * np.nansum(nearness, axis=2))


WITHOUT_CONTEXT: dict[str, Rule] = {
    "linear": _linear,
    "curved": _curved,
    "normal tastes": _normal_tastes,
    "two segments": _two_segments,
    "consistent": _consistent,
    "lexicographic": _lexicographic,
    "some follow one": _some_follow_one,
    "first favoured": _first_is_favoured,
    # These two have a reference of their own, which the data names. Neither is averse to losses.
    "idle reference": _curved,
    "status quo liked": _first_is_favoured,
}
WITH_CONTEXT: dict[str, Rule] = {
    "range weights": _range_weights,
    "loss aversion": _loss_aversion,
    "concavity": _concavity,
    "section A.2": _section_a2,
    # The personal model has no terms for these.
    "regret": _regret,
    "by sampling": _by_sampling,
    "extremeness": _extremeness_aversion,
    "crowding": _crowding,
}


def simulate(kind: str, sets: int, seed: int, worth: float = 0.0) -> sda.ChoiceData:
    """A context rule is mixed in until the best logit falls `worth` short of the truth."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(sets, MOST_OPTIONS, ATTRIBUTES))
    x = x * random.uniform(0.4, 1.2, (sets, 1, ATTRIBUTES)) + random.normal(0, 0.5, (sets, 1, 1))
    x[np.arange(MOST_OPTIONS) >= random.integers(3, MOST_OPTIONS + 1, (sets, 1))] = np.nan
    if kind == "first favoured":
        # It is also middling, so that its position could pass for a compromise effect.
        x[:, 0] = np.nanmean(x[:, 1:], axis=1)
    own = None
    if kind in ("idle reference", "status quo liked"):
        own = random.normal(size=(sets // CHOICES_EACH + 1, ATTRIBUTES)).repeat(CHOICES_EACH, 0)[
            :sets
        ]
        x += own[:, None] / 2
    if kind == "status quo liked":
        x[:, 0] = own
    f = x * random.uniform(0.5, 1.0, ATTRIBUTES) * random.choice([-1, 1], ATTRIBUTES)
    score = (WITHOUT_CONTEXT | WITH_CONTEXT)[kind](f, random)
    if kind in WITH_CONTEXT:
        plain, effect = f.sum(axis=2), score - f.sum(axis=2)
        score = plain + effect * brentq(
            lambda mix: _beyond_a_logit(f, plain + mix * effect) - worth, 0, 8, xtol=0.005
        )
    elif kind == "lexicographic":
        x = x * f.round() / f
    picks = np.nanargmax(score + random.gumbel(size=score.shape), axis=1)
    visit, option = np.nonzero(~np.isnan(score))
    table = pd.DataFrame(x[visit, option]).add_prefix("x")
    table = table.assign(
        visit=visit, option=option, person=visit // CHOICES_EACH, chosen=option == picks[visit]
    )
    features = list(table.columns[:ATTRIBUTES])
    references = {}
    if own is not None:
        references = {name: f"own {name}" for name in features}
        table[[*references.values()]] = own[visit]
        # Labels at random, so that no option's constant can stand for the status quo.
        table["option"] = (option + random.integers(MOST_OPTIONS, size=sets)[visit]) % MOST_OPTIONS
    return sda.read_choices(
        table,
        set_id="visit",
        item="option",
        chosen="chosen",
        person="person",
        attributes=features,
        references=references,
    )


def _beyond_a_logit(f: Floats, score: Floats) -> float:
    absent, f = np.isnan(score), np.nan_to_num(f)

    def logs(of: Floats) -> Floats:
        return np.asarray(log_softmax(np.where(absent, -1e3, of), axis=1))

    truth = np.exp(logs(score))

    def shortfall(slopes: Floats) -> tuple[float, Floats]:
        fitted = logs(f @ slopes)
        slope = np.einsum("so,soa->a", np.exp(fitted) - truth, f)
        return (truth * (logs(score) - fitted)).sum() / len(f), slope / len(f)

    return float(minimize(shortfall, np.ones(ATTRIBUTES), jac=True).fun)
