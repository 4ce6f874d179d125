"""How widely each step's worth spreads among people.

It pools draws from every person's posterior. The spread of their estimates would be too narrow,
since each estimate is shrunk towards the crowd.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.people.steps import Step, Steps
from sda_core.analysis.uncertainty import Uncertainty
from sda_core.choices.values.cells import Flags, Floats
from sda_core.scoring.personal.panel import Posterior
from sda_core.scoring.personal.scorer import Personal
from sda_core.wording import joined, listed

ENDS = (0.1, 0.9)
DRAWS, FEWER_DRAWS, FEWER_CHOOSERS = 30_000, 2_000, 60
# Errors are by the delta method: this share of a step in the parameters, scaled up.
SMALL_STEP = 0.01
# With a smaller minority than this, people are said to agree on which way is better.
MINORITY = 0.15
# The least rank correlation at which a taste is said to go with an attribute of the chooser.
GOES_WITH = 0.4


def spread_table(
    steps: Steps, choosers: Tensor, weight: Tensor, known: Posterior | None
) -> pd.DataFrame:
    """Without `known` tastes, each chooser is a typical person with their attributes."""
    worths = _worths(steps, steps.scorer, choosers, known, DRAWS)
    pooled, weights = worths.transpose(1, 0, 2).reshape(len(steps.all), -1), weight.numpy()
    weights = weights.repeat(worths.shape[2])
    low, median, high = np.quantile(
        pooled, [ENDS[0], 0.5, ENDS[1]], axis=1, weights=weights, method="inverted_cdf"
    )
    differ = _clearly_differ(steps, choosers[:FEWER_CHOOSERS], known is not None)
    table = pd.DataFrame(
        {
            "low": low,
            "high": high,
            "share_for": (pooled > 0) @ weights / weights.sum(),
            "higher_with": _goes_with(steps, choosers, np.median(worths, axis=2)),
        },
        steps.index,
    )
    table = table.where(np.broadcast_to(differ[:, None], table.shape))
    table.insert(0, "differ", differ)
    table.insert(0, "median", median)
    return table


def spread_sentence(steps: Steps, table: pd.DataFrame, tied: list[str], is_panel: bool) -> str:
    rows = dict(zip(steps.all, table.to_dict("records"), strict=True))
    clear = {step: row for step, row in rows.items() if row["differ"]}
    names = list(dict.fromkeys(step.attribute for step in clear))
    if not clear and is_panel:
        return "There is no clear evidence that people differ in what any one attribute is worth."
    if not clear:
        return "There is no clear evidence that tastes go with the chooser's attributes."
    what = joined(names) if len(names) <= 5 else listed(names, 4)
    if len(names) > 2 and len(names) == len({step.attribute for step in rows}):
        what = "every attribute"
    free = {step: row for step, row in clear.items() if step.attribute not in tied}
    if not is_panel:
        return f"Choosers with different attributes differ on {what}.{_for_whom(free)}"
    return f"People clearly differ on {what}.{_most_divided(free)}"


def _most_divided(rows: dict[Step, dict[str, float]]) -> str:
    if not rows:
        return ""
    step = min(rows, key=lambda own: abs(rows[own]["share_for"] - 0.5))
    share = rows[step]["share_for"]
    if min(share, 1 - share) >= MINORITY:
        about = f"about {5 * round(20 * share)}%"
        return f" They are most divided on {step.attribute}: {about} {_preferring(step)}."
    times = {
        step: max(row["low"] / row["median"], row["high"] / row["median"])
        for step, row in rows.items()
    }
    step = max(times, key=times.__getitem__)
    return (
        " Most agree on which way is better, but one in ten gives"
        f" {step.thing} at least {times[step]:.1f} times the median person's weight."
    )


def _preferring(step: Step) -> str:
    return {
        "amount": f"prefer {step.thing} to be higher",
        "yes": "prefer an option that has it",
        "level": f"prefer {step.thing} to the {'average' if step.start is None else 'other'} one",
        "none": "prefer it to an average option",
    }[step.kind]


def _for_whom(rows: dict[Step, dict[str, float]]) -> str:
    linked = [step for step, row in rows.items() if pd.notna(row["higher_with"])]
    if not linked:
        return ""
    step = max(linked, key=lambda own: rows[own]["high"] - rows[own]["low"])
    thing, whom = step.thing, rows[step]["higher_with"]
    if step.kind != "amount":
        return f" For example, {thing} appeals more to those with {whom}."
    effect = "counts for more" if rows[step]["median"] > 0 else "is less of a drawback"
    return f" For example, higher {thing} {effect} to those with {whom}."


def _worths(
    steps: Steps, scorer: Personal, choosers: Tensor, known: Posterior | None, draws: int
) -> Floats:
    """[choosers, steps, draws for each]"""
    columns = steps.columns(choosers, scorer)
    if known is None or scorer.tastes is None:
        return columns[:, :, -1:].numpy()
    shape = (*known.mean.shape, max(1, draws // len(choosers)))
    normal = torch.randn(shape, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    worths: Floats = (columns @ scorer.tastes(known.drawn(normal))).numpy()
    return worths


def _clearly_differ(steps: Steps, choosers: Tensor, is_panel: bool) -> Flags:
    """Whether the 95% interval of the squared width leaves out zero.

    A width cannot be negative, so its own interval would always seem to.
    """
    model, crowd = steps.model, None
    if model.covariance is None:
        return np.zeros(len(steps.all), dtype=bool)
    if is_panel and steps.scorer.tastes is not None:
        identity = torch.eye(steps.scorer.tastes.size, dtype=torch.float64)
        crowd = Posterior(identity.new_zeros(len(choosers), len(identity)), identity)

    def squared_width(scorer: object) -> Floats:
        assert isinstance(scorer, Personal)
        worths = _worths(steps, scorer, choosers, crowd, FEWER_DRAWS)
        low, high = np.quantile(worths, ENDS, axis=(0, 2))
        squared: Floats = (high - low) ** 2
        return squared

    near = Uncertainty.of(replace(model, covariance=SMALL_STEP**2 * model.covariance))
    margin = near.margin(np.array([squared_width(own.scorer) for own in near.others])) / SMALL_STEP
    return squared_width(model.scorer) > margin + 1e-9


def _goes_with(steps: Steps, choosers: Tensor, worths: Floats) -> list[str | None]:
    """For each step, the attribute of the chooser with which its worth rises most steadily."""
    phrases = [
        (f"higher {own.name}", f"lower {own.name}")
        if own.kind == "amount" and name == own.name and not own.is_yes_or_no
        else (f'"{name}"', f'no "{name}"')
        for own in steps.model.encoding.context
        for name in own.inputs
    ]
    if not phrases:
        return [None] * len(steps.all)
    both = pd.DataFrame(np.column_stack([worths.round(9), choosers.numpy().round(9)]))
    linked = both.corr("spearman").fillna(0).to_numpy()[: len(steps.all), len(steps.all) :]
    strongest = abs(linked).argmax(axis=1)
    return [
        phrases[best][int(row[best] < 0)] if abs(row[best]) >= GOES_WITH else None
        for row, best in zip(linked, strongest, strict=True)
    ]
