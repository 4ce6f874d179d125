"""What the ladder found, and the rule that turns it into a conclusion."""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sda_core.model.held_out import Gain
from sda_core.wording import counted

RUNGS = {
    "mnl": "Plain logit",
    "flexible": "Flexible score",
    "tastes": "Differing tastes",
    "weights": "Set-dependent weights",
    "references": "Reference points",
    "both": "Weights and references",
}
WITHOUT_CONTEXT = ("mnl", "flexible", "tastes")
# Each rung, and the one that it is built on.
STEPS = {
    "flexible": "mnl",
    "tastes": "flexible",
    "weights": "tastes",
    "references": "tastes",
    "both": "tastes",
}
# In log-loss. Less than the first can be what the lower rungs left over; the second would matter.
SMALLEST_CLAIM, NEGLIGIBLE = 0.003, 0.01
# With less than this the upper rungs shrink to nothing even where there is an effect.
ENOUGH_SETS, ENOUGH_MENUS = 2_000, 20
_THROUGH = {
    "weights": "through weights that depend on the set",
    "references": "through reference points",
    "both": "through both reference points and weights that depend on the set",
    "either": "through reference points or set-dependent weights, which the data cannot tell apart",
}


@dataclass(frozen=True, repr=False)
class Verdict:
    """`context` is what the top rung adds to the best rung that ignores the set.

    `only_weights` is what weights add to reference points, and `only_references` the reverse.
    """

    log_loss: dict[str, float]
    steps: dict[str, Gain]
    context: Gain
    only_weights: Gain
    only_references: Gain
    sets: int
    sets_offered: int
    people: int | None
    menus: int

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self.table().round(4).to_string()}"

    @property
    def conclusion(self) -> Literal["context", "no sign", "too little data"]:
        if self.context.exceeds(SMALLEST_CLAIM):
            return "context"
        enough = self.sets >= ENOUGH_SETS and self.menus >= ENOUGH_MENUS
        return "no sign" if enough and self.context.high < NEGLIGIBLE else "too little data"

    @property
    def mechanism(self) -> Literal["weights", "references", "both", "either"] | None:
        if self.conclusion != "context":
            return None
        weights, references = (
            gain.exceeds(SMALLEST_CLAIM / 2) for gain in (self.only_weights, self.only_references)
        )
        if weights:
            return "both" if references else "weights"
        return "references" if references else "either"

    def summary(self) -> str:
        gain = self.context
        interval = f"{gain.mean:.3f} (95% interval {gain.low:.3f} to {gain.high:.3f})"
        if self.mechanism:
            return f"Context matters: it lowers log-loss by {interval}, {_THROUGH[self.mechanism]}."
        if self.conclusion == "no sign":
            most = max(math.ceil(gain.high * 1000), 1) / 1000
            return f"There is no sign that context matters: any gain in log-loss is under {most}."
        if self.sets < ENOUGH_SETS:
            cause = f"{counted(self.sets, 'set')}, where it takes {ENOUGH_SETS:,} to rule it out"
        elif self.menus < ENOUGH_MENUS:
            cause = f"only {counted(self.menus, 'different set')} of options"
        else:
            cause = f"it lowers log-loss by {interval}"
        return f"There is too little data to tell whether context matters: {cause}."

    def table(self) -> pd.DataFrame:
        """Each rung's held-out log-loss, and what it adds to the rung that it is built on."""
        rows = {
            RUNGS[rung]: {"log_loss": loss}
            | (
                {"over": RUNGS[STEPS[rung]], "gain": step.mean, "low": step.low, "high": step.high}
                if (step := self.steps.get(rung))
                else {}
            )
            for rung, loss in self.log_loss.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").loc[[*rows]].rename_axis("rung")

    def caveats(self) -> list[str]:
        """The rival explanations that remain, and what a plain logit misses besides context."""
        said = [
            f"{what} lower log-loss by {self.steps[rung].mean:.3f}. A plain logit misses that,"
            " though it is no context effect."
            for rung, what in (
                ("flexible", "Curves, interactions and the chooser's attributes"),
                ("tastes", "Differing tastes"),
            )
            if self.steps[rung].exceeds(SMALLEST_CLAIM)
        ]
        if self.conclusion == "context":
            said += [
                "Unless sets were assigned at random, a set may only reveal who is choosing, or"
                " something about its options that the table lacks.",
                "Curves or tastes of a shape that the lower rungs cannot draw would look the same.",
            ]
        else:
            said.append(
                "An effect of another kind, such as position or dominance, or one confined to a few"
                " sets, could be missed."
            )
        if self.people is None or self.sets < 2 * self.people:
            said.append(
                "With one choice from each person, tastes and context are hard to tell apart."
            )
        if self.sets < self.sets_offered:
            said.append(f"This is a random sample of {self.sets:,} of {self.sets_offered:,} sets.")
        return said
