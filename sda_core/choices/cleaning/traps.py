"""Data that reads without a fault, and would give a confident wrong answer. Each has a remedy."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import fdtrc

from sda_core.choices.cleaning.cautions import Caution
from sda_core.choices.cleaning.checks import MOST_KEPT_LEVELS
from sda_core.choices.cleaning.empty_option import empty_option
from sda_core.choices.cleaning.level_codes import level_codes
from sda_core.choices.cleaning.spare_columns import about_the_chooser
from sda_core.choices.cleaning.usual_names import sounds_like
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Category
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.placeholders import are_placeholders
from sda_core.errors import DataError, collecting_cautions
from sda_core.wording import amount, counted, joined

SAMPLE_ROWS = 30_000
# A stray value lies this many times the range of the others beyond them, in few of the rows.
STRAY_GAP, MOST_STRAY_VALUES, MOST_STRAY_SHARE = 5, 3, 0.2
NEAR_COPY, MOST_COMPARED = 0.99, 300
# Below this median, log(1 + x) has a slope at least a fifth under that of the logarithm.
MOST_LABELS, MOST_INPUTS, FEWEST_SETS = 20, 300, 30
# A label is favoured if chance would seldom show it so, and if it is by this much of a share.
SIGNIFICANT, NOTICEABLE = 0.005, 0.03


def traps(data: ChoiceData) -> Iterator[Caution]:
    """For sets that each have one pick."""
    roles, recipe = data.roles, data.roles.recipe
    amounts = [name for name in roles.features if name not in roles.categories]
    own = [name for name in amounts if name not in recipe.derived] + recipe.transformed_amounts
    for name in dict.fromkeys(own):
        if name in data.table:
            yield from _stray_values(name, cells.numbers(data.table[name])[~data.is_none])
    sample = data.sample_rows(SAMPLE_ROWS)
    yield from _near_copies(sample, amounts[:MOST_COMPARED])
    for name in roles.categories:
        yield from _pooled_levels(data, name)
    yield from level_codes(sample)
    yield from _of_the_experiment(sample)
    if favoured := favoured_labels(sample):
        yield favoured


def _stray_values(name: str, values: Floats) -> Iterator[Caution]:
    """Look for the most values at either end that stand far apart from all the rest."""
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    trims = product(range(MOST_STRAY_VALUES + 1), repeat=2)
    for below, above in sorted(trims, key=sum, reverse=True)[:-1]:
        end = len(distinct) - above
        if end - below < 2 or rows[below:end].sum() < (1 - MOST_STRAY_SHARE) * rows.sum():
            continue
        low, high = distinct[below], distinct[end - 1]
        strays = np.r_[distinct[:below], distinct[end:]]
        if (np.maximum(low - strays, strays - high) > STRAY_GAP * (high - low)).all():
            count = int(rows.sum() - rows[below:end].sum())
            written = [cells.label(value) for value in strays]
            yield Caution(
                f'"{name}" runs from {amount(low)} to {amount(high)}, but is {joined(written)} in'
                f" {counted(count, 'row')}. One such extreme value can erase its effect. If it is a"
                " code or a typing error, treat it as missing, with the option missing.",
                missing=(name, tuple(strays.tolist())),
            )
            return


def _near_copies(data: ChoiceData, names: list[str]) -> Iterator[Caution]:
    if len(names) < 2:
        return
    table = data.table[names][~data.is_none].apply(cells.numbers)
    table = table - table.groupby(data.set_of_row[~data.is_none]).transform("mean")
    # What describes the chooser is left with rounding error alone.
    varying = table.loc[:, table.std() > 1e-9]
    correlation = varying.fillna(0).corr().abs().to_numpy()
    for later, name in enumerate(varying.columns):
        if (alike := correlation[later, :later] > NEAR_COPY).any():
            other = varying.columns[int(alike.argmax())]
            if not data.table[name].equals(data.table[other]):
                yield Caution(
                    f'"{name}" is nearly a copy of "{other}": within sets they correlate at'
                    f" {correlation[later, alike.argmax()]:.3f}. A model cannot tell their effects"
                    " apart, so a change to one alone may give any answer. Leave one out.",
                    column=name,
                )


def _pooled_levels(data: ChoiceData, name: str) -> Iterator[Caution]:
    most, real = data.roles.recipe.max_levels, ~data.is_none
    if most is not None or not real.any():
        return
    found = Category.learn(data.table[name][real], data.weights[data.set_of_row][real])
    if len(found.pooled) > 1:
        levels = len(found.levels) - 1 + len(found.pooled)
        yield Caution(
            f'"{name}" has {levels:,} levels, and the {len(found.pooled):,} rarest are pooled, so'
            " they share one effect. To keep more apart, set max_levels.",
            max_levels=min(levels, MOST_KEPT_LEVELS),
        )


def unnamed_opt_out(data: ChoiceData) -> Iterator[Caution]:
    roles = data.roles
    if roles.none is not None or roles.item in roles.features or len(data) < FEWEST_SETS:
        return
    if label := empty_option(data.sample_rows(SAMPLE_ROWS), roles.features):
        yield Caution(
            f'The {roles.item} "{label}" is 0, blank or "none" in every attribute, and is read as a'
            ' product like the others. If it stands for "none of these", set none to it.',
            none=label,
        )


def _of_the_experiment(data: ChoiceData) -> Iterator[Caution]:
    """Records of a trial that would pass for attributes of the chooser."""
    faults = {
        "condition": "is the experiment's condition, it says which options were on offer",
        "timing": "is the time taken to answer, it follows from the options on offer",
    }
    for role, fault in faults.items():
        suspects = [name for name in data.roles.features if sounds_like(role, name)]
        for name in about_the_chooser(data.table, data.roles, suspects) if suspects else ():
            yield Caution(
                f'"{name}" is read as describing the chooser. If it {fault}, and can hide a context'
                " effect by taking the credit for it. Leave it out.",
                column=name,
            )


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
        return Caution(f"The {fault} {remedy}", position=item)
    return Caution(f"The {fault} To allow for it, {constants}.", constants=item)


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
