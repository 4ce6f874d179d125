"""Finding the sets of three that test attraction, compromise or similarity.

Each has a target, a rival and a third option. The third is expected to help the target:

- attraction: the target beats the third outright, and no other option beats any.
- similarity: the third is a near twin of the rival.
- compromise: the target lies between the other two on every attribute.

What was chosen plays no part here.
"""

import numpy as np
import pandas as pd

from sda_core.choices.cleaning.spare_columns import about_the_chooser
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.choices.values.placeholders import are_placeholders

# Twins are nearer to each other than this share of the way to the remaining option.
TWINS = 0.25


def rows_in_sets_of(data: ChoiceData, size: int) -> Ints:
    """[sets, size]: the rows of each set that has so many options besides "none of these"."""
    real = ~data.is_none
    wanted = real & (data.per_set(real) == size)[data.set_of_row]
    return np.reshape(data.order[wanted[data.order]], (-1, size))


def directed(data: ChoiceData) -> list[str]:
    return [name for name in data.roles.features if data.roles.direction(name)]


def targets_and_rivals(data: ChoiceData) -> dict[str, Ints]:
    """By effect, [sets, 2]: the rows of the target and of its rival."""
    rows = rows_in_sets_of(data, 3)
    if len(directed(data)) < 2 or not len(rows):
        return {}
    merit, rest = _merit(data), _other_attributes(data)
    rows = rows[~np.isnan(merit[rows]).any(axis=(1, 2))]

    lead = merit[rows][:, :, None] - merit[rows][:, None]  # [sets, 3, 3, attributes]
    alike = rest[rows][:, :, None] == rest[rows][:, None]
    beats = alike & (lead >= 0).all(axis=3) & (lead > 0).any(axis=3)
    traded_off = alike.all(axis=(1, 2)) & ~beats.any(axis=(1, 2))

    winner, loser = beats.any(axis=2).argmax(axis=1), beats.any(axis=1).argmax(axis=1)
    odd, has_twins = _odd_one_out(np.linalg.norm(lead, axis=3))
    is_middle = ((lead > 0).any(axis=2) & (lead < 0).any(axis=2) | (lead == 0).all(axis=2)).all(2)
    middle, together = is_middle.argmax(axis=1), _times_together(option_numbers(data)[rows])

    def pairs(where: Flags, target: Ints, rival: Ints) -> Ints:
        return np.take_along_axis(rows, np.column_stack([target, rival]) % 3, axis=1)[where]

    def usual_rival(target: Ints) -> Ints:
        """An experiment keeps its target and rival, and varies the third."""
        return np.asarray(together[np.arange(len(rows)), target].argmax(axis=1))

    has_middle = (is_middle.sum(axis=1) == 1) & ~has_twins
    return {
        "attraction": pairs(beats.sum(axis=(1, 2)) == 1, winner, 3 - winner - loser),
        "compromise": pairs(traded_off & has_middle, middle, usual_rival(middle)),
        "similarity": pairs(traded_off & has_twins, odd, usual_rival(odd)),
    }


def option_numbers(data: ChoiceData) -> Ints:
    """By row, a number that identical options share. The chooser is no part of an option."""
    described = pd.DataFrame(np.column_stack([_merit(data), _other_attributes(data)]))
    return pd.factorize(pd.util.hash_pandas_object(described, index=False))[0]


def _merit(data: ChoiceData) -> Floats:
    """[rows, attributes], in standard deviations. More is better."""
    table = data.with_transforms().table
    merit = np.column_stack(
        [data.roles.direction(name) * cells.numbers(table[name]) for name in directed(data)]
    )
    spread = np.nanstd(merit[~data.is_none], axis=0)
    return np.asarray(merit / np.where(spread > 0, spread, 1))


def _other_attributes(data: ChoiceData) -> Ints:
    """By row, a number that options share if they are equal in all that has no direction."""
    roles, table = data.roles, data.with_transforms().table
    others = [name for name in roles.features if name not in (*directed(data), roles.position)]
    if are_placeholders(cells.levels(table[roles.item][~data.is_none])[1]):
        others = [name for name in others if name != roles.item]
    chooser = about_the_chooser(table, roles, others)
    if not (others := [name for name in others if name not in chooser]):
        return np.zeros(len(table), dtype=np.intp)
    return pd.factorize(pd.util.hash_pandas_object(table[others], index=False))[0]


def _odd_one_out(distance: Floats) -> tuple[Ints, Flags]:
    """The option outside the nearest pair, and whether that pair are twins."""
    opposite = distance[:, [1, 0, 0], [2, 2, 1]]
    nearest, second, _ = np.sort(opposite, axis=1).T
    return opposite.argmin(axis=1), nearest < TWINS * second


def _times_together(option: Ints) -> Ints:
    """[sets, 3, 3]: how many sets hold both of two options. Zero on the diagonal."""
    pair = option[:, :, None] * (option.max(initial=0) + 1) + option[:, None]
    _, which, counts = np.unique(pair, return_inverse=True, return_counts=True)
    return np.asarray(counts[which].reshape(pair.shape) * (1 - np.eye(3, dtype=np.intp)))
