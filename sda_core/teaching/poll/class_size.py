"""How many students a study needs."""

from bisect import bisect_left

import numpy as np
from scipy import stats

from sda_core.choices.values.cells import Floats
from sda_core.teaching.contrast import LEVEL, independent_variance
from sda_core.teaching.poll.study import MENUS, Study

POWER = 0.8
# Without a published effect: the change to look for, and the share that each other option takes.
WORTH_FINDING, OTHER_OPTION = 0.2, 0.1
# Room for one student's picks being alike, which makes a class worth fewer independent picks.
DESIGN_EFFECT = 1.2
_SIZES = range(4, 100_000, 2)


def expected_change(study: Study) -> float:
    return study.published.change if study.published else WORTH_FINDING


def students_needed(study: Study, part: float = 1) -> int:
    """The smallest even class that finds `part` of the expected change four times in five."""
    centre = float(np.mean(study.published.pair_shares)) if study.published else 0.5
    shares = centre + part * expected_change(study) * np.array([-0.5, 0.5])
    # What one student adds to the counts of [products, menus, A and B].
    each = _taken_by_the_pair(study)[..., None] * np.column_stack([shares, 1 - shares]) / len(MENUS)
    return _SIZES[bisect_left(_SIZES, POWER, key=lambda size: _power(size * each, size))]


def size_sentence(study: Study) -> str:
    points = f"{100 * expected_change(study):.0f} points"
    effect = f"the published effect, {points}," if study.published else f"a change of {points}"
    return (
        f"This study needs about {students_needed(study):,} students to find {effect} four times in"
        f" five. An effect half that size needs about {students_needed(study, 0.5):,}."
    )


def _taken_by_the_pair(study: Study) -> Floats:
    """[products, menus]: the share of picks that go to A or B. Only those count."""
    if study.published:
        return np.array([[a + b for a, b, *_ in study.published.shares]] * len(study.products))
    sizes = np.array([[len(product.menu(which)) for which in MENUS] for product in study.products])
    taken: Floats = 1 - OTHER_OPTION * (sizes - 2.0)
    return taken


def _power(totals: Floats, students: int) -> float:
    padded = totals + 1 / len(totals)
    first, second = padded[..., 0].sum(axis=0) / padded.sum(axis=(0, 2))
    signal = abs(second - first) / np.sqrt(DESIGN_EFFECT * independent_variance(padded))
    return float(stats.norm.cdf(signal - stats.t.isf(LEVEL / 2, students - 1)))
