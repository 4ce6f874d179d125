"""Which model to train, and how."""

from dataclasses import replace

import streamlit as st

from app.importing.library import Dataset
from app.text import markdown
from app.widgets.directions import ask_directions
from app.widgets.tuning import ask_search
from sda_core.choices.data import ChoiceData
from sda_core.runs.run import Settings
from sda_core.specs.assembly import assemble, rules_on_offer
from sda_core.specs.catalog import DEFAULT_MODEL, catalog
from sda_core.specs.options import with_options
from sda_core.specs.spec import Spec
from sda_core.specs.structure import MECHANISMS, NAMED_REFERENCES
from sda_core.training.wait import expected_wait

OWN = "Assemble your own"
PLAIN_CHOICES = {"Easiest to read": DEFAULT_MODEL, "Most accurate": "sda_ensemble"}
CONSTANTS = {"Where needed": None, "Always": True, "Never": False}
SWITCHES = {"If established": None, "On": True, "Off": False}
# A reference that is named is on unless it is switched off.
NAMED_SWITCHES: dict[str, bool | None] = {"On": None, "Off": False}
SWITCHES_HELP = (
    "One that is on enters predictions whatever its test says. One that is off is neither tested"
    " nor measured."
)
PART_LABELS = {
    "value": "Dimensions",
    "reference": "Reference point",
    "curve": "Gain/loss curve",
    "weight": "Weights",
}


def choose_model(data: ChoiceData | None) -> Spec:
    specs = catalog()
    captions = [
        f"{specs[name].title}. {expected_wait(specs[name], len(data.table)) if data else ''}"
        for name in PLAIN_CHOICES.values()
    ]
    aim = st.radio("Which model?", [*PLAIN_CHOICES, "Another model"], captions=[*captions, ""])
    if aim in PLAIN_CHOICES:
        return specs[PLAIN_CHOICES[aim]]
    name = st.selectbox(
        "Model",
        [*specs, OWN],
        format_func=lambda name: specs[name].title if name in specs else name,
        label_visibility="collapsed",
    )
    spec = specs[name] if name in specs else _assembled()
    st.caption(markdown(spec.summary), help=f"${spec.formula}$\n\n{spec.source}")
    return spec


def more_settings(dataset: Dataset, spec: Spec) -> tuple[Dataset, Settings]:
    search = ask_search("Tune it with Optuna") if spec.tunable else None
    with st.expander("More settings"):
        if spec.fitted_by.obeys_directions:
            dataset = replace(dataset, data=ask_directions(dataset.data))
        spec = _options(dataset.data, _constants(dataset.data, spec))
        dimensions = None
        if spec.most_dimensions > 1:
            dimensions = st.number_input(
                "Dimensions", 1, spec.most_dimensions, None, placeholder="Let the model decide"
            )
        test = st.slider(
            "People held out for scoring",
            0.0,
            0.5,
            0.2,
            0.05,
            "percent",
            help="They score a first fit. The model that is kept is then fitted to everyone.",
        )
        seed = st.number_input("Seed", 0, 2**31, 0)
    settings = replace(
        Settings.of(spec), seed=seed, test=test, dimensions=dimensions, search=search
    )
    return dataset, settings


def _assembled() -> Spec:
    columns = [*st.columns(2), *st.columns(2)]
    chosen = {}
    for column, (part, label) in zip(columns, PART_LABELS.items(), strict=True):
        titles = rules_on_offer(part)
        chosen[part] = column.selectbox(label, titles, format_func=titles.__getitem__)
    return assemble(**chosen)


def _constants(data: ChoiceData, spec: Spec) -> Spec:
    if data.roles.item in data.roles.features:
        return spec
    wanted = st.radio(
        "A constant for each option",
        CONSTANTS,
        horizontal=True,
        help="Lets an option be liked for what it is. They are needed where some options are chosen"
        " more than their attributes explain.",
    )
    return with_options(spec, constants=CONSTANTS[wanted])


def _options(data: ChoiceData, spec: Spec) -> Spec:
    roles = data.roles
    features = [name for name in roles.features if name != roles.item]
    if spec.fitted_by.coefficients:
        spec = with_options(spec, by_option=st.multiselect("Coefficients by option", features))
    if spec.fitted_by.random_coefficients:
        usual = "Every amount and small category"
        varied = st.multiselect("Tastes differ on", roles.features, placeholder=usual)
        spec = with_options(spec, random=varied)
    if spec.offers.nests:
        nests = st.selectbox("Nests", roles.categories, None, placeholder="Learn two from the data")
        spec = with_options(spec, nests=nests)
    if spec.fitted_by.groups:
        spec = with_options(spec, groups=_groups(data))
    if spec.offers.tests_context:
        spec = with_options(spec, context=_switches(data))
    return spec


def _switches(data: ChoiceData) -> dict[str, bool]:
    roles, switches = data.roles, dict[str, bool]()
    st.markdown("Mechanisms of context", help=SWITCHES_HELP)
    for name in MECHANISMS:
        if name != NAMED_REFERENCES:
            choices = SWITCHES
        elif roles.references or roles.status_quo or roles.last_pick:
            choices = NAMED_SWITCHES
        else:
            continue
        is_on = choices[st.radio(name.capitalize(), choices, horizontal=True)]
        switches |= {} if is_on is None else {name: is_on}
    return switches


def _groups(data: ChoiceData) -> list[list[str]]:
    """Each whole group brings a box for the next."""
    free = [name for name in data.roles.features if name not in data.roles.categories]
    groups: list[list[str]] = []
    while len(free) > 1:
        group = st.multiselect(
            f"Group {len(groups) + 1}: amounts that people add up before comparing",
            free,
            placeholder="Only where the data shows it",
        )
        if len(group) < 2:
            break
        groups.append(group)
        free = [name for name in free if name not in group]
    return groups
