"""Section D.2's baselines, and two controls for any claim about context."""

from sda_core.specs.spec import PAPER, Spec

_LINEAR = r"g(x \mid s) = t\, \beta^\top x"

BASELINES = (
    Spec(
        name="mixed_mnl",
        title="Mixed logit",
        summary="People differ in their tastes, and each follows a logit.",
        formula=r"P(x \mid s) = \mathbb{E}_{\beta \sim N(b,\, \mathrm{diag}\, \sigma^2)}"
        r"\, \mathrm{softmax}_x(\beta^\top x)",
        source="Train 2009",
        scorer="mixture",
        fitter="mixed",
    ),
    Spec(
        name="svmrank",
        title="SVMRank",
        summary="A linear score that puts each pick a margin ahead of the options passed over.",
        formula=_LINEAR,
        source="Joachims 2006",
        fitter="svm",
    ),
    Spec(
        name="ranknet",
        title="RankNet",
        summary="A network that scores each option alone, trained on pairs.",
        formula=r"g(x \mid s) = h(x)",
        source="Burges and others 2005",
        scorer="option_network",
        fitter="pairwise",
    ),
    Spec(
        name="adarank",
        title="AdaRank",
        summary="A linear score, boosted from rankings by one attribute at a time.",
        formula=_LINEAR,
        source="Xu and Li 2007",
        fitter="adarank",
    ),
    Spec(
        name="deep_sets",
        title="Deep Sets",
        summary="A network that sees the whole set, with no behavioural structure.",
        formula=r"g(x \mid s) = h\big(\phi(x),\ \mathrm{mean}_{y \in s}\, \phi(y)\big)",
        source="Zaheer and others 2017",
        scorer="deep_sets",
    ),
    Spec(
        name="price_quality",
        title="Price or quality",
        summary="Ranks by one attribute alone: the cheapest, say, or the best rated.",
        formula=r"g(x \mid s) = t\, x_j",
        source=f"{PAPER}, Table 6",
        fitter="single",
    ),
    Spec(
        name="random",
        title="Random",
        summary="Every option is as likely as any other.",
        formula=r"P(x \mid s) = 1 / \lvert s \rvert",
        source=f"{PAPER}, Table 6",
        scorer="uniform",
        fitter="none",
    ),
    Spec(
        name="mlp",
        title="Flexible score",
        summary="A network that ignores the set: the control for any claim about context.",
        formula=r"g(x \mid s) = h(x)",
        source="This project's control",
        scorer="option_network",
    ),
    Spec(
        name="lcl",
        title="Linear context logit",
        summary="A logit whose coefficients move in a straight line with the set's mean.",
        formula=r"g(x \mid s) = (\theta + A\, \bar{x}_s)^\top x",
        source="Tomlinson and Benson 2021",
        value="by_input",
        weight="linear_in_mean",
    ),
)
