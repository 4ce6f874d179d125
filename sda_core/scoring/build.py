"""From a spec to its scorer."""

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.baselines import DeepSets, Mixture, OptionNetwork, Uniform
from sda_core.scoring.ensemble.ensemble import Ensemble
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Scorer
from sda_core.specs.spec import Spec

SCORERS: dict[str, type[Scorer]] = {
    "aggregator": Aggregator,
    "ensemble": Ensemble,
    "uniform": Uniform,
    "option_network": OptionNetwork,
    "deep_sets": DeepSets,
    "mixture": Mixture,
}


def build_scorer(spec: Spec, shape: Shape) -> Scorer:
    return SCORERS[spec.scorer](spec, shape)
