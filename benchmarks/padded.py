"""Eq. 5 and SDA+ as they are usually written: sets padded to one length, with a mask."""

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch


class SetNetwork(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.each = nn.Linear(width, 16)
        self.pooled = nn.Sequential(
            nn.Linear(16, 16), nn.ReLU(), nn.Identity(), nn.Linear(16, outputs)
        )

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        total = (self.each(values).relu() * mask[:, :, None, None]).sum(dim=1)
        result: Tensor = self.pooled(total / mask.sum(dim=1)[:, None, None])
        return result[:, None]


class Padded(nn.Module):
    """With the same parameters as `scorer`."""

    def __init__(self, scorer: Aggregator) -> None:
        super().__init__()
        self.dimensions, self.width = scorer.shape.dimensions, scorer.shape.width
        self.value = nn.Linear(scorer.shape.inputs, self.dimensions * self.width)
        self.reference = SetNetwork(self.width, self.width)
        self.weight = SetNetwork(self.width, 1)
        self.log_aversion = nn.Parameter(torch.zeros(()))
        own = scorer.state_dict()
        names = (
            n.replace(".layer", "").replace(".network", "").removeprefix("curve.") for n in own
        )
        self.load_state_dict(dict(zip(names, own.values(), strict=True)))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """[sets, options, inputs] -> [sets, options] of log-probabilities."""
        values = self.value(x).unflatten(2, (self.dimensions, self.width))
        reference = self.reference(values, mask)
        relative = (values - reference if self.width == 1 else values * reference).sum(dim=3)
        felt = relative.tanh()
        felt = torch.where(felt > 0, felt, self.log_aversion.exp() * felt)
        score: Tensor = (self.weight(values, mask).squeeze(3) * felt).sum(dim=2)
        return score.masked_fill(mask == 0, -torch.inf).log_softmax(dim=1)


def pad(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """The inputs, the mask, and the place of each set's pick."""
    sizes = batch.sets.sizes.tolist()
    x, mask, picks = (
        nn.utils.rnn.pad_sequence(list(rows.split(sizes)), batch_first=True)
        for rows in (batch.x, torch.ones_like(batch.picks), batch.picks)
    )
    return x, mask, picks.argmax(dim=1)


def epoch(
    model: Padded, x: Tensor, mask: Tensor, picks: Tensor, batch_sets: int, rate: float
) -> float:
    optimiser, total = torch.optim.Adam(model.parameters(), rate), 0.0
    for which in torch.randperm(len(x)).split(batch_sets):
        optimiser.zero_grad()
        loss = nn.functional.nll_loss(model(x[which], mask[which]), picks[which])
        loss.backward()
        optimiser.step()
        total += loss.item() * len(which)
    return total / len(x)
