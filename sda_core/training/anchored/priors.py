"""What the anchored model expects of its parameters before it sees any choices.

Every prior is centred on the plain logit. Parameters come in groups that share a variance, and
each variance is learned, so a group that the data does not need shrinks to nothing.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.choices.encoding.attributes import Attribute
from sda_core.choices.encoding.encoding import Encoding
from sda_core.scoring.aggregator import Aggregator

STRAIGHT_ENOUGH = math.log(0.3)
# A prior's `count`: how many observations its sd is worth, against the group's own parameters.
FREE, GUIDED, FIRM, FIXED = 0.03, 0.5, 1.0, 100.0


@dataclass(frozen=True)
class Prior:
    """Normal around `centre`. `groups` broadcasts to the parameter and numbers its groups."""

    sd: float
    count: float
    groups: Tensor | int = 0
    centre: float = 0.0
    per_person: bool = False


def priors(scorer: Aggregator, encoding: Encoding) -> dict[str, Prior]:
    """A prior for each of the scorer's parameters, by name."""
    count = scorer.shape.dimensions
    dimension, own = torch.arange(count), torch.eye(count, dtype=torch.long)
    attribute = _owners(encoding.attributes, extra=encoding.has_none)
    segment = attribute[scorer.get_buffer("value.segments.column").cpu()]
    context_segment = scorer.get_buffer("weight.segments.column").cpu()[:, None]
    return {
        "value.slopes": Prior(0.5, FREE, attribute * count + dimension),
        "value.warps": Prior(0.5, GUIDED, segment),
        "value.bends": Prior(0.2, FREE, segment * count + dimension),
        "reference.logits": Prior(1.5, FIXED),
        # Any freer, and a true loss aversion can get stuck at 1.
        "curve.log_aversion": Prior(0.5, FIRM, dimension),
        "curve.log_curvature": Prior(1.0, FIXED, centre=STRAIGHT_ENOUGH),
        "weight.by_range": Prior(0.3, GUIDED, own),
        "weight.by_level": Prior(0.2, FREE, own),
        "weight.by_total_range": Prior(0.3, GUIDED),
        "weight.log_floor": Prior(1.0, FIXED),
        "weight.log_total_power": Prior(0.4, FIXED),
        "weight.by_size": Prior(0.3, FREE),
        "weight.by_context": Prior(0.3, FREE, _owners(encoding.context), per_person=True),
        "weight.by_context_bend": Prior(0.1, FREE, context_segment, per_person=True),
        "opt_out.constant": Prior(5.0, FIXED),
        "opt_out.by_context": Prior(0.3, FREE, _owners(encoding.context), per_person=True),
        "opt_out.log_dissimilarity": Prior(0.7, FIXED),
        "opt_out.log_scale": Prior(0.5, FIXED),
    }


def _owners(attributes: tuple[Attribute, ...], extra: bool = False) -> Tensor:
    """[inputs, 1]: the number of the attribute that each input comes from."""
    widths = [len(attribute.inputs) for attribute in attributes]
    if extra:
        widths.append(1)
    return torch.repeat_interleave(torch.tensor(widths, dtype=torch.long))[:, None]
