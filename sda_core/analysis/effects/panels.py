"""The layout of the one picture of all effects: a panel for each scale, a row for each figure."""

from collections.abc import Sequence
from dataclasses import dataclass

from sda_core.model.effects import (
    DOMINATED,
    DOMINATING,
    LOSS_AVERSION,
    NO_EFFECT,
    OWN_RANGE,
    PLACE,
    TOTAL_RANGE,
)
from sda_core.model.record import Effect

TITLES = {
    (LOSS_AVERSION,): "Loss aversion: a loss against an equal gain",
    (PLACE,): "The reference's place, from a set's worst to its best",
    (OWN_RANGE, TOTAL_RANGE): "Weights: the power of a set's range",
    (DOMINATING, DOMINATED): "Dominance: the factor on an option's odds",
}
_OF_THE_SET = {TOTAL_RANGE: "total range", DOMINATING: "beats a rival", DOMINATED: "is beaten"}
MARGIN = 0.05


@dataclass(frozen=True)
class Panel:
    """Its `effects` all have intervals, on one scale."""

    title: str
    effects: tuple[Effect, ...]

    @property
    def no_effect(self) -> float | None:
        """A reference's place has no such value."""
        return NO_EFFECT.get(self.effects[0].measure)

    @property
    def is_ratio(self) -> bool:
        """Ratios are drawn on a log scale, where their intervals are symmetric."""
        return self.no_effect == 1

    @property
    def labels(self) -> list[str]:
        """One for each effect. The conditions of one figure share theirs."""
        return [each.dimension or _OF_THE_SET[each.measure] for each in self.effects]

    @property
    def ends(self) -> tuple[float, float]:
        """Of the axis, which holds every interval and the line of no effect."""
        values = [0.0, 1.0] if self.no_effect is None else [self.no_effect]
        values += [end for each in self.effects for end in each.interval or ()]
        low, high = min(values), max(values)
        if self.is_ratio:
            return low / (high / low) ** MARGIN, high * (high / low) ** MARGIN
        return low - MARGIN * (high - low), high + MARGIN * (high - low)


def panels(effects: Sequence[Effect]) -> list[Panel]:
    """Without the differences between conditions, or a panel that would be empty."""
    drawn = [each for each in effects if each.interval and each.versus is None]
    every = (
        Panel(title, tuple(each for each in drawn if each.measure in measures))
        for measures, title in TITLES.items()
    )
    return [panel for panel in every if panel.effects]
