"""The gap between training and test error, measured on simulated choices."""

from dataclasses import dataclass, replace

import torch

from sda_core.errors import SdaError
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.specs.catalog import catalog
from sda_core.teaching.theory.bounds import THEOREMS
from sda_core.wording import no_such

MOST_SETS, MOST_ATTRIBUTES = 1_000, 64
OPTIONS, DIMENSIONS, TEST_SETS = 4, 4, 2_000
STEPS, RATE, REPEATS = 60, 0.05, 5
# The spread of the true scores, against Gumbel noise of scale one.
SIGNAL = 2.0


@dataclass(frozen=True)
class Errors:
    """The share of sets whose pick a model gets wrong."""

    training: float
    test: float

    @property
    def gap(self) -> float:
        return self.test - self.training

    def sentence(self, bound: float) -> str:
        worth = ", which is more than any gap can be" if bound >= 1 else ""
        # Rounded first, so that the three figures agree.
        training, test = round(self.training, 2), round(self.test, 2)
        return (
            f"On simulated choices, the model gets {training:.0%} of its training sets wrong"
            f" and {test:.0%} of new ones, a gap of {test - training:z.2f}."
            f" The bound is {bound:.2f}{worth}."
        )


def measure_gap(model: str, sets: int, attributes: int) -> Errors:
    """Fit a four-dimension "sdw" or "sdr" to a few samples, with no early stop, and average."""
    if model not in THEOREMS:
        raise SdaError(no_such("bound for a model", model, THEOREMS))
    if not (1 <= sets <= MOST_SETS and 1 <= attributes <= MOST_ATTRIBUTES):
        raise SdaError(
            f"A lesson fits 1 to {MOST_SETS:,} sets with 1 to {MOST_ATTRIBUTES} attributes."
        )
    runs = [_one_run(model, sets, attributes, seed) for seed in range(REPEATS)]
    return Errors(*torch.tensor(runs).mean(dim=0).tolist())


def _one_run(model: str, sets: int, attributes: int, seed: int) -> tuple[float, float]:
    # Torch's global generator is shared by every visitor, so nothing is taken from it.
    random = torch.Generator().manual_seed(seed)
    test, training = (_simulate(count, attributes, random) for count in (TEST_SETS, sets))
    spec = catalog()[model]
    scorer = Aggregator(spec, Shape(attributes, 0, DIMENSIONS, spec.width))
    for parameter in scorer.parameters():
        reach = parameter.shape[-1] ** -0.5 if parameter.dim() else 0.0
        parameter.detach().uniform_(-reach, reach, generator=random)
    optimiser = torch.optim.Adam(scorer.parameters(), RATE, fused=True)
    for _ in range(STEPS):
        optimiser.zero_grad()
        (-training.picks @ scorer.log_probability(training)).backward()
        optimiser.step()
    return _error(scorer, training), _error(scorer, test)


def _simulate(sets: int, attributes: int, random: torch.Generator) -> Batch:
    """Attributes uniform in [-1, 1], and choosers who like all of them equally."""
    x = 2 * torch.rand(sets, OPTIONS, attributes, generator=random) - 1
    scores = SIGNAL * x.sum(dim=2) / (attributes / 3) ** 0.5
    chosen = scores.softmax(dim=1).multinomial(1, generator=random)
    picks = torch.zeros(sets, OPTIONS).scatter(1, chosen, 1.0).flatten()
    return replace(Batch.of(x.flatten(0, 1), [OPTIONS] * sets), picks=picks)


@torch.no_grad()
def _error(scorer: Aggregator, batch: Batch) -> float:
    scores = scorer(batch).score.view(-1, OPTIONS)
    top = (scores == scores.amax(dim=1, keepdim=True)).float()
    return 1 - float(batch.picks @ (top / top.sum(dim=1, keepdim=True)).flatten()) / len(batch)
