"""Made-up choices, and the same choices in each layout. Only pandas reshapes them."""

import numpy as np
import pandas as pd

import sda_core as sda
from sda_core.errors import collecting_cautions

ROLES = {"set_id": "trip", "item": "mode", "chosen": "chosen"}
MODES = ["bus", "car", "train"]


def trips(sets=120, seed=0):
    """Three modes a trip and four trips a person. Prices run past a thousand."""
    random = np.random.default_rng(seed)
    rows = 3 * sets
    table = pd.DataFrame(
        {
            "trip": np.arange(rows) // 3 + 1,
            "person": np.arange(rows) // 12 + 1,
            "mode": np.tile(MODES, sets),
            "price": random.integers(2, 9000, rows) / 4,
            "time": random.integers(10, 90, rows),
            "wifi": random.integers(0, 2, rows),
            "class": random.choice(["Économie", "Première", "Salon"], rows),
        }
    )
    utility = table["wifi"] - table["price"] / 900 - table["time"] / 40 + random.gumbel(size=rows)
    return table.assign(chosen=(utility == utility.groupby(table["trip"]).transform("max")) * 1)


def wide(table, name="{attribute}_{option}", attributes=("price", "time", "wifi", "class")):
    sets = table[table["chosen"] == 1].set_index("trip")
    columns = {
        name.format(attribute=attribute, option=option): rows.set_index("trip")[attribute]
        for attribute in attributes
        for option, rows in table.groupby("mode")
    }
    return pd.DataFrame({"person": sets["person"], **columns, "choice": sets["mode"]})


def read(source, **options):
    return sda.read_choices(source, **{**ROLES, "person": "person", **options})


def coefficients(data):
    """Without the clustered errors, since not every layout says who chose.

    And without constants, whose names differ by layout.
    """
    model = sda.fit(data, "mnl", constants=False)
    return model.coefficients().sort_index()[["estimate", "standard_error"]]


def assert_same_fit(data, expected):
    pd.testing.assert_frame_equal(coefficients(data), coefficients(expected), rtol=1e-6)


def said(work):
    """The result of some work, and all that it warned of."""
    with collecting_cautions() as notes:
        return work(), "\n".join(notes)


def save(folder, text, name="trips.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path
