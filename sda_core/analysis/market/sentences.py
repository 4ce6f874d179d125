"""What is to be said of a market's elasticities."""

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.scenarios.sentences import dearer_gains
from sda_core.model.choice_model import ChoiceModel


def elasticity_cautions(model: ChoiceModel, table: pd.DataFrame, attribute: str) -> list[str]:
    known = edits.own_amount(model, attribute)
    if known.is_yes_or_no:
        return [f'"{known.name}" is yes or no, so 1% more of it means nothing.']
    direct = table["elasticity"][[changed == other for changed, other in table.index]]
    is_perverse = edits.is_a_cost(model, attribute) and (direct > 1e-6).any()
    return dearer_gains(known.name if is_perverse else None)
