"""A model as data: the parts it is assembled from, how it is fitted, its formula and its source."""

from dataclasses import dataclass
from typing import Literal

PAPER = "Rosenfeld, Oshiba and Singer 2020"
_DESCENDING = ("gradient", "pairwise")


@dataclass(frozen=True)
class Descent:
    """How a network is trained. `keep` is the share of hidden units that dropout keeps.

    Training stops after `patience` epochs in which `stop_on` got no better on validation sets.
    """

    rate: float = 3e-3
    weight_decay: float = 1e-4
    keep: float = 1.0
    epochs: int = 100
    patience: int = 10
    stop_on: Literal["log_loss", "top_1"] = "log_loss"


@dataclass(frozen=True)
class Spec:
    """One model. Each part is named by its key in the matching module of `sda_core.scoring`.

    Attributes:
        scorer: "aggregator", or a model that is not a sum of terms and so has no parts.
        dimensions: How many dimensions it has; for the anchored fitter, how many at most.
            A model whose values go by attribute has as many as the data has attributes.
        width: The length of each value. Above one, a dimension is not a line.
        identified: Whether a refit should find the same dimensions, so that they can be read.
        constants, by_option, random, nests: The arguments of `fit` with those names.
    """

    name: str
    title: str
    summary: str
    formula: str
    source: str
    scorer: str = "aggregator"
    value: str = "linear"
    reference: str = "zero"
    comparison: str = "difference"
    curve: str = "identity"
    weight: str = "one"
    dimensions: int = 1
    width: int = 1
    fitter: str = "gradient"
    identified: bool = True
    descent: Descent = Descent()
    constants: bool = False
    by_option: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    nests: str | None = None

    @property
    def is_aggregator(self) -> bool:
        return self.scorer in ("aggregator", "ensemble")

    @property
    def is_ensemble(self) -> bool:
        """Whether it has members, and more terms than can be shown without grouping them."""
        return self.scorer == "ensemble"

    @property
    def has_reference(self) -> bool:
        """Whether options are compared with a reference point that lies on a line."""
        return self.reference != "zero" and self.width == 1

    @property
    def by_attribute(self) -> bool:
        """Whether each attribute is one dimension, as in the classic models of Table 2."""
        return self.value == "by_attribute"

    @property
    def most_dimensions(self) -> int:
        """The most that `dimensions=` may ask for. Zero where the data decides them."""
        if self.fitter == "anchored":
            return self.dimensions
        if self.is_aggregator and self.fitter in ("gradient", "likelihood"):
            return 0 if self.value == "by_input" or self.nests else 256
        return int(self.dimensions == 1 and not self.is_ensemble)

    @property
    def obeys_directions(self) -> bool:
        return self.fitter in ("anchored", "ensemble")

    @property
    def has_coefficients(self) -> bool:
        return self.fitter in ("exact", "mixed")

    @property
    def has_tastes(self) -> bool:
        return self.fitter == "mixed"

    @property
    def has_nests(self) -> bool:
        return self.value == "nested"

    @property
    def has_curve(self) -> bool:
        return self.curve != "identity"

    @property
    def has_set_weights(self) -> bool:
        return self.weight not in ("one", "learned")

    @property
    def tunable(self) -> tuple[str, ...]:
        """The fields of `descent` that a study searches over."""
        if self.fitter not in _DESCENDING:
            return ("weight_decay",) if self.fitter == "svm" else ()
        has_hidden_units = not self.is_aggregator or "network" in (self.reference, self.weight)
        return ("rate", "weight_decay", *["keep"] * has_hidden_units)
