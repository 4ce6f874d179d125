"""Choosers with a known truth, written in NumPy so that they owe nothing to the library."""

import numpy as np
import pandas as pd

import sda_core as sda


def read(utility, random, columns, **roles):
    """`utility` is [sets, options]. Each column has that shape, or one value for each set."""
    luck = utility + random.gumbel(size=utility.shape)
    sets, options = utility.shape
    table = pd.DataFrame({n: np.broadcast_to(x, luck.shape).ravel() for n, x in columns.items()})
    table = table.assign(
        task=np.arange(sets).repeat(options),
        option=np.tile(list("abcdefgh"[:options]), sets),
        chosen=(luck == luck.max(axis=1, keepdims=True)).ravel(),
    )
    usual = {"set_id": "task", "item": "option", "chosen": "chosen", "attributes": list(columns)}
    return sda.read_choices(table, **usual | roles)


def commuters(sets, seed=0):
    """Logit choosers. A minute is worth $0.20, or twice that on business; wifi is worth $5.

    A car has no wait, and nothing else waits under 10 minutes. A minute's wait is worth $0.30.
    Against the bus, the train is worth $4 and the car $2. Nobody minds the paint.
    """
    random = np.random.default_rng(seed)
    shape = (sets, 3)
    mode = np.array(["bus", "train", "car"])
    fare, time = random.uniform(10, 50, shape).round(), random.uniform(20, 100, shape).round()
    wait = random.choice([10, 20, 30], shape) * (mode != "car")
    wifi, paint = random.integers(0, 2, shape), random.integers(1, 6, shape)
    purpose = random.choice(["business", "leisure"], (sets, 1))
    per_minute = np.where(purpose == "business", 0.4, 0.2)
    dollars = np.array([0, 4, 2]) - fare - per_minute * time - 0.3 * wait + 5 * wifi
    columns = {"mode": mode, "fare": fare, "time": time, "wait": wait, "wifi": wifi, "paint": paint}
    columns |= {"purpose": purpose, "left-handed": random.integers(0, 2, (sets, 1))}
    roles = {"item": "mode", "units": {"fare": "$", "time": "min", "wait": "min"}}
    return read(0.1 * dollars, random, columns, less_is_better=["fare"], **roles)
