"""`Person`: one person's tastes, beside their choices."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.people import sentences
from sda_core.analysis.people.steps import Step
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel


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
        return sentences.of_person(self.name, len(self.data), self._about)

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

    @property
    def _about(self) -> str:
        data, learned = self.data, self.learned
        if learned is None:
            chances = data.per_set(data.picks * self._shares(self.model))
            return sentences.of_picks(float(chances.mean()), float(np.mean(1 / data.sizes)))
        # A taste is unusual if its whole interval lies to one side of the median.
        table = self.tastes().reset_index()
        low, high, median = table["worth_low"], table["worth_high"], table["median"]
        is_unusual = learned.spread["differ"].to_numpy() & ~median.between(low, high)
        evidence = (table["worth"] - median).abs() / (high - low)
        clearest = evidence[is_unusual].sort_values(ascending=False).index
        steps = [learned.steps[number] for number in clearest]
        return sentences.of_tastes(steps, table.loc[clearest], learned.guessing)
