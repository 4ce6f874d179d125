"""What a tuning study has tried so far. It needs no Optuna to be read."""

from dataclasses import dataclass

import pandas as pd

from sda_core.wording import counted


@dataclass(frozen=True)
class Trial:
    """`score` is on the validation sets. A trial that was pruned or is still running has none."""

    number: int
    state: str
    score: float | None
    settings: dict[str, float]
    seconds: float


@dataclass(frozen=True, repr=False)
class Study:
    """`measure` is "log_loss" or "top_1". `importance` needs a few finished trials."""

    measure: str
    trials: tuple[Trial, ...]
    importance: dict[str, float]
    version: int = 1

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    @property
    def best(self) -> Trial | None:
        sign = 1 if self.measure == "log_loss" else -1
        scored = [(sign * t.score, t.number, t) for t in self.trials if t.score is not None]
        return min(scored)[2] if scored else None

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "trial": t.number,
                "state": t.state,
                "score": t.score,
                **t.settings,
                "seconds": t.seconds,
            }
            for t in self.trials
        ]
        table = pd.DataFrame(rows, columns=None if rows else ["trial", "state", "score"])
        scores = table["score"].astype(float)
        best = scores.cummin() if self.measure == "log_loss" else scores.cummax()
        return table.assign(score=scores, best_so_far=best.ffill()).set_index("trial")

    def summary(self) -> str:
        if (best := self.best) is None:
            return "No trial has finished yet."
        found = ", ".join(f"{setting_title(name)} {at:.2g}" for name, at in best.settings.items())
        return (
            f"The best of {counted(len(self.trials), 'trial')} has a validation"
            f" {self.measure.replace('_', '-')} of {best.score:.4f}, with {found}."
        )


def setting_title(name: str) -> str:
    return "units kept" if name == "keep" else name.replace("_", " ")
