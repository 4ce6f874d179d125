"""One colour for each thing, on every page. All are safe for colour-blind readers."""

from collections.abc import Iterable
from itertools import cycle

GAIN, LOSS = "#2b83ba", "#e0701e"
ACCENT, NEUTRAL = "#7a6bc4", "#8c939d"
# Behind text that Plotly colours by itself, which needs a solid colour in either theme.
PALE = "#eceef1"
OPTIONS = ("#009e73", "#cc79a7", "#e6ab02", "#56b4e9", "#a6611a", "#7a6bc4", "#99b52f", "#d1495b")


def option_colours(labels: Iterable[str]) -> dict[str, str]:
    """Colours by order of first mention, so list the dataset's own options before new ones."""
    return dict(zip(dict.fromkeys(labels), cycle(OPTIONS), strict=False))


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red}, {green}, {blue}, {opacity})"
