"""What a card says."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from sda_core.analysis.dimensions.cards.phrases import (
    Unit,
    cell_text,
    named,
    percent,
    rounded,
    times,
    unit_of,
)
from sda_core.analysis.dimensions.cards.references import Reference
from sda_core.analysis.dimensions.cards.weights import Difference, Focus
from sda_core.analysis.dimensions.cards.worth import Worth
from sda_core.analysis.dimensions.draws import Figures, Interval
from sda_core.choices.encoding.attributes import Amount
from sda_core.model.choice_model import ChoiceModel
from sda_core.specs.structure import REFERENCE_POINTS, WEIGHTS
from sda_core.wording import joined

LEVELS_SAID = 4
A_REFERENCE, LOSSES = "a reference point", "losses counting more than gains"
FOCUS = "more weight in sets that vary more on it"


@dataclass(frozen=True)
class Money:
    """`rate` is the log-odds that paying one unit less brings."""

    rate: Figures
    unit: Unit

    def of(self, effect: Figures) -> Interval:
        return effect.over(self.rate)


def of_worth(model: ChoiceModel, worth: Worth, money: Money | None, turns: bool) -> str:
    plan, name = worth.plan, worth.plan.attribute.name
    if worth.slope is not None and not turns:
        return _of_a_step(model, worth, worth.slope, money)
    order = np.argsort(-worth.by_point.value).tolist()
    labels = [cell_text(model, name, point) for point in plan.points]
    gaps = {
        (one, other): worth.by_point[one] - worth.by_point[other]
        for one, other in combinations(order, 2)
    }
    # The extremes may be rare levels that are poorly known, so any pair will do.
    if not (clear := [pair for pair, gap in gaps.items() if gap.is_clear(len(gaps))]):
        return _unclear(worth)
    better, worse = max(clear, key=lambda pair: float(gaps[pair].value))
    gap = gaps[better, worse]
    if turns:
        return (
            f"The best {named(model, name)} may lie between the extremes: {labels[better]} in"
            f" place of {labels[worse]} {_brings(gap, money)}."
        )
    if isinstance(plan.attribute, Amount):
        return f"{'Having' if order[0] else 'Not having'} “{name}” {_brings(gap, money)}."
    others = [place for place in order if place != plan.base]
    said = others if len(order) <= LEVELS_SAID else [others[0], others[-1]]
    rest = "" if said == others else " These two are the best and the worst of the rest."
    if len(plan.attribute.levels) > len(order):
        rest += f" Only {len(order)} of its {len(plan.attribute.levels)} levels are compared."
    effects = {labels[place]: worth.by_point[place] for place in said}
    if money:
        sums = {level: money.unit.figure(money.of(own), True) for level, own in effects.items()}
        each = joined(f"{level} is worth {own}" for level, own in sums.items())
        return f"Against {labels[plan.base]}, {each}.{rest}"
    each = joined(f"{level} would have {_chance(own)}" for level, own in effects.items())
    return f"Where {labels[plan.base]} has a chance of 50%, in its place {each}.{rest}"


def of_ties(model: ChoiceModel, worth: Worth) -> str:
    """What else differs between the levels that are compared."""
    plan, said = worth.plan, []
    if not plan.usual:
        return ""
    sentence = (
        f"This data cannot separate {plan.attribute.name} from {joined(plan.usual, 'or')}, so each"
        " level is taken as it usually comes"
    )
    if len(plan.points) > LEVELS_SAID:
        return f"{sentence}."
    is_yes_or_no = isinstance(plan.attribute, Amount)
    labels = ["without it", "with it"] if is_yes_or_no else [f"for {own}" for own in plan.points]
    for other, amounts in plan.usual.items():
        texts = (cell_text(model, other, amount) for amount in amounts)
        each = joined(f"{text} {label}" for text, label in zip(texts, labels, strict=True))
        said.append(f"{other} at {each}")
    return f"{sentence}: {'; '.join(said)}."


def of_reference(model: ChoiceModel, found: Reference, columns: list[str]) -> str:
    if not (found.ruler and found.typical and found.usual):
        return "It is judged against a point within each set, for which no one amount stands."
    column = found.ruler.column
    unit = unit_of(model, column)
    hedge = " by this reading," if model.spec.structure.stand_ins else ""
    sentence = (
        f"In a typical set,{hedge} people judge {named(model, column)} against"
        f" {unit.figure(found.typical)}"
    )
    if others := [name for name in columns if name != column]:
        sentence += f", for an option with average {joined(others)}"
    low, high = (rounded(end, found.typical) for end in found.usual)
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


def of_dominance(beating: Figures, beaten: Figures) -> str:
    effects = {"Beating a rival outright": beating, "Being beaten outright": beaten}
    said = (
        f"{what} {_brings(effect, None) if effect.is_clear() else 'has no clear effect'}."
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


def _of_a_step(model: ChoiceModel, worth: Worth, slope: Figures, money: Money | None) -> str:
    if not slope.is_clear():
        return _unclear(worth)
    plan, name = worth.plan, worth.plan.attribute.name
    spacing = np.median(np.diff(np.array(plan.points, dtype=float)))
    step = 10.0 ** math.floor(math.log10(spacing) + 1e-9)
    verb, change = ("raising", step) if slope.value > 0 else ("cutting", -step)
    return (
        f"On average, {verb} {named(model, name)} by {unit_of(model, name).exact(step)}"
        f" {_brings(slope.times(change), money)}."
    )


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


def _unclear(worth: Worth) -> str:
    name = worth.plan.attribute.name
    if worth.plan.usual:
        return f"As options usually come, an average person has no clear preference on {name}."
    return f"The model finds no clear effect of {name} on an average person."


def _brings(gain: Figures, money: Money | None) -> str:
    if money:
        return f"is worth {money.unit.figure(money.of(gain))}"
    return f"takes an option's chance from 50% to {_chance(gain)}"


def _chance(effect: Figures) -> str:
    return percent(effect.interval().through(expit))
