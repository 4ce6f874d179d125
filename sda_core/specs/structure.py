"""What a fit of the personal model settles, besides its numbers."""

from dataclasses import dataclass
from typing import Literal

REFERENCE_POINTS, WEIGHTS, DOMINANCE = "reference points", "set-dependent weights", "dominance"
NAMED_REFERENCES = "named references"
# From the most preferred, where two explain the choices equally well.
MECHANISMS = (NAMED_REFERENCES, REFERENCE_POINTS, WEIGHTS, DOMINANCE)
# Two columns with slopes of their own need no mechanism, but have a loss aversion too.
GAINS_AND_LOSSES = "gains and losses"
# The standard deviations of the priors on context, which are centred on no effect.
CONTEXT_PRIORS = {
    "reference.logits": 2.0,
    "curve.log_aversion": 0.5,
    "curve.log_curvature": 1.0,
    "weight.by_range": 0.3,
    "weight.by_total_range": 0.5,
    "dominance_effects": 1.0,
    "conditions.effects": 0.4,
}


@dataclass(frozen=True)
class Structure:
    """Attributes go by their numbers in the encoding, from zero.

    Attributes:
        dimensions: The attributes of each. Several make a pool, which people add up.
        directions: For each attribute: 1 if more is never worse, -1 if never better, or else 0.
        turning: The amounts whose curve may both rise and fall.
        varied: The dimensions on which people may differ: all, but for a category of many levels
            on which held-out people are predicted as well if taken to be alike.
        unshifted: The attributes whose tastes do not depend on the chooser's attributes.
        factors: How many common factors make tastes go together. At zero, every pair may.
        names_options: The category that says which option a row is. Curves may differ by it.
        position: The position or label, which has an effect but is no dimension.
        chooser_inputs: The context inputs that tastes may depend on.
        tastes: Whether people differ beyond their own attributes, and whether tastes go together.
        dominance: Given if beating a rival outright, or being beaten, has an effect of its own.
            It has pairs of an attribute and the way in which that is better: 1 for more, -1 for
            less, and 0 where neither is, so that the two options must be equal on it.
        tested: The mechanisms of context that held-out people could be asked about.
        named_kinks: Losses and gains against the named references are felt through the curve.
        unestablished: The mechanisms that are on only because they were named or switched on.
        none_level: "None of these" stands at a learned level on each dimension with a direction.
        stand_ins: Those that are off, but explain the choices about as well as what is on.
    """

    dimensions: tuple[tuple[int, ...], ...] = ()
    directions: tuple[int, ...] = ()
    turning: tuple[int, ...] = ()
    varied: tuple[int, ...] = ()
    names_options: int | None = None
    position: int | None = None
    chooser_inputs: tuple[int, ...] = ()
    tastes: Literal["shared", "independent", "correlated"] = "shared"
    dominance: tuple[tuple[int, int], ...] = ()
    tested: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    unshifted: tuple[int, ...] = ()
    factors: int = 0
    named_kinks: bool = False
    unestablished: tuple[str, ...] = ()
    none_level: bool = False
