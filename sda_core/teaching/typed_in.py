"""Names, units and amounts that a lecturer types."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from sda_core.errors import SdaError

LONGEST_NAME, LONGEST_UNIT, LARGEST = 40, 12, 1e9
CURRENCIES = ("$", "€", "£", "¥", "₹", "₩")

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NAME)]
Unit = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_UNIT)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class Typed(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid", defer_build=True)

    def changed(self, **changes: object) -> Self:
        try:
            return self.model_validate(dict(self) | changes)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise SdaError(f"That change was not made. {reason}.") from error


class Measure(Typed):
    name: Name
    unit: Unit = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def written(self, number: float) -> str:
        """`$59`, `$4.50`, `3.75 stars`, `1 star`."""
        if self.unit in CURRENCIES:
            places = 2 if round(number, 2) == number else 4
            size = f"{abs(number):,.{places}f}".removesuffix(".00")
            return f"−{self.unit}{size}" if number < 0 else f"{self.unit}{size}"
        unit = "star" if (number, self.unit) == (1, "stars") else self.unit
        return f"{number:z,.12g} {unit}".strip()
