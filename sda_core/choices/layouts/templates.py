"""A small table in each one-file layout, to fill in with one's own choices."""

import pandas as pd

_LONG = pd.DataFrame(
    [
        (1, "Ana", "train", 1, 42, 95),
        (1, "Ana", "bus", 0, 18, 160),
        (1, "Ana", "car", 0, 35, 110),
        (2, "Ana", "train", 0, 61, 95),
        (2, "Ana", "bus", 1, 18, 150),
        (3, "Ben", "train", 0, 39, 100),
        (3, "Ben", "bus", 0, 22, 170),
        (3, "Ben", "car", 1, 35, 105),
    ],
    columns=["set", "person", "option", "chosen", "price", "time"],
)


def template(layout: str) -> pd.DataFrame:
    """The same three trips as "long", "wide" or "counts"."""
    if layout == "counts":
        counts = _LONG.drop(columns="person").rename(columns={"chosen": "count"})
        return counts.assign(count=[31, 12, 20, 14, 26, 28, 9, 30])
    if layout == "wide":
        wide = _LONG.pivot(index=["set", "person"], columns="option", values=["price", "time"])
        wide = wide.set_axis(["_".join(parts) for parts in wide.columns], axis=1)
        choices = _LONG.loc[_LONG["chosen"] == 1, "option"].to_numpy()
        return wide.astype("Int64").reset_index("person").assign(choice=choices).rename_axis(None)
    return _LONG.copy()
