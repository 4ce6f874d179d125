"""One visitor's scene, kept in step with the address bar."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar

import streamlit as st

from app import address
from app.actions import action
from app.lessons.scenes import Scene
from app.notices import dismiss, undoable
from app.text import markdown
from app.typed import GivenAs, tie, tie_choice
from sda_core.errors import SdaError

S = TypeVar("S", bound=Scene)


def scene_of(kind: type[S]) -> S:
    """This visitor's scene of any page."""
    scene: S = st.session_state.setdefault(f"scene_{kind.__name__}", kind())
    return scene


class Linked(Generic[S]):
    """A page's scene. Widgets change it in callbacks."""

    def __init__(self, kind: type[S]) -> None:
        self.kind, self.key = kind, f"scene_{kind.__name__}"
        self.notice = ""
        if (link := address.followed()) is not None:
            self._follow(link)
        if st.query_params.to_dict() != self.scene.to_link():
            st.query_params.from_dict(self.scene.to_link())

    @property
    def scene(self) -> S:
        return scene_of(self.kind)

    def change(self, **changes: object) -> None:
        self._hold(self.scene.changed(**changes))

    def reset(self) -> None:
        """Only the open lesson's settings."""
        scene = dict(self.scene)
        own = self.kind.SETTINGS[scene["lesson"]]
        changed = [name for name in own if scene[name] != self.kind.default(name)]
        if changed:
            with self.undoable("This lesson is reset."):
                self.change(**{name: self.kind.default(name) for name in changed})

    def undoable(self, text: str) -> AbstractContextManager[None]:
        return undoable(text, lambda: self.scene, lambda scene: self.change(**dict(scene)))

    def about(self, *fields: str) -> Callable[[], object]:
        """For a plane, whose points are others once the lesson or one of these fields changes."""
        return lambda: [self.key, *(getattr(self.scene, name) for name in ("lesson", *fields))]

    def bind(
        self, field: str, shown: object = None, given_as: GivenAs = "value", **also: object
    ) -> dict[str, Any]:
        """Arguments that tie a widget to a field. Using the widget makes the `also` changes too."""
        value = getattr(self.scene, field) if shown is None else shown
        return tie(
            f"{self.key}_{field}", value, lambda new: self.change(**{field: new}, **also), given_as
        )

    def bind_choice(
        self,
        field: str,
        options: Iterable[object],
        shown: object = None,
        **also: object,
    ) -> dict[str, Any]:
        """`bind` for a select box or radio buttons. A mapping gives each option its label."""
        value = getattr(self.scene, field) if shown is None else shown
        label = options.__getitem__ if isinstance(options, Mapping) else str

        def choose(new: object) -> None:
            self.change(**{field: new}, **also)

        return tie_choice(f"{self.key}_{field}", options, value, choose, label)

    def heading(
        self,
        title: str,
        lessons: Mapping[str, str],
        beside_title: Callable[[], None] | None = None,
        **on_switch: object,
    ) -> None:
        """The page's title, its lessons and the reset, on one line."""
        with st.container(key="heading", horizontal=True, vertical_alignment="center"):
            st.title(title, anchor=False, width="content")
            if beside_title:
                beside_title()
            st.space("stretch")
            st.segmented_control(
                "Lesson",
                list(lessons),
                format_func=lessons.__getitem__,
                required=True,
                label_visibility="collapsed",
                **self.bind("lesson", None, "default", **on_switch),
            )
            if self.kind.SETTINGS[dict(self.scene)["lesson"]]:
                icon = ":material/restart_alt:"
                action("Reset", self.key, self.reset, icon=icon, type="tertiary")
        # Always there, so that what follows keeps its place and a drag is not cut short.
        with st.container(key="notice"):
            if self.notice:
                st.warning(markdown(self.notice))

    def _hold(self, scene: S) -> None:
        # A notice belongs to its lesson. A plan's would give the study away on the projector.
        if dict(scene)["lesson"] != dict(self.scene)["lesson"]:
            dismiss()
        st.session_state[self.key] = scene

    def _follow(self, link: Mapping[str, str]) -> None:
        try:
            self._hold(self.scene.led_to(link))
        except SdaError as error:
            self._hold(self.kind())
            self.notice = f"{error} This is the starting scene."
