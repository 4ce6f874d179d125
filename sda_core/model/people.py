"""What a personal model learns of each person from their own answers, in the user's units."""

from dataclasses import replace

import pandas as pd
import torch
from torch import Tensor

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values import cells
from sda_core.errors import DataError, caution
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Posterior
from sda_core.scoring.personal.posteriors import posteriors
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.sets import Sets

PROBE_ROWS, PEOPLE_AT_ONCE = 20_000, 500


def learn(scorer: Personal, encoding: Encoding, data: ChoiceData) -> tuple[Personal, Encoding]:
    """A scorer and an encoding that know these people, beside any whom they knew already."""
    if data.roles.chosen is None:
        raise DataError("A person's tastes are learned from their picks. Name the chosen column.")
    if data.menus.person is None:
        caution("These choices name no person, so nothing can be learned about anyone.")
        return scorer, encoding
    codes, names = cells.levels(data.menus.person)
    numbers, in_order = pd.factorize(codes)
    ids = [names[code] for code in in_order]
    batch = replace(to_batch(data, encoding), person=torch.from_numpy(numbers))
    found, guessing = posteriors(scorer, batch)
    answers = batch.person.bincount().double()[:, None]
    pairs, per_unit = _probes(encoding)
    knowing, choosers = scorer.knowing(found, guessing, answers), choosers_of(batch)
    worths = mean_worths(knowing, pairs, choosers) * per_unit

    stays = torch.from_numpy(~pd.Index(encoding.people).isin(ids))
    if not stays.all():
        caution(
            f"The model already knew {int((~stays).sum()):,} of these people, and now goes by these"
            " answers alone. To use their earlier ones too, give both in one table."
        )
    everyone = Posterior(
        torch.cat([scorer.known_mean[stays], found.mean]),
        torch.cat([scorer.known_root[stays], found.root]),
    )
    summary = torch.cat([scorer.known_summary[stays], torch.cat([answers, worths], dim=1)])
    guessing = torch.cat([scorer.known_guessing[stays], guessing])
    earlier = pd.Index(encoding.people)[stays.numpy()]
    return scorer.knowing(everyone, guessing, summary), replace(encoding, people=(*earlier, *ids))


def table(scorer: Personal, encoding: Encoding, person: str) -> pd.DataFrame:
    answers, worths = scorer.known_summary[:, 0].long(), scorer.known_summary[:, 1:]
    found = pd.DataFrame(worths.numpy(), pd.Index(encoding.people, name=person), encoding.inputs)
    found.insert(0, "guessing", scorer.known_guessing.numpy(), allow_duplicates=True)
    found.insert(0, "answers", answers.numpy(), allow_duplicates=True)
    return found


def choosers_of(batch: Batch) -> Tensor:
    """[people, context inputs]: each person's attributes, as their mean over that person's sets."""
    answers = batch.person.bincount()[:, None]
    sums = batch.context.new_zeros(len(answers), batch.context.shape[1])
    return sums.index_add(0, batch.person, batch.context) / answers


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
        columns = scorer.columns(batch, with_dominance=False).view(len(some), count, 2, -1)
        found.append(columns[:, :, 1] - columns[:, :, 0])
    return torch.cat(found)


def _probes(encoding: Encoding) -> tuple[Tensor, Tensor]:
    """[inputs, 2, inputs]: a pair of options for each input; and what makes its odds per unit.

    An amount goes from a standard deviation below its mean to one above, within the data. Any
    other input sets an option that has it against an average one.
    """
    size = len(encoding.inputs)
    pairs, per_unit = torch.zeros(size, 2, size).double(), torch.ones(size).double()
    pairs[:, 1] = torch.eye(size)
    for attribute, span in zip(encoding.attributes, encoding.spans.values(), strict=True):
        if isinstance(attribute, Amount):
            ends = (
                pairs.new_tensor([attribute.low, attribute.high]) - attribute.mean
            ) / attribute.scale
            ends = ends.clamp(-1, 1) if len(attribute.knots) > 2 else ends
            pairs[span.start, :, span.start] = ends
            per_unit[span.start] = 1 / (attribute.scale * ends.diff()[0].clamp(min=1e-12))
        else:
            pairs[span, 1, span] -= pairs.new_tensor(attribute.shares)
    return pairs, per_unit
