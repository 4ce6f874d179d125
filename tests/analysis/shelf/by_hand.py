"""Shares and searches by `model.predict` alone."""

from itertools import product

import pandas as pd


def predicted(model, shelves, data):
    """[shelves, options]: each shelf is put to each person once."""
    roles = model.roles
    traits = [trait.name for trait in model.columns.context]
    people = data.table.drop_duplicates(roles.person)[[roles.person, *traits]]
    none = ["none"] if roles.none else []
    options = pd.concat(
        [shelf.reindex([*shelf.index, *none]) for shelf in shelves],
        keys=range(len(shelves)),
        names=["shelf", roles.item],
    )
    table = people.merge(options.reset_index(), how="cross")
    table[roles.set_id[0]] = table.groupby([roles.person, "shelf"]).ngroup()
    table["probability"] = model.predict(table)["probability"]
    return table.groupby(["shelf", roles.item], sort=False)["probability"].mean().unstack()


def every_shelf(today, vary, optional=()):
    by_product = [
        [
            *([None] if name in optional else []),
            *(dict(zip(own, values, strict=True)) for values in product(*own.values())),
        ]
        for name, own in vary.items()
    ]
    for versions in product(*by_product):
        rows = today.to_dict("index")
        for name, version in zip(vary, versions, strict=True):
            rows[name] = None if version is None else rows.get(name, {}) | version
        yield pd.DataFrame.from_dict({n: row for n, row in rows.items() if row}, orient="index")


def brute_force(
    model, data, today, vary, per_sale, optional=(), allowed=lambda shelf, shares: True
):
    """The values of the line-ups that are allowed, from the best down, and the best's products."""
    shelves = list(every_shelf(today, vary, optional))
    found = [
        (sum(shares[n] * per_sale(shelf.loc[n]) for n in vary if n in shelf.index), shelf)
        for shelf, (_, shares) in zip(
            shelves, predicted(model, shelves, data).iterrows(), strict=True
        )
        if allowed(shelf, shares)
    ]
    found.sort(key=lambda pair: -pair[0])
    # The same products under other names are the same line-up.
    distinct = {}
    for value, shelf in found:
        distinct.setdefault(tuple(sorted(map(tuple, shelf.to_numpy()))), value)
    return list(distinct.values()), found[0][1]
