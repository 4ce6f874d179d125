"""Taking back one change to a value, and leaving those that were made since."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from difflib import SequenceMatcher
from typing import Any, TypeVar, cast

from sda_core.teaching.typed_in import Typed

Value = TypeVar("Value")


def undone(before: Value, after: Value, now: Value) -> Value:
    """`now`, without the change from `before` to `after`. Where they clash, the later edit stays.

    It looks inside records, dictionaries and tuples.
    """
    return cast(Value, _undone(before, after, now))


def _undone(before: Any, after: Any, now: Any) -> Any:
    if now == after:
        return before
    if before == after or not type(before) is type(after) is type(now):
        return now
    if isinstance(now, dict):
        return _by_name(before, after, now)
    if isinstance(now, Typed):
        return now.changed(**_by_name(dict(before), dict(after), dict(now)))
    if is_dataclass(now) and not isinstance(now, type):
        parts = (
            {f.name: getattr(own, f.name) for f in fields(own)} for own in (before, after, now)
        )
        return replace(now, **_by_name(*parts))
    if isinstance(now, tuple) and not hasattr(now, "_fields"):
        if len(before) == len(after) == len(now):
            return tuple(map(_undone, before, after, now))
        return tuple(_in_order(before, after, now))
    return now


def _by_name(before: dict[Any, Any], after: dict[Any, Any], now: dict[Any, Any]) -> dict[Any, Any]:
    """What the change added goes, unless it was edited since. What it removed has its old place."""
    found = {}
    for name, value in now.items():
        if name in before and name in after:
            found[name] = _undone(before[name], after[name], value)
        elif name not in after or value != after[name]:
            found[name] = value
    found = {name: value for name, value in before.items() if name not in after} | found
    return {name: found[name] for name in (*before, *now) if name in found}


def _in_order(before: Sequence[Any], after: Sequence[Any], now: Sequence[Any]) -> Iterator[Any]:
    """Items have no names, so each is followed by comparing the lists."""
    was, became = _places(after, before), _places(now, after)
    dropped = [place for place in range(len(before)) if place not in was.values()]
    for place, item in enumerate(now):
        if place not in became:
            # An item that was added since goes after any that stood at the end.
            if all(later < place for later in became):
                yield from (before[dropped.pop(0)] for _ in list(dropped))
            yield item
        elif (old := was.get(became[place])) is not None:
            yield from (before[dropped.pop(0)] for gone in list(dropped) if gone < old)
            yield _undone(before[old], after[became[place]], item)
        elif item != after[became[place]]:
            yield item
    yield from (before[place] for place in dropped)


def _places(items: Sequence[Any], others: Sequence[Any]) -> dict[int, int]:
    """Where each item is among the others, if it is there: as it is, or edited."""
    matcher = SequenceMatcher(None, [*map(repr, items)], [*map(repr, others)], autojunk=False)
    places: dict[int, int] = {}
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        places.update(zip(range(start, end), range(other_start, other_end), strict=False))
    return places
