"""Many line-ups of one size, each put before the same choosers.

A model gives the same probabilities for each line-up alone. This is quicker because sets of one
size need no ragged pooling, and because choosers with the same attributes share their utilities.
"""

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.mixtures import Draws
from sda_core.scoring.scorer import Scorer
from sda_core.scoring.sets import Sets


def probabilities(
    scorer: Scorer, x: Tensor, context: Tensor, draws: Draws, fixed: Tensor | None = None
) -> Tensor:
    """[choosers, line-ups, options]. Any "none of these" is each line-up's last option.

    `x` is [choosers, line-ups, options, inputs], and `context` is [choosers, line-ups, its own].
    Either may have one entry for all choosers. Given a `fixed` set, [choosers, rows, inputs], every
    option is judged against that set instead of its own, and dominance has no effect.
    """
    batch, shape = _batch(scorer, x, context, fixed)
    shares = draws.probabilities(scorer.columns(batch).view(*shape, -1)[:, :, -x.shape[2] :])
    if fixed is not None and scorer.none_ignores_context:
        none, real = probabilities(scorer, x, context, draws)[:, :, -1:], shares[:, :, :-1]
        return torch.cat([(1 - none) * real / real.sum(dim=2, keepdim=True), none], dim=2)
    return shares


def has_context(scorer: Scorer) -> bool:
    """Whether the rest of a set changes how an option is judged.

    Tastes and nests only change which options compete most closely. A network declares no
    mechanism, so it is asked whether a third option moves the odds between two others.
    """
    offers = scorer.spec.offers
    if offers.context or offers.tastes or offers.nests or offers.tests_context:
        return bool(offers.context)
    shape, generator = scorer.shape, torch.Generator().manual_seed(0)
    x = torch.randn(3, shape.inputs, dtype=torch.float64, generator=generator)
    if shape.has_none:
        x[:, -1] = 0
    scores = scorer.score(Batch.of(x[[0, 1, 0, 1, 2]], [2, 3], shape.context))
    return not torch.isclose(scores[0] - scores[1], scores[2] - scores[3])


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
    by_set = context.expand(choosers, -1, -1).flatten(0, 1)
    rows = x.flatten(0, 2)
    batch = Batch(rows, by_set, sets, rows.new_zeros(len(rows)), torch.full((count,), -1))
    return batch, x.shape[:3]
