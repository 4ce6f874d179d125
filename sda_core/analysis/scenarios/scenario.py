"""A scenario is a list of rules. Rules are data: nothing in them is ever run as code."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Discriminator

How = Literal["amount", "percent", "to"]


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


@dataclass(frozen=True)
class Change(Strict):
    """Change an attribute by an `amount` or `percent`, or `to` a value. No `options` is all.

    A column that describes the chooser, or the set, changes throughout each set that matches.
    """

    attribute: str
    how: How
    value: float | str
    options: tuple[str, ...] = ()
    where: tuple[Where, ...] = ()
    kind: Literal["change"] = "change"


@dataclass(frozen=True)
class Withdraw(Strict):
    """Take the matching options out of their sets."""

    options: tuple[str, ...] = ()
    where: tuple[Where, ...] = ()
    kind: Literal["withdraw"] = "withdraw"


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
