"""A personal model narrowed to one segment or one person: the same scorer, with their tastes.

    eta = mean + factor @ latent,   latent ~ N(0, I)

`mean` is a parameter, and its covariance joins the model's. So every interval that is drawn from
the model allows for how little may be known of these people.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.personal.panel import Posterior
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.personal.tastes import LARGEST_LOG, Tastes
from sda_core.scoring.scorer import Scorer, Terms


@dataclass(frozen=True)
class OwnTastes:
    """In the population's standard units, where everyone's tastes are N(0, I).

    Attributes:
        covariance: How a segment's people differ, or what is not known of a person.
        error: The covariance of the estimate of `mean`.
        guessing: The share of them, or the chance that they, answer at random.
    """

    mean: Tensor
    covariance: Tensor
    error: Tensor
    guessing: Tensor


class MovedTastes(Tastes):
    factor: Tensor

    def __init__(self, shape: Shape, mean: Tensor, factor: Tensor) -> None:
        super().__init__(shape)
        del self.log_sd, self.loadings
        self.mean = nn.Parameter(mean)
        self.register_buffer("factor", factor)

    def root(self) -> Tensor:
        return self.factor

    def forward(self, latent: Tensor) -> Tensor:
        eta = self.mean[:, None] + self.factor @ latent
        shifts = torch.where(self.one_way[:, None], eta.clamp(max=LARGEST_LOG).expm1(), eta)
        return nn.functional.pad(shifts, (0, 0, 0, 1), value=1.0)

    def slopes(self, latent: Tensor) -> Tensor:
        eta = self.mean + latent @ self.factor.T
        return torch.where(self.one_way, eta.clamp(max=LARGEST_LOG).exp(), 1)


class OfSegment(Personal):
    """No model file can hold it."""

    def forward(self, batch: Batch) -> Terms:
        """The dimensions' terms are those of a typical one of these people."""
        assert self.tastes is not None
        terms, count = super().forward(batch), self.shape.dimensions
        assert terms.others is not None
        by_taste = self._steps(*self.ingredients(batch, own_curves=False)).by_taste
        typical = self.tastes(self.normal.new_zeros(self.tastes.size, 1))[:-2, 0]
        homes = torch.eye(count + 2).to(by_taste)[self.layout.homes_of_tastes]
        shift = (by_taste * typical) @ homes
        average = terms.score - terms.others[:, self.other_terms.index("people differ")]
        less = batch.sets.log_softmax(average) - batch.sets.log_softmax(average + shift.sum(dim=1))
        moved = {"people differ": less, "none of these": shift[:, -1]}
        nothing = shift.new_zeros(len(shift))
        others = torch.column_stack([moved.get(name, nothing) for name in self.other_terms])
        return terms._replace(
            perceived=terms.perceived + shift[:, :count] / terms.weight,
            contribution=terms.contribution + shift[:, :count],
            others=terms.others + others,
        )


class OfPerson(OfSegment):
    def with_fewer_draws(self) -> Self:
        """A person has one taste. Its draws only say that it is unknown, as the covariance does."""
        rough = super().with_fewer_draws()
        rough.normal = self.normal.new_zeros(len(self.normal), 1)
        return rough


def narrowed(
    scorer: Personal, covariance: Tensor | None, own: OwnTastes, kind: type[OfSegment]
) -> tuple[Personal, Tensor | None]:
    """The scorer for these tastes, and the covariance of its parameters."""
    assert scorer.tastes is not None
    root, whole = scorer.tastes.root(), forgetting(scorer)
    narrow = kind(whole.spec, whole.shape).double()
    narrow.load_state_dict(whole.state_dict())
    factor = root @ torch.linalg.cholesky(own.covariance)
    narrow.tastes = MovedTastes(whole.shape, root @ own.mean, factor)
    narrow.guessers = own.guessing
    if covariance is None:
        return narrow, None
    joint = torch.block_diag(covariance, root @ own.error @ root.T)
    places = _places(scorer) | {"tastes.mean": torch.arange(len(covariance), len(joint))}
    kept = torch.cat([places[name] for name, _ in narrow.named_parameters()])
    return narrow, joint[kept][:, kept]


def as_personal(scorer: Scorer) -> Personal:
    """For code that has asked the model's offers already."""
    assert isinstance(scorer, Personal)
    return scorer


def is_narrowed(scorer: Scorer) -> bool:
    return isinstance(scorer, OfSegment)


def forgetting(scorer: Personal) -> Personal:
    """A copy that knows nobody."""
    nobody = Posterior(scorer.known_mean[:0], scorer.known_root[:0])
    return scorer.knowing(nobody, scorer.known_guessing[:0], scorer.known_summary[:0])


def _places(scorer: Personal) -> dict[str, Tensor]:
    """Where each parameter lies in the flat vector of them all."""
    sizes = {name: own.numel() for name, own in scorer.named_parameters()}
    return dict(zip(sizes, torch.arange(sum(sizes.values())).split([*sizes.values()]), strict=True))
