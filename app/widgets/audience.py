"""Whose choices a page shows: everyone's, a segment's or one person's. Kept across pages."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from app import drafts, state
from app.text import markdown
from app.typed import tie, tie_choice
from app.widgets.layout import cautions
from sda_core.analysis.people.audience import Audience
from sda_core.analysis.people.people import People
from sda_core.analysis.people.segments import Segments
from sda_core.runs.segments import PeopleOfRun

EVERYONE, SEGMENT, PERSON = "Everyone", "A segment", "One person"
# With more people than this, an id is typed.
MOST_LISTED = 5_000


@dataclass(frozen=True)
class Chosen:
    kind: str = EVERYONE
    segment: str | None = None
    person: str | None = None


@st.cache_resource(max_entries=6, show_spinner=False, hash_funcs={state.Opened: id})
def _people(opened: state.Opened) -> tuple[state.Opened, People]:
    """The run is held too, so that its id cannot pass to another."""
    return opened, PeopleOfRun(opened.run, opened.model, opened.data)


def people_of(opened: state.Opened) -> People:
    """Shared by every visitor."""
    return _people(opened)[1]


def segments_of(opened: state.Opened) -> Segments:
    with st.spinner("Looking for segments. This is done once for a run."):
        return people_of(opened).segments


def chosen(opened: state.Opened) -> Chosen:
    held: Chosen = drafts.kept_dict("audience", Chosen).get(opened.run.id, Chosen())
    return held


def choose(opened: state.Opened, **changes: str) -> None:
    new = replace(chosen(opened), **changes)
    drafts.kept_dict("audience", Chosen)[opened.run.id] = new


def pick_audience(opened: state.Opened) -> Audience:
    """Draws nothing for a model without personal tastes. The same choice gives the same object."""
    everyone = _audience(opened, EVERYONE, "")
    if not (opened.model.offers.personal and people_of(opened).is_personal):
        return everyone
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = chosen(opened).kind
        tied = tie(f"audience_{opened.run.id}", kind, partial(_set, opened, "kind"), "default")
        st.segmented_control(
            "For whom",
            [EVERYONE, SEGMENT, PERSON],
            required=True,
            label_visibility="collapsed",
            **tied,
        )
        name = None
        if kind == SEGMENT:
            name = _pick_segment(opened)
        elif kind == PERSON:
            name = pick_person(opened)
    audience = everyone if name is None else _audience(opened, kind, name)
    cautions(audience.cautions)
    return audience


def pick_person(opened: state.Opened) -> str:
    people, key = people_of(opened), f"person_{opened.run.id}"
    held = chosen(opened).person
    name: str = held if held is not None and held in people.ids else people.ids[0]

    def turn_to(new: str | None) -> None:
        if new is not None:
            choose(opened, person=people.known_id(new))

    if len(people.ids) <= MOST_LISTED:
        listed = tie_choice(key, people.ids, name, turn_to)
        st.selectbox("Person", label_visibility="collapsed", width=200, **listed)
    else:
        st.text_input("Person", label_visibility="collapsed", width=200, **tie(key, name, turn_to))
    return name


def _pick_segment(opened: state.Opened) -> str | None:
    segments = segments_of(opened)
    if not len(segments):
        st.caption(markdown(f"Shown for everyone. {segments.summary()}"))
        return None
    held = chosen(opened).segment
    name = held if held in segments.names else segments.names[0]
    key, on_change = f"segment_{opened.run.id}", partial(_set, opened, "segment")
    listed = tie_choice(key, segments.names, name, on_change)
    st.selectbox("Segment", label_visibility="collapsed", width=280, **listed)
    return name


def _set(opened: state.Opened, field: str, value: str | None) -> None:
    if value is not None:
        choose(opened, **{field: value})


def _audience(opened: state.Opened, kind: str, name: str) -> Audience:
    return _kept_audience(opened, kind, name)[1]


@st.cache_resource(max_entries=32, show_spinner="Learning tastes", hash_funcs={state.Opened: id})
def _kept_audience(opened: state.Opened, kind: str, name: str) -> tuple[state.Opened, Audience]:
    if kind == EVERYONE:
        return opened, Audience(EVERYONE, opened.model, opened.data)
    people = people_of(opened)
    return opened, people.of_segment(name) if kind == SEGMENT else people.of_person(name)
