"""A model as data: the parts it is assembled from, how it is fitted, its formula and its source."""

from dataclasses import dataclass, field

from sda_core.specs import registry
from sda_core.specs.fitter import Fitter
from sda_core.specs.offers import Offers
from sda_core.specs.solvers import Descent, Solver
from sda_core.specs.structure import Structure

PAPER = "Rosenfeld, Oshiba and Singer 2020"


@dataclass(frozen=True)
class Spec:
    """One model. Each part is named as in the registry.

    Attributes:
        scorer: "aggregator", or a model that is not a sum of terms and so has no parts.
        dimensions: How many dimensions it has; for the anchored fitter, how many at most.
            A model whose values go by attribute has as many as the data has attributes.
        width: The length of each value. Above one, a dimension is not a line.
        identified: Whether a refit should find the same dimensions, so that they can be read.
        descent: The model's own defaults, if it is trained by descent.
        constants, by_option, random, nests, groups: The arguments of `fit` with those names. A fit
            settles `constants` if it is None.
        switches: The mechanisms of context that `fit` was told to have on or off.
        providers: For each part whose rule comes from another package, that package's name.
        labels_stand_in: The options' labels have an effect, as positions would.
        structure: What a fit of the personal model settled.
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
    descent: Descent = field(default_factory=Descent)
    constants: bool | None = None
    by_option: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    nests: str | None = None
    providers: tuple[tuple[str, str], ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    labels_stand_in: bool = False
    switches: tuple[tuple[str, bool], ...] = ()
    structure: Structure = field(default_factory=Structure)

    @property
    def offers(self) -> Offers:
        offers: Offers = registry.find("scorer", self.scorer).declared.offers(self)
        return offers

    @property
    def established(self) -> tuple[str, ...]:
        """Its mechanisms of context, but for those that are on without passing their test."""
        return tuple(m for m in self.offers.context if m not in self.structure.unestablished)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The mechanisms of context that were tested, and are not in its predictions."""
        return tuple(m for m in self.structure.tested if m not in self.offers.context)

    @property
    def fitted_by(self) -> Fitter:
        fitter: Fitter = registry.find("fitter", self.fitter).declared
        return fitter

    @property
    def solver(self) -> Solver | None:
        """The settings that `fit` uses unless it is given others."""
        usual = self.fitted_by.solver
        return self.descent if isinstance(usual, Descent) else usual

    @property
    def most_dimensions(self) -> int:
        """The most that `dimensions=` may ask for. Zero where the data decides them."""
        return min(self.offers.most_dimensions, self.fitted_by.most_dimensions or self.dimensions)

    @property
    def tunable(self) -> tuple[str, ...]:
        """The fields of `descent` that a study searches over."""
        searched = self.fitted_by.tunable
        return tuple(name for name in searched if name != "keep" or self.offers.dropout)
