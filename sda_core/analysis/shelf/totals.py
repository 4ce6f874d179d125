"""What the user's own products make together, on each of several shelves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.shelf.costs import Costs
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.products import prices_of
from sda_core.choices.values.cells import Floats


def totals(shelves: Mapping[str, tuple[Offer, Costs]], price: str | None) -> pd.DataFrame:
    """By shelf: the `share`, `revenue` and `profit` of the products that have a base cost.

    `gain` is in profit over the first shelf. Without costs there is `revenue_gain` instead, and
    without a price `share_gain`. The shelves must stand before the same people, so that the errors
    which they share cancel in it.
    """
    measures = ["share", "revenue"] if price else ["share"]
    if price and not all(costs.are_nothing for _, costs in shelves.values()):
        measures.append("profit")
    by_shelf = []
    for shelf, costs in shelves.values():
        places = np.flatnonzero(shelf.products.index.isin(costs.base))
        products, per_sale = shelf.products.iloc[places], [np.ones(len(places))]
        if price:
            prices = prices_of(shelf.model, products, price)
            per_sale += [prices, prices - costs.of(products)]
        by_shelf.append(np.array(per_sale) @ shelf.figure[places])
    figure = Figure.stack(by_shelf)
    columns: dict[str, Floats] = {}
    for number, measure in enumerate(measures):
        columns |= figure[:, number].columns(measure, is_share=measure == "share")
    last = figure[:, len(measures) - 1]
    columns |= (last - last[0]).columns("gain" if "profit" in measures else f"{measures[-1]}_gain")
    return pd.DataFrame(columns, pd.Index(list(shelves), name="shelf"))
