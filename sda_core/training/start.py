"""Where a fit begins. A model that can be a plain logit begins as one."""

import torch

from sda_core.errors import SdaError
from sda_core.scoring.build import build_scorer
from sda_core.scoring.scorer import Scorer
from sda_core.training import logit
from sda_core.training.task import Task

RIDGE = 1.0
SAMPLE_ROWS = 60_000


def starting_scorer(task: Task) -> Scorer:
    scorer = build_scorer(task.spec, task.shape(_dimensions(task)))
    name = {"by_input": "weight.slopes"}.get(task.spec.value, "value.slopes")
    if task.spec.value in ("by_attribute", "by_input", "nested"):
        slopes = logit.best_slopes(task.exact.sample(SAMPLE_ROWS), RIDGE)
        if task.spec.weight == "best_on_offer":
            # These weights sum to one, so each value must be as many times larger.
            slopes = slopes * scorer.shape.dimensions
        with torch.no_grad():
            scorer.get_parameter(name).copy_(slopes)
    return scorer


def _dimensions(task: Task) -> int:
    spec, encoding = task.spec, task.encoding
    if spec.nests:
        if spec.nests not in encoding.spans:
            raise SdaError(f'"{spec.nests}" never differs within a set, so it cannot make nests.')
        return len(encoding.attribute(spec.nests).inputs)
    from_the_data = {"by_attribute": len(encoding.attributes), "by_input": len(encoding.inputs)}
    return from_the_data.get(spec.value) or task.dimensions or spec.dimensions
