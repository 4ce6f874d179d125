"""Where the search begins: the plain logit, spread over all the dimensions."""

from typing import cast

import torch

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import build_scorer
from sda_core.training import logit
from sda_core.training.anchored.priors import STRAIGHT_ENOUGH
from sda_core.training.task import Task

RIDGE, NOISE = 5.0, 0.3


def from_the_logit(task: Task, batch: Batch) -> Aggregator:
    """Deal the attributes out to the dimensions, strongest first, with noise that sums to zero."""
    batch = batch.to(torch.device("cpu"), torch.float64)
    slopes = logit.best_slopes(batch, RIDGE)
    spans = sorted(
        task.encoding.spans.values(),
        key=lambda span: -batch.sets.centre(batch.x[:, span] @ slopes[span, None]).norm(),
    )
    count = task.spec.dimensions
    share = torch.zeros(len(slopes), count)
    for turn in range(max(count, len(spans))):
        share[spans[turn % len(spans)], turn % count] = 1
    if task.encoding.has_none:
        share[-1] = 1
    share /= share.sum(dim=1, keepdim=True)
    noise = NOISE * (share + 0.3) * torch.randn_like(share)
    start = {
        "value.slopes": share * slopes[:, None] + noise - noise.mean(dim=1, keepdim=True),
        "curve.log_curvature": torch.full((count,), STRAIGHT_ENOUGH),
    }
    scorer = cast(Aggregator, build_scorer(task.spec, task.shape(count)))
    if "opt_out.constant" in scorer.state_dict():
        start["opt_out.constant"] = slopes[-1:]
    scorer.load_state_dict(scorer.state_dict() | start)
    return scorer.to(task.device)
