"""Mean-field variational Bayes, by reparameterised gradients (Blundell and others 2015).

Each parameter has a normal posterior, and the fitted model is their means. A step draws
theta = mean + sd * epsilon, and descends

    log-loss(theta) + KL(posterior, prior) / choices
    KL = sum of  ((mean - centre)^2 + sd^2) / (2 * variance) - log sd,  up to a constant

So little data stays near the prior, which is the plain logit. The prior's variance is learned for
each group of parameters, by empirical Bayes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.training.anchored.priors import Prior
from sda_core.training.directions import Directions
from sda_core.training.loop import Learner

INITIAL_SD = 0.02


@dataclass(frozen=True)
class Posterior:
    """A scorer that holds the means, and the log of each parameter's standard deviation."""

    scorer: Aggregator
    log_sds: dict[str, Tensor]

    @classmethod
    def around(cls, scorer: Aggregator) -> "Posterior":
        first = math.log(INITIAL_SD)
        return cls(
            scorer, {name: torch.full_like(p, first) for name, p in scorer.named_parameters()}
        )


class VariationalLearner(Learner):
    """All parameters are laid out in one flat vector, of which the scorer's own are views."""

    scorer: Aggregator

    def __init__(
        self,
        posterior: Posterior,
        priors: dict[str, Prior],
        directions: Directions,
        choices: float,
        choices_per_person: float,
        warm_up: float,
    ) -> None:
        super().__init__(posterior.scorer)
        self.directions = directions
        self.warm_up = warm_up
        self.named = dict(self.scorer.named_parameters())

        def flat(entry: Callable[[str], Tensor | float]) -> Tensor:
            pieces = [
                torch.as_tensor(entry(name)).to(p).expand_as(p) for name, p in self.named.items()
            ]
            return torch.cat([piece.detach().flatten() for piece in pieces])

        self.mean = flat(self.named.__getitem__)
        self.log_sd = flat(posterior.log_sds.__getitem__)
        self.centre = flat(lambda name: priors[name].centre)
        self.prior_count = flat(lambda name: priors[name].count)
        self.prior_squares = self.prior_count * flat(lambda name: priors[name].sd) ** 2
        # Groups are numbered within each parameter, and here across all of them.
        owner = flat(list(self.named).index)
        own_group = flat(lambda name: priors[name].groups)
        _, self.group = torch.stack([owner, own_group]).unique(dim=1, return_inverse=True)
        self.group_size = self.group.bincount()[self.group]
        # One person's choices are not independent evidence about people like them.
        repeats = math.sqrt(choices_per_person)
        self.kl_weight = flat(lambda name: repeats if priors[name].per_person else 1.0) / choices

        self.sampled = self.mean.clone()
        self.sampled_gradient = torch.zeros_like(self.sampled)
        values, gradients = self._by_name(self.sampled), self._by_name(self.sampled_gradient)
        for name, parameter in self.named.items():
            parameter.data, parameter.grad = values[name], gradients[name]
        self.generator = torch.Generator()
        self.noise: Tensor | None = None
        self.after_step()

    @property
    def posterior(self) -> Posterior:
        return Posterior(self.scorer, self._by_name(self.log_sd))

    def parameters(self) -> list[Tensor]:
        return [self.mean, self.log_sd]

    def begin_epoch(self) -> None:
        # A generator of its own gives every process the same noise.
        self.generator.manual_seed(int(torch.randint(2**62, ())))
        self.noise = None

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        sd = self.log_sd.exp()
        noise = sd * self._next_noise()
        self.sampled.copy_(self.mean + noise)
        log_probability, penalty = self._predict(batch)
        loss = -(batch.picks @ log_probability) * per_pick
        self.sampled_gradient.zero_()
        (loss + penalty).backward()
        gradient = self.sampled_gradient

        # At full strength from the start, the prior would erase dimensions before they form.
        kl_weight = self.kl_weight * (min(1, done / self.warm_up) if self.warm_up else 1)
        offset = self.mean - self.centre
        variance = self._prior_variance(offset**2 + sd**2)
        # The loss's gradient is carried to the mean and the log sd, and that of KL is added.
        self.mean.grad = gradient + kl_weight * offset / variance
        self.log_sd.grad = gradient * noise + kl_weight * (sd**2 / variance - 1)
        return loss.detach()

    def after_step(self) -> None:
        self.sampled.copy_(self.mean)
        self.directions.constrain(self.scorer)
        self.mean.copy_(self.sampled)

    def _predict(self, batch: Batch) -> tuple[Tensor, Tensor | float]:
        """Log-probabilities, and the penalty for going against declared directions."""
        nudge = self.directions.nudge(batch)
        if nudge is None:
            return batch.sets.log_softmax(self.score(batch)), 0.0
        # One pass, since several processes can share only one forward pass for each gradient.
        both = batch.followed_by(nudge.batch)
        before, after = both.sets.log_softmax(self.score(both)).chunk(2)
        return before, nudge.penalty(before, after)

    def _prior_variance(self, squares: Tensor) -> Tensor:
        """The variance that best suits each parameter's group: empirical Bayes."""
        totals = torch.zeros_like(squares).index_add(0, self.group, squares)[self.group]
        variance: Tensor = (totals + self.prior_squares) / (self.group_size + self.prior_count)
        return variance

    def _next_noise(self) -> Tensor:
        """Draws come in opposite pairs, so that much of their error cancels."""
        if self.noise is None:
            self.noise = torch.randn(len(self.mean), generator=self.generator).to(self.mean)
            return self.noise
        opposite, self.noise = -self.noise, None
        return opposite

    def _by_name(self, vector: Tensor) -> dict[str, Tensor]:
        pieces = vector.split([parameter.numel() for parameter in self.named.values()])
        return {
            name: piece.view_as(self.named[name])
            for name, piece in zip(self.named, pieces, strict=True)
        }
