"""Each person's posterior over their tastes, more exactly than the fitter needs it."""

import torch

from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Panel
from sda_core.scoring.personal.population import Population
from sda_core.scoring.personal.scorer import Personal

PIECE_ROWS, DRAWS, ROUNDS = 4_000, 512, 2


def posteriors(
    scorer: Personal, batch: Batch, draws: int = DRAWS, rounds: int = ROUNDS
) -> Population:
    """For each of `batch.person`: a normal posterior, and the chance that they answer at random."""
    assert scorer.tastes is not None
    pieces = []
    for _, piece in batch.by_people(torch.arange(int(batch.person.max()) + 1), PIECE_ROWS):
        panel = Panel(piece)
        tastes, attentive = panel.posterior(scorer.columns(piece), scorer.tastes, draws, rounds)
        guessing = (scorer.guessers.logit() + panel.guessing - attentive).sigmoid()
        pieces.append(Population(tastes.mean, tastes.root, guessing))
    return Population.joined(pieces)
