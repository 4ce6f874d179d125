"""Whether options need constants: are some chosen more than their attributes explain?

Without constants, a model puts that down to the attributes or to the set, and can get a sign wrong.
"""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import MOST_LEVELS
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.placeholders import are_placeholders, are_roles
from sda_core.errors import collecting_cautions
from sda_core.model.clusters import clustered_covariance
from sda_core.specs.spec import Spec

SAMPLE_ROWS, FEWEST_ROWS, FEWEST_PEOPLE = 30_000, 10, 30
# A label is favoured if chance would seldom show it so, and if it is by this much of a share.
SIGNIFICANT, NOTICEABLE = 0.005, 0.03


def with_constants_decided(data: ChoiceData, spec: Spec) -> Spec:
    """Labels such as "1" or "left" are positions, for a model that keeps those apart."""
    if spec.constants is not None:
        return spec
    spec = replace(spec, constants=False)
    if data.roles.item in (*data.roles.features, *data.roles.recipe.counted_for_popularity):
        return spec
    sample = data.sample_rows(SAMPLE_ROWS).with_transforms()
    codes, labels = cells.levels(sample.table[data.roles.item][~sample.is_none])
    # Being the target is a fact about the set. A constant for it would hide the context effect.
    if are_roles(labels) or not _are_favoured(sample, codes):
        return spec
    if spec.fitted_by.allows_for_labels and are_placeholders(labels) and not data.roles.position:
        return replace(spec, labels_stand_in=True)
    return replace(spec, constants=True)


def _are_favoured(data: ChoiceData, codes: cells.Ints) -> bool:
    recurring = np.flatnonzero(np.bincount(codes) >= FEWEST_ROWS)
    # With more than a category keeps, they are ids, and the attributes must speak for them.
    if not 2 <= len(recurring) <= MOST_LEVELS:
        return False
    if data.people < FEWEST_PEOPLE + len(recurring):
        data = data.with_roles(replace(data.roles, person=None))
    if data.people < max(FEWEST_PEOPLE, 2 * len(recurring)):
        return False
    flags = np.zeros((len(data.table), len(recurring)))
    flags[~data.is_none] = (codes[:, None] == recurring) - 1 / len(recurring)
    with collecting_cautions():
        attributes = Encoding.learn(data).encode_options(data.menus)
    effects, p_value = _label_effects(data, attributes, flags)
    return p_value < SIGNIFICANT and bool(np.abs(effects).max() >= NOTICEABLE)


def _label_effects(data: ChoiceData, attributes: Floats, flags: Floats) -> tuple[Floats, float]:
    """Each label's effect on its share, and the p-value of their all being zero.

    This is a linear probability model within sets, which takes no iterations. Labels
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
    mean = scores.mean(axis=0)
    covariance = clustered_covariance((scores - mean) / people, people)
    hotelling = mean @ np.linalg.pinv(covariance, hermitian=True) @ mean
    f_ratio = hotelling * (people - tested) / (tested * (people - 1))
    return effects, float(fdtrc(tested, people - tested, f_ratio))
