"""Variational Bayes: each parameter has a mean and a doubt, and the model is the means."""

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

FIRST_DOUBT = 0.02


@dataclass(frozen=True)
class Belief:
    """A scorer that holds the means, and the log of each parameter's standard deviation."""

    scorer: Aggregator
    log_doubts: dict[str, Tensor]

    @classmethod
    def around(cls, scorer: Aggregator) -> "Belief":
        first = math.log(FIRST_DOUBT)
        return cls(
            scorer, {name: torch.full_like(p, first) for name, p in scorer.named_parameters()}
        )


class Posterior(Learner):
    """Minimises expected log-loss + KL(posterior, prior) / choices, by sampling the parameters.

    The prior's share of that falls as choices grow, so little data stays near the logit. All
    parameters live in one flat vector, which keeps a step's overhead to a few operations.
    """

    scorer: Aggregator

    def __init__(
        self,
        belief: Belief,
        priors: dict[str, Prior],
        directions: Directions,
        choices: float,
        choices_per_person: float,
        warm_up: float,
    ) -> None:
        super().__init__(belief.scorer)
        self.directions = directions
        self.warm_up = warm_up
        self.named = dict(self.scorer.named_parameters())

        def flat(entry: Callable[[str], Tensor | float]) -> Tensor:
            pieces = [
                torch.as_tensor(entry(name)).to(p).expand_as(p) for name, p in self.named.items()
            ]
            return torch.cat([piece.detach().flatten() for piece in pieces])

        self.mean = flat(self.named.__getitem__)
        self.log_doubt = flat(belief.log_doubts.__getitem__)
        self.centre = flat(lambda name: priors[name].centre)
        self.firmness = flat(lambda name: priors[name].firmness)
        self.expected = self.firmness * flat(lambda name: priors[name].spread) ** 2
        owner_and_group = [flat(list(self.named).index), flat(lambda name: priors[name].groups)]
        self.group = torch.stack(owner_and_group).unique(dim=1, return_inverse=True)[1]
        self.group_size = self.group.bincount()[self.group]
        # One person's choices are not independent evidence about people like them.
        repeats = math.sqrt(choices_per_person)
        self.pull = flat(lambda name: repeats if priors[name].per_person else 1.0) / choices

        self.live = self.mean.clone()
        self.live_gradient = torch.zeros_like(self.live)
        values, gradients = self._by_name(self.live), self._by_name(self.live_gradient)
        for name, parameter in self.named.items():
            parameter.data, parameter.grad = values[name], gradients[name]
        self.generator = torch.Generator()
        self.noise: Tensor | None = None
        self.settle()

    @property
    def belief(self) -> Belief:
        return Belief(self.scorer, self._by_name(self.log_doubt))

    def parameters(self) -> list[Tensor]:
        return [self.mean, self.log_doubt]

    def begin_epoch(self) -> None:
        # A generator of its own gives every process the same noise.
        self.generator.manual_seed(int(torch.randint(2**62, ())))
        self.noise = None

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        doubt = self.log_doubt.exp()
        shake = doubt * self._next_noise()
        self.live.copy_(self.mean + shake)
        log_probability, penalty = self._predict(batch)
        loss = -(batch.picks @ log_probability) * per_pick
        self.live_gradient.zero_()
        (loss + penalty).backward()
        gradient = self.live_gradient

        # At full strength from the start, the prior would erase dimensions before they form.
        pull = self.pull * (min(1, done / self.warm_up) if self.warm_up else 1)
        offset = self.mean - self.centre
        variance = self._prior_variance(offset**2 + doubt**2)
        self.mean.grad = gradient + pull * offset / variance
        self.log_doubt.grad = gradient * shake + pull * (doubt**2 / variance - 1)
        return loss.detach()

    def settle(self) -> None:
        self.live.copy_(self.mean)
        self.directions.constrain(self.scorer)
        self.mean.copy_(self.live)

    def _predict(self, batch: Batch) -> tuple[Tensor, Tensor | float]:
        """Log-probabilities, and the penalty for going against declared directions."""
        nudge = self.directions.nudge(batch)
        if nudge is None:
            return batch.sets.log_softmax(self.score(batch)), 0.0
        # A pass costs mostly overhead, so one long pass is quicker than two.
        both = batch.followed_by(nudge.batch)
        before, after = both.sets.log_softmax(self.score(both)).chunk(2)
        return before, nudge.penalty(before, after)

    def _prior_variance(self, squares: Tensor) -> Tensor:
        """The variance that best suits each parameter's group: empirical Bayes."""
        totals = torch.zeros_like(squares).index_add(0, self.group, squares)[self.group]
        variance: Tensor = (totals + self.expected) / (self.group_size + self.firmness)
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
