"""`Verdict`: the evidence on context, as tables and sentences."""

import math
from dataclasses import astuple, dataclass

import pandas as pd

from sda_core.analysis.verdict import sentences
from sda_core.analysis.verdict.evidence import WITHOUT_CONTEXT, Evidence
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.ladder import RUNG_OF, STEPS

RUNGS = {
    "mnl": "Plain logit",
    "flexible": "Flexible score",
    "tastes": "Differing tastes",
    "named": "Named references",
    "weights": "Set-dependent weights",
    "references": "Reference points",
    "dominance": "Dominance",
    "both": "Weights and references",
    "every": "Every kind of context",
}


@dataclass(frozen=True, repr=False)
class Verdict(Evidence):
    """Made by `verdict`. `Evidence` describes its fields."""

    def __repr__(self) -> str:
        tables = [self.table().round(4)]
        tables += [self.effects_table().round(3)] if self.effects else []
        tables += [self.differences_table().round(3)] if self.differences else []
        return "\n".join([self.summary(), *(table.to_string(na_rep="") for table in tables)])

    def summary(self) -> str:
        return " ".join([self.headline(), *self.details()])

    def headline(self) -> str:
        return sentences.headline(self)

    def details(self) -> list[str]:
        """How context acts, and the clearest of the classic effects."""
        return sentences.details(self)

    def caveats(self) -> list[str]:
        """The rival explanations that remain, and what a plain logit misses besides context."""
        return sentences.caveats(self)

    def beside(self, model: ChoiceModel) -> str:
        """Why a personal model keeps other context than this verdict does. Empty if it does not."""
        return sentences.beside(self, model)

    def table(self) -> pd.DataFrame:
        """Each rung's held-out log-loss, and what it adds to the rung that it is built on."""
        rows = {RUNGS[rung]: self._row(rung) for rung in RUNGS if rung in self.log_loss}
        return pd.DataFrame(rows.values(), pd.Index(rows, name="rung"))

    def effects_table(self) -> pd.DataFrame:
        """The target's share against its rival. `excess` is the observed share less the logit's."""
        names = pd.Index([effect.label for effect in self.effects], name="effect")
        return pd.DataFrame([effect.row() for effect in self.effects], names)

    def effects_in_words(self) -> pd.DataFrame:
        """`effects_table`, rounded for a page."""
        names = pd.Index([_capital(effect.label) for effect in self.effects], name="Effect")
        return pd.DataFrame(
            [sentences.effect_in_words(effect) for effect in self.effects], names
        ).fillna("")

    def differences_table(self) -> pd.DataFrame:
        """By effect: the target's observed share in a `condition`, less that in another."""
        rows = [(e.name, e.condition, e.versus, *astuple(e.share)) for e in self.differences]
        columns = ["effect", "condition", "versus", "difference", "low", "high"]
        return pd.DataFrame(rows, columns=columns).set_index("effect")

    def differences_in_words(self) -> pd.DataFrame:
        """`differences_table`, rounded for a page."""
        names = pd.Index([each.name.capitalize() for each in self.differences], name="Effect")
        return pd.DataFrame([*map(sentences.difference_in_words, self.differences)], names)

    def _row(self, rung: str) -> dict[str, float | str]:
        """A rung that could not be tested is blank. An imitated one is set beside the classes."""
        tested = [RUNG_OF[name] for name in self.tested]
        tested += ["both"] if {"weights", "references"} <= {*tested} else []
        if rung not in (*WITHOUT_CONTEXT, *tested, "every"):
            return {}
        if not (step := self.steps.get(rung)):
            return {"log_loss": self.log_loss[rung]}
        gain = {"gain": step.mean, "low": step.low, "high": step.high}
        if rung in self.imitated:
            return {"log_loss": math.nan, "over": "People who follow rules", **gain}
        over = STEPS[rung] if STEPS[rung] in self.log_loss else "mnl"
        return {"log_loss": self.log_loss[rung], "over": RUNGS[over], **gain}


def _capital(label: str) -> str:
    """A condition keeps its own capitals."""
    return label[0].upper() + label[1:]
