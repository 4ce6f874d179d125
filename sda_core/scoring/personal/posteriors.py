"""Each person's posterior over their tastes, more exactly than the fitter needs it."""

import copy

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
    # The error of the draws is far above that of single precision.
    single, pieces = copy.deepcopy(scorer.tastes).float(), []
    people = batch.alike_together()
    for _, piece in batch.by_people(people, PIECE_ROWS):
        panel = Panel(piece.to(piece.x.device, torch.float32))
        columns = panel.padded(scorer.columns(piece).float())
        tastes, attentive = panel.posterior(columns, single, draws, rounds)
        guessing = (scorer.guessers.logit() + panel.guessing - attentive).sigmoid()
        pieces.append(Population(tastes.mean.double(), tastes.root.double(), guessing.double()))
    return Population.joined(pieces)[people.argsort()]
