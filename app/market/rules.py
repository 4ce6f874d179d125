"""Writing a scenario's rules."""

from functools import partial

import streamlit as st

from app.actions import action, submit
from app.market.session import MarketSession
from app.text import field_label, markdown
from sda_core.analysis import edits
from sda_core.analysis.scenarios import references, sentences
from sda_core.analysis.scenarios.scenario import Change, How, Launch, Rule, Where, Withdraw
from sda_core.choices.encoding.attributes import OTHER, Amount, Attribute

HOW: dict[How, str] = {"percent": "by a percentage", "amount": "by an amount", "to": "to a value"}
YES_OR_NO = {"yes": 1.0, "no": 0.0}


def rule_list(session: MarketSession) -> None:
    rules, idle = session.scenario.rules, session.idle_rules
    for number, rule in enumerate(rules):
        text, button = st.columns([7, 1], vertical_alignment="center")
        text.markdown(markdown(f"{number + 1}. {sentences.rule(session.opened.model, rule)}"))
        if number + 1 in idle:
            text.caption(markdown(f"{session.audience.title} has no set that this rule changes."))
        with button:
            action(
                "",
                (session.opened.run.id, rules, number),
                partial(_drop, session, rules, number),
                help=f"Remove rule {number + 1}",
                type="tertiary",
                icon=":material/close:",
            )


def _drop(session: MarketSession, shown: tuple[Rule, ...], number: int) -> None:
    """The rule that was shown at that place, wherever it is by now."""
    now = session.scenario.rules
    if now == shown:
        session.drop(number)
    elif shown[number] in now:
        session.drop(now.index(shown[number]))


def rule_form(session: MarketSession) -> None:
    forms = {"Change": _change, "Withdraw": _withdraw, "Launch": _launch}
    with st.container(border=True):
        kind = st.segmented_control(
            "Kind of rule",
            list(forms),
            default="Change",
            required=True,
            label_visibility="collapsed",
        )
        rule = forms[kind or "Change"](session)
        if said := references.sentence(session.opened.model):
            st.caption(markdown(said))
        submit("Add the rule", session.opened.run.id, partial(session.add, rule), type="primary")


def _change(session: MarketSession) -> Rule:
    model = session.opened.model
    names = [attribute.name for attribute in (*model.columns.attributes, *model.columns.context)]
    left, right = st.columns(2)
    name = left.selectbox("Attribute", names, names.index(session.scenario.price or names[0]))
    with right:
        options = _options(session, "Of")
    attribute = model.columns.attribute(name)
    how: How = "to"
    if isinstance(attribute, Amount) and not attribute.is_yes_or_no:
        how = left.selectbox("Change it", list(HOW), format_func=HOW.__getitem__)
    with right:
        value = ask_value(attribute, "Value", None if how == "to" else 10.0)
    return Change(name, how, value, options, _conditions(session))


def _withdraw(session: MarketSession) -> Rule:
    return Withdraw(_options(session, "Options"), _conditions(session))


def _launch(session: MarketSession) -> Rule:
    model = session.opened.model
    left, right = st.columns(2)
    name = left.text_input("Name", "new option")
    like = right.selectbox("A copy of", [o for o in session.options if o != model.roles.none])
    attributes = {attribute.name: attribute for attribute in model.columns.attributes}
    values = {
        own: ask_value(attributes[own], model.roles.label(own))
        for own in st.multiselect("But with its own", list(attributes))
    }
    return Launch(name.strip(), like, values, _conditions(session))


def _options(session: MarketSession, label: str) -> tuple[str, ...]:
    options = session.options
    # A rule for "Concept 1" would quietly leave out the same product in every other place.
    first = [] if session.opened.natural_grouping else options[:1]
    return tuple(st.multiselect(label, options, first, placeholder="every option"))


def ask_value(attribute: Attribute, label: str, start: float | None = None) -> edits.Cell:
    if isinstance(attribute, Amount) and attribute.is_yes_or_no:
        return YES_OR_NO[st.selectbox(field_label(label), YES_OR_NO)]
    if isinstance(attribute, Amount):
        first = float(edits.typical(attribute)) if start is None else start
        key = f"value_{label}_{attribute.name}_{start}"
        return st.number_input(field_label(label), value=first, step=1.0, format="%g", key=key)
    return st.selectbox(field_label(label), attribute.levels)


def _conditions(session: MarketSession) -> tuple[Where, ...]:
    columns = session.opened.model.columns
    names = [attribute.name for attribute in (*columns.context, *columns.attributes)]
    conditions = []
    for name in st.multiselect("Only where", names, placeholder="everywhere"):
        attribute, label = columns.attribute(name), markdown(name)
        if edits.is_yes_or_no(attribute):
            conditions.append(Where(name, (YES_OR_NO[st.selectbox(f"{label} is", YES_OR_NO)],)))
        elif isinstance(attribute, Amount):
            left, right = st.columns(2)
            low = left.number_input(
                f"{label}: at least", value=attribute.low, step=1.0, format="%g"
            )
            high = right.number_input(
                f"{label}: at most", value=attribute.high, step=1.0, format="%g"
            )
            low_bound, high_bound = (
                (None if low == attribute.low else low),
                (None if high == attribute.high else high),
            )
            conditions.append(Where(name, at_least=low_bound, at_most=high_bound))
        else:
            levels = [
                level for level in (*attribute.levels, *attribute.pooled[:200]) if level != OTHER
            ]
            conditions.append(Where(name, tuple(st.multiselect(f"{label} is", levels))))
    return tuple(conditions)
