"""The shopper's loss aversion and dominance, fitted to a class's votes."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import stats
from scipy.special import log_softmax
from torch import Tensor

from sda_core.choices.values.cells import Floats
from sda_core.model.clusters import clustered_covariance
from sda_core.teaching.contrast import LEVEL
from sda_core.teaching.poll.study import LETTERS, MENUS, Study
from sda_core.teaching.shop import shopper_model
from sda_core.teaching.shopper import LIMITS, OPENING, Menu, Shopper, on_the_scale
from sda_core.teaching.view import View
from sda_core.training.optimise import minimise

# Where each dial does nothing.
AT_REST = {"loss_aversion": 1.0, "dominance": 0.0}
# A weak normal prior about rest keeps the fit finite when nobody picks some option.
PRIOR_SD = 5.0


@dataclass(frozen=True)
class Dial:
    """An estimate and its 95% interval. They may lie beyond the dial's ends."""

    name: str
    estimate: float
    low: float
    high: float

    @property
    def is_measured(self) -> bool:
        """Whether the interval rules out any part of the dial."""
        least, most = LIMITS[self.name]
        return self.low > least or self.high < most

    @property
    def is_beyond_the_dial(self) -> bool:
        least, most = LIMITS[self.name]
        return self.is_measured and not least <= self.estimate <= most

    @property
    def setting(self) -> float:
        """The nearest notch. A dial that the votes do not measure stays as free play opens."""
        value = self.estimate if self.is_measured else getattr(OPENING, self.name)
        return round(20 * float(np.clip(value, *LIMITS[self.name]))) / 20


def shop_menu(study: Study, product: int, which: int) -> Menu:
    """A menu in the shopper's dollars and stars: A and B are $100 and one star apart."""
    places = study.places(study.products[product], which)
    return tuple(on_the_scale(letter, *place) for letter, place in places.items())


def fit_dials(study: Study, picks: Floats) -> list[Dial]:
    """From a `tally` of two or more students. The shopper's other dials stay as they are.

    A score is linear in both dials, so this is a conditional logit. Each product also gets its own
    lean towards one attribute, so that a liking for A is not taken for loss aversion. A variance
    is the larger of the likelihood's and the sandwich's over students.
    """
    base, terms = _design(study)
    totals, prior = picks.sum(axis=0), np.eye(terms.shape[-1]) / PRIOR_SD**2
    shown = totals.sum(axis=-1, keepdims=True)

    def at(slopes: Floats) -> tuple[Floats, Floats]:
        """Each option's log-probability, and its terms less their expectation on its menu."""
        logs = log_softmax(base + terms @ slopes, axis=-1)
        return logs, terms - np.einsum("pmo,pmok->pmk", np.exp(logs), terms)[:, :, None]

    def loss_and_gradient(theta: Tensor) -> tuple[float, Tensor]:
        slopes = theta.numpy()
        logs, centred = at(slopes)
        loss = slopes @ prior @ slopes / 2 - totals[totals > 0] @ logs[totals > 0]
        gradient = prior @ slopes - np.einsum("pmo,pmok->k", totals, centred)
        return float(loss), torch.from_numpy(gradient)

    slopes = minimise(loss_and_gradient, torch.zeros(len(prior)), max_iter=500, tol=0)[0].numpy()
    logs, centred = at(slopes)
    information = np.einsum("pmo,pmok,pmol->kl", shown * np.exp(logs), centred, centred)
    covariance = np.linalg.inv(information + prior)
    influence = np.einsum("spmo,pmok->sk", picks, centred) @ covariance
    variance = np.maximum(covariance, clustered_covariance(influence, len(picks))).diagonal()
    reach = np.sqrt(variance) * stats.t.isf(LEVEL / 2, len(picks) - 1)
    return [
        Dial(name, rest + slope, rest + slope - half, rest + slope + half)
        for (name, rest), slope, half in zip(
            AT_REST.items(), slopes.tolist(), reach.tolist(), strict=False
        )
    ]


def _design(study: Study) -> tuple[Floats, Floats]:
    """Scores with the dials at rest, and what one unit of each dial, then each lean, adds.

    They are [products, menus, letters] and [products, menus, letters, terms].
    """
    products, resting = len(study.products), Shopper(loss_aversion=1, dominance=0)
    turned = replace(resting, loss_aversion=2), replace(resting, dominance=1)
    models = [shopper_model(shopper) for shopper in (resting, *turned)]
    base = np.full((products, len(MENUS), len(LETTERS)), -np.inf)
    terms = np.zeros((*base.shape, len(turned) + products))
    for product, which in np.ndindex(products, len(MENUS)):
        menu = shop_menu(study, product, which)
        letters = [LETTERS.index(option.label) for option in menu]
        still, *others = (View(model, menu) for model in models)
        base[product, which, letters] = still.scores
        for dial, view in enumerate(others):
            terms[product, which, letters, dial] = view.scores - still.scores
        terms[product, which, letters, len(turned) + product] = still.terms["value"] @ [-1, 1]
    return base, terms
