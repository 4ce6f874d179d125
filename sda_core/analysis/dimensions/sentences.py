"""What is said of a model's dimensions: their names, their influence, and each one's card."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from sda_core.analysis import edits
from sda_core.analysis.dimensions.cards.by_option import ByOption
from sda_core.analysis.dimensions.cards.findings import Findings
from sda_core.analysis.dimensions.cards.references import Reference
from sda_core.analysis.dimensions.cards.ruler import turning
from sda_core.analysis.dimensions.cards.units import cell_text, named, unit_of
from sda_core.analysis.dimensions.cards.weights import Difference
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.dimensions.opt_out import NoneShare
from sda_core.analysis.effects.sentences import of_measures
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute, Category
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.specs.structure import NAMED_REFERENCES, REFERENCE_POINTS
from sda_core.wording import (
    amount,
    counted,
    interval,
    joined,
    share_with_interval,
    whole_percent,
    with_interval,
)

LEADERS_NAMED, LEVELS_SAID = 3, 4
# An attribute is mentioned if it has at least this much of the leading attribute's share.
WORTH_NAMING, WORTH_MENTIONING = 0.45, 0.2
# A smaller difference between two shares is not remarked on.
WORTH_SAYING = 0.05
DOMINATES = "An option beats a rival outright if it is better in something and worse in nothing."
NO_PLACE = "It has no place on a dimension."
BEYOND_THE_DATA = "{}: finding the worth takes some options beyond the data. The notes say how far."
MECHANISMS = (
    "An attribute acts through its own value; its gaps to the set's reference points; weights that"
    " the set shifts; the chooser; and the option's other attributes. Each gets only what the"
    " earlier ones cannot explain. Noise is spread over them all, so this is no test of context."
)


# The model as a whole.


def of_influence(model: ChoiceModel, overview: pd.DataFrame, leaders: dict[int, Interval]) -> str:
    held_out = model.record.held_out
    if held_out and held_out.no_better_than_chance:
        return held_out.sentence()
    if len(overview) == 1:
        verb, what = overview["rewards"].iloc[0].split(" ", 1)
        return f"The model has one dimension. It {verb.lower()} {what}"
    names, count = overview["name"], counted(len(overview), "dimension")
    if len(leaders) == 1:
        ((first, influence),) = leaders.items()
        share = share_with_interval(*influence)
        return f"Of {count}, “{names[first]}” sways choices most, with {share} of the influence."
    each = [f"“{names[n]}” ({whole_percent(share.estimate)})" for n, share in leaders.items()]
    if len(each) > LEADERS_NAMED + 1:
        each[LEADERS_NAMED:] = [f"{len(each) - LEADERS_NAMED} others"]
    unsure = "The data cannot say which leads."
    if len(leaders) == len(overview):
        return f"{joined(each)} share the influence on choices. {unsure}"
    return f"Of {count}, {joined(each)} sway choices most. {unsure}"


def of_basis(findings: Findings, price: str | None, money: str | None) -> str:
    """`money` is the price, if it clearly deters."""
    if not findings.columns:
        return ""
    model = findings.model
    said = [
        "Influence and worths are over all the people and sets, and other figures are for a person"
        " of average taste. Brackets hold 95% intervals."
    ]
    if money:
        said.append(
            f"Money is the rise in {named(model, money)} that, made with the change, leaves the"
            " option's total share where it was."
        )
    elif price:
        said.append(f"Nothing is in money, as the data does not pin down how much {price} deters.")
    if REFERENCE_POINTS in model.spec.established and not findings.references:
        said.append("Reference points help overall, but on no one dimension is that clear.")
    if bare := [
        each.name for each in model.columns.quantities if each.name not in model.roles.units
    ]:
        said.append(f"No unit is given for {joined(bare, 'or')}: amounts are as in the table.")
    if not model.encoding.context:
        said.append(
            "The data does not describe the choosers, so no card says for whom it matters most."
        )
    return " ".join(said)


def of_pictures(model: ChoiceModel, has_refits: bool) -> str:
    """The key to the pictures, and the parts that the model lacks."""
    offers = model.offers
    if offers.tests_context:
        if not any(each.interval for each in model.effects):
            return "Whiskers and bands are 95% intervals. No effect of context was measured."
        return (
            "Whiskers and bands are 95% intervals. Grey shows where the data lies. What is pale is"
            " not established."
        )
    said = []
    if model.covariance is not None:
        said.append("Whiskers and bands on values are 95% intervals.")
    elif has_refits:
        said.append("Whiskers and bands on values span eight refits in ten.")
    if has_refits:
        said.append("What is pale does not come back reliably in refits.")
    has = {
        "reference point on a line": offers.reference_points or offers.mechanisms,
        "curve of gains and losses": offers.gain_loss_curve or offers.mechanisms,
        "weights that move with the set": offers.set_weights or offers.mechanisms,
    }
    if lacks := [f"no {part}" for part in has if not has[part]]:
        said.append(f"This model has {joined(lacks)}.")
    if any(has.values()):
        said.append("Context was not tested: a model can show some where choosers have none.")
    return " ".join(said)


def of_none(model: ChoiceModel, none: NoneShare | None) -> str:
    if none is None:
        return ""
    overall = (
        f"By the model, “None of these” takes {whole_percent(none.overall)} where it is offered."
    )
    gaps = {name: np.ptp(trend["share"]) for name, trend in none.by_context.items()}
    if max(gaps.values(), default=0) < WORTH_SAYING:
        return f"{overall} {NO_PLACE}"
    name = max(gaps, key=gaps.__getitem__)
    ranked = none.by_context[name].sort_values("share")
    low, *_, high = (
        f"{whole_percent(share)} ({at if isinstance(at, str) else amount(at)})"
        for share, at in zip(ranked["share"], ranked["at"], strict=True)
    )
    return f"{overall} By {model.roles.label(name)}, that runs from {low} to {high}. {NO_PLACE}"


def of_stability(is_stable: pd.Series, needed: float, refits: int) -> str:
    stable = int(is_stable.sum())
    return (
        f"{stable} of {len(is_stable)} {'comes' if stable == 1 else 'come'} back in at least"
        f" {whole_percent(needed)} of {refits} refits, each on a random half of the people."
    )


def of_set(set_id: object, data: ChoiceData, options: list[str], shares: Floats) -> str:
    pick, favourite = int(data.picks.argmax()), int(shares.argmax())
    most = f" most, by {whole_percent(data.picks[pick])}" if data.is_counted else ""
    sentence = (
        f"In set {set_id}, {options[pick]} was chosen{most}. The model gave it"
        f" {whole_percent(shares[pick])}"
    )
    if pick == favourite:
        return f"{sentence}, more than any other."
    return f"{sentence}, against {whole_percent(shares[favourite])} for {options[favourite]}."


# Names.


def names_and_rewards(model: ChoiceModel, shares: pd.DataFrame) -> pd.DataFrame:
    """`name` and `rewards` by dimension. A name that the user gave comes first."""
    taken = set(model.names.values())
    rows = {}
    for dimension in range(1, model.dimensions + 1):
        its = shares[shares["dimension"] == dimension]
        # A pool holds only attributes that people add up, so the lesser belongs in its name too.
        threshold = 0 if model.offers.attribute_in_one_dimension else WORTH_NAMING
        words = _phrases(model, its, threshold, in_a_name=True)[:2]
        made = " + ".join(words)
        made = made[:1].upper() + made[1:]
        while made in taken:
            made = f"{made} ({dimension})"
        name = model.names.get(dimension) or made
        taken.add(name)
        first, *others = _phrases(model, its, WORTH_MENTIONING)[:4]
        verb = "Rewards" if model.offers.values_on_a_line else "Draws on"
        rows[dimension] = name, f"{verb} {first}{', then ' + joined(others) if others else ''}."
    return pd.DataFrame.from_dict(rows, orient="index", columns=["name", "rewards"])


def of_a_pair(gain: str, loss: str) -> str:
    """What the one dimension rewards, from what each of its two sides does."""
    return f"{gain.removesuffix('.')} and {loss.split(' ', 1)[1]}"


def _phrases(
    model: ChoiceModel, shares: pd.DataFrame, threshold: float, in_a_name: bool = False
) -> list[str]:
    main = shares[shares["share"] >= threshold * shares["share"].max()]
    pairs = list(zip(main["attribute"], main["best"], strict=True))
    if in_a_name and model.offers.attribute_in_one_dimension:
        # Only a declared direction holds for every person, so no other is put in a name.
        pairs = [(name, best if model.settings.direction(name) else "") for name, best in pairs]
    return [_phrase(model.encoding.attribute(name), best, in_a_name) for name, best in pairs]


def _phrase(attribute: Attribute, best: str, in_a_name: bool) -> str:
    name = attribute.name
    if not best:
        return name
    if not isinstance(attribute, Amount):
        if best == "some":
            return name if in_a_name else f"the right {name}"
        return f"{best} ({name})"
    if attribute.is_yes_or_no:
        return f"no {name}" if best == "less" else name
    return {"more": f"high {name}", "less": f"low {name}", "some": f"the right {name}"}[best]


# What things are worth.


def of_worths(findings: Findings, dimension: int, money: str | None) -> str:
    return " ".join(_of_attribute(findings, name, money) for name in findings.attributes[dimension])


def of_caveats(findings: Findings, dimension: int, worths: tuple[AttributeWorths, ...]) -> str:
    said = [*map(_of_ties, worths)]
    if by_option := findings.by_option.get(dimension):
        said.append(_of_options(findings.model, by_option))
    at_average = findings.importances_at_average_taste[dimension - 1]
    if findings.influence.value[dimension - 1] - at_average > WORTH_SAYING:
        said.append(
            "By this model, people's likings partly cancel in the average: for a person of average"
            f" taste it would have {whole_percent(at_average)} of the influence."
        )
    return " ".join(filter(None, said))


def _of_attribute(findings: Findings, attribute: str, money: str | None) -> str:
    model, column = findings.model, edits.own_column(findings.model, attribute)
    if product := model.encoding.product_named(attribute):
        factors = joined(factor.attribute for factor in product.factors)
        return f"It is an interaction of {factors}, and other cards' worths take it in."
    if model.encoding.follows_from_others(attribute):
        return "It is the liking for the status quo as such, apart from any gains and losses."
    worths = findings.worths_of(column, money)
    if not worths.changes:
        if others := findings.ties.fixed_by(column):
            return (
                f"Here {column} never varies apart from {joined(others)}, so the data cannot say"
                " what it is worth, nor how much of their influence is its own."
            )
        return f"Here {column} hardly varies, so the data cannot say what it is worth."
    if attribute in turning(model):
        return f"The best {named(model, column)} may lie between the extremes. {_of_levels(worths)}"
    return _of_a_step(worths) if isinstance(worths.known, Amount) else _of_levels(worths)


def _of_a_step(worths: AttributeWorths) -> str:
    (worth,) = worths.changes
    change = _step(worths.model, worths.attribute, float(worth.contrast.change))
    if math.isnan(worth.estimate):
        return f"No change of {worths.price or 'score'} makes up for {change}."
    doubt = "" if worth.figure.is_clear() else " That is no clear effect."
    if money := worths.money:
        return f"Over everyone, {change} is worth {money.figure(worth.interval)}.{doubt}"
    share = _from_half(worth.interval)
    return f"Over everyone, {change} takes an option's share from 50% to {share}.{doubt}"


def _step(model: ChoiceModel, name: str, change: float) -> str:
    """`cutting time by 10 min`."""
    if edits.is_yes_or_no(model.columns.attribute(name)):
        return f"having “{name}”"
    size = unit_of(model, name).exact(abs(change))
    return f"{'raising' if change > 0 else 'cutting'} {named(model, name)} by {size}"


def _of_options(model: ChoiceModel, by_option: ByOption) -> str:
    each = (f"{with_interval(*effect)} for {name}" for name, effect in by_option.effects.items())
    return (
        f"Its effect differs by {by_option.category}. To an average person's log-odds,"
        f" {_step(model, by_option.attribute, by_option.step)} adds {joined(each)}."
    )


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
    if not Figure.stack(figures).any_two_differ():
        rest += " Over everyone, no two clearly differ."
    effects = {worths.text_of(level): by_level[level].interval for level in said}
    if money := worths.money:
        each = joined(f"{name} is worth {money.figure(by, True)}" for name, by in effects.items())
        return f"Against {worths.base}, {each}.{rest}"
    each = joined(f"{name} would have {_from_half(by)}" for name, by in effects.items())
    return f"Where {worths.base} has a share of 50%, in its place {each}.{rest}"


def _of_ties(worths: AttributeWorths) -> str:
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


# Context and choosers.


def of_a_fitted_shape(model: ChoiceModel, figures: pd.Series) -> tuple[str, ...]:
    """From a row of the overview, for a model whose dimensions can change places."""
    said = [figures["rewards"]]
    if pd.notna(aversion := figures["loss_aversion"]):
        said.append(f"A loss is felt {amount(aversion)} times as much as a gain.")
    if pd.notna(place := figures["reference"]) and model.offers.positive_weights:
        said.append(
            f"The reference lies {whole_percent(place)} of the way from a set's worst to its best."
        )
    return tuple(said)


def of_context(findings: Findings, dimension: int) -> tuple[str, ...]:
    """Every estimate of its context, after the amount that any reference within the set has."""
    model, effects = findings.model, findings.effects_of(dimension)
    said, reference = of_measures(effects, model.roles), findings.references.get(dimension)
    if reference is None or any(each.mechanism == NAMED_REFERENCES for each in effects):
        return said
    return (_of_reference(model, reference, findings.columns[dimension]), *said)


def of_choosers(findings: Findings, sides: list[int]) -> str:
    """Of one dimension, or of each side of a pair."""
    model, said = findings.model, []
    for side in sides:
        if difference := findings.differences.get(side):
            subject = "It" if len(sides) == 1 else f"“{findings.attributes[side][0]}”"
            said.append(_of_difference(model, difference, subject))
    if not said and model.encoding.context:
        return "No evidence that it matters more to any kind of chooser that the data describes."
    return " ".join(said)


def _of_difference(model: ChoiceModel, difference: Difference, subject: str) -> str:
    name = difference.trait.name
    most, least = (cell_text(model, name, level) for level in (difference.most, difference.least))
    where = (
        f"{subject} matters more where “{named(model, name)}” is {most} than where that is {least}"
    )
    if difference.factor is None:
        return f"{where}, where it has no clear effect."
    return f"{where}: the same differences sway choices {_times(difference.factor)}."


def _of_reference(model: ChoiceModel, reference: Reference, columns: list[str]) -> str:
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


def _times(factor: Interval) -> str:
    return f"{amount(factor.estimate)} times as much{interval(factor.low, factor.high)}"


def _from_half(log_odds: Interval) -> str:
    return share_with_interval(*log_odds.through(expit))
