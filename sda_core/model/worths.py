"""What things are worth to known people: the log-odds within made-up pairs of options."""

import pandas as pd
import torch
from torch import Tensor

from sda_core.choices.encoding.attributes import Amount, Category, FixedAmount
from sda_core.choices.encoding.encoding import Encoding
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.sets import Sets

PROBE_ROWS, PEOPLE_AT_ONCE = 20_000, 500


def part_worths(knowing: Personal, encoding: Encoding, choosers: Tensor) -> Tensor:
    """[people, inputs]: the coefficients of a logit that approximates each person's tastes.

    Each input has a probe. Where a level fixes an amount, the data does not show the amount's curve
    between there and where it varies. So the slope is taken where it varies, and the level is
    credited with whatever that slope leaves unexplained.
    """
    probes = [_fixing(encoding, own) for own in encoding.fixed]
    pairs = torch.stack([*_probes(encoding), *probes])
    odds, steps = mean_worths(knowing, pairs, choosers), pairs[:, 1] - pairs[:, 0]
    size = len(encoding.inputs)
    worths, scale = odds[:, :size].clone(), torch.ones(size).double()
    for attribute, span in zip(encoding.attributes, encoding.spans.values(), strict=True):
        if isinstance(attribute, Amount):
            worths[:, span.start] /= steps[span.start, span.start].clamp(min=1e-12)
            scale[span.start] = attribute.scale
    slopes = worths.clone()
    if encoding.has_none:
        # Its probe was against the base, and not yet against an average option.
        worths[:, -1] += slopes @ _base(encoding)
    for number, fixed in enumerate(encoding.fixed, size):
        unexplained = odds[:, number] - slopes @ steps[number]
        worths += unexplained[:, None] * _credit(encoding, fixed)
    return worths / scale


def mean_worths(knowing: Personal, pairs: Tensor, choosers: Tensor) -> Tensor:
    """[people, pairs]: each known person's posterior mean of the log-odds within each pair."""
    found = [
        worth_columns(knowing, pairs, choosers[people])
        @ knowing.multipliers(people).mean(dim=2, keepdim=True)
        for people in torch.arange(len(choosers)).split(PEOPLE_AT_ONCE)
    ]
    return torch.cat(found)[:, :, 0]


def worth_columns(scorer: Personal, pairs: Tensor, choosers: Tensor) -> Tensor:
    """[choosers, pairs, columns], for [pairs, 2, inputs] of options.

    Times a person's multipliers, it gives the log-odds of a pair's second against its first.
    """
    x, count = pairs.flatten(0, 1), len(pairs)
    found = []
    for some in choosers.split(max(1, PROBE_ROWS // len(x))):
        rows, person = x.repeat(len(some), 1), torch.arange(len(some)).repeat_interleave(count)
        real = rows[:, -1] == 0 if scorer.shape.has_none else None
        sets = Sets(torch.full_like(person, 2), real)
        batch = Batch(rows, some[person], sets, rows.new_zeros(len(rows)), person)
        columns = scorer.utility(scorer.ingredients(batch)).columns.view(len(some), count, 2, -1)
        found.append(columns[:, :, 1] - columns[:, :, 0])
    return torch.cat(found)


def _probes(encoding: Encoding) -> Tensor:
    """[inputs, 2, inputs]: an amount goes between its ends, and a level is against the average."""
    size = len(encoding.inputs)
    pairs = _base(encoding).repeat(size, 2, 1)
    pairs[:, 1] += torch.eye(size)
    for attribute, span in zip(encoding.attributes, encoding.spans.values(), strict=True):
        if isinstance(attribute, Amount):
            pairs[span.start, :, span.start] = _ends(encoding, attribute)
        else:
            pairs[span, 1, span] -= pairs.new_tensor(attribute.shares)
    if encoding.has_none:
        pairs[-1, 1, :-1] = 0
    return pairs


def _base(encoding: Encoding) -> Tensor:
    """An average option, but with each tied amount at a value that it takes where it varies."""
    base = torch.zeros(len(encoding.inputs)).double()
    tied = {own.free.name for own in encoding.fixed}
    for attribute, span in zip(encoding.attributes, encoding.spans.values(), strict=True):
        if isinstance(attribute, Amount) and attribute.name in tied:
            base[span.start] = _ends(encoding, attribute)[0]
    return base


def _ends(encoding: Encoding, amount: Amount) -> Tensor:
    """As inputs: a standard deviation either side of the mean where it varies, within the data."""
    free = next((own.free for own in encoding.fixed if own.free.name == amount.name), amount)
    ends = torch.tensor([free.low, free.high], dtype=torch.double)
    if len(free.knots) > 2:
        ends = ends.clamp(free.mean - free.scale, free.mean + free.scale)
    return (ends - amount.mean) / amount.scale


def _fixing(encoding: Encoding, fixed: FixedAmount) -> Tensor:
    """[2, inputs]: an option of this level, whose amount goes from the base's to the fixed one."""
    holder, amount = encoding.attribute(fixed.attribute), encoding.attribute(fixed.free.name)
    level = holder.levels[fixed.level] if isinstance(holder, Category) else fixed.level
    pair, spans = _base(encoding).repeat(2, 1), encoding.spans
    pair[:, spans[holder.name]] = torch.from_numpy(holder.encode(pd.Series([level]))[0])
    pair[1, spans[amount.name]] = torch.from_numpy(amount.encode(pd.Series([fixed.value]))[0])
    return pair


def _credit(encoding: Encoding, fixed: FixedAmount) -> Tensor:
    """[inputs]: how the coefficients change if this level is worth one more."""
    credit = torch.zeros(len(encoding.inputs)).double()
    attribute, span = encoding.attribute(fixed.attribute), encoding.spans[fixed.attribute]
    if isinstance(attribute, Category):
        share = attribute.shares[fixed.level]
        credit[span] = torch.eye(len(attribute.levels))[fixed.level].double() - share
    else:
        share = attribute.mean if fixed.level else 1 - attribute.mean
        credit[span.start] = attribute.scale if fixed.level else -attribute.scale
    if encoding.has_none:
        credit[-1] = -share
    return credit
