"""A second rival for context: latent classes of people, each as consistent as it needs to be.

Normal tastes cannot describe people who always take the cheapest, or who never slip. Reference
points, weights and dominance can imitate them, and would then be found where nobody minds the set.

    utility in class k = exp(scale_k) * (score + own @ tastes_k + shared @ slopes + gamma * context)

One more class is lexicographic: its people go by one dimension, and by the next only in a tie.
`score` is the smaller model's, and `context` is what the larger adds to it. Classes are fitted with
gamma at zero, and then with it free. Only that one parameter tells the two fits apart.
"""

import math
from itertools import combinations, permutations

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.training.personal.trial import Trial

# Each of the strongest dimensions starts a class of people who go by it alone.
MOST_RULES = 4
STEEP = 4.0
# Lexicographic people go through three of the strongest six, and sometimes pick at random.
DEPTH, MOST_RANKED, SLIPS = 3, 6, 0.02
# The priors' standard deviations. Every column has the spread of the score.
TASTE_SD, LOG_SCALE_SD = 0.5, 2.0
MAX_ITER = 150


def gain_among_classes(batch: Batch, folds: int, larger: Trial, smaller: Trial) -> Tensor:
    """[people]: what the larger model's context adds to the log-likelihood of their picks."""
    scorer, layout = smaller.scorer, smaller.scorer.layout
    score = scorer.columns(batch)[:, -1:]
    terms = scorer.combine(*scorer.ingredients(batch)).contribution
    strongest = batch.sets.centre(terms).std(dim=0).argsort(descending=True, stable=True)
    own = [terms[:, strongest], batch.x[:, layout.compared + layout.flags]]
    values = scorer.value(batch)[:, strongest[:MOST_RULES]]
    values = values - values.mean(dim=0)
    products = [(a * b)[:, None] for a, b in combinations(values.T, 2)]
    # The larger model's curves ignore the set, so context gets no credit for them.
    shared = [larger.scorer.value(batch), *products]
    context = _held_out_score(batch, folds, larger) - _held_out_score(batch, folds, smaller)

    rules = min(MOST_RULES, len(strongest))
    lexicographic = _lexicographic(batch, terms[:, strongest[:MOST_RANKED]].float())
    classes = _Classes(batch, score, own, shared, context, rules, lexicographic)
    # Steep classes make the fit stall, so each side also starts from where the other stopped.
    fits = [classes.fit(with_context) for with_context in (False, True, False, True)]
    return (max(fits[1::2], key=torch.sum) - max(fits[::2], key=torch.sum)).double()


def _held_out_score(batch: Batch, folds: int, trial: Trial) -> Tensor:
    """[rows, 1]: an average person's, under the fit that left the chooser's fold out."""
    scorers = (trial.priors.applied(trial.scorer, theta) for theta in trial.optimum.by_fold)
    by_fold = torch.column_stack([scorer.columns(batch)[:, -1] for scorer in scorers])
    return by_fold.gather(1, batch.sets.spread(batch.person % folds)[:, None])


def _lexicographic(batch: Batch, terms: Tensor) -> Tensor:
    """[people]: the log-likelihood of their picks, if any order of the dimensions is as likely."""
    sets, count = batch.sets, terms.shape[1]
    orders = torch.tensor([*permutations(range(count), min(DEPTH, count))])
    left = torch.ones(len(terms), len(orders), dtype=torch.bool)
    on_the_whole = terms.sum(dim=1, keepdim=True)
    for merits in (*(terms[:, dimensions] for dimensions in orders.T), on_the_whole):
        merit = merits.where(left, -math.inf)
        left &= merit >= sets.spread(sets.max(merit))
    chance = left / sets.spread(sets.sum(left.float()))
    utilities = ((1 - SLIPS) * chance + SLIPS / sets.spread(sets.sizes)[:, None]).log()
    return mixtures.panel_log_likelihood(sets, utilities, (batch.picks > 0).float(), batch.person)


class _Classes:
    """The first class starts as the average person, the second as a steeper one, then the rules."""

    def __init__(
        self,
        batch: Batch,
        score: Tensor,
        own: list[Tensor],
        shared: list[Tensor],
        context: Tensor,
        rules: int,
        lexicographic: Tensor,
    ) -> None:
        self.lexicographic = lexicographic
        self.sets, self.person, self.picked = batch.sets, batch.person, (batch.picks > 0).float()
        choices = batch.person.bincount(batch.sets.sum(batch.picks))
        self.copies = (choices / batch.person.bincount()).float()
        self.score, self.context = self._standard([score]), self._standard([context])
        self.own, self.shared = self._standard(own), self._standard([score, *own, *shared])

        count = 2 + rules
        self.usual_scale = batch.sets.centre(score).std().clamp(min=0.1).log().float()
        self.log_scale = self.usual_scale + torch.tensor([0.0] + [math.log(STEEP)] * (count - 1))
        self.tastes = torch.zeros(self.own.shape[1], count)
        self.tastes[:rules, 2:] = torch.eye(rules)
        self.slopes = torch.zeros(self.shared.shape[1], 1)
        self.log_shares, self.gamma = torch.zeros(count + 1), torch.zeros(1)

    def fit(self, with_context: bool) -> Tensor:
        """Go on from the last fit. The result is each person's log-likelihood."""
        free = [self.log_scale, self.tastes, self.slopes, self.log_shares]
        self.gamma = torch.zeros(1)
        free += [self.gamma] if with_context else []
        optimiser = torch.optim.LBFGS(
            [tensor.requires_grad_() for tensor in free],
            max_iter=MAX_ITER,
            tolerance_change=1e-3,
            history_size=20,
            line_search_fn="strong_wolfe",
        )

        def loss() -> Tensor:
            optimiser.zero_grad()
            total = self._penalty() - self.copies @ self._log_likelihood()
            total.backward()
            return total.detach()

        optimiser.step(loss)
        return self._log_likelihood().detach()

    def _log_likelihood(self) -> Tensor:
        common = self.score + self.shared @ self.slopes + self.gamma * self.context
        utilities = self.log_scale.exp() * (common + self.own @ self.tastes)
        log_shares = self.log_shares.log_softmax(dim=0)
        logits = mixtures.panel_log_likelihood(
            self.sets, utilities, self.picked, self.person, log_shares[:-1]
        )
        return logits.logaddexp(log_shares[-1] + self.lexicographic)

    def _penalty(self) -> Tensor:
        scales = (self.log_scale - self.usual_scale) / LOG_SCALE_SD
        standard = (scales, self.tastes / TASTE_SD, self.slopes, self.log_shares)
        return torch.stack([own.square().sum() for own in standard]).sum() / 2

    def _standard(self, columns: list[Tensor]) -> Tensor:
        centred = self.sets.centre(torch.cat(columns, dim=1))
        return (centred / centred.std(dim=0).clamp(min=1e-6)).float()
