"""What a card says."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from sda_core.analysis.dimensions.cards.phrases import (
    Unit,
    cell_text,
    named,
    share,
    times,
    unit_of,
)
from sda_core.analysis.dimensions.cards.references import Reference
from sda_core.analysis.dimensions.cards.weights import Difference, Focus
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.choices.encoding.attributes import Amount, Category
from sda_core.model.choice_model import ChoiceModel
from sda_core.specs.structure import REFERENCE_POINTS, WEIGHTS
from sda_core.wording import amount, joined, percent

LEVELS_SAID = 4
A_REFERENCE, LOSSES = "a reference point", "losses counting more than gains"
FOCUS = "more weight in sets that vary more on it"


def of_worth(worths: AttributeWorths, turns: bool) -> str:
    """`turns` says that an amount's curve may both rise and fall."""
    if turns:
        name = named(worths.model, worths.attribute)
        return f"The best {name} may lie between the extremes. {_of_levels(worths)}"
    return _of_a_step(worths) if isinstance(worths.known, Amount) else _of_levels(worths)


def of_ties(worths: AttributeWorths) -> str:
    """What else differs between the levels that are compared."""
    ties, name = worths.worths.contrasts.ties, worths.attribute
    tied = [tie.amount for tie in ties.inseparable if tie.attribute == name]
    if not tied:
        return ""
    sentence = (
        f"This data cannot separate {name} from {joined(tied, 'or')}, so each level is taken as it"
        " usually comes"
    )
    base, others = worths.against_base
    if len(others) >= LEVELS_SAID:
        return f"{sentence}."
    menus, levels = worths.worths.menus, [base, *others]
    medians = menus.table[~menus.is_none].groupby(name)[tied].quantile(0.5, interpolation="lower")
    is_yes_or_no = isinstance(worths.known, Amount)
    labels = ["without it", "with it"] if is_yes_or_no else [f"for {level}" for level in levels]
    said = []
    for other in tied:
        texts = (cell_text(worths.model, other, each) for each in medians[other].reindex(levels))
        each = joined(f"{text} {label}" for text, label in zip(texts, labels, strict=True))
        said.append(f"{other} at {each}")
    return f"{sentence}: {'; '.join(said)}."


def of_a_fitted_shape(model: ChoiceModel, figures: pd.Series) -> tuple[str, ...]:
    """From a row of the overview, for a model whose dimensions have no intervals."""
    said = [figures["rewards"]]
    if pd.notna(aversion := figures["loss_aversion"]):
        said.append(f"A loss is felt {amount(aversion)} times as much as a gain.")
    if pd.notna(place := figures["reference"]) and model.offers.positive_weights:
        said.append(
            f"The reference lies {percent(place, 0)} of the way from a set's worst to its best."
        )
    return tuple(said)


def of_reference(model: ChoiceModel, reference: Reference, columns: list[str]) -> str:
    if not (reference.ruler and reference.typical and reference.usual):
        return "It is judged against a point within each set, for which no one amount stands."
    column = reference.ruler.column
    unit = unit_of(model, column)
    hedge = " by this reading," if model.spec.structure.stand_ins else ""
    sentence = (
        f"In a typical set,{hedge} people judge {named(model, column)} against"
        f" {unit.figure(reference.typical)}"
    )
    if others := [name for name in columns if name != column]:
        sentence += f", for an option with average {joined(others)}"
    low, high = map(amount, reference.usual)
    if low == high:
        return f"{sentence}."
    usually = unit.between(low, high)
    return f"{sentence}. That point moves with the set: in eight sets of ten it lies {usually}."


def of_context(model: ChoiceModel, reference: Reference | None, focus: Focus | None) -> list[str]:
    """Losses and weights: what was found, and then what was not."""
    said, absent = [], {}
    if reference is None:
        absent[REFERENCE_POINTS] = [A_REFERENCE, LOSSES]
    elif reference.loss_aversion:
        said.append(f"Against an equal gain, a loss counts {times(reference.loss_aversion)}.")
    else:
        said.append("A difference counts most near that point, and less far from it.")
        absent[REFERENCE_POINTS] = [LOSSES]
    if focus is None:
        absent[WEIGHTS] = [FOCUS]
    else:
        subject = "it counts" if model.dimensions == 1 else "every dimension counts"
        subject = "against the other dimensions it counts" if focus.is_relative else subject
        said.append(f"When a set varies twice as much on it, {subject} {times(focus.factor)}.")
    return said + _of_what_is_absent(model, absent)


def of_dominance(beating: Figure, beaten: Figure) -> str:
    effects = {"Beating a rival outright": beating, "Being beaten outright": beaten}
    said = (
        f"{what} takes an average person's chance from 50% to {_from_half(effect.interval())}."
        if effect.is_clear()
        else f"{what} has no clear effect."
        for what, effect in effects.items()
    )
    return f"{' '.join(said)} That is on top of what the option's attributes bring."


def of_choosers(model: ChoiceModel, difference: Difference | None) -> str:
    if difference:
        name = difference.trait.name
        most, least = (cell_text(model, name, own) for own in (difference.most, difference.least))
        where = f"It matters more where “{named(model, name)}” is {most} than where that is {least}"
        if difference.factor is None:
            return f"{where}, where it has no clear effect."
        return f"{where}: the same differences sway choices {times(difference.factor)}."
    if model.encoding.context:
        return "No evidence that it matters more to any kind of chooser that the data describes."
    return ""


def _of_a_step(worths: AttributeWorths) -> str:
    (worth,), model, name = worths.changes, worths.model, worths.attribute
    step = float(worth.contrast.change)
    change = f"having “{name}”"
    if worths.is_quantity:
        size = unit_of(model, name).exact(abs(step))
        change = f"{'raising' if step > 0 else 'cutting'} {named(model, name)} by {size}"
    if math.isnan(worth.estimate):
        return f"No change of {worths.price or 'score'} makes up for {change}."
    doubt = "" if worth.figure.is_clear() else " That is no clear effect."
    return f"Over everyone, {change} {_brings(worth.interval, worths.money)}.{doubt}"


def _of_levels(worths: AttributeWorths) -> str:
    _, by_level = worths.against_base
    valued = [level for level, worth in by_level.items() if not math.isnan(worth.estimate)]
    ranked = sorted(valued, key=lambda level: -by_level[level].estimate)
    if not ranked:
        return (
            f"No change of {worths.price or 'score'} makes up for a change of {worths.attribute}."
        )
    said = ranked if len(ranked) < LEVELS_SAID else [ranked[0], ranked[-1]]
    rest = "" if said == ranked else " These two are the best and the worst of the rest."
    if isinstance(known := worths.known, Category) and len(known.levels) > len(ranked) + 1:
        rest += f" Only {len(ranked) + 1} of its {len(known.levels)} levels are compared."
    # The extremes may be rare levels that are poorly known, so any pair will do.
    figures = [Figure(np.zeros(())), *(by_level[level].figure for level in ranked)]
    gaps = [one - other for one, other in combinations(figures, 2)]
    if not any(gap.is_clear(len(gaps)) for gap in gaps):
        rest += " No two clearly differ."
    effects = {worths.text_of(level): by_level[level].interval for level in said}
    if money := worths.money:
        each = joined(f"{name} is worth {money.figure(by, True)}" for name, by in effects.items())
        return f"Against {worths.base}, {each}.{rest}"
    each = joined(f"{name} would have {_from_half(by)}" for name, by in effects.items())
    return f"Where {worths.base} has a share of 50%, in its place {each}.{rest}"


def _of_what_is_absent(model: ChoiceModel, absent: dict[str, list[str]]) -> list[str]:
    structure, on = model.spec.structure, model.offers.context
    said, no_evidence, untested = [], [], []
    for mechanism, claims in absent.items():
        if mechanism in structure.stand_ins:
            continue
        if mechanism in (*structure.tested, *on):
            no_evidence += claims
        else:
            untested += claims
    if structure.stand_ins:
        rivals = joined(structure.stand_ins, "or")
        said.append(
            f"This is one reading of the choices: {rivals} would explain them about as well."
        )
    if no_evidence:
        said.append(f"No evidence {joined((f'of {own}' for own in no_evidence), 'or')}.")
    if untested:
        said.append(f"This data allows no test {joined((f'of {own}' for own in untested), 'or')}.")
    return said


def _brings(gain: Interval, money: Unit | None) -> str:
    if money:
        return f"is worth {money.figure(gain)}"
    return f"takes an option's share from 50% to {_from_half(gain)}"


def _from_half(log_odds: Interval) -> str:
    return share(log_odds.through(expit))
