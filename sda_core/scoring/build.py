"""From a spec to its scorer."""

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.baselines import DeepSets, Mixture, OptionNetwork, Uniform
from sda_core.scoring.curves import CURVES
from sda_core.scoring.ensemble.ensemble import Ensemble
from sda_core.scoring.parts import Shape
from sda_core.scoring.references import REFERENCES
from sda_core.scoring.scorer import Scorer
from sda_core.scoring.values import VALUES
from sda_core.scoring.weights import WEIGHTS
from sda_core.specs.spec import Spec

SCORERS: dict[str, type[Scorer]] = {
    "aggregator": Aggregator,
    "ensemble": Ensemble,
    "uniform": Uniform,
    "option_network": OptionNetwork,
    "deep_sets": DeepSets,
    "mixture": Mixture,
}


def unknown_parts(spec: Spec) -> list[str]:
    """A stored model may name a rule that somebody added to their own copy."""
    known = {"value": VALUES, "reference": REFERENCES, "curve": CURVES, "weight": WEIGHTS}
    named = {part: getattr(spec, part) for part in known}
    return [f'{part} rule "{rule}"' for part, rule in named.items() if rule not in known[part]]


def build_scorer(spec: Spec, shape: Shape) -> Scorer:
    return SCORERS[spec.scorer](spec, shape)
