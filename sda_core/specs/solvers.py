"""Each fitter's settings. `fit` takes one as `solver`, and stores it with the model."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Discriminator


@dataclass(frozen=True)
class Newton:
    """Newton's method, for the logit.

    Attributes:
        tol: It stops when a step should gain less log-likelihood than this, per choice.
        ridge: On the standardised coefficients. It is used only where no finite optimum exists.
    """

    max_iter: int = 60
    tol: float = 1e-13
    ridge: float = 1.0
    kind: Literal["newton"] = "newton"


@dataclass(frozen=True)
class Descent:
    """Adam with early stopping, for networks. Batches and decay follow the paper's section D.3.

    Attributes:
        keep: The share of hidden units that dropout keeps.
        patience: It stops after so many epochs in which `stop_on` got no better on validation sets.
        decay: The rate is multiplied by this after every `decay_epochs`.
    """

    rate: float = 3e-3
    weight_decay: float = 1e-4
    keep: float = 1.0
    epochs: int = 100
    patience: int = 10
    stop_on: Literal["log_loss", "top_1"] = "log_loss"
    batch_sets: int = 128
    decay: float = 0.95
    decay_epochs: int = 10
    validation_share: float = 0.2
    kind: Literal["descent"] = "descent"


@dataclass(frozen=True)
class QuasiNewton:
    """L-BFGS on all the data, for models with a handful of parameters.

    Attributes:
        tol: It stops when a step gains less than this share of the loss.
        ridge: A weak pull towards the start, which keeps a fit to very few choices finite.
        max_distance: How far a parameter may move. Most are logs, so a bold step could overflow.
    """

    max_iter: int = 400
    tol: float = 1e-7
    ridge: float = 0.1
    max_distance: float = 4.0
    kind: Literal["quasi_newton"] = "quasi_newton"


@dataclass(frozen=True)
class SimulatedLikelihood:
    """For the mixed logit.

    Attributes:
        draws: Quasi-random tastes for each person.
        tol: It stops when no parameter is further than so many standard errors from the optimum.
        initial_sd: Of each random coefficient, in standardised units.
    """

    draws: int = 128
    max_iter: int = 200
    tol: float = 0.01
    initial_sd: float = 0.3
    kind: Literal["simulated_likelihood"] = "simulated_likelihood"


@dataclass(frozen=True)
class Pruning:
    """What a dimension must add to the log-likelihood, in nats, in order to stay.

    That is `nats`, plus `nats_per_set` for each set. A dimension with less than `faint_share` of
    the influence, or correlated with another above `twin_correlation`, tells a reader little, so it
    must earn `clutter_nats_per_set` instead.
    """

    nats: float = 3.0
    nats_per_set: float = 0.0003
    clutter_nats_per_set: float = 0.003
    faint_share: float = 0.03
    twin_correlation: float = 0.9


@dataclass(frozen=True)
class Variational:
    """Variational Bayes in three stages, for the anchored model.

    Attributes:
        search_steps: With every dimension.
        retry_steps: For a smaller model to make up its loss, before a dimension is kept.
        finish_steps: On all the data, plus `steps_per_merge` for each dimension that went.
            Dimensions are slow to shed the attributes that merging left in them.
        stream_rate: The rate for the passes through a streamed file.
    """

    search_steps: int = 1000
    retry_steps: int = 200
    finish_steps: int = 600
    steps_per_merge: int = 150
    rate: float = 0.02
    stream_rate: float = 0.004
    batch_sets: int = 256
    validation_share: float = 0.1
    pruning: Pruning = Pruning()
    kind: Literal["variational"] = "variational"


@dataclass(frozen=True)
class EmpiricalBayes:
    """Newton's method with each person's tastes integrated out, for the personal model.

    Attributes:
        draws: Importance draws of each person's tastes.
        tol: A fit stops when a step should gain less log-likelihood than this for each parameter.
        folds: Of people, each held out in turn to test a mechanism.
        evidence: A mechanism must gain so many standard errors on held-out people,
        min_gain: and this much log-loss for each choice.
        strong_evidence: More is asked of the best of several tries: the first kind of context, a
            curve that turns, or a pool at which the data only hints.
        sample_rows: Mechanisms are tested on people with about this many rows in all.
        verdict_only: Fit every rung of the verdict's ladder, and never more people than the sample.
    """

    draws: int = 64
    max_iter: int = 40
    tol: float = 0.01
    folds: int = 5
    evidence: float = 2.0
    min_gain: float = 0.001
    strong_evidence: float = 3.0
    sample_rows: int = 100_000
    verdict_only: bool = False
    kind: Literal["empirical_bayes"] = "empirical_bayes"


@dataclass(frozen=True)
class Stage:
    """One stage of an ensemble's training.

    Attributes:
        patience: Rounds without a better validation loss before it stops. None runs to the end.
        sparse: Only the connections that a unit began with can move.
        annealed: The rate falls to zero along a cosine, and the weight decay with it.
        set_network_rate: How many times longer the set network's steps are.
        spline_decay: More decay for the splines and the situation, which keeps curves straight.
    """

    name: str
    rounds: int
    patience: int | None
    weight_decay: float
    rate: float = 0.01
    dropout: float = 0.0
    sparse: bool = False
    annealed: bool = False
    set_network_rate: float = 1.0
    spline_decay: float = 0.0


@dataclass(frozen=True)
class CrossValidated:
    """Members trained side by side, each stopped on a fold of people that it never sees.

    Most data is used up by the first stage. If that has not begun to overfit, a short trial without
    its restraints shows whether there is more to learn.

    Attributes:
        min_gain: A stage is kept, and the next begun, only if it takes this share off the loss.
        leeway: A later round is kept if its loss is within this share of the best. Members are
            validated alone, but their mean goes on improving after each has begun to overfit.
        averaging: The decay of the running average of the parameters, which is the model.
        ridge: On the logit that each member starts from.
    """

    members: int = 8
    stages: tuple[Stage, ...] = (
        Stage("Training", rounds=60, patience=6, weight_decay=0.2, dropout=0.15, sparse=True),
        Stage("Looking for detail", rounds=3, patience=3, weight_decay=0.02),
        Stage(
            "Sharpening",
            rounds=500,
            patience=None,
            weight_decay=0.015,
            annealed=True,
            set_network_rate=3,
            spline_decay=0.25,
        ),
    )
    steps_per_round: int = 40
    batch_rows: int = 768
    min_gain: float = 0.02
    leeway: float = 0.0015
    averaging: float = 0.98
    ridge: float = 10.0
    kind: Literal["cross_validated"] = "cross_validated"


@dataclass(frozen=True)
class Boosting:
    """For AdaRank. It keeps the round that does best on validation sets."""

    rounds: int = 60
    validation_share: float = 0.2
    kind: Literal["boosting"] = "boosting"


Solver = Annotated[
    Newton
    | Descent
    | QuasiNewton
    | SimulatedLikelihood
    | Variational
    | CrossValidated
    | Boosting
    | EmpiricalBayes,
    Discriminator("kind"),
]


@dataclass(frozen=True)
class FitSettings:
    """All that decides a fit, besides the data and the model's structure.

    Attributes:
        dimensions: The number that the user fixed, if any.
        solver: None for a model that needs no search.
    """

    seed: int = 0
    dimensions: int | None = None
    less_is_better: tuple[str, ...] = ()
    more_is_better: tuple[str, ...] = ()
    solver: Solver | None = None

    def direction(self, feature: str) -> int:
        """1 if more is never worse, -1 if more is never better, 0 if undeclared."""
        return (feature in self.more_is_better) - (feature in self.less_is_better)
