"""The fitter for `mixed_mnl`: simulated maximum likelihood, with one taste for each person.

    likelihood of person n = mean over draws d of  the product over their sets of  P(pick | beta_nd)
    beta_nd = means + deviations * normal_nd

See Revelt and Train (1998). Parameters are all the terms' means, then the random ones' deviations.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.optimize import OptimizeResult, minimize
from torch import Tensor

from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.scoring import mixtures
from sda_core.scoring.baselines import Mixture
from sda_core.scoring.batch import Batch
from sda_core.scoring.design import origin_of, uncentred
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import Newton, SimulatedLikelihood
from sda_core.training.exact import solve
from sda_core.training.task import Fitted, Task
from sda_core.training.terms import (
    Design,
    Term,
    check_directions,
    count_clusters,
    estimates,
    placed,
)

MOST_RANDOM_LEVELS = 6
GROUP_ROWS = 2_000


@dataclass(frozen=True)
class Group:
    """Some people with the same number of rows, each person's being adjacent.

    A person's `weight` and `frequency` are means over their sets. `shifts` is [people, random].
    """

    batch: Batch
    weight: Tensor
    frequency: Tensor
    shifts: Tensor


class Panel:
    """Everyone shares one quasi-random sequence, shifted for each person so that errors cancel."""

    def __init__(self, task: Task, design: Design, random: list[int], draws: int) -> None:
        self.random = random
        self.origin = origin_of(design.shape)[design.columns][random]
        self.sequence = mixtures.uniform_draws(len(random), draws, task.settings.seed)
        self.groups = list(_groups(task, design.batch, len(random)))
        self.weights = torch.cat([group.weight for group in self.groups])
        self.frequencies = torch.cat([group.frequency for group in self.groups])

    def at(self, parameters: Tensor) -> tuple[float, Tensor]:
        """The log-likelihood, and [people, parameters]: each person's share of its gradient."""
        total = 0.0
        gradients: list[Tensor] = []
        for group in self.groups:
            # With a copy of the parameters for each person, one pass gives each one's gradient.
            copies = parameters.repeat(len(group.weight), 1).requires_grad_()
            log_likelihood = group.weight @ self._by_person(group, copies)
            gradients += torch.autograd.grad(log_likelihood, copies)
            total += float(log_likelihood.detach())
        return total, torch.cat(gradients)

    def _by_person(self, group: Group, parameters: Tensor) -> Tensor:
        batch, terms = group.batch, group.batch.x.shape[1]
        # [people, terms or random terms, 1 or draws]
        means, deviations = parameters[:, :, None].split([terms, len(self.random)], dim=1)
        normal = mixtures.shifted_normal(self.sequence, group.shifts)
        x = batch.x.view(len(parameters), -1, terms)
        whole = uncentred(batch.x[:, self.random], batch.sets, self.origin)
        utilities = x @ means + (whole.view(*x.shape[:2], -1) * deviations.mT) @ normal
        return mixtures.panel_log_likelihood(
            batch.sets, utilities.flatten(0, 1), batch.picks, batch.person
        )


def fit_mixed(task: Task, solver: SimulatedLikelihood) -> Fitted:
    design = Design.of(task)
    random = [number for number, term in enumerate(design.terms) if _is_random(task, term)]
    if not random:
        raise SdaError(
            "A mixed logit needs an attribute for tastes to differ on. Name one in random."
        )
    plain = solve(design, Newton(), partial(task.history.report_step, typical=100))
    panel = Panel(task, design, random, solver.draws)
    initial = torch.cat([plain.slopes, plain.slopes.new_full((len(random),), solver.initial_sd)])
    best, converged = _maximise(task, solver, panel, initial, plain.ridge)
    log_likelihood, by_person = panel.at(best)
    if task.data.roles.person is None:
        by_person = by_person / panel.frequencies.sqrt()[:, None]
    information = _information(panel, best, plain.ridge)

    # A deviation's sign means nothing, so each is reported as positive.
    signs = torch.ones_like(best)
    signs[len(design.terms) :] = torch.ones(()).copysign(best[len(design.terms) :])
    spreads = [replace(design.terms[n], name=f"sd of {design.terms[n].name}") for n in random]
    found = estimates(
        design.terms + spreads,
        signs * best,
        signs.outer(signs) * information,
        [signs * by_person],
        count_clusters(task.data),
    )
    # The scorer holds a mean for every column of the design, then a deviation for every column.
    width = design.shape.terms
    columns = design.columns + [width + design.columns[number] for number in random]
    found = replace(found, covariance=placed(found.covariance, columns, 2 * width))
    means, deviations = (signs * best).split([len(design.terms), len(random)])
    check_directions(task, design.terms, means)
    scorer = _scorer(task, design, random, means, deviations)
    return Fitted(scorer, converged, log_likelihood, len(best), found)


def _is_random(task: Task, term: Term) -> bool:
    attribute = term.attribute
    if attribute is None or term.name.startswith(f"{attribute.name} is missing"):
        return False
    if task.spec.random:
        return attribute.name in task.spec.random
    few_levels = isinstance(attribute, Amount) or len(attribute.levels) <= MOST_RANDOM_LEVELS
    return few_levels and attribute in task.encoding.attributes


def _groups(task: Task, batch: Batch, random: int) -> Iterator[Group]:
    """People with equally many rows go together, so that their utilities are one product."""
    data = task.data
    # Without a person column, the copies of a counted set are different people.
    person = data.person_of_set if data.roles.person else np.arange(len(data))
    rows_of = np.bincount(person, data.sizes)
    weight_of = np.bincount(person, data.weights) / np.bincount(person)
    frequency_of = np.bincount(person, data.frequencies) / np.bincount(person)
    by_rows = np.lexsort((person, rows_of[person]))
    for alike in _runs(by_rows, rows_of[person[by_rows]]):
        place = np.unique(person[alike], return_inverse=True)[1]
        people_at_once = max(1, GROUP_ROWS // int(rows_of[person[alike[0]]]))
        for sets in _runs(alike, place // people_at_once):
            people, within = np.unique(person[sets], return_inverse=True)
            own = batch.take(torch.from_numpy(sets))
            picks = own.picks / own.sets.spread(torch.from_numpy(weight_of[person[sets]]))
            own = replace(own, x=own.x.contiguous(), picks=picks, person=torch.from_numpy(within))
            shifts = torch.rand(len(people), random, dtype=torch.float64)
            weight, frequency = map(torch.from_numpy, (weight_of[people], frequency_of[people]))
            yield Group(own, weight, frequency, shifts)


def _runs(items: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    """The items, cut wherever their key changes."""
    return np.split(items, np.flatnonzero(np.diff(keys)) + 1)


def _maximise(
    task: Task, solver: SimulatedLikelihood, panel: Panel, initial: Tensor, ridge: float
) -> tuple[Tensor, bool]:
    """L-BFGS, in coordinates whitened by the outer product of the first gradients (BHHH)."""
    _, by_person = panel.at(initial)
    outer = by_person.T @ (by_person / panel.weights[:, None]) + torch.eye(len(initial))
    whitening = torch.linalg.cholesky(torch.linalg.inv(outer))
    choices = float(task.exact.picks.sum())

    def loss_and_gradient(at: Floats) -> tuple[float, Floats]:
        parameters = initial + whitening @ torch.from_numpy(at)
        log_likelihood, by_person = panel.at(parameters)
        loss = ridge * float(parameters @ parameters) / 2 - log_likelihood
        gradient = ridge * parameters - by_person.sum(dim=0)
        return loss, (gradient @ whitening).numpy()

    def stepped(intermediate_result: OptimizeResult) -> None:
        task.history.report_step(float(intermediate_result.fun) / choices)

    best = minimize(
        loss_and_gradient,
        np.zeros(len(initial)),
        jac=True,
        method="L-BFGS-B",
        callback=stepped,
        options={"maxiter": solver.max_iter, "gtol": solver.tol, "maxcor": 50, "ftol": 1e-10},
    )
    return initial + whitening.mv(torch.from_numpy(best.x)), bool(best.success)


def _information(panel: Panel, best: Tensor, ridge: float, step: float = 1e-5) -> Tensor:
    """Minus the Hessian, by differences of the exact gradient."""

    def gradient(at: Tensor) -> Tensor:
        return panel.at(at)[1].sum(dim=0)

    identity = torch.eye(len(best), dtype=best.dtype)
    nearby = torch.stack([gradient(best + step * unit) for unit in identity])
    information = (gradient(best) - nearby) / step
    return (information + information.T) / 2 + ridge * identity


def _scorer(
    task: Task, design: Design, random: list[int], means: Tensor, deviations: Tensor
) -> Mixture:
    scorer = Mixture(task.spec, task.shape()).double()
    draws = torch.zeros_like(scorer.draws)
    columns = [design.columns[number] for number in random]
    draws[columns] = mixtures.normal_draws(len(random), Mixture.DRAWS, task.settings.seed)
    spread = torch.zeros_like(means).index_copy(0, torch.tensor(random), deviations)
    state = {
        "means": design.widened(means)[:, None],
        "deviations": design.widened(spread)[:, None],
        "draws": draws,
        "origin": origin_of(design.shape),
    }
    scorer.load_state_dict(state)
    return scorer


MIXED = Fitter(
    "mixed",
    fit_mixed,
    SimulatedLikelihood(),
    coefficients=True,
    random_coefficients=True,
    needs_one_pick=True,
)
