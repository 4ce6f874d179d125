"""Where a fit begins. A model that can hold a logit's slopes begins with them."""

import torch
from torch import Tensor

from sda_core.errors import SdaError
from sda_core.scoring.aggregator import Aggregator, rule_of
from sda_core.scoring.scorer import Scorer, build_scorer
from sda_core.training import logit
from sda_core.training.task import Task

RIDGE = 1.0
SAMPLE_ROWS = 60_000


def starting_scorer(task: Task) -> Scorer:
    scorer = build_scorer(task.spec, task.shape(_dimensions(task)))
    if isinstance(scorer, Aggregator) and scorer.value.logit_slopes:
        set_slopes(scorer, logit.best_slopes(task.exact.sample(SAMPLE_ROWS), RIDGE))
    return scorer


@torch.no_grad()
def set_slopes(scorer: Aggregator, slopes: Tensor) -> None:
    if scorer.weight.sums_to_one:
        slopes = slopes * scorer.shape.dimensions
    scorer.get_parameter(str(scorer.value.logit_slopes)).copy_(slopes)


def _dimensions(task: Task) -> int:
    spec, encoding = task.spec, task.encoding
    match rule_of(spec, "value").dimension_for_each:
        case "attribute":
            return len(encoding.attributes)
        case "input":
            return len(encoding.inputs)
        case "nest" if spec.nests:
            if spec.nests not in encoding.spans:
                raise SdaError(
                    f'"{spec.nests}" never differs within a set, so it cannot make nests.'
                )
            return len(encoding.attribute(spec.nests).inputs)
    return task.settings.dimensions or spec.dimensions
