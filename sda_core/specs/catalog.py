"""Every model by name: the parts it is assembled from, its formula and its source."""

from dataclasses import dataclass
from types import MappingProxyType

from sda_core.errors import SdaError
from sda_core.wording import no_such

PAPER = "Rosenfeld, Oshiba and Singer 2020"
DEFAULT_MODEL = "sda_anchored"


@dataclass(frozen=True)
class Spec:
    """One model. Each part is named by its key in the matching module of `sda_core.scoring`.

    Attributes:
        dimensions: How many dimensions it has; for the anchored fitter, how many at most.
            A model whose values go by attribute has as many as the data has attributes.
        width: The length of each value. Above one, a dimension is not a line.
        identified: Whether a refit should find the same dimensions, so that they can be read.
    """

    name: str
    title: str
    summary: str
    formula: str
    source: str
    value: str = "linear"
    reference: str = "zero"
    comparison: str = "difference"
    curve: str = "identity"
    weight: str = "one"
    dimensions: int = 1
    width: int = 1
    fitter: str = "gradient"
    identified: bool = True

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
        return 256 if self.fitter == "gradient" else self.dimensions

    @property
    def obeys_directions(self) -> bool:
        return self.fitter == "anchored"

    @property
    def has_curve(self) -> bool:
        return self.curve != "identity"

    @property
    def has_set_weights(self) -> bool:
        return self.weight not in ("one", "learned")


_EQUATION_5 = r"g(x \mid s) = \sum_i w_i(s)\, \mu_i\big(f_i(x) - r_i(s)\big)"

_SPECS = (
    Spec(
        name="sda_anchored",
        title="Anchored SDA",
        summary="A few dimensions that can be read, each with a reference point and a weight.",
        formula=_EQUATION_5,
        source=f"This project's constrained form of Eq. 5 in {PAPER}",
        value="bent",
        reference="blend",
        curve="anchored",
        weight="anchored",
        dimensions=8,
        fitter="anchored",
    ),
    Spec(
        name="mnl",
        title="Multinomial logit",
        summary="The classic baseline: an option's score ignores the other options.",
        formula=r"g(x \mid s) = \beta^\top x",
        source="McFadden 1973",
        fitter="exact",
    ),
    Spec(
        name="tversky",
        title="Tversky's range weights",
        summary="An attribute counts for more in a set where it varies more.",
        formula=r"g(x \mid s) = \sum_i (\max s_i - \min s_i)^\rho\, f_i(x)",
        source=f"Tversky 1969, as in Table 2 of {PAPER}",
        value="by_attribute",
        weight="range_power",
    ),
    Spec(
        name="sda",
        title="SDA",
        summary="The paper's model as written. Flexible, but its dimensions cannot be read.",
        formula=r"g(x \mid s) = \sum_i w(s_i)\, \mu\big(f_i(x) - r(s_i)\big)",
        source=f"{PAPER}, Eq. 5",
        value="affine",
        reference="network",
        curve="kinked_tanh",
        weight="network",
        dimensions=24,
        identified=False,
    ),
    Spec(
        name="sda_plus",
        title="SDA+",
        summary="The model behind the paper's figures: values and references are vectors.",
        formula=r"g(x \mid s) = \sum_i w(s_i)\, \mu\big(\langle F_i(x), r(s_i) \rangle\big)",
        source=f"{PAPER}, section D.4",
        value="affine",
        reference="network",
        comparison="inner_product",
        curve="kinked_tanh",
        weight="network",
        dimensions=24,
        width=4,
        identified=False,
    ),
    Spec(
        name="sdw",
        title="SDW",
        summary="Only the weights depend on the set: no reference point and no curve.",
        formula=r"g(x \mid s) = \sum_i w(s_i)\, f_i(x)",
        source=f"{PAPER}, section D.6",
        value="affine",
        weight="network",
        dimensions=24,
        identified=False,
    ),
    Spec(
        name="sdr",
        title="SDR",
        summary="SDA+ with fixed weights: only how an option is seen depends on the set.",
        formula=r"g(x \mid s) = \sum_i v_i\, \mu\big(\langle F_i(x), r(s_i) \rangle\big)",
        source=f"{PAPER}, section D.6",
        value="affine",
        reference="network",
        comparison="inner_product",
        curve="kinked_tanh",
        weight="learned",
        dimensions=24,
        width=4,
        identified=False,
    ),
)


def catalog() -> MappingProxyType[str, Spec]:
    """The models that `fit` accepts, by name."""
    return MappingProxyType({spec.name: spec for spec in _SPECS})


def find_spec(name: str) -> Spec:
    if name not in catalog():
        raise SdaError(no_such("model", name, catalog()))
    return catalog()[name]
