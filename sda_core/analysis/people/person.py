"""`Person`: one person's tastes, beside their choices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.people.steps import Step
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, joined, percent

MOST_TRAITS = 3


@dataclass(frozen=True)
class Learned:
    """What a person's answers taught. `worths` is [steps, draws], from their posterior."""

    model: ChoiceModel
    steps: list[Step]
    worths: Floats
    spread: pd.DataFrame
    guessing: float


@dataclass(frozen=True, eq=False, repr=False)
class Person:
    """`data` has their sets, and `model` is everyone's. Only personal tastes are `learned`."""

    name: str
    model: ChoiceModel
    data: ChoiceData
    learned: Learned | None

    def __repr__(self) -> str:
        return f"<Person: {self.summary()}>"

    def summary(self) -> str:
        made = f"Person {self.name} made {counted(len(self.data), 'choice')}."
        if self.learned is None:
            given = np.average(self.data.per_set(self.data.picks * self._shares(self.model)))
            return (
                f"{made} On average the model gave their picks a chance of {percent(given, 0)}."
                f" Picking at random would give {percent(float(np.mean(1 / self.data.sizes)), 0)}."
            )
        if self.learned.guessing > 0.5:
            return (
                f"{made} Picking at random explains them better than the model's tastes do, so the"
                " tastes below may mean little."
            )
        if not self._traits:
            return f"{made} On no one taste do they clearly differ from the median person."
        return f"{made} Compared with the median person, they {joined(self._traits)}."

    def tastes(self) -> pd.DataFrame:
        """By step: its `worth` in log-odds, with a 95% interval; and everyone's `median`.

        The worth is the posterior mean, as in `People.part_worths`. Empty if none were learned.
        """
        if (learned := self.learned) is None:
            return pd.DataFrame(columns=["worth", "worth_low", "worth_high", "median"])
        low, high = np.quantile(learned.worths, [0.025, 0.975], axis=1)
        own = {"worth": learned.worths.mean(axis=1), "worth_low": low, "worth_high": high}
        return pd.DataFrame(own, learned.spread.index).assign(median=learned.spread["median"])

    def choices(self) -> pd.DataFrame:
        """By set and option: whether it was `chosen`, its chance, and its attributes.

        The `chance for anyone` is a stranger's with their attributes. The `chance for them` uses
        tastes that were learned from these same choices, so it is no test of the model.
        """
        data, menus = self.data, edits.editable(self.model, self.data)
        shares = {"chosen": data.picks > 0, "chance for anyone": self._shares(self.model)}
        if self.learned:
            shares["chance for them"] = self._shares(self.learned.model)
        names = [own.name for own in self.model.columns.attributes if own.name != data.roles.item]
        own = menus.table[names].rename(columns={name: f"{name} (attribute)" for name in shares})
        table = pd.concat([pd.DataFrame(shares), own], axis=1)
        sets = np.array(data.set_names())[data.set_of_row]
        index = pd.MultiIndex.from_arrays([sets, menus.option], names=["set", "option"])
        return table.set_axis(index).iloc[data.order]

    def _shares(self, model: ChoiceModel) -> Floats:
        return edits.shares(model, self.data.menus)

    @cached_property
    def _traits(self) -> list[str]:
        """Where their whole interval lies to one side of the median, the clearest first."""
        assert self.learned is not None
        table, found = self.tastes(), []
        differ = self.learned.spread["differ"]
        for step, row, varies in zip(
            self.learned.steps, table.to_dict("records"), differ, strict=True
        ):
            low, high, median = row["worth_low"], row["worth_high"], row["median"]
            if varies and not low <= median <= high:
                evidence = abs(row["worth"] - median) / (high - low)
                found.append((-evidence, _phrase(step, row["worth"], median, low * high > 0)))
        return [phrase for _, phrase in sorted(found)[:MOST_TRAITS]]


def _phrase(step: Step, own: float, median: float, is_sure_of_sign: bool) -> str:
    if step.kind != "amount":
        if median < own < 0:
            return f"mind {step.thing} less"
        return f"are {'keener' if own > median else 'less keen'} on {step.thing}"
    usual, theirs = ("high" if worth > 0 else "low" for worth in (median, own))
    if theirs != usual and is_sure_of_sign:
        return f"prefer {theirs} {step.thing} instead"
    return f"care {'more' if (own - median) * median > 0 else 'less'} for {usual} {step.thing}"
