"""How widely each step's worth spreads among people.

It pools draws from every person's posterior. The spread of their estimates would be too narrow,
since each estimate is shrunk towards the crowd.
"""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.inference.uncertainty import estimate
from sda_core.analysis.people.steps import Steps
from sda_core.choices.values.cells import Flags, Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.narrowed import as_personal
from sda_core.scoring.personal.panel import Posterior
from sda_core.scoring.personal.scorer import Personal

ENDS = (0.1, 0.9)
DRAWS, FEWER_DRAWS, FEWER_CHOOSERS = 30_000, 2_000, 200
# The least correlation at which a worth is said to go with an attribute of the chooser.
GOES_WITH = 0.4


def spread_table(
    steps: Steps, choosers: Tensor, weight: Tensor, known: Posterior | None
) -> pd.DataFrame:
    """Without `known` tastes, each chooser is a typical person with their attributes."""
    worths = _worths(steps.columns(choosers), steps.scorer, known, DRAWS).numpy()
    pooled, weights = worths.transpose(1, 0, 2).reshape(len(steps.all), -1), weight.numpy()
    weights = weights.repeat(worths.shape[2])
    low, median, high = np.quantile(
        pooled, [ENDS[0], 0.5, ENDS[1]], axis=1, weights=weights, method="inverted_cdf"
    )
    differ, higher_with = _evidence(steps, choosers[:FEWER_CHOOSERS], known is not None)
    table = pd.DataFrame(
        {
            "low": low,
            "high": high,
            "share_for": (pooled > 0) @ weights / weights.sum(),
            "higher_with": higher_with,
        },
        steps.index,
    )
    table = table.where(np.broadcast_to(differ[:, None], table.shape))
    table.loc[np.array(steps.one_way) | (known is None), "share_for"] = np.nan
    table.insert(0, "differ", differ)
    table.insert(0, "median", median)
    return table


def _worths(columns: Tensor, scorer: Personal, known: Posterior | None, draws: int) -> Tensor:
    """[choosers, steps, draws for each], from `Steps.columns`."""
    if known is None or scorer.tastes is None:
        return columns[:, :, -1:]
    shape = (*known.mean.shape, max(1, draws // len(columns)))
    normal = torch.randn(shape, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    worths: Tensor = columns @ scorer.tastes(known.drawn(normal))
    return worths


def _evidence(steps: Steps, choosers: Tensor, is_panel: bool) -> tuple[Flags, list[str | None]]:
    """By step: whether people clearly differ, and with which attribute of theirs its worth rises.

    They differ if there is such an attribute or, given personal tastes, if the squared width is
    clear of zero. A width cannot be negative, so it would always seem clear itself. Every test here
    is one more chance to say that people differ, so all of them share one 5% (Bonferroni).
    """
    count, crowd, phrases = len(steps.all), None, _phrases(steps)
    if is_panel and steps.scorer.tastes is not None:
        identity = torch.eye(steps.scorer.tastes.size, dtype=torch.float64)
        crowd = Posterior(identity.new_zeros(len(choosers), len(identity)), identity)
    ranks = _standard(pd.DataFrame(choosers.numpy().round(9)).rank().to_numpy())
    typical = steps.columns(choosers)[:, :, -1].numpy()
    correlations = _standard(typical).T @ ranks / len(ranks)
    # Only these pairs of a step and a context input could be reported, so only they need errors.
    strong = np.argwhere(abs(correlations) >= GOES_WITH)

    def statistic(model: ChoiceModel) -> Tensor:
        """Each step's squared width, and then the covariance of each strong pair."""
        columns = steps.columns(choosers, model.scorer)
        worths = _worths(columns, as_personal(model.scorer), crowd, FEWER_DRAWS)
        # The mean deviation. A quantile follows one draw, whose own noise would pass for error.
        width = (worths - worths.mean(dim=(0, 2), keepdim=True)).abs().mean(dim=(0, 2))
        covariances = columns[:, :, -1].T @ torch.from_numpy(ranks) / len(ranks)
        return torch.cat([width**2, covariances[tuple(torch.from_numpy(strong.T))]])

    figure, tests = estimate(statistic, steps.model), count * (len(phrases) + is_panel)
    clear = [
        pair for pair, each in zip(strong, figure[count:], strict=True) if each.is_clear(tests)
    ]
    higher_with: list[str | None] = [None] * count
    # The strongest comes last, and so stays.
    for step, trait in sorted(clear, key=lambda pair: abs(correlations[tuple(pair)])):
        higher_with[step] = phrases[trait][int(correlations[step, trait] < 0)]
    differ = [
        bool(higher_with[n]) or (is_panel and figure[n].is_clear(tests)) for n in range(count)
    ]
    return np.array(differ), higher_with


def _standard(columns: Floats) -> Floats:
    standard: Floats = (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(min=1e-6)
    return standard


def _phrases(steps: Steps) -> list[tuple[str, str]]:
    """For more and for less of each context input."""
    phrases = []
    for own in steps.model.encoding.context:
        for name in own.inputs:
            if own.kind == "category":
                phrases.append((name, name.replace(" = ", " other than ", 1)))
            elif name != own.name or own.is_yes_or_no:
                phrases.append((f"{name} = yes", f"{name} = no"))
            else:
                phrases.append((f'higher "{name}"', f'lower "{name}"'))
    return phrases
