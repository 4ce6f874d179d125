"""Splitting choosers by a column that describes them."""

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.scenarios import rules
from sda_core.analysis.scenarios.groups import MOST_GROUPS, OTHERS
from sda_core.choices.data import ChoiceData
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import by_numbers

BANDS = 4


def segment_columns(model: ChoiceModel, data: ChoiceData) -> list[str]:
    """The columns that can define segments: those that are constant within every set."""
    ids = {*data.roles.ids, data.roles.chosen, *data.roles.weighting}
    ids |= {each.name for each in model.encoding.transforms}
    others = data.table[[name for name in data.table.columns if name not in ids]][~data.is_none]
    mixed = others.groupby(data.set_of_row[~data.is_none]).nunique().max() > 1
    return [str(name) for name in mixed.index[~mixed] if others[name].nunique() > 1]


def segments_of(model: ChoiceModel, menus: Menus, column: str) -> pd.Series:
    """Each set's segment. Many amounts are banded, and many labels cut to the commonest."""
    values = rules.column(model, menus, column)
    by_set = values[~menus.is_none].groupby(menus.set_of_row[~menus.is_none])
    if (by_set.nunique(dropna=False) > 1).any():
        raise SdaError(f'"{column}" differs within sets, so it cannot define segments.')
    firsts = by_set.first().reindex(range(len(menus)))
    if cells.holds_amounts(firsts) and firsts.nunique() > MOST_GROUPS:
        bands = pd.qcut(firsts, BANDS, duplicates="drop")
        ends = firsts.groupby(bands, observed=False).agg(["min", "max"])
        spans = [f"{low:g} to {high:g}" for low, high in ends.to_numpy()]
        return bands.cat.rename_categories(spans).cat.add_categories("(blank)").fillna("(blank)")
    worded = edits.worded_table(model, firsts.to_frame(column))[column]
    names = edits.labels(worded).replace("", "(blank)")
    names = names.where(names.isin(names.value_counts().index[:MOST_GROUPS]), OTHERS)
    return names.astype(pd.CategoricalDtype(sorted(set(names), key=by_numbers)))
