"""What each column of a table means."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Roles:
    """The arguments of `read_choices`, kept so that the next table is read the same way."""

    set_id: tuple[str, ...]
    item: str
    chosen: str | None = None
    person: str | None = None
    weight: str | None = None
    none: str | None = None
    features: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    less_is_better: tuple[str, ...] = ()
    more_is_better: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        """The columns that identify a row: set, item and person."""
        return _distinct(*self.set_id, self.item, self.person)

    @property
    def columns(self) -> list[str]:
        """Every column that has a role."""
        return _distinct(*self.ids, self.chosen, self.weight, *self.features)

    def label(self, attribute: str) -> str:
        """An attribute's name with its unit, for an axis or a heading."""
        unit = self.units.get(attribute)
        return f"{attribute} ({unit})" if unit else attribute

    def direction(self, attribute: str) -> int:
        """1 if more is never worse, -1 if more is never better, 0 if undeclared."""
        return (attribute in self.more_is_better) - (attribute in self.less_is_better)


def _distinct(*names: str | None) -> list[str]:
    return [name for name in dict.fromkeys(names) if name is not None]
