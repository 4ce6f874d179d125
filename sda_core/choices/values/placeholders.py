"""Labels that say nothing of what an option is."""

import re
from collections.abc import Iterable

_PLACEHOLDER = r".*\d|(.+[ ._-])?[a-z]|left|middle|cent(er|re)|right|target|competitor|rival|decoy"


def are_placeholders(labels: Iterable[str]) -> bool:
    """Whether these labels only tell options apart, as "A" does and "bus" does not."""
    return all(re.fullmatch(_PLACEHOLDER, label, re.I) for label in labels)
