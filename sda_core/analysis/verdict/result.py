"""What the ladder found, and the rule that turns it into a conclusion."""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sda_core.analysis.verdict import caveats
from sda_core.analysis.verdict.effects import ClassicEffect
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.held_out import SMALLEST_CLAIM, Gain
from sda_core.model.ladder import RUNG_OF, STEPS, Shift
from sda_core.specs.structure import DOMINANCE, REFERENCE_POINTS, WEIGHTS
from sda_core.wording import counted, joined

RUNGS = {
    "mnl": "Plain logit",
    "flexible": "Flexible score",
    "tastes": "Differing tastes",
    "weights": "Set-dependent weights",
    "references": "Reference points",
    "dominance": "Dominance",
    "both": "Weights and references",
}
WITHOUT_CONTEXT = ("mnl", "flexible", "tastes")
# In log-loss. More would matter.
NEGLIGIBLE = 0.01
# With less than this the upper rungs shrink to nothing even where there is an effect.
ENOUGH_SETS, ENOUGH_MENUS = 2_000, 20
FEWEST_PEOPLE = 10
# Learning a mechanism costs held-out log-likelihood: half a unit for each of about ten parameters.
COST_OF_LEARNING = 5
Mechanism = Literal["weights", "references", "both", "either", "dominance"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Gains are in log-loss for each choice, on held-out people.

    Attributes:
        context: What context adds to the best rung that ignores the set.
        only_weights, only_references: What each adds to the other, if both were fitted together.
        kept: The mechanisms that earned their place. None in a verdict of format 1.
        stand_ins: Those that were not kept, but explain the choices about as well.
        imitated: The rungs that gained only until people were allowed to follow rules.
        shift: How far context moves shares, if any was kept.
        needs_directions: There are sets of three, but `effects` cannot be told without directions.
    """

    log_loss: dict[str, float]
    steps: dict[str, Gain]
    context: Gain
    only_weights: Gain | None
    only_references: Gain | None
    sets: int
    sets_offered: int
    people: int | None
    menus: int
    kept: tuple[str, ...] | None = None
    tested: tuple[str, ...] = (REFERENCE_POINTS, WEIGHTS)
    stand_ins: tuple[str, ...] = ()
    imitated: tuple[str, ...] = ()
    shift: Shift | None = None
    effects: tuple[ClassicEffect, ...] = ()
    needs_directions: bool = False

    def __repr__(self) -> str:
        tables = [self.table().round(4), *([self.effects_table().round(3)] if self.effects else [])]
        return "\n".join([self.summary(), *(table.to_string(na_rep="") for table in tables)])

    @property
    def conclusion(self) -> Literal["context", "no sign", "too little data"]:
        if self._mechanisms:
            return "context"
        enough = self.tested and self.sets >= ENOUGH_SETS and self.menus >= ENOUGH_MENUS
        return "no sign" if enough and self.context.high < NEGLIGIBLE else "too little data"

    @property
    def mechanism(self) -> Mechanism | None:
        """Dominance is named only where it acts alone. `kept` has them all."""
        kept = {*self._mechanisms} - {DOMINANCE}
        if not kept:
            return "dominance" if self._mechanisms else None
        if len(kept) == 2:
            return "either" if self.kept is None and not self._told_apart() else "both"
        if {*self.stand_ins} - {DOMINANCE}:
            return "either"
        return "weights" if WEIGHTS in kept else "references"

    def summary(self) -> str:
        return " ".join([self.headline(), *self.details()])

    def details(self) -> list[str]:
        """How context acts, and the clearest of the classic effects."""
        if not self.kept:
            return [
                f"That is by the fitted mechanisms, and the controls say more. {own.sentence()}"
                for own in self.effects
                if own.name == "attraction" and own.control and own.size.low > 0
            ]
        how = f"Of the mechanisms tested, it is best described by {joined(self.kept)}"
        if self.stand_ins:
            how += f", though {joined(self.stand_ins, 'or')} would fit about as well"
        clearest = max(self.effects, key=lambda own: own.size.low, default=None)
        return [f"{how}.", *([clearest.sentence()] if clearest and clearest.size.low > 0 else [])]

    def headline(self) -> str:
        if self.conclusion == "context":
            return self._size()
        if self.conclusion == "no sign":
            return (
                "There is no sign that context matters: an effect of the kinds tested would move"
                f" at most about {self._most_points()} points of share in the average set."
            )
        if not self.tested:
            cause = "no attribute can be ranked from worse to better"
        elif self.sets < ENOUGH_SETS:
            cause = f"{counted(self.sets, 'set')}, where it takes {ENOUGH_SETS:,} to rule it out"
        elif self.menus < ENOUGH_MENUS:
            cause = f"only {counted(self.menus, 'different set')} of options"
        else:
            cause = f"it could move anything up to about {self._most_points()} points of share"
        return f"There is too little data to tell whether context matters: {cause}."

    def table(self) -> pd.DataFrame:
        """Each rung's held-out log-loss, and what it adds to the rung that it is built on."""
        rows = {RUNGS[rung]: self._row(rung) for rung in RUNGS if rung in self.log_loss}
        return pd.DataFrame(rows.values(), pd.Index(rows, name="rung"))

    def effects_table(self) -> pd.DataFrame:
        """The target's share against its rival. `excess` is the observed share less the logit's."""
        names = pd.Index([own.name for own in self.effects], name="effect")
        return pd.DataFrame([own.row() for own in self.effects], names)

    def effects_in_words(self) -> pd.DataFrame:
        """`effects_table`, rounded for a page."""
        names = pd.Index([own.name.capitalize() for own in self.effects], name="Effect")
        return pd.DataFrame([own.in_words() for own in self.effects], names).fillna("")

    def caveats(self) -> list[str]:
        """The rival explanations that remain, and what a plain logit misses besides context."""
        said = []
        if self.kept is None:
            said.append(caveats.EARLIER_RELEASE)
        said += [text for rung, text in caveats.NO_CONTEXT_EFFECT.items() if self._gains(rung)]
        if self._mechanisms:
            said += [caveats.NOT_RANDOMISED, caveats.OTHER_SHAPES]
            said += [
                f"The fitted model does not reproduce the {own.name} effect that is observed."
                for own in self.effects
                if own.size.low > 0 and own.fitted < own.observed.low
            ]
        else:
            if self.imitated:
                said.append(caveats.IMITATED)
            elif any(own.low > 0 for own in self._steps_that_see_the_set()):
                said.append(caveats.ONLY_A_HINT)
            said.append(caveats.OTHER_KINDS)
        if self.people is None or self.sets_offered < 2 * self.people:
            said.append(caveats.ONE_CHOICE_EACH)
        elif self.people < FEWEST_PEOPLE:
            said.append(caveats.FEW_PEOPLE)
        if self.sets < self.sets_offered:
            said.append(f"The tests rest on a sample: {self.sets:,} of {self.sets_offered:,} sets.")
        return said

    def beside(self, model: ChoiceModel) -> str:
        """Why a personal model keeps other context than this verdict does. Empty if it does not."""
        ladder, own = model.record.ladder, model.offers.context
        if self.kept is None or not model.offers.tests_context or {*own} == {*self.kept}:
            return ""
        has, keeps = (joined(names) if names else "no context" for names in (own, self.kept))
        said = f"The model has {has}, and the verdict keeps {keeps}."
        if ladder is None:
            return f"{said} The model had too few people to make the test."
        if ladder.sets < self.sets:
            said += (
                f" The model was tested on {ladder.sets:,} sets, and the verdict on {self.sets:,}."
            )
        return f"{said} They make the same test, so the evidence on which they differ is marginal."

    @property
    def _mechanisms(self) -> tuple[str, ...]:
        if self.kept is not None:
            return self.kept
        # Format 1 stored the gains alone.
        if not self.context.exceeds(SMALLEST_CLAIM):
            return ()
        return self._told_apart() or (REFERENCE_POINTS, WEIGHTS)

    def _told_apart(self) -> tuple[str, ...]:
        adds = {REFERENCE_POINTS: self.only_references, WEIGHTS: self.only_weights}
        return tuple(name for name, own in adds.items() if own and own.exceeds(SMALLEST_CLAIM / 2))

    def _size(self) -> str:
        if not (shift := self.shift):
            return "Context matters, by the tests of an earlier release."
        moved = f"{100 * shift.typical:.{0 if shift.typical >= 0.02 else 1}f}"
        return (
            f"Context matters: it moves about {moved} points of share in the average set."
            f' In {shift.set_name}, it takes "{shift.option}" from {shift.without_context:.0%} to'
            f" {shift.with_context:.0%}."
        )

    def _most_points(self) -> int:
        """Pinsker's inequality: the share that changes hands is at most sqrt(divergence / 2)."""
        divergence = max(self.context.high, 0) + COST_OF_LEARNING / self.sets
        return max(math.ceil(100 * math.sqrt(divergence / 2)), 2)

    def _gains(self, rung: str) -> bool:
        # Without the flexible rung, the gain of tastes includes that of curves.
        return "flexible" in self.steps and self.steps[rung].exceeds(SMALLEST_CLAIM)

    def _steps_that_see_the_set(self) -> list[Gain]:
        return [own for rung, own in self.steps.items() if rung not in WITHOUT_CONTEXT]

    def _row(self, rung: str) -> dict[str, float | str]:
        """A rung that could not be tested is blank. An imitated one is set beside the classes."""
        tested = [RUNG_OF[name] for name in self.tested]
        if rung not in (*WITHOUT_CONTEXT, *tested) and not (rung == "both" and "weights" in tested):
            return {}
        if not (step := self.steps.get(rung)):
            return {"log_loss": self.log_loss[rung]}
        gain = {"gain": step.mean, "low": step.low, "high": step.high}
        if rung in self.imitated:
            return {"log_loss": math.nan, "over": "People who follow rules", **gain}
        over = STEPS[rung] if STEPS[rung] in self.log_loss else "mnl"
        return {"log_loss": self.log_loss[rung], "over": RUNGS[over], **gain}
