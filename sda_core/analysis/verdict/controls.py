"""An experiment's controls: sets that offer a target and its rival with no third option."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.analysis.verdict.triples import option_numbers, rows_in_sets_of
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Flags, Ints
from sda_core.model.held_out import Gain


@dataclass(frozen=True)
class Control:
    """The target's `share` of the pair alone, and the `lift` that the third option gives it."""

    share: float
    lift: Gain


def control(
    data: ChoiceData, pairs: Ints, fewest: int, among: Flags | None = None
) -> Control | None:
    """`pairs` is [sets, 2]: the rows of a target and its rival, of which one was picked.

    None unless `fewest` sets offer such pairs alone, and every one of the pairs has a control.
    Controls may be limited to those `among` some rows.
    """
    alone = rows_in_sets_of(data, 2)
    alone = alone[data.picks[alone].any(axis=1)]
    alone = alone if among is None else alone[among[alone[:, 0]]]
    option = option_numbers(data)

    def tally(rows: Ints) -> pd.DataFrame:
        sets, key = data.set_of_row[rows[:, 0]], option[rows] @ [len(option), 1]
        won = data.picks[rows[:, 0]] / data.picks[rows].sum(axis=1)
        own = {"won": won, "weight": data.weights[sets], "person": data.person_of_set[sets]}
        return pd.DataFrame(own, key)

    # A control serves whichever of its two options is the target.
    tried, controls = tally(pairs), tally(np.concatenate([alone, alone[:, ::-1]]))
    controls = controls[controls.index.isin(tried.index)]
    if len(controls) < fewest or not tried.index.isin(controls.index).all():
        return None
    # Each pair counts as much among the controls as it does beside the third option.
    tried["weight"] /= tried["weight"].sum()
    wanted, had = (own["weight"].groupby(level=0).sum() for own in (tried, controls))
    controls["weight"] *= (wanted / had)[controls.index].to_numpy()
    by_pair = (controls["won"] * controls["weight"]).groupby(level=0).sum() / wanted
    share = float(wanted @ by_pair)
    lift = float(tried["weight"] @ tried["won"]) - share

    tried["error"] = tried["won"] - by_pair[tried.index].to_numpy() - lift
    controls["error"] = by_pair[controls.index].to_numpy() - controls["won"]
    both = pd.concat([tried, controls], ignore_index=True)
    by_person = (both["weight"] * both["error"]).groupby(both["person"]).sum()
    return Control(share, Gain.around(lift, by_person.to_numpy(), len(by_person)))
