"""Which inputs play which part in a personal model."""

from dataclasses import dataclass
from functools import cached_property

from sda_core.scoring.parts import Shape
from sda_core.specs.structure import NAMED_REFERENCES, Structure


@dataclass(frozen=True)
class Layout:
    """Inputs, attributes and dimensions go by their numbers, from zero.

    People differ on some `tastes`: first one for each `scaled` dimension, which multiplies its
    term, and then one for each of the `flags`, which adds to that input's part-worth.
    """

    shape: Shape

    @property
    def structure(self) -> Structure:
        return self.shape.structure

    def inputs_of(self, attribute: int | None) -> list[int]:
        return [number for number, owner in enumerate(self.shape.owners) if owner == attribute]

    def first_input(self, attribute: int) -> int:
        return self.shape.owners.index(attribute)

    def lead(self, dimension: int) -> int:
        """The first input of its first attribute."""
        return self.first_input(self.structure.dimensions[dimension][0])

    @cached_property
    def graded(self) -> list[int]:
        """The dimensions that have a reference point: pools, and amounts with several values."""
        return [
            number
            for number, attributes in enumerate(self.structure.dimensions)
            if len(attributes) > 1
            or len(self.shape.knots.get(self.lead(number), ())) > 2
            or number in (*self.named, *self.sides)
        ]

    @cached_property
    def named(self) -> list[int]:
        """The dimensions whose reference the user has named."""
        dimensions = range(len(self.structure.dimensions))
        return [number for number in dimensions if self.lead(number) in self.shape.references]

    @cached_property
    def sides(self) -> list[int]:
        """The gains and the losses that are columns of their own, and so count from zero."""
        return [self.homes[side] for pair in self.shape.gain_loss for side in pair]

    def judged_by(self, mechanism: str) -> list[int]:
        """The dimensions that have the named references, or else those found within the set."""
        if mechanism == NAMED_REFERENCES:
            return self.named
        return [number for number in self.graded if number not in (*self.named, *self.sides)]

    @cached_property
    def compared(self) -> list[int]:
        """The inputs that make up those dimensions' values."""
        dimensions = self.structure.dimensions
        return [self.first_input(own) for number in self.graded for own in dimensions[number]]

    @cached_property
    def one_way(self) -> list[int]:
        """The dimensions that count the same way for everyone: pools, and the declared."""
        return [
            number
            for number, attributes in enumerate(self.structure.dimensions)
            if len(attributes) > 1 or self.structure.directions[attributes[0]]
        ]

    @cached_property
    def scaled(self) -> list[int]:
        return [n for n in self.structure.varied if n in self.graded or n in self.one_way]

    @cached_property
    def flags(self) -> list[int]:
        """Levels, yes/no attributes and "none of these"."""
        structure, flags = self.structure, []
        for number in structure.varied:
            if number not in self.scaled:
                is_amount = self.lead(number) in self.shape.knots
                levels = self.inputs_of(structure.dimensions[number][0])
                flags += levels[:1] if is_amount else levels
        return flags + ([self.shape.inputs - 1] if self.shape.has_none else [])

    @property
    def tastes(self) -> int:
        return len(self.scaled) + len(self.flags)

    @property
    def latent(self) -> int:
        """How many standard normals make a person: one for each taste, dominance and factor."""
        return self.tastes + 1 + self.structure.factors

    @cached_property
    def shifted(self) -> tuple[list[int], list[int]]:
        """The scaled dimensions, and the flags, whose tastes depend on the chooser's attributes."""
        fixed = {self.homes[self.first_input(each)] for each in self.structure.unshifted}
        return (
            [dimension for dimension in self.scaled if dimension not in fixed],
            [flag for flag in self.flags if self.homes[flag] not in fixed],
        )

    @property
    def homes_of_tastes(self) -> list[int]:
        return [*self.scaled, *(self.homes[flag] for flag in self.flags)]

    @cached_property
    def homes(self) -> list[int]:
        """Each input's dimension. The position's comes after the last, and then that of none."""
        dimensions = self.structure.dimensions
        home = {own: number for number, attributes in enumerate(dimensions) for own in attributes}
        homes = [home.get(owner, len(dimensions)) for owner in self.shape.owners]
        return homes + ([len(dimensions) + 1] if self.shape.has_none else [])
