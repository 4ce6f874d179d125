"""The arguments of `fit` that only some models take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sda_core.choices.data import ChoiceData
from sda_core.choices.read import Names, names
from sda_core.errors import SdaError
from sda_core.specs.spec import Spec
from sda_core.specs.structure import MECHANISMS
from sda_core.wording import no_such


def with_options(
    spec: Spec,
    constants: bool | None = None,
    by_option: Names | None = None,
    random: Names | None = None,
    nests: str | None = None,
    groups: Sequence[Names] | None = None,
    context: Mapping[str, bool] | None = None,
) -> Spec:
    """The spec with whichever options were given, or an error that names who takes them."""
    if by_option and not spec.fitted_by.coefficients:
        raise SdaError(
            f'Only "mnl" and "mixed_mnl" take coefficients by option, not "{spec.name}".'
        )
    if random and not spec.fitted_by.random_coefficients:
        raise SdaError(f'Only "mixed_mnl" has random coefficients, not "{spec.name}".')
    if nests and not spec.offers.nests:
        raise SdaError(f'Only "mcfadden" has nests, not "{spec.name}".')
    if groups and not spec.fitted_by.groups:
        raise SdaError(f'Only "sda_personal" takes groups of attributes, not "{spec.name}".')
    if context and not spec.offers.tests_context:
        raise SdaError(f'Only "sda_personal" has mechanisms to switch, not "{spec.name}".')
    for name, is_on in (context or {}).items():
        if name not in MECHANISMS:
            raise SdaError(no_such("mechanism of context", name, MECHANISMS))
        if not isinstance(is_on, bool):
            raise SdaError(f'Switch "{name}" on with True or off with False, not {is_on!r}.')
    if constants is None:
        constants = spec.constants
    return replace(
        spec,
        constants=True if by_option else constants,
        by_option=names(by_option) if by_option else spec.by_option,
        random=names(random) if random else spec.random,
        nests=nests or spec.nests,
        groups=tuple(map(names, groups)) if groups else spec.groups,
        switches=tuple(context.items()) if context else spec.switches,
    )


def suited(data: ChoiceData, spec: Spec) -> ChoiceData:
    """The data with the option's label as a feature if the spec needs that, checked against it."""
    roles = data.roles
    if spec.constants or spec.labels_stand_in or spec.nests == roles.item:
        features, categories = (
            tuple(dict.fromkeys((*own, roles.item))) for own in (roles.features, roles.categories)
        )
        roles = replace(roles, features=features, categories=categories)
    grouped = [name for group in spec.groups for name in group]
    for name in (*spec.by_option, *spec.random, *grouped):
        if name not in roles.features:
            raise SdaError(no_such("attribute", name, roles.features))
    if any(len(group) < 2 for group in spec.groups) or len(set(grouped)) < len(grouped):
        raise SdaError(
            "A group has two attributes or more, and no attribute is in two groups"
            ' (`groups=[["price", "fee"]]` or `--groups price+fee`).'
        )
    for name in grouped:
        if name in roles.categories:
            raise SdaError(f'"{name}" is a category. Only amounts can be added up in a group.')
    if roles.item in spec.by_option:
        raise SdaError(f'"{roles.item}" names the option, so it cannot differ by option.')
    if spec.nests and spec.nests not in roles.categories:
        raise SdaError(no_such("categorical attribute to nest by", spec.nests, roles.categories))
    return data if roles == data.roles else data.with_roles(roles)


def check_dimensions(spec: Spec, dimensions: int | None) -> None:
    most = spec.most_dimensions
    if dimensions is None or 1 <= dimensions <= most:
        return
    if not most:
        raise SdaError(f'"{spec.name}" takes its dimensions from the data. Leave them unset.')
    allowed = f"1 to {most} dimensions" if most > 1 else "one dimension"
    raise SdaError(f'"{spec.name}" can have {allowed}, not {dimensions}.')
