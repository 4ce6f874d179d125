"""A name and a sentence for a dimension, made from its main attributes."""

import pandas as pd

from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import joined

# An attribute is mentioned if it has at least this much of the leading attribute's share.
WORTH_NAMING, WORTH_MENTIONING = 0.45, 0.2


def describe(model: ChoiceModel, shares: pd.DataFrame) -> pd.DataFrame:
    """`name` and `rewards` by dimension. A name that the user gave comes first."""
    taken = set(model.names.values())
    rows = {}
    for dimension in range(1, model.dimensions + 1):
        own = shares[shares["dimension"] == dimension]
        # A pool holds only attributes that people add up, so the lesser belongs in its name too.
        threshold = 0 if model.offers.attribute_in_one_dimension else WORTH_NAMING
        named = _phrases(model, own, threshold, in_a_name=True)[:2]
        made = " + ".join(named)
        made = made[:1].upper() + made[1:]
        while made in taken:
            made = f"{made} ({dimension})"
        name = model.names.get(dimension) or made
        taken.add(name)
        first, *others = _phrases(model, own, WORTH_MENTIONING)[:4]
        verb = "Rewards" if model.offers.values_on_a_line else "Draws on"
        rows[dimension] = name, f"{verb} {first}{', then ' + joined(others) if others else ''}."
    return pd.DataFrame.from_dict(rows, orient="index", columns=["name", "rewards"])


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
