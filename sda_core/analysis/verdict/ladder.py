"""`verdict`: climb from a plain logit to full context, scoring each rung on unseen people."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.verdict.result import STEPS, WITHOUT_CONTEXT, Verdict
from sda_core.analysis.verdict.shrinkage import ShrunkLogit
from sda_core.analysis.verdict.tastes import crowds
from sda_core.analysis.verdict.terms import Candidates
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.layouts.counts import by_pick
from sda_core.errors import DataError, collecting_cautions
from sda_core.model.held_out import Gain
from sda_core.model.tensors import shape_of, to_batch
from sda_core.scoring.batch import Batch
from sda_core.specs.catalog import find_spec
from sda_core.training import logit
from sda_core.training.task import splittable

FOLDS = 5
MOST_ROWS = 100_000


def verdict(
    data: ChoiceData, *, seed: int = 0, on_progress: Callable[[float], None] | None = None
) -> Verdict:
    """Whether the other options on offer change how an option is judged, and through what."""
    data = by_pick(data)
    offered = len(data)
    data = splittable(data.sample_rows(MOST_ROWS, seed))
    if data.people < 2 * FOLDS:
        raise DataError(
            f"A verdict needs at least {2 * FOLDS} sets, and far more to find anything."
        )
    fold = (np.random.default_rng(seed).permutation(data.people) % FOLDS)[data.person_of_set]
    by_fold = []
    for number in range(FOLDS):
        held = fold == number
        with collecting_cautions():
            losses, menus = _climb(data.learn_popularity(held), torch.from_numpy(held), seed)
        by_fold.append(losses[held])
        if on_progress:
            on_progress((number + 1) / FOLDS)
    losses = pd.concat(by_fold).sort_index()
    means = {str(rung): float(np.average(losses[rung], weights=data.weights)) for rung in losses}

    def gain(rung: str, over: str) -> Gain:
        return Gain.of(data, (losses[over] - losses[rung]).to_numpy())

    return Verdict(
        log_loss=means,
        steps={rung: gain(rung, over) for rung, over in STEPS.items()},
        context=gain("both", min(WITHOUT_CONTEXT, key=means.__getitem__)),
        only_weights=gain("both", "references"),
        only_references=gain("both", "weights"),
        sets=len(data),
        sets_offered=offered,
        people=data.people if data.roles.person else None,
        menus=menus,
    )


def _climb(data: ChoiceData, held: Tensor, seed: int) -> tuple[pd.DataFrame, int]:
    """Every set's log-loss on each rung, fitted without the `held` sets; and how many menus."""
    encoding = Encoding.learn(data)
    whole = to_batch(data, encoding)
    batch = replace(whole, picks=whole.picks * ~whole.sets.spread(held))
    slopes = logit.best_slopes(batch, ridge=1.0)
    terms = Candidates(batch, shape_of(find_spec("mnl"), encoding, 1), slopes)

    plain = ShrunkLogit.empty(batch).plus([batch.x], penalty_factor=0).fitted().fitted()
    # One person's choices are not independent evidence about people like them.
    repeats = len(data) / data.people
    flexible = plain.plus(terms.of_the_option()).plus(terms.of_the_chooser(), repeats**0.5).fitted()
    tasted = torch.cat([terms.main, terms.levels()], dim=1)
    mixed = crowds(batch, flexible.score, tasted, seed)
    tastes = flexible.plus([crowd - flexible.score[:, None] for crowd in mixed]).fitted()
    weights, references = terms.of_weights(), terms.of_references()
    scores = {
        "mnl": batch.x @ slopes,
        "flexible": flexible.score,
        "tastes": tastes.score,
        "weights": tastes.plus(weights).fitted().score,
        "references": tastes.plus(references).fitted().score,
        "both": tastes.plus([*weights, *references, *terms.of_both()]).fitted().score,
    }
    picked = torch.from_numpy(data.picks[data.order])[:, None]
    losses = -batch.sets.sum(
        picked * batch.sets.log_softmax(torch.column_stack([*scores.values()]))
    )
    return pd.DataFrame(losses.numpy(), columns=list(scores)), _menus(whole)


def _menus(batch: Batch) -> int:
    """How many different sets of options there are."""
    option = batch.x.unique(dim=0, return_inverse=True)[1].numpy()
    hashes = torch.from_numpy(pd.util.hash_array(option).view(np.int64) >> 16)
    return len(batch.sets.sum(hashes).unique())
