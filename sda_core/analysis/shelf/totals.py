"""What the user's own products make together, on each of several shelves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sda_core.analysis.shelf.costs import Costs
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.products import prices_of
from sda_core.choices.values.cells import Floats


def totals(shelves: Mapping[str, tuple[Offer, Costs]], price: str | None) -> pd.DataFrame:
    """By shelf: the `share`, `revenue` and `profit` of the products that have a base cost.

    `gain` is in profit over the first shelf, or without a price there is `share_gain`. The shelves
    must stand before the same people, so that the errors which they share cancel in it.
    """
    by_shelf = []
    for shelf, costs in shelves.values():
        is_own = shelf.products.index.isin(costs.base)
        own, per_sale = shelf.products[is_own], [np.ones(is_own.sum())]
        if price:
            prices = prices_of(shelf.model, own, price)
            per_sale += [prices, prices - costs.of(own)]
        shares = shelf.replicates()[:, : len(is_own)][:, is_own]
        by_shelf.append(shares @ np.transpose(per_sale))
    # [measures, replicates, shelves]
    figures = np.transpose(by_shelf)
    columns: dict[str, Floats] = {}
    for name, own_figures in zip(("share", "revenue", "profit"), figures, strict=False):
        columns |= shelf.spread.estimate(own_figures).columns(name)
    gains = shelf.spread.estimate(figures[-1] - figures[-1, :, :1])
    columns |= gains.columns("gain" if price else "share_gain")
    return pd.DataFrame(columns, pd.Index(list(shelves), name="shelf"))
