"""One visitor's scene, kept in step with the address bar."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import streamlit as st

from app.lessons.scenes import Scene
from app.navigation import just_arrived
from app.text import markdown
from sda_core.errors import SdaError

S = TypeVar("S", bound=Scene)


class Linked(Generic[S]):
    """A page's scene. Widgets write to it in callbacks, and are set from it on every run."""

    def __init__(self, kind: type[S]) -> None:
        self.kind, self.key = kind, f"scene_{kind.__name__}"
        self.notice = ""
        link = st.query_params.to_dict()
        # After a change the address is out of date. Otherwise it is a link, or the Back button.
        if not st.session_state.pop(f"{self.key}_changed", False):
            self._follow(link)
        if link != self.scene.to_link():
            st.query_params.from_dict(self.scene.to_link())

    @property
    def scene(self) -> S:
        scene: S = st.session_state.setdefault(self.key, self.kind())
        return scene

    def change(self, **changes: object) -> None:
        self._show(self.scene.changed(**changes))

    def reset(self) -> None:
        self._show(self.kind.model_validate({"lesson": dict(self.scene)["lesson"]}))

    def bind(self, field: str, shown: object = None, **also: object) -> dict[str, Any]:
        """Arguments that tie a widget to a field. Using the widget makes the `also` changes too."""
        key = f"{self.key}_{field}"
        st.session_state[key] = getattr(self.scene, field) if shown is None else shown
        return {
            "key": key,
            "on_change": lambda: self.change(**{field: st.session_state[key]}, **also),
        }

    def heading(self, title: str, lessons: Mapping[str, str], **on_switch: object) -> None:
        """The page's title, its lessons and the reset, on one line."""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(title, anchor=False, width="content")
            st.space("stretch")
            st.segmented_control(
                "Lesson",
                list(lessons),
                format_func=lessons.__getitem__,
                required=True,
                label_visibility="collapsed",
                **self.bind("lesson", **on_switch),
            )
            st.button("Reset", icon=":material/restart_alt:", on_click=self.reset, type="tertiary")
        # Always there, so that what follows keeps its place and a drag is not cut short.
        with st.container(key="notice"):
            if self.notice:
                st.warning(markdown(self.notice))

    def _follow(self, link: Mapping[str, str]) -> None:
        try:
            scene = self.kind.from_link(link)
        except SdaError as error:
            st.session_state[self.key] = self.kind()
            self.notice = f"{error} This is the starting scene."
        else:
            # A scene outlives a visit to another page.
            if scene.to_link() or not just_arrived():
                st.session_state[self.key] = scene

    def _show(self, scene: S) -> None:
        st.session_state[self.key] = scene
        st.session_state[f"{self.key}_changed"] = True
