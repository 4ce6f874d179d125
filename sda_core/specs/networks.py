"""The paper's SDA, and Table 5's ablations of SDA+."""

from functools import partial

from sda_core.specs.spec import PAPER, Spec

DIMENSIONS, WIDTH = 24, 4
_network = partial(Spec, value="affine", weight="network", dimensions=DIMENSIONS, identified=False)
_plus = partial(_network, reference="network", comparison="inner_product", width=WIDTH)
_INNER = r"\langle F_i(x), r(s_i) \rangle"

NETWORKS = (
    _network(
        name="sda",
        title="SDA",
        summary="The paper's model as written. Flexible, but its dimensions cannot be read.",
        formula=r"g(x \mid s) = \sum_i w(s_i)\, \mu\big(f_i(x) - r(s_i)\big)",
        source=f"{PAPER}, Eq. 5",
        reference="network",
        curve="kinked_tanh",
    ),
    _plus(
        name="sda_plus",
        title="SDA+",
        summary="The model behind the paper's figures: values and references are vectors.",
        formula=rf"g(x \mid s) = \sum_i w(s_i)\, \mu\big({_INNER}\big)",
        source=f"{PAPER}, section D.4",
        curve="kinked_tanh",
    ),
    _plus(
        name="sda_plus_tanh",
        title="SDA+ with tanh",
        summary="SDA+ without loss aversion: its curve has no kink.",
        formula=rf"g(x \mid s) = \sum_i w(s_i) \tanh {_INNER}",
        source=f"{PAPER}, Table 5",
        curve="tanh",
    ),
    _plus(
        name="sda_plus_no_mu",
        title="SDA+ without a curve",
        summary="SDA+ with no gain/loss curve at all.",
        formula=rf"g(x \mid s) = \sum_i w(s_i)\, {_INNER}",
        source=f"{PAPER}, Table 5",
    ),
    _plus(
        name="sdr",
        title="SDR",
        summary="SDA+ with fixed weights: only how an option is seen depends on the set.",
        formula=rf"g(x \mid s) = \sum_i v_i\, \mu\big({_INNER}\big)",
        source=f"{PAPER}, section D.6",
        curve="kinked_tanh",
        weight="learned",
    ),
    _network(
        name="sdw",
        title="SDW",
        summary="Only the weights depend on the set: no reference point and no curve.",
        formula=r"g(x \mid s) = \sum_i w(s_i)\, f_i(x)",
        source=f"{PAPER}, section D.6",
    ),
    _network(
        name="sdw_single",
        title="SDW with one dimension",
        summary="One score, which the set can only sharpen or blur.",
        formula=r"g(x \mid s) = w(s)\, f(x)",
        source=f"{PAPER}, Table 5",
        dimensions=1,
    ),
)
