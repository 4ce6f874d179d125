"""Whether options are chosen for their labels."""

import numpy as np
from scipy.special import fdtrc

from sda_core.choices.cleaning.cautions import Caution
from sda_core.choices.cleaning.problem import Offer
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.placeholders import are_placeholders
from sda_core.errors import DataError, collecting_cautions

SAMPLE_ROWS = 30_000
MOST_LABELS, MOST_INPUTS, FEWEST_SETS = 20, 300, 30
# A label is favoured if chance would seldom show it so, and if it is by this much of a share.
SIGNIFICANT, NOTICEABLE = 0.005, 0.03


def favoured_labels(data: ChoiceData) -> Caution | None:
    """Whether options are chosen by their names or places, beyond what their attributes explain."""
    item = data.roles.item
    codes, labels = cells.levels(data.table[item][~data.is_none])
    recur = 2 <= len(labels) <= MOST_LABELS and np.bincount(codes).min() >= FEWEST_SETS / 3
    if item in data.roles.features or not recur or data.people < FEWEST_SETS:
        return None
    # An infinity is reported as a problem, and no regression survives it.
    if data.table[list(data.roles.features)].isin([np.inf, -np.inf]).any(axis=None):
        return None
    try:
        with collecting_cautions():
            attributes = Encoding.learn(data).encode_options(data.menus)
    except DataError:
        return None
    flags = np.zeros((len(data.table), len(labels)))
    flags[~data.is_none] = np.eye(len(labels))[codes] - 1 / len(labels)
    if attributes.shape[1] > MOST_INPUTS:
        return None
    effects, p_value = _label_effects(data, attributes, flags)
    if p_value >= SIGNIFICANT or np.abs(effects).max() < NOTICEABLE:
        return None
    fault = (
        f'{item} "{labels[effects.argmax()]}" is chosen more than its attributes explain, and'
        f' "{labels[effects.argmin()]}" less. Most models will put that down to the attributes or'
        " to the set, and can even get a sign wrong."
    )
    constants = f'give each option a constant, with constants or by making "{item}" an attribute'
    if are_placeholders(labels):
        remedy = (
            f'If "{item}" is the order of display, name it as the position. If not, {constants}.'
        )
        return Caution(
            f"The {fault} {remedy}", Offer("It is the position", "position", item, remedy)
        )
    return Caution(f"The {fault} To allow for it, {constants}.")


def _label_effects(data: ChoiceData, attributes: Floats, flags: Floats) -> tuple[Floats, float]:
    """Each label's effect on its share, and the p-value of their all being zero.

    This is a linear probability model within sets, so that reading needs no fitted logit. Labels
    and picks are first cleared of the attributes (Frisch-Waugh). The test is a score test,
    clustered by person.
    """
    root_weight = np.sqrt(data.weights)[data.set_of_row, None]

    def within_sets(table: Floats) -> Floats:
        means = np.column_stack([data.per_set(column) / data.sizes for column in table.T])
        centred: Floats = root_weight * (table - means[data.set_of_row])
        return centred

    known, targets = within_sets(attributes), within_sets(np.column_stack([data.picks, flags]))
    left_over = targets - known @ np.linalg.lstsq(known, targets)[0]
    picks, labels = left_over[:, 0], left_over[:, 1:]
    # Labels that the attributes determine leave only rounding error.
    axes, sizes, directions = np.linalg.svd(labels, full_matrices=False)
    free = sizes > 1e-6 * np.linalg.norm(targets)
    if not free.any():
        return np.zeros(flags.shape[1]), 1.0
    axes, tested, people = axes[:, free], int(free.sum()), data.people
    effects = directions[free].T @ (picks @ axes / sizes[free])
    scores = np.zeros((people, tested))
    np.add.at(scores, data.person_of_set[data.set_of_row], axes * picks[:, None])
    mean, covariance = scores.mean(axis=0), np.atleast_2d(np.cov(scores, rowvar=False))
    hotelling = people * mean @ np.linalg.pinv(covariance, hermitian=True) @ mean
    f_ratio = hotelling * (people - tested) / (tested * (people - 1))
    return effects, float(fdtrc(tested, people - tested, f_ratio))
