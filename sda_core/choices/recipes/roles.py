"""What each column of a table means."""

from dataclasses import dataclass, field, replace

from sda_core.choices.recipes.recipe import Layout, Recipe


@dataclass(frozen=True)
class Roles:
    """The arguments of `read_choices`, kept so that the next table is read the same way.

    The names are those of the long, clean table that `recipe` makes of a file.
    """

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
    recipe: Recipe = field(default_factory=Recipe)
    # A category among the features. Like the recipe's later fields, it stays out of the repr.
    position: str | None = field(default=None, repr=False)
    # Marks the sets that no model learns from, such as a survey's fixed tasks.
    holdout: str | None = field(default=None, repr=False)
    # How many times each set was observed. `weight` is a survey weight, whose scale means nothing.
    frequency: str | None = field(default=None, repr=False)

    @property
    def ids(self) -> list[str]:
        """The columns that identify a row: set, item and person."""
        return _distinct(*self.set_id, self.item, self.person)

    @property
    def columns(self) -> list[str]:
        """Every column that has a role."""
        return _distinct(*self.ids, self.chosen, *self.weighting, self.holdout, *self.features)

    @property
    def weighting(self) -> list[str]:
        """The columns that say how much each set counts."""
        return _distinct(self.frequency, self.weight)

    @property
    def kept(self) -> list[str]:
        """What a stored table needs: every role, and the columns that features are made from."""
        recipe = self.recipe
        return _distinct(*self.columns, *recipe.counted_for_popularity, *recipe.transformed_amounts)

    def is_declared_amount(self, name: str) -> bool:
        """A unit or a direction says so too, and a survey's layout has its own list."""
        recipe = self.recipe
        said = (
            *recipe.amounts,
            *self.units,
            *recipe.derived,
            *getattr(recipe.layout, "amounts", ()),
        )
        return name in said or name in (*self.less_is_better, *self.more_is_better)

    def with_layout(self, layout: Layout) -> "Roles":
        return replace(self, recipe=replace(self.recipe, layout=layout))

    def label(self, attribute: str) -> str:
        """An attribute's name with its unit, for an axis or a heading."""
        unit = self.units.get(attribute)
        return f"{attribute} ({unit})" if unit else attribute

    def direction(self, attribute: str) -> int:
        """1 if more is never worse, -1 if more is never better, 0 if undeclared."""
        return (attribute in self.more_is_better) - (attribute in self.less_is_better)


def _distinct(*names: str | None) -> list[str]:
    return [name for name in dict.fromkeys(names) if name is not None]
