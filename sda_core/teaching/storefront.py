"""A lecturer's own names, ranges and costs for the plane. The shopper behind them is the same."""

import math
from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from sda_core.choices.values.cells import Floats
from sda_core.teaching.shopper import PRICES, STARS, Menu, Option
from sda_core.teaching.typed_in import Measure, Name, Number, Typed

Letter = Annotated[str, Field(pattern="^[A-F]$")]
NARROWEST = 0.01


class Scale(Measure):
    """An axis as it is shown. Its ends stand for the ends of the shopper's own axis."""

    low: Number
    high: Number

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.name:
            raise ValueError("An attribute needs a name")
        if self.high - self.low < NARROWEST:
            raise ValueError(
                f"The highest {self.name} must be at least {NARROWEST} above the lowest. Widen the"
                " range first"
            )
        return self

    @property
    def step(self) -> float:
        """The finest round step of which the axis has at most 100."""
        rough = (self.high - self.low) / 100
        power = 10.0 ** math.floor(math.log10(rough))
        return next(times * power for times in (1, 2, 5, 10) if times * power >= rough)

    def shown(self, own: float, ends: tuple[float, float]) -> float:
        number = self.low + (own - ends[0]) / (ends[1] - ends[0]) * (self.high - self.low)
        return round(float(number), 2 - math.floor(math.log10(self.step)))

    def own(self, shown: float, ends: tuple[float, float]) -> float:
        part = (shown - self.low) / (self.high - self.low)
        return ends[0] + min(max(part, 0), 1) * (ends[1] - ends[0])

    def rounded(self, shown: float) -> str:
        """To the digit of a step."""
        return self.written(round(shown, -math.floor(math.log10(self.step))))

    def snapped(self, shown: float) -> float:
        return round(shown / self.step) * self.step


class Storefront(Typed):
    """`costs` has the unit cost of each of the seller's own products. The others are rivals'."""

    price: Scale = Scale(name="price", unit="$", low=PRICES[0], high=PRICES[1])
    quality: Scale = Scale(name="quality", unit="stars", low=STARS[0], high=STARS[1])
    names: dict[Letter, Name] = Field(default_factory=dict)
    costs: dict[Letter, Number] = Field(default_factory=dict)

    def name(self, label: str) -> str:
        return self.names.get(label) or label

    def stocking(self, labels: Collection[str]) -> Self:
        """Without the names and costs of any other options, whose letters may be used again."""
        return self.changed(
            names={label: name for label, name in self.names.items() if label in labels},
            costs={label: cost for label, cost in self.costs.items() if label in labels},
        )

    def shown(self, price: float, quality: float) -> tuple[float, float]:
        return self.price.shown(price, PRICES), self.quality.shown(quality, STARS)

    def option(self, label: str, price: float, quality: float) -> Option:
        """The option that is shown at this price and quality."""
        return Option(label, self.price.own(price, PRICES), self.quality.own(quality, STARS))

    def snapped(self, option: Option) -> Option:
        price, quality = self.shown(option.price, option.quality)
        return self.option(option.label, self.price.snapped(price), self.quality.snapped(quality))

    def spot(self, price: float, quality: float) -> str:
        """`$275, 3.58 stars`"""
        x, y = self.shown(price, quality)
        return f"{self.price.rounded(x)}, {self.quality.rounded(y)}"

    def sells(self, menu: Menu) -> bool:
        return any(option.label in self.costs for option in menu)

    def profit(self, menu: Menu, shares: Floats) -> float:
        """For each shopper, all of whom buy one product."""
        return sum(
            float(share) * (self.price.shown(option.price, PRICES) - self.costs[option.label])
            for option, share in zip(menu, shares, strict=True)
            if option.label in self.costs
        )


USUAL = Storefront()
