"""What a fit of the personal model found when it tested for context."""

from dataclasses import dataclass

from sda_core.model.held_out import Gain
from sda_core.specs.structure import DOMINANCE, NAMED_REFERENCES, REFERENCE_POINTS, WEIGHTS

RUNG_OF = {
    NAMED_REFERENCES: "named",
    WEIGHTS: "weights",
    REFERENCE_POINTS: "references",
    DOMINANCE: "dominance",
}
# Each rung, and the one that it is built on.
STEPS = {
    "flexible": "mnl",
    "tastes": "flexible",
    "named": "tastes",
    "weights": "tastes",
    "references": "tastes",
    "dominance": "tastes",
    "both": "tastes",
    "every": "tastes",
}


@dataclass(frozen=True)
class Shift:
    """How far context moves shares, against the best model that ignores the set.

    `typical` is the share that changes hands in the average set. The rest describe one real set, in
    which as much changes hands as in any of nine sets of ten: its top gainer, and that share.
    """

    typical: float
    set_name: str
    option: str
    with_context: float
    without_context: float


@dataclass(frozen=True)
class Ladder:
    """Scored on held-out people, with all of one person's picks taken together.

    Attributes:
        log_loss: For each choice, by rung. Rungs that the fit had no need of may be absent.
        steps: What each rung gains on the one that it is built on.
        context: The gain of the context that was kept or, if none was, of the likeliest.
        only_weights, only_references: What each adds to the other, where both were fitted.
        imitated: The rungs that gained only until people were allowed to follow rules. Their
            `steps` are the gains among classes of such people.
        sets: How many took part in the tests.
    """

    log_loss: dict[str, float]
    steps: dict[str, Gain]
    context: Gain
    only_weights: Gain | None
    only_references: Gain | None
    imitated: tuple[str, ...]
    sets: int
    shift: Shift | None
