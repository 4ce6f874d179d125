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
from sda_core.errors import DataError, SdaError
from sda_core.wording import no_such

# Twins are nearer to each other than this share of the way to the remaining option.
TWINS = 0.25
ROLES = {"target": 0, "competitor": 1, "rival": 1, "decoy": 2}


def rows_in_sets_of(data: ChoiceData, size: int) -> Ints:
    """[sets, size]: the rows of each set that has so many options besides "none of these"."""
    real = ~data.is_none
    wanted = real & (data.per_set(real) == size)[data.set_of_row]
    return np.reshape(data.order[wanted[data.order]], (-1, size))


def directed(data: ChoiceData) -> list[str]:
    return [name for name in data.roles.features if data.roles.direction(name)]


def check_roles(data: ChoiceData, column: str | None) -> None:
    if column is None:
        return
    if column not in data.table:
        raise SdaError(no_such("column", column, map(str, data.table)))
    if len(directed(data)) < 2:
        raise SdaError("To use roles, say which way is better for two attributes or more.")
    if not len(_in_declared_order(data, column)):
        raise DataError(f'No set has one "target", one "competitor" and one "decoy" in "{column}".')


def targets_and_rivals(data: ChoiceData, roles: str | None = None) -> dict[str, Ints]:
    """By effect, [sets, 2]: the rows of the target and of its rival. A column may give `roles`."""
    rows = _in_declared_order(data, roles) if roles else rows_in_sets_of(data, 3)
    if len(directed(data)) < 2 or not len(rows):
        return {}
    merit, rest = _merit(data), _other_attributes(data)
    rows = rows[~np.isnan(merit[rows]).any(axis=(1, 2))]

    lead = merit[rows][:, :, None] - merit[rows][:, None]  # [sets, 3, 3, attributes]
    alike = rest[rows][:, :, None] == rest[rows][:, None]
    beats = alike & (lead >= 0).all(axis=3) & (lead > 0).any(axis=3)
    traded_off = alike.all(axis=(1, 2)) & ~beats.any(axis=(1, 2))

    winner, loser = beats.any(axis=2).argmax(axis=1), beats.any(axis=1).argmax(axis=1)
    distance = np.linalg.norm(lead, axis=3)
    odd, has_twins = _odd_one_out(distance)
    is_middle = ((lead > 0).any(axis=2) & (lead < 0).any(axis=2) | (lead == 0).all(axis=2)).all(2)
    if roles:
        tests = {
            "attraction": beats[:, 0, 2] & ~beats[:, 1, 2],
            "compromise": traded_off & is_middle[:, 0],
            "similarity": traded_off & ~is_middle[:, 0] & (distance[:, 1, 2] < distance[:, 0, 2]),
        }
        return {name: rows[where, :2] for name, where in tests.items()}
    middle, option = is_middle.argmax(axis=1), option_numbers(data)[rows]

    def pairs(where: Flags, target: Ints, rival: Ints | None = None) -> Ints:
        rival = _usual_rival(option, where, target) if rival is None else rival
        return np.take_along_axis(rows, np.column_stack([target, rival]) % 3, axis=1)[where]

    has_middle = (is_middle.sum(axis=1) == 1) & ~has_twins
    return {
        "attraction": pairs(beats.sum(axis=(1, 2)) == 1, winner, 3 - winner - loser),
        "compromise": pairs(traded_off & has_middle, middle),
        "similarity": pairs(traded_off & has_twins, odd),
    }


def option_numbers(data: ChoiceData) -> Ints:
    """By row, a number that identical options share. The chooser is no part of an option."""
    described = pd.DataFrame(np.column_stack([_merit(data), _other_attributes(data)]))
    return pd.factorize(pd.util.hash_pandas_object(described, index=False))[0]


def _in_declared_order(data: ChoiceData, column: str) -> Ints:
    """[sets, 3]: the rows of the target, the competitor and the decoy, where a set has each."""
    rows = rows_in_sets_of(data, 3)
    codes, levels = cells.levels(data.table[column])
    role = np.array([ROLES.get(level.strip().lower(), -1) for level in levels])[codes[rows]]
    is_whole = (np.sort(role, axis=1) == [0, 1, 2]).all(axis=1)
    return np.asarray(np.take_along_axis(rows, role.argsort(axis=1), axis=1)[is_whole])


def _usual_rival(option: Ints, where: Flags, target: Ints) -> Ints:
    """An experiment keeps its target and rival, and varies the third to favour each in turn.

    So the rival is one that is the target of this target elsewhere, or else its usual companion.
    """
    sets, size = np.arange(len(option)), option.max(initial=0) + 1
    of_target = option[sets, target][:, None]
    swaps = np.isin(option * size + of_target, (of_target * size + option)[where])
    together = _times_together(option)[sets, target]
    return np.asarray((together * (1 + swaps * len(option))).argmax(axis=1))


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
