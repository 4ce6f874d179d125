"""Which products lie beyond what a model's data covers."""

import numpy as np
import pandas as pd

from sda_core.analysis.shelf.kinds import Kinds
from sda_core.analysis.shelf.products import attributes_of
from sda_core.analysis.shelf.simulator import as_menus
from sda_core.choices.encoding.attributes import AVERAGE, Amount, Attribute
from sda_core.choices.values.cells import Flags, Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, joined

# How much further out than its attributes, taken one at a time, a combination must lie.
FURTHER = 1.25


def out_of_range(attribute: Attribute, cell: object) -> bool:
    if not isinstance(attribute, Amount) or not isinstance(cell, float):
        return False
    slack = 1e-9 * attribute.scale
    is_between = attribute.is_yes_or_no and 0 < cell < 1
    return is_between or cell < attribute.low - slack or cell > attribute.high + slack


def range_seen(attribute: Attribute) -> str:
    assert isinstance(attribute, Amount)
    span = f"from {amount(attribute.low)} to {amount(attribute.high)}"
    seen = "as no (0) or yes (1)" if attribute.is_yes_or_no else span
    return f'The model only saw "{attribute.name}" {seen}'


def unseen_combinations(choosers: Kinds, products: pd.DataFrame) -> Flags:
    """By product: whether it goes against the way in which attributes went together in the data.

    The corners of a randomised design lie outside the ellipsoid of `Support` too, but the design
    covers them. So a product must also lie further out than if attributes were unrelated.
    """
    encoding = choosers.model.encoding
    if (support := encoding.support) is None:
        return np.zeros(len(products), dtype=bool)
    traits = choosers.menus.table.iloc[np.zeros(len(products), dtype=int)]
    inputs = encoding.encode_options(as_menus(choosers.model, products, traits))
    # An interaction follows from its factors, and may depend on the chooser.
    owners = [own.name for own in encoding.attributes for _ in own.inputs]
    owner = np.array(owners)[list(support.columns)]
    kept = np.array([not encoding.product_named(name) for name in owner])
    gaps = (inputs[:, support.columns] - support.centre)[:, kept]
    whitening = np.array(support.whitening)
    covariance = np.linalg.inv(whitening @ whitening.T)[kept][:, kept]
    unrelated = covariance * (owner[kept, None] == owner[kept])
    distance = _mahalanobis(gaps, covariance)
    return (distance > support.radius) & (distance > FURTHER * _mahalanobis(gaps, unrelated))


def beyond_the_data(choosers: Kinds, products: pd.DataFrame) -> Flags:
    found = unseen_combinations(choosers, products)
    for name, attribute in attributes_of(choosers.model).items():
        found |= np.array([out_of_range(attribute, cell) for cell in products[name]])
    return found


def cautions(choosers: Kinds, products: pd.DataFrame) -> list[str]:
    model, notes, named = choosers.model, [], set()
    for name, attribute in attributes_of(model).items():
        if outside := [
            str(own) for own, at in products[name].items() if out_of_range(attribute, at)
        ]:
            notes.append(f"{range_seen(attribute)}, so it guesses for {joined(outside)}.")
            named.update(outside)
    unseen = products.index[unseen_combinations(choosers, products)]
    if unusual := [name for name in unseen if name not in named]:
        notes.append(
            f"The model seldom or never saw attributes combined as in {joined(unusual)}, so it"
            " guesses there."
        )
    labels = products.get(model.roles.item, pd.Series())
    if unlabelled := labels.index[labels == AVERAGE].tolist():
        notes.append(
            f'The model has a constant for each "{model.roles.item}". None was given for'
            f" {joined(unlabelled)}, so their average is used."
        )
    low, high = model.encoding.set_sizes
    if not low <= len(products) <= high:
        notes.append(f"{sizes_seen(model)}, so for a shelf of {len(products)} it guesses.")
    return notes


def sizes_seen(model: ChoiceModel) -> str:
    low, high = model.encoding.set_sizes
    return f"The model only saw sets of {low if low == high else f'{low} to {high}'} options"


def _mahalanobis(gaps: Floats, covariance: Floats) -> Floats:
    distances: Floats = np.sqrt((gaps @ np.linalg.inv(covariance) * gaps).sum(axis=1))
    return distances
