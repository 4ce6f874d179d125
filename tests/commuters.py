"""People who choose among two new routes and their own, and feel a loss twice as much as a gain."""

import numpy as np
import pandas as pd

import sda_core as sda

ROLES = {"set_id": "set", "item": "route", "chosen": "chosen", "person": "person"}
FRAMINGS = {
    "columns": {"references": {"cost": "usual_cost", "time": 30}},
    "status quo": {"status_quo": "SQ", "transforms": {"cost": "log"}},
    "last pick": {"last_pick": "task"},
}


def commutes(people=40, tasks=6):
    rng, sets = np.random.default_rng(0), people * tasks
    person = np.arange(people).repeat(tasks)
    usual = np.column_stack([rng.integers(8, 13, people), np.full(people, 30)])[person, None]
    x = usual + rng.integers(-1, 2, (sets, 3, 2)) * [2, 5]
    gain = (usual - x) * [0.3, 0.1]
    utility = np.minimum(gain, 2 * gain).sum(axis=2) + rng.gumbel(size=(sets, 3))
    columns = {
        "set": np.arange(sets).repeat(3),
        "person": person.repeat(3),
        "task": np.tile(np.arange(tasks), people).repeat(3),
        "route": ["north", "south", "SQ"] * sets,
        "chosen": (utility == utility.max(axis=1, keepdims=True)).ravel().astype(int),
        "cost": x[:, :, 0].ravel(),
        "time": x[:, :, 1].ravel(),
        "usual_cost": usual[:, 0, 0].repeat(3),
    }
    return pd.DataFrame(columns)


def read(table=None, **framing):
    table = commutes() if table is None else table
    return sda.read_choices(table, **ROLES, attributes=["cost", "time"], **framing)
