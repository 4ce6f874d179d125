"""A scenario is a list of rules. Rules are data: nothing in them is ever run as code."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Discriminator

from sda_core.wording import joined


class Strict:
    """A misspelt key in a scenario file is an error, not a rule that quietly does less."""

    __pydantic_config__: ClassVar = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Where(Strict):
    """Matches the rows whose `column` is `one_of` some values, or lies within some bounds."""

    column: str
    one_of: tuple[str | float, ...] = ()
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        tests = [" or ".join(map(_shown, self.one_of))] if self.one_of else []
        tests += [f"at least {self.at_least:g}"] if self.at_least is not None else []
        tests += [f"at most {self.at_most:g}"] if self.at_most is not None else []
        return f"{self.column} is {' and '.join(tests) or 'anything'}"


@dataclass(frozen=True)
class Change(Strict):
    """Change an attribute by an `amount` or `percent`, or `to` a value. No `options` is all."""

    attribute: str
    how: Literal["amount", "percent", "to"]
    value: float | str
    options: tuple[str, ...] = ()
    where: tuple[Where, ...] = ()
    kind: Literal["change"] = "change"

    def __str__(self) -> str:
        subject = f"{self.attribute} of {_named(self.options)}"
        if self.how == "to" or isinstance(self.value, str):
            return f"Set {subject} to {_shown(self.value)}{_clause(self.where)}"
        size = f"{abs(self.value):g}{'%' if self.how == 'percent' else ''}"
        return f"{'Raise' if self.value >= 0 else 'Lower'} {subject} by {size}{_clause(self.where)}"


@dataclass(frozen=True)
class Withdraw(Strict):
    """Take the matching options out of their sets."""

    options: tuple[str, ...] = ()
    where: tuple[Where, ...] = ()
    kind: Literal["withdraw"] = "withdraw"

    def __str__(self) -> str:
        return f"Withdraw {_named(self.options)}{_clause(self.where)}"


@dataclass(frozen=True)
class Launch(Strict):
    """Add a copy of the option `like`, with new `values`, to each set that has that option.

    Without `like` it joins every set, and `values` must give all its attributes.
    """

    name: str
    like: str | None = None
    values: dict[str, float | str] = field(default_factory=dict)
    where: tuple[Where, ...] = ()
    kind: Literal["launch"] = "launch"

    def __str__(self) -> str:
        origin = f", like {self.like}" if self.like else ""
        values = [f"{name} {_shown(value)}" for name, value in self.values.items()]
        details = f", with {joined(values)}" if values else ""
        return f"Launch {self.name}{origin}{details}{_clause(self.where)}"


Rule = Change | Withdraw | Launch


@dataclass(frozen=True)
class Scenario(Strict):
    """Rules apply in order, each to what the last one left.

    `price` is the attribute of revenue. With `by`, results are gathered by that column's levels.
    """

    name: str
    rules: tuple[Annotated[Rule, Discriminator("kind")], ...] = ()
    price: str | None = None
    by: str | None = field(default=None, kw_only=True)
    version: int = 2


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _named(options: tuple[str, ...]) -> str:
    return joined(options) if options else "every option"


def _clause(where: tuple[Where, ...]) -> str:
    return f", where {joined(map(str, where))}" if where else ""
