"""The fitter for `mixed_mnl`: simulated maximum likelihood, with one taste for each person."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import OptimizeResult, minimize
from scipy.special import ndtri
from scipy.stats import qmc
from torch import Tensor

from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.scoring.baselines import Mixture
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.training.exact import solve
from sda_core.training.task import Task
from sda_core.training.terms import Design, Term, coefficients

DRAWS = 128
MOST_RANDOM_LEVELS = 6
GROUP_ROWS, MOST_STEPS = 2_000, 200
FIRST_DEVIATION = 0.3
# The fit ends when no parameter is further than this many standard errors from the optimum.
TOLERANCE = 0.01


@dataclass(frozen=True)
class Group:
    """Some people with the same number of rows, each person's being adjacent.

    A person's `weight` is the mean of their sets' weights. `shifts` is [people, random terms].
    """

    batch: Batch
    weight: Tensor
    shifts: Tensor


class Panel:
    """The simulated likelihood of each person's whole run of choices.

    Parameters are the means of all terms, then the deviations of the `random` ones. Everyone
    shares one quasi-random sequence, shifted at random for each person so that errors cancel.
    """

    def __init__(self, task: Task, batch: Batch, random: list[int]) -> None:
        self.random = random
        self.sequence = torch.from_numpy(qmc.Sobol(len(random), rng=task.seed).random(DRAWS).T)
        self.groups = list(_groups(task, batch, len(random)))
        self.weights = torch.cat([group.weight for group in self.groups])

    def at(self, parameters: Tensor) -> tuple[float, Tensor]:
        """The log-likelihood, and [people, parameters]: each person's share of its gradient."""
        logs, gradients = zip(*(self._of(group, parameters) for group in self.groups), strict=True)
        return float(self.weights @ torch.cat(logs)), self.weights[:, None] * torch.cat(gradients)

    def _of(self, group: Group, parameters: Tensor) -> tuple[Tensor, Tensor]:
        batch, people = group.batch, len(group.weight)
        means, deviations = parameters.split([batch.x.shape[1], len(self.random)])
        uniform = (self.sequence + group.shifts[:, :, None]).frac()
        draws = torch.special.ndtri(uniform.clamp(1e-6, 1 - 1e-6))
        x = batch.x.view(people, -1, len(means))
        varied = x[:, :, self.random]
        utility = torch.baddbmm((x @ means)[:, :, None], varied * deviations, draws)
        log_probability = batch.sets.log_softmax(utility.view(-1, DRAWS)).view_as(utility)
        picks = batch.picks.view(people, -1, 1)
        by_draw = (picks.mT @ log_probability).squeeze(1)
        counts = batch.sets.spread(batch.sets.sum(batch.picks)).view_as(picks)
        surprise = picks - counts * log_probability.exp_()
        # [people, terms, draws]: each draw's gradient, weighted by how well that draw fits.
        pulls = (x.mT @ surprise) * by_draw.softmax(dim=1)[:, None]
        gradient = torch.cat([pulls, pulls[:, self.random] * draws], dim=1).sum(dim=2)
        return by_draw.logsumexp(dim=1) - math.log(DRAWS), gradient


def fit_mixed(task: Task) -> Scorer:
    design = Design.of(task)
    random = [number for number, term in enumerate(design.terms) if _is_random(task, term)]
    if not random:
        raise SdaError("A mixed logit needs a feature for tastes to differ on. Name one in random.")
    plain, ridge = solve(task, design)
    panel = Panel(task, design.batch, random)
    start = torch.cat([plain.slopes, plain.slopes.new_full((len(random),), FIRST_DEVIATION)])
    best = _maximise(task, panel, start, ridge)
    task.log_likelihood, by_person = panel.at(best)
    if task.data.roles.person is None:
        by_person = by_person / panel.weights.sqrt()[:, None]

    means, deviations = best.split([len(design.terms), len(random)])
    spreads = [replace(design.terms[n], name=f"sd of {design.terms[n].name}") for n in random]
    task.coefficients += coefficients(
        design.terms + spreads,
        torch.cat([means, deviations.abs()]),
        _information(panel, best, ridge),
        [by_person],
    )
    return _scorer(task, design, random, means, deviations.abs())


def _is_random(task: Task, term: Term) -> bool:
    attribute = term.attribute
    if attribute is None or term.name.startswith(f"{attribute.name} is missing"):
        return False
    if task.spec.random:
        return attribute.name in task.spec.random
    few_levels = isinstance(attribute, Amount) or len(attribute.levels) <= MOST_RANDOM_LEVELS
    return few_levels and attribute in task.encoding.attributes


def _groups(task: Task, batch: Batch, random: int) -> Iterator[Group]:
    data = task.data
    # Without a person column, the copies of a counted set are different people.
    person = data.person_of_set if data.roles.person else np.arange(len(data))
    rows = np.bincount(person, data.sizes)
    weight = np.bincount(person, data.weights) / np.bincount(person)
    order = np.lexsort((person, rows[person]))
    order = order[weight[person[order]] > 0]
    for same in np.split(order, np.flatnonzero(np.diff(rows[person[order]])) + 1):
        people, place = np.unique(person[same], return_inverse=True)
        at_once = max(1, GROUP_ROWS // int(rows[people[0]]))
        for sets in np.split(same, np.flatnonzero(np.diff(place // at_once)) + 1):
            own = batch.take(torch.from_numpy(sets))
            picks = own.picks / own.sets.spread(torch.from_numpy(weight[person[sets]]))
            weights = torch.from_numpy(weight[np.unique(person[sets])])
            shifts = torch.rand(len(weights), random, dtype=torch.float64)
            yield Group(replace(own, x=own.x.contiguous(), picks=picks), weights, shifts)


def _maximise(task: Task, panel: Panel, start: Tensor, ridge: float) -> Tensor:
    """BFGS, in coordinates where the likelihood starts out about as steep in every direction."""
    _, by_person = panel.at(start)
    outer = by_person.T @ (by_person / panel.weights[:, None]) + torch.eye(len(start))
    stretch = torch.linalg.cholesky(torch.linalg.inv(outer))
    choices = float(task.exact.picks.sum())

    def loss(at: Floats) -> tuple[float, Floats]:
        parameters = start + stretch @ torch.from_numpy(at)
        height, by_person = panel.at(parameters)
        slope = ridge * parameters - by_person.sum(dim=0)
        return ridge * float(parameters @ parameters) / 2 - height, (slope @ stretch).numpy()

    def stepped(intermediate_result: OptimizeResult) -> None:
        task.report_step(float(intermediate_result.fun) / choices)

    options = {"maxiter": MOST_STEPS, "gtol": TOLERANCE, "maxcor": 50, "ftol": 1e-10}
    best = minimize(  # type: ignore[call-overload]
        loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", callback=stepped, options=options
    )
    found: Tensor = start + stretch.mv(torch.from_numpy(best.x))
    return found


def _information(panel: Panel, best: Tensor, ridge: float, step: float = 1e-5) -> Tensor:
    """Minus the Hessian, by differences of the exact gradient."""
    identity = torch.eye(len(best), dtype=best.dtype)
    slopes = torch.stack([panel.at(at)[1].sum(dim=0) for at in (best, *best + step * identity)])
    information = (slopes[0] - slopes[1:]) / step
    return (information + information.T) / 2 + ridge * identity


def _scorer(
    task: Task, design: Design, random: list[int], means: Tensor, deviations: Tensor
) -> Mixture:
    scorer = Mixture(task.spec, task.shape()).double()
    half = ndtri(qmc.Sobol(len(random), rng=task.seed).random(Mixture.DRAWS // 2).T)
    draws = torch.zeros_like(scorer.draws)
    draws[[design.columns[number] for number in random]] = torch.from_numpy(np.c_[half, -half])
    spread = torch.zeros_like(means).index_copy(0, torch.tensor(random), deviations)
    state = {"means": design.widened(means), "deviations": design.widened(spread)}
    scorer.load_state_dict({name: state[name][:, None] for name in state} | {"draws": draws})
    return scorer
