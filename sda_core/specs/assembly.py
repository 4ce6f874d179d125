"""The parts from which users assemble an aggregator of their own."""

from typing import NamedTuple

from sda_core.errors import SdaError
from sda_core.specs.spec import Spec
from sda_core.wording import no_such

LEARNED_DIMENSIONS = 4


class Rule(NamedTuple):
    title: str
    formula: str


# Each key names a class in the matching module of `sda_core.scoring`.
PARTS = {
    "value": {
        "by_attribute": Rule("One dimension for each attribute", r"\beta_i x_i"),
        "linear": Rule("Learned dimensions", r"\beta_i^\top x"),
    },
    "reference": {
        "zero": Rule("None", "0"),
        "mean": Rule("The set's average", r"\bar{s}_i"),
        "worst": Rule("The set's worst", "m_i"),
        "best": Rule("The set's best", "M_i"),
        "midpoint": Rule("Midway between extremes", "(M_i + m_i) / 2"),
        "weighted_mean": Rule("A mean that leans to one end", r"\mathrm{softmax}(t s_i)^\top s_i"),
        "blend": Rule("A learned blend", r"a_i m_i + b_i \bar{s}_i + c_i M_i"),
        "network": Rule("A set network", "r(s_i)"),
    },
    "curve": {
        "identity": Rule("Straight", "z"),
        "kinked_linear": Rule("Straight, with loss aversion", r"\mathrm{kink}_\lambda(z)"),
        "tanh": Rule("S-shaped", r"\tanh z"),
        "kinked_tanh": Rule("S-shaped, with loss aversion", r"\mathrm{kink}_\lambda(\tanh z)"),
        "anchored": Rule(
            "S-shaped, learned by dimension", r"\mathrm{kink}_{\lambda_i}(\tanh(k_i z) / k_i)"
        ),
        "log": Rule("Logarithmic", r"\log(1 + z)"),
        "power": Rule("A power", r"z^\rho"),
    },
    "weight": {
        "one": Rule("Equal", "1"),
        "learned": Rule("Learned, the same in every set", "v_i"),
        "range": Rule("The range", "M_i - m_i"),
        "range_power": Rule("Grow with range", r"(M_i - m_i)^\rho"),
        "range_share": Rule(
            "Shared out by range", r"c\, (M_i - m_i)^\rho / \sum_j (M_j - m_j)^\rho"
        ),
        "best_on_offer": Rule("Follow the best on offer", r"\mathrm{softmax}_i(a_i M_i + b_i)"),
        "linear_in_mean": Rule("Linear in the set's means", r"\theta_i + A_i \bar{s}"),
        "network": Rule("A set network", "w(s_i)"),
    },
}
_NEEDS_DESCENT = {"linear", "network", "linear_in_mean"}


def assemble(
    *,
    value: str = "by_attribute",
    reference: str = "zero",
    curve: str = "identity",
    weight: str = "one",
) -> Spec:
    """An aggregator made of the named parts, to give to `fit`, `tune` or `compare`."""
    named = {"value": value, "reference": reference, "curve": curve, "weight": weight}
    for part, name in named.items():
        if name not in PARTS[part]:
            raise SdaError(no_such(part, name, PARTS[part]))
    f, r, mu, w = (PARTS[part][name] for part, name in named.items())
    descends = not _NEEDS_DESCENT.isdisjoint(named.values())
    return Spec(
        name="/".join(named.values()),
        title="Your own aggregator",
        summary=f"{f.title}. Reference: {r.title}. Curve: {mu.title}. Weights: {w.title}.",
        formula=rf"g(x \mid s) = \sum_i w_i\, \mu(f_i - r_i),\quad f_i = {f.formula},\quad"
        rf" r_i = {r.formula},\quad \mu(z) = {mu.formula},\quad w_i = {w.formula}",
        source="Assembled from parts",
        value=value,
        reference=reference,
        curve=curve,
        weight=weight,
        dimensions=LEARNED_DIMENSIONS,
        fitter="gradient" if descends else "likelihood",
        identified=not descends,
    )
