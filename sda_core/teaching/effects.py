"""A context effect as people showed it, beside what each model predicts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import shape_of
from sda_core.scoring.aggregator import Aggregator
from sda_core.specs.catalog import catalog
from sda_core.teaching.claims import Effect
from sda_core.teaching.contrast import p_words
from sda_core.teaching.learner import climb
from sda_core.teaching.shop import ENCODING, ROLES, shopper_model
from sda_core.teaching.shopper import OPENING, Shopper
from sda_core.teaching.studies import Experiment, contrast_between
from sda_core.teaching.tour import direction
from sda_core.teaching.view import menu_shares, pair_share, plain_model
from sda_core.training.fit import fit_baseline
from sda_core.wording import counted, signed_points


def as_choices(study: Experiment) -> ChoiceData:
    """One set for each option that somebody picked, counted as often as it was picked."""
    rows: list[tuple[object, ...]] = []
    for trial in study.trials:
        for picked, count in zip(trial.menu, trial.choices, strict=True):
            if count:
                visit = len(rows)
                rows += [(visit, *option, option == picked, count) for option in trial.menu]
    table = pd.DataFrame(rows, columns=[*ROLES.ids, *ROLES.features, ROLES.chosen, "count"])
    return ChoiceData.group(table, replace(ROLES, frequency="count"))


def best_mnl(study: Experiment) -> ChoiceModel:
    return fit_baseline(as_choices(study))


def fitted_anchored(study: Experiment) -> ChoiceModel:
    """Anchored SDA's parts, on price and quality, fitted to all of a study's menus."""
    spec = replace(catalog()["sda_anchored"], value="by_attribute", dimensions=2)
    scorer = Aggregator(spec, shape_of(spec, ENCODING, 2)).double()
    scorer.value.load_state_dict({"slopes": plain_model().scorer.get_parameter("value.slopes")})
    return climb(scorer, as_choices(study), plain_model())


def worst_miss(model: ChoiceModel, study: Experiment) -> float:
    """The largest distance between a predicted share and the observed one."""
    predicted = menu_shares(model, [trial.menu for trial in study.trials])
    observed = [trial.shares for trial in study.trials]
    return float(np.abs(np.concatenate(predicted) - np.concatenate(observed)).max())


@dataclass(frozen=True)
class Account:
    """The shares of an effect's two menus, and the figure that the effect is about in each."""

    shares: list[list[float]]
    before: float
    after: float

    @property
    def direction(self) -> str:
        return direction(self.before, self.after)

    def verdict(self, people: "Account") -> str:
        size = (self.after - self.before) / (people.after - people.before)
        if abs(size) < 1 / 20:
            return "misses it"
        if size < 0:
            return "gets it backwards"
        if 2 / 3 <= size <= 3 / 2:
            return "gets it"
        return "gets the direction, but " + ("too weakly" if size < 1 else "too strongly")


def account(effect: Effect, model: ChoiceModel | None = None) -> Account:
    """What a model predicts, or with no model what people did."""
    shares = [trial.shares for trial in effect.trials]
    if model is not None:
        menus = [trial.menu for trial in effect.trials]
        shares = [predicted.tolist() for predicted in menu_shares(model, menus)]
    before, after = (menu[0] if effect.absolute else pair_share(menu) for menu in shares)
    return Account(shares, before, after)


@dataclass(frozen=True, eq=False)
class Accounts:
    effect: Effect
    model: ChoiceModel
    logit: ChoiceModel
    people: Account
    mnl: Account
    sda: Account

    @property
    def is_fitted(self) -> bool:
        return self.model.record.sets > 0

    @property
    def measure(self) -> str:
        return "A's share of all choices" if self.effect.absolute else "A's share against B"

    def small_print(self) -> str:
        """How far each model is from the whole study, and what its fit is worth."""
        study = self.effect.study
        given = counted(self.model.parameters, "parameter") if self.is_fitted else "set by hand"
        words = (
            f"Getting a change is not getting every share. Over all {len(study.trials)} of the"
            f" study's menus ({study.figures} free shares), the best logit"
            f" ({counted(self.logit.parameters, 'parameter')}) is"
            f" {_how_far(worst_miss(self.logit, study))}. The set-dependent model ({given}) is"
            f" {_how_far(worst_miss(self.model, study))}."
        )
        if self.is_fitted and self.model.parameters >= study.figures:
            words += " With more parameters than shares, a close fit proves nothing."
        if found := contrast_between(*self.effect.trials):
            words += (
                f" People's change has a 95% interval of {signed_points(found.low)} to"
                f" {signed_points(found.high)} points ({p_words(found.p_value)}), allowing for one"
                " person's choices being alike."
            )
        return words

    def sentence(self) -> str:
        people = self.people
        found = contrast_between(*self.effect.trials)
        doubt = ", which could be chance" if found and not found.beyond_chance else ""
        return (
            f"{self.effect.change}, {self.measure} {people.direction} from {people.before:.0%} to"
            f" {people.after:.0%} among real people{doubt}. The logit (MNL)"
            f" {self.mnl.verdict(people)}. The set-dependent model {self.sda.verdict(people)}."
        )


def _how_far(miss: float) -> str:
    points = round(100 * miss)
    return f"off by up to {counted(points, 'point')}" if points else "within half a point"


def compare(effect: Effect, fitted: bool = False, shopper: Shopper = OPENING) -> Accounts:
    """People, the logit that fits their study best, and a hand-set shopper or a fitted model."""
    model = fitted_anchored(effect.study) if fitted else shopper_model(shopper)
    logit = best_mnl(effect.study)
    return Accounts(effect, model, logit, *(account(effect, by) for by in (None, logit, model)))
