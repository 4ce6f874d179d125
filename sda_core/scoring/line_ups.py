"""Many line-ups of one size, each put before the same choosers.

A model gives the same probabilities for each line-up alone. This is quicker because sets of one
size need no ragged pooling, and because choosers with the same attributes share their utilities.
"""

import copy
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.anchored import Anchored
from sda_core.scoring.baselines import Mixture
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.scorer import Scorer
from sda_core.scoring.sets import Sets


@dataclass(frozen=True)
class Draws:
    """A personal model's tastes. The first axis has one entry for all choosers, or one for each.

    Attributes:
        multipliers: [choosers, tastes + 2, draws], as `Personal.multipliers` gives them.
        guessing: [choosers]: the chance of answering at random.
    """

    multipliers: Tensor
    guessing: Tensor

    @classmethod
    def of(cls, scorer: Scorer, person: Tensor) -> Self | None:
        """The model's own draws for these people, who are -1 where it does not know them."""
        if not isinstance(scorer, Personal):
            return None
        if scorer.tastes is None:
            return cls(scorer.guessers.new_tensor([[[0.0], [1.0]]]), scorer.guessers[None])
        person = person if (person >= 0).any() else person[:1]
        return cls(scorer.multipliers(person), guessing(scorer, person))

    @classmethod
    def pooled(
        cls, scorer: Scorer, person: Tensor, weight: Tensor, group: Tensor, draws: int
    ) -> Self | None:
        """So many draws for each group of people, shared among its members by their weights."""
        groups = int(group.max()) + 1
        if not isinstance(scorer, Personal) or scorer.tastes is None:
            return cls.of(scorer, person)
        # Antithetic pairs side by side, so that any run of draws is balanced.
        normal = torch.stack(scorer.normal.chunk(2, dim=1), dim=2).flatten(1).T
        attentive = weight * (1 - guessing(scorer, person))
        steps = (torch.arange(draws) + 0.5) / draws
        multipliers, guessers = [], []
        for number in range(groups):
            members = group == number
            ends = attentive[members].cumsum(0)
            drawn = person[members][torch.searchsorted(ends, steps * ends[-1])]
            latent = normal[(number * draws + torch.arange(draws)) % len(normal), :, None]
            if scorer.shape.people:
                known = scorer.known_mean[drawn, :, None] + scorer.known_root[drawn] @ latent
                latent = known.where(drawn[:, None, None] >= 0, latent)
            multipliers.append(scorer.tastes(latent[:, :, 0].T))
            guessers.append(1 - ends[-1] / weight[members].sum())
        return cls(torch.stack(multipliers), torch.stack(guessers))


def probabilities(
    scorer: Scorer, x: Tensor, context: Tensor, draws: Draws | None, fixed: Tensor | None = None
) -> Tensor:
    """[choosers, line-ups, options]. Any "none of these" is each line-up's last option.

    `x` is [choosers, line-ups, options, inputs], and `context` is [choosers, context inputs].
    Either may have one entry for all choosers. Given a `fixed` set, [choosers, rows, inputs], every
    option is judged against that set instead of its own, and dominance has no effect.
    """
    batch, shape = _batch(scorer, x, context, fixed)
    options = x.shape[2]
    if isinstance(scorer, Personal):
        assert draws is not None
        columns = scorer.columns(batch).view(*shape, -1)[:, :, -options:]
        utilities = (columns.flatten(1, 2) @ draws.multipliers).unflatten(1, (-1, options))
        attentive: Tensor = utilities.softmax(dim=2).mean(dim=3)
        return attentive + draws.guessing[:, None, None] * (1 / options - attentive)
    found = scorer.score(batch).view(shape)[:, :, -options:].softmax(dim=2)
    if fixed is not None and isinstance(scorer, Anchored) and scorer.opt_out:
        # Its share of "none" owes nothing to context, so that stays as it is.
        none = probabilities(scorer, x, context, draws)[:, :, -1:]
        real = found[:, :, :-1]
        return torch.cat([(1 - none) * real / real.sum(dim=2, keepdim=True), none], dim=2)
    return found


def count_draws(scorer: Scorer) -> int:
    """How many tastes it averages over for each chooser."""
    if isinstance(scorer, Personal):
        return max(1, scorer.normal.shape[1])
    return scorer.draws.shape[1] if isinstance(scorer, Mixture) else 1


def with_new_draws(scorer: Scorer, draws: int, seed: int) -> Scorer:
    """The same model, averaged over other draws of people's tastes, if it draws any."""
    if count_draws(scorer) == 1:
        return scorer
    name = "normal" if isinstance(scorer, Personal) else "draws"
    redrawn = copy.deepcopy(scorer)
    setattr(redrawn, name, mixtures.normal_draws(len(scorer.get_buffer(name)), draws, seed))
    return redrawn


def has_context(scorer: Scorer) -> bool:
    """Whether the rest of a set changes how an option is judged.

    Tastes and nests only change which options compete most closely. A network declares no
    mechanism, so it is asked whether a third option moves the odds between two others.
    """
    offers = scorer.spec.offers
    if offers.context or offers.tastes or offers.nests or isinstance(scorer, Personal):
        return bool(offers.context)
    shape, generator = scorer.shape, torch.Generator().manual_seed(0)
    x = torch.randn(3, shape.inputs, dtype=torch.float64, generator=generator)
    if shape.has_none:
        x[:, -1] = 0
    scores = scorer.score(Batch.of(x[[0, 1, 0, 1, 2]], [2, 3], shape.context))
    return not torch.isclose(scores[0] - scores[1], scores[2] - scores[3])


def guessing(scorer: Scorer, person: Tensor) -> Tensor:
    """The chance that each of these people answers at random. An unknown one's number is -1."""
    if not isinstance(scorer, Personal):
        return torch.zeros(len(person))
    return torch.cat([scorer.known_guessing, scorer.guessers[None]])[person]


def _batch(
    scorer: Scorer, x: Tensor, context: Tensor, fixed: Tensor | None
) -> tuple[Batch, torch.Size]:
    """A set for each chooser and line-up, and the shape [choosers, line-ups, rows]."""
    choosers, line_ups, options = max(len(x), len(context)), x.shape[1], x.shape[2]
    pooled = torch.arange(options) < options - scorer.shape.has_none
    if fixed is not None:
        # Only the fixed rows are pooled, so they alone set the reference points and the weights.
        x = torch.cat([fixed[:, None].expand(-1, line_ups, -1, -1), x], dim=2)
        pooled = torch.arange(x.shape[2]) < fixed.shape[1]
    x = x.expand(choosers, -1, -1, -1)
    count = choosers * line_ups
    sets = Sets(torch.full((count,), len(pooled)), None if pooled.all() else pooled.repeat(count))
    by_set = context.expand(choosers, -1).repeat_interleave(line_ups, dim=0)
    rows = x.flatten(0, 2)
    batch = Batch(rows, by_set, sets, rows.new_zeros(len(rows)), torch.full((count,), -1))
    return batch, x.shape[:3]
