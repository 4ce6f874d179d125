"""Labels that say nothing of what an option is."""

import re
from collections.abc import Iterable

_ROLE = "target|competitor|rival|decoy"
_PLACEHOLDER = rf".*\d|(.+[ ._-])?[a-z]|left|middle|cent(er|re)|right|{_ROLE}"


def are_placeholders(labels: Iterable[str]) -> bool:
    """Whether these labels only tell options apart, as "A" does and "bus" does not."""
    return all(re.fullmatch(_PLACEHOLDER, label, re.I) for label in labels)


def are_roles(labels: Iterable[str]) -> bool:
    """Whether these labels are the parts that options play in a decoy experiment."""
    return all(re.fullmatch(_ROLE, label, re.I) for label in labels)
