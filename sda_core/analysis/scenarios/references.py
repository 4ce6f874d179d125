"""A model's named references, as What if, Market and Shelf show and edit them."""

from collections.abc import Mapping

from sda_core.analysis import edits
from sda_core.choices.encoding.attributes import Attribute
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, joined, no_such


def editable(model: ChoiceModel) -> dict[str, Attribute]:
    """The per-set columns, by the attribute that each is the reference of."""
    roles = model.roles
    judged = {column: name for name, column in roles.reference_columns.items()}
    return {judged.get(each.name, roles.item): each for each in model.encoding.reference_columns}


def shared_by_all(
    model: ChoiceModel, references: Mapping[str, edits.Cell], has_choosers: bool
) -> dict[str, edits.Cell]:
    """Checked, and by column. Without choosers, a number that the model was fitted with stands."""
    columns, shared = editable(model), {}
    numbers = {name: to for name, to in model.roles.references.items() if not isinstance(to, str)}
    for name, value in {**({} if has_choosers else numbers), **references}.items():
        if name not in (*columns, *model.roles.reference_columns):
            raise SdaError(no_such("attribute with a named reference,", name, columns))
        if name in columns:
            shared[columns[name].name] = edits.value_for(model, columns[name], value)
    return shared


def sentence(model: ChoiceModel) -> str:
    """What each amount is judged against. Empty for a model without named references."""
    against: dict[str, list[str]] = {}
    for name in dict.fromkeys(
        model.encoding.column_of(reference.amount) for reference in model.encoding.references
    ):
        against.setdefault(_reference_of(model, name), []).append(name)
    parts = [f"{joined(names)} against {reference}" for reference, names in against.items()]
    return f"The model judges {'; '.join(parts)}." if parts else ""


def _reference_of(model: ChoiceModel, name: str) -> str:
    roles = model.roles
    given, column = roles.references.get(name), roles.reference_columns.get(name)
    if isinstance(given, str):
        return f'"{given}"'
    if given is not None:
        return f'"{column}", which was {amount(given)} in its data'
    if roles.last_pick:
        return "the person's last pick"
    return f'the status quo "{roles.status_quo}", so editing that option moves the reference'
