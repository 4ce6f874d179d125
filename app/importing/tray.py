"""The files that were dropped on an uploader. They wait in the workspace, as part of a draft."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import streamlit as st
from pydantic import StringConstraints

from app import drafts, replaced
from app.actions import action, key_for
from app.importing import fields
from app.text import markdown
from app.widgets.layout import cautions
from sda_core.choices.sources.tables import Upload
from sda_core.errors import SdaError
from sda_core.storage import checksum_of
from sda_core.wording import quoted

LARGEST_UPLOAD_MB = 1024
Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


@dataclass
class Tray:
    """An uploader cannot be filled again after a reload, so it only passes files on to here.

    `checksums` go by the files' names, and `contents` by checksum.
    """

    use: str
    checksums: dict[str, str] = field(default_factory=dict)
    contents: dict[str, bytes] = field(default_factory=dict)
    uploader: str = field(default_factory=replaced.new_key)

    @property
    def key(self) -> str:
        """The same for the same files, in any session."""
        return f"{self.use}/{key_for('files', self.checksums)}"

    @property
    def uploads(self) -> list[Upload]:
        return [Upload(name, self.contents[own]) for name, own in self.checksums.items()]

    def add(self, name: str, content: bytes) -> None:
        """In place of any file of that name."""
        checksum = checksum_of(content)
        self.contents[checksum] = content
        self._hold(self.checksums | {name: checksum})

    def remove(self, name: str) -> None:
        self._hold({own: checksum for own, checksum in self.checksums.items() if own != name})

    def empty(self) -> None:
        self._hold({})

    def resume(self, checksums: dict[str, str]) -> None:
        for name, checksum in checksums.items():
            if (content := drafts.uploads().read(self.use, checksum)) is not None:
                self.contents[checksum], self.checksums[name] = content, checksum
        if gone := [name for name in checksums if name not in self.checksums]:
            raise SdaError(f"Upload {quoted(gone)} again.")

    def _hold(self, checksums: dict[str, str]) -> None:
        self.checksums = checksums
        for checksum in self.contents.keys() - set(checksums.values()):
            drafts.uploads().discard(self.use, checksum)
            del self.contents[checksum]
        fields.forget(f"{self.use}/", but=self.key)


def tray_for(use: str) -> Tray:
    tray: Tray = st.session_state.setdefault(f"tray_{use}", Tray(use))
    drafts.keep(f"upload/{use}", dict[str, Checksum], lambda: tray.checksums, tray.resume)
    return tray


def show_tray(label: str, use: str, meaning: str) -> Tray:
    tray = tray_for(use)
    if dropped := st.session_state.get(tray.uploader):
        for file in dropped:
            tray.add(file.name, file.getvalue())
        # A new key is the one way to empty an uploader.
        tray.uploader = replaced.new_key()
    st.file_uploader(
        label,
        accept_multiple_files=True,
        key=tray.uploader,
        help=meaning,
        max_upload_size=LARGEST_UPLOAD_MB,
    )
    with st.container(gap=None):
        for name in tray.checksums:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f":material/draft: {markdown(name)}", width="stretch")
                action("Remove", (tray.key, name), partial(tray.remove, name), type="tertiary")
        try:
            for checksum, content in tray.contents.items():
                drafts.uploads().hold(use, checksum, content)
        except SdaError as error:
            cautions([f"A reload would lose this upload. {error}"])
    # Reading a large file is slow, and a reload meanwhile must not lose it.
    drafts.send()
    return tray
