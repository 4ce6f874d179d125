"""Users' text stays text. Everything of theirs passes through here on its way to the screen."""

import re
from html import escape

from sda_core.errors import NotKeptError

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, emoji and arrows after it has read escapes, so these need breaking up.
_STILL_SPECIAL = re.compile(r":(?=[\w/+-])|www(?=\.)|@|[-<>~](?=[->=])", re.IGNORECASE)
# Words, with marks between them that mean nothing to Markdown. Two dollar signs would.
_HARMLESS = re.compile(r"[^\W\d_](?:[^\W_]|_(?<=[^\W_]_)(?=[^\W_])|[ ,.()%/'$-])*")
# A message tells programs their argument or command in this way: "Keep more (`max_levels`)."
_FOR_PROGRAMS = re.compile(r" \(`[^`]+`(?: or `[^`]+`)?\)")
_WORD_JOINER = "\u2060"


def markdown(text: object) -> str:
    """For labels, messages, captions, options and anything else that renders Markdown."""
    broken_up = _STILL_SPECIAL.sub(lambda found: found[0] + _WORD_JOINER, str(text))
    return _PUNCTUATION.sub(r"\\\1", broken_up).replace("\n", "  \n")


def for_a_page(said: object) -> str:
    """An error or a warning from the library, without what only a program could act on."""
    if isinstance(said, NotKeptError):
        return (
            f"That {said.noun} has been deleted. Restore it from the trash, if it is still there."
        )
    return _FOR_PROGRAMS.sub("", str(said))


def message(said: object) -> str:
    """`markdown` for an error or a warning."""
    return markdown(for_a_page(said))


def field_label(text: str) -> str:
    """`markdown` for a field's label. A screen reader speaks escapes, so harmless text has none."""
    is_harmless = _HARMLESS.fullmatch(text) and text.count("$") < 2
    return text if is_harmless and not _STILL_SPECIAL.search(text) else markdown(text)


def html(text: object) -> str:
    """For `st.html`."""
    return escape(str(text))
