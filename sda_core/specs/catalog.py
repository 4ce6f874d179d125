"""Every model by name."""

from dataclasses import replace
from types import MappingProxyType

from sda_core.errors import SdaError
from sda_core.specs.baselines import BASELINES
from sda_core.specs.classics import CLASSICS
from sda_core.specs.networks import NETWORKS
from sda_core.specs.spec import PAPER, Spec
from sda_core.wording import no_such

DEFAULT_MODEL = "sda_personal"

_SPECS = (
    Spec(
        name="sda_personal",
        title="Personal SDA",
        summary="A dimension for each attribute, people who differ, and context only on evidence.",
        formula=r"P(x \mid s) = \mathbb{E}_n\, \mathrm{softmax}_x \sum_i \beta_{ni}\, w_i(s)\,"
        r" \mu_i\big(f_i(x) - r_i(s)\big)",
        source=f"This project's form of Eq. 5 in {PAPER}, with tastes for each person",
        scorer="personal",
        value="part_worths",
        reference="blend",
        curve="anchored",
        weight="focus",
        fitter="personal",
    ),
    Spec(
        name="sda_anchored",
        title="Anchored SDA",
        summary="A few dimensions that can be read, each with a reference point and a weight.",
        formula=r"g(x \mid s) = \sum_i w_i(s)\, \mu_i\big(f_i(x) - r_i(s)\big)",
        source=f"This project's constrained form of Eq. 5 in {PAPER}",
        scorer="anchored",
        value="bent",
        reference="blend",
        curve="anchored",
        weight="anchored",
        dimensions=8,
        fitter="anchored",
    ),
    Spec(
        name="sda_ensemble",
        title="SDA ensemble",
        summary="The most accurate: hundreds of small terms, grouped by attribute to be read.",
        formula=r"g(x \mid s) = \beta^\top x + \sum_i w_i(s)\, \max\big(0,"
        r" f_i(x,\, x - m,\, x - \bar{x}_s,\, x - M) - r_i(s)\big)"
        r" + \sum_k \log\cosh\big(h_k(x \mid s) - r_k(s)\big)",
        source=f"This project's average of aggregators, after section B.3 of {PAPER}",
        scorer="ensemble",
        fitter="ensemble",
    ),
    *CLASSICS,
    *NETWORKS,
    *BASELINES,
)


def catalog() -> MappingProxyType[str, Spec]:
    """The models that `fit` accepts, by name."""
    return MappingProxyType({spec.name: spec for spec in _SPECS})


def is_plain_logit(spec: Spec) -> bool:
    """With or without constants."""
    return replace(spec, constants=None) == catalog()["mnl"]


def find_spec(model: str | Spec) -> Spec:
    if isinstance(model, Spec):
        return model
    if model not in catalog():
        raise SdaError(no_such("model", model, catalog()))
    return catalog()[model]
