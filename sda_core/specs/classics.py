"""Table 2: classic models of choice, each a row of parts. m and M are a set's extremes."""

from functools import partial

from sda_core.specs.spec import PAPER, Spec

_classic = partial(Spec, value="by_attribute", fitter="likelihood")
_TABLE_2 = f"as in Table 2 of {PAPER}"

CLASSICS = (
    Spec(
        name="mnl",
        title="Multinomial logit",
        summary="The classic baseline: an option's score ignores the other options.",
        formula=r"g(x \mid s) = \beta^\top x",
        source="McFadden 1973",
        fitter="exact",
    ),
    _classic(
        name="tversky",
        title="Tversky's range weights",
        summary="An attribute counts for more in a set where it varies more.",
        formula=r"g(x \mid s) = \sum_i (M_i - m_i)^\rho\, f_i(x)",
        source=f"Tversky 1969, {_TABLE_2}",
        weight="range_power",
    ),
    _classic(
        name="mcfadden",
        title="Nested logit",
        summary="Options in one nest take share from each other more than from the rest.",
        formula=r"g(x \mid s) = V(x) / \lambda_k"
        r" + (\lambda_k - 1) \log \sum_{y \in s \cap k} e^{V(y) / \lambda_k}",
        source=f"McFadden 1978, {_TABLE_2}",
        value="nested",
        reference="log_sum",
        comparison="inner_product",
        dimensions=2,
        width=3,
    ),
    _classic(
        name="kalai",
        title="Kalai's rationales",
        summary="Attention goes to the attribute on which the set has the most to offer.",
        formula=r"g(x \mid s) = \sum_i \mathrm{softmax}_i(a_i M_i + b_i)\, f_i(x)",
        source=f"Kalai, Rubinstein and Spiegler 2002, {_TABLE_2}",
        weight="best_on_offer",
    ),
    _classic(
        name="orhun",
        title="Orhun's reference dependence",
        summary="Losses loom larger than gains, against a weighted mean of the set.",
        formula=r"g(x \mid s) = \sum_i \mathrm{kink}_\lambda\big(f_i(x)"
        r" - \sum_{y \in s} \mathrm{softmax}_y(t f_i)\, f_i(y)\big)",
        source=f"Orhun 2009, {_TABLE_2}",
        reference="weighted_mean",
        curve="kinked_linear",
    ),
    _classic(
        name="kaneko_nakamura",
        title="Kaneko and Nakamura's bargain",
        summary="The best option has the largest product of gains over the set's worst.",
        formula=r"g(x \mid s) = \sum_i \log\big(1 + f_i(x) - m_i\big)",
        source=f"Kaneko and Nakamura 1979, {_TABLE_2}",
        reference="worst",
        curve="log",
    ),
    _classic(
        name="lam",
        title="Loss aversion model",
        summary="Losses loom larger than gains, against the middle of the set's range.",
        formula=r"g(x \mid s) = \sum_i \mathrm{kink}_\lambda\big(f_i(x) - (M_i + m_i) / 2\big)",
        source=f"Kivetz, Netzer and Srinivasan 2004, {_TABLE_2}",
        reference="midpoint",
        curve="kinked_linear",
    ),
    _classic(
        name="ccm",
        title="Contextual concavity",
        summary="Each further gain over the set's worst counts for less.",
        formula=r"g(x \mid s) = \sum_i \big(f_i(x) - m_i\big)^\rho",
        source=f"Kivetz, Netzer and Srinivasan 2004, {_TABLE_2}",
        reference="worst",
        curve="power",
    ),
    _classic(
        name="nccm",
        title="Normalised contextual concavity",
        summary="Contextual concavity, with gains measured as a share of the set's range.",
        formula=r"g(x \mid s) = \sum_i (M_i - m_i) \big((f_i(x) - m_i) / (M_i - m_i)\big)^\rho",
        source=f"Kivetz, Netzer and Srinivasan 2004, {_TABLE_2}",
        reference="worst",
        comparison="over_weight",
        curve="power",
        weight="range",
    ),
)
