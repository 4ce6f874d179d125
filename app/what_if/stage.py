"""The edited set on the stage. Only this part of the page reruns during a drag."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from app import drafts
from app.components.plane import Axis, Move, Point, plane
from app.components.readout import Bars, Section, readout
from app.typed import tie_choice
from app.what_if.session import Session
from app.what_if.steps import Step
from app.widgets.downloads import downloads
from app.widgets.layout import contained
from app.widgets.readings import HEIGHT, Readings
from sda_core.analysis import edits
from sda_core.analysis.dimensions.cards.units import unit_of
from sda_core.analysis.scenarios.scenario import Change, Launch, Withdraw
from sda_core.analysis.scenarios.sentences import spoken
from sda_core.analysis.what_if import sentences
from sda_core.analysis.what_if.homes import usual_axes
from sda_core.analysis.what_if.observed import Observed
from sda_core.analysis.what_if.stage import Stage
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.charts.palette import NEUTRAL
from sda_core.wording import amount, interval, percent

# A larger set has only its leaders named.
MOST_LISTED, LEADERS = 8, 5
HOW = (
    "Drag an option, or Tab to it and use the arrow keys. A double click adds one, and Delete"
    " removes it."
)
# Rows of bars and strips that fit beside the plane.
ROOM_BESIDE = 14
WIDEST_VIEW, FEWEST_STEPS = 2, 10


@dataclass(frozen=True)
class _AtRest:
    """What is worked out on release. The `notes` and `observed` are true of that `draft` alone.

    Attributes:
        listed: The options that are named. They and the axes hold still during a drag.
        notes: Each option's interval.
    """

    draft: WhatIf
    dimensions: list[str]
    colours: dict[str, str]
    axes: dict[str, Axis]
    listed: set[str]
    notes: dict[str, str] | None
    observed: Observed | None


def axes_of(session: Session) -> tuple[str, ...]:
    model = session.opened.model
    chosen = tuple(_chosen_axes().get(session.opened.run.id, ()))
    amounts = {each.name for each in model.columns.quantities}
    return chosen if len(amounts.intersection(chosen)) == 2 else usual_axes(model)


def pickers(session: Session) -> None:
    run_id, axes = session.opened.run.id, axes_of(session)

    def turn(place: int, name: str) -> None:
        now = list(axes_of(session))
        if name in now:
            now[now.index(name)] = now[place]
        now[place] = name
        _chosen_axes()[run_id] = now[0], now[1]

    with st.container(horizontal=True, gap="xsmall"):
        amounts = [each.name for each in session.opened.model.columns.quantities]
        for place, label in enumerate(("Across", "Up") if len(amounts) > 2 else ()):
            tied = tie_choice(f"{label}_{run_id}", amounts, axes[place], partial(turn, place))
            st.selectbox(label, **tied)
        follow = partial(setattr, session, "focus")
        tied = tie_choice(f"focus_{run_id}", session.draft.options, session.in_focus, follow)
        st.selectbox("Arithmetic for", **tied)
    if axes:
        st.caption(HOW)


def draw(session: Session) -> None:
    names = session.opened.dimensions.overview()["name"].tolist()
    stage = session.draft.stage(axes_of(session), names)
    _live(session, _at_rest(session, stage), stage)
    downloads(stage.table(), "set-terms")


def _chosen_axes() -> dict[str, tuple[str, str]]:
    return drafts.kept_dict("axes", tuple[str, str])


def _at_rest(session: Session, stage: Stage) -> _AtRest:
    draft, bands = session.draft, session.bands.dropna(axis=1, how="all")
    notes = None
    if "after_low" in bands:
        ends = zip(bands.index, bands["after_low"], bands["after_high"], strict=True)
        notes = {
            name: interval(low, high, "{:.0%}".format).strip(" ()") for name, low, high in ends
        }
    axes = {name: _axis(draft, stage, name) for name in stage.axes}
    count = LEADERS if len(stage.options) > MOST_LISTED else MOST_LISTED
    leaders = np.argsort(-stage.shares, kind="stable")[:count]
    listed = {stage.options[row] for row in leaders}
    observed = None if session.audience else session.opened.observations.of(draft.current)
    return _AtRest(draft, [*stage.names], session.colours, axes, listed, notes, observed)


def _axis(draft: WhatIf, stage: Stage, name: str) -> Axis:
    """The data's range, unless the set would be lost in it. Whole numbers stay whole."""
    close, whole = draft.view_range(name, close=True), draft.view_range(name)
    ends = whole if np.ptp(whole) <= WIDEST_VIEW * np.ptp(close) else close
    span = [*ends, *stage.references.get(name, ())[:1]]
    axis = Axis.spanning(draft.model.roles.label(name), min(span), max(span))
    knots = edits.amount_named(draft.model, name).knots
    if axis.high - axis.low < FEWEST_STEPS or np.mod(knots, 1).any():
        return axis
    return Axis(axis.title, math.floor(axis.low), math.ceil(axis.high), max(axis.step, 1))


@st.fragment
def _live(session: Session, rest: _AtRest, stage: Stage) -> None:
    with contained():
        if session.draft is not rest.draft:
            stage = session.draft.stage(stage.axes, rest.dimensions)
        readings = _readings(session, rest, stage)
        beside: list[Section] = [_shares(session, rest, readings)]
        below: list[Section] = [readings.arithmetic(session.in_focus)]
        if stage.on_the_plane and stage.model.offers.set_weights:
            beside.append(readings.weights(stage.on_the_plane))
        if stage.curves:
            beside.append(readings.curves(stage.curves))
        if len(beside) == 1 and len(rest.listed) + stage.added.shape[1] <= ROOM_BESIDE:
            beside.append(readings.strips())
        elif stage.is_real.sum() > 1 and not stage.curves.keys() >= set(rest.dimensions):
            below.insert(0, readings.strips())
        if rest.axes:
            _plane(session, rest, readings, beside, below)
        else:
            readout([*beside, *below], key="stage")


def _readings(session: Session, rest: _AtRest, stage: Stage) -> Readings:
    model, listed = stage.model, {*rest.listed, session.in_focus, stage.model.roles.none}
    return Readings(
        stage,
        options=[spoken(model, own) if own == model.roles.none else own for own in stage.options],
        colours=[rest.colours.get(name, NEUTRAL) for name in stage.options],
        dimensions=rest.dimensions,
        unlisted=frozenset(row for row, name in enumerate(stage.options) if name not in listed),
    )


def _shares(session: Session, rest: _AtRest, readings: Readings) -> Bars:
    stage, is_at_rest = readings.stage, session.draft is rest.draft
    logit = ("a logit", edits.shares(session.logit, stage.menus)) if session.logit else None
    notes = None
    if rest.notes:
        notes = dict(enumerate(rest.notes[name] for name in stage.options)) if is_at_rest else {}
    seen, foot = None, ""
    if is_at_rest and rest.observed:
        foot = sentences.observed(stage.model, rest.observed)
        if not rest.observed.are_few:
            seen, foot = dict(enumerate(rest.observed.shares.to_numpy().tolist())), f"◆ {foot}"
    return readings.shares(logit, percent, notes, seen, foot)


def _plane(
    session: Session, rest: _AtRest, readings: Readings, beside: list[Section], below: list[Section]
) -> None:
    stage, (x, y) = readings.stage, rest.axes

    def move(to: Move) -> None:
        rules = Change(x, "to", to.x, (to.label,)), Change(y, "to", to.y, (to.label,))
        session.move(Step("apply", rules=rules), to.drag)

    def add(across: float, up: float) -> None:
        name = edits.unused("new option", session.draft.names)
        session.apply(Launch(name, session.in_focus, {x: across, y: up}))

    def show(axis: str, number: float) -> tuple[float, str]:
        unit = unit_of(stage.model, axis)
        return number, unit.on(amount(number)) if unit.name else f"{axis} {amount(number)}"

    across, up = (stage.menus.table[name].to_numpy(float) for name in (x, y))
    points = []
    for row in np.flatnonzero(stage.is_real & np.isfinite(across + up)).tolist():
        is_minor = row in readings.unlisted
        colour, note = NEUTRAL if is_minor else readings.colours[row], f"{stage.shares[row]:.0%}"
        points.append(Point(stage.options[row], across[row], up[row], colour, note, is_minor))
    plane(
        points,
        rest.axes[x],
        rest.axes[y],
        key=f"plane_{session.opened.run.id}",
        about=lambda: [step for step in session.steps if step.edit == "start"],
        on_move=move,
        on_add=add,
        on_remove=lambda name: session.apply(Withdraw((name,))),
        reference=readings.cross_hair(show),
        beside=beside,
        below=below,
        height=HEIGHT,
    )
