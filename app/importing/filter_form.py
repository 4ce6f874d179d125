"""The rows to keep and to drop. They start as a recipe has them, if there is one."""

from collections.abc import Mapping
from dataclasses import replace

from app.importing import fields
from app.importing.upload import Files
from app.text import markdown
from sda_core.choices.cleaning.guess import values_of
from sda_core.choices.layouts import levels
from sda_core.choices.read import names, wanted
from sda_core.choices.recipes.recipe import Wanted
from sda_core.choices.recipes.roles import Roles

HINT = "Choose values, or type a range: 18..65"


def choose_filters(opened: Files, roles: Roles, made: Mapping[str, list[str]], key: str) -> Roles:
    """`made` has the values of the long table's columns, of which the file may lack some."""
    frames = [table.frame for table in opened.tables if not levels.is_table(table.frame)]
    own = {name: frame for frame in frames for name in frame.columns}

    def ask(label: str, verb: str, given: Wanted) -> Wanted:
        columns = dict.fromkeys([*given, *own, *made])
        style = {"format_func": fields.with_question(opened), "placeholder": "No filter"}
        found = {}
        for column in fields.several(label, columns, list(given), f"{key}{label}", **style):
            values = values_of(own[column][column]) if column in own else made.get(column, [])
            usual, name = names(given.get(column, ())), f"{key}{label}/{column}"
            title = f"{markdown(column)} {verb}"
            if picked := fields.typed_values(title, values, usual, name, placeholder=HINT):
                found[column] = picked
        return wanted(found)

    only = ask("Keep only rows where", "has the value", roles.recipe.only)
    exclude = ask("Drop rows where", "is", roles.recipe.exclude)
    return replace(roles, recipe=replace(roles.recipe, only=only, exclude=exclude))
