"""Theorems 2 and 3: how far test error can exceed training error.

The paper leaves the constant of its confidence term open. It is taken as one here, so these show
how the gap scales and certify nothing.
"""

import math

from sda_core.errors import SdaError
from sda_core.wording import no_such

THEOREMS = {"sdw": 2, "sdr": 3}
DELTA = 0.05


def bound(model: str, sets: int, attributes: int, lipschitz: float = 1.0) -> float:
    """Eq. 20's 2 R + sqrt(log(1 / delta) / m), for attributes within [-1, 1] and unit norms.

    `lipschitz` is the constant of the set function: w for "sdw", and r for "sdr", whose curve is
    taken to have a slope of at most one.
    """
    if model not in THEOREMS:
        raise SdaError(no_such("bound for a model", model, THEOREMS))
    if sets < 1 or attributes < 1 or not lipschitz >= 0:
        raise SdaError("A bound needs at least one set, one attribute and a constant of 0 or more.")
    of_linear_scores = math.sqrt(2 * math.log(2 * attributes) / sets)
    complexity = 2 * (lipschitz if model == "sdw" else 1 + lipschitz) * of_linear_scores
    return 2 * complexity + math.sqrt(math.log(1 / DELTA) / sets)
