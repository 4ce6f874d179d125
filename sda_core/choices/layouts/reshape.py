"""From any layout to a long table. A table that is long already passes through untouched."""

import pandas as pd

from sda_core.choices.layouts import counts, outbrain, survey, wide
from sda_core.choices.recipes.recipe import PICKED, Counts, Outbrain, Survey, Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table
from sda_core.choices.values import tidy
from sda_core.errors import DataError
from sda_core.wording import quoted


def to_long(
    tables: list[Table], roles: Roles, with_picks: bool = True
) -> tuple[pd.DataFrame, Roles]:
    """The long table, and the roles with the names that the layout gave its new columns."""
    layout = roles.recipe.layout
    wanted = [*roles.columns, *roles.categories, *roles.recipe.columns, *roles.recipe.derived]
    wanted += [*roles.less_is_better, *roles.more_is_better]
    frames = [tidy.with_names(_checked(table), wanted) for table in tables]
    if isinstance(layout, Survey):
        if survey.is_long(frames, roles) and roles.person in roles.set_id:
            return frames[0], roles
        return survey.to_long(frames, roles, layout)
    if isinstance(layout, Outbrain):
        return frames[0] if outbrain.is_long(frames) else outbrain.to_long(frames), roles
    if len(frames) > 1:
        raise DataError(
            f"The {layout.kind} layout takes one file, not {len(frames)}. For a design and its"
            ' answers, choose the layout "survey".'
        )
    table = frames[0]
    if isinstance(layout, Wide) and not (layout.columns and wide.is_long(table, roles, layout)):
        table, roles = wide.to_long(table, roles, layout, with_picks)
        return tidy.with_names(table, wanted), roles
    if isinstance(layout, Counts) and PICKED not in table:
        return counts.to_long(table, roles, layout, tables[0].decimal, with_picks)
    return table, roles


def _checked(table: Table) -> pd.DataFrame:
    frame = table.frame
    if frame.empty:
        raise DataError(f"There are no rows in {_called(table)}. It needs one per option shown.")
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise DataError(f"Two columns share a name: {quoted(repeated)}. Rename one.")
    return frame


def _called(table: Table) -> str:
    return table.name if table.name == "the table" else f'"{table.name}"'
