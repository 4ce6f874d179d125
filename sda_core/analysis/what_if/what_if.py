"""`WhatIf`: a draft, and what its edits do to the shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from sda_core.analysis import edits
from sda_core.analysis.decoy import DecoyMap, decoy_map
from sda_core.analysis.edits import OPTION
from sda_core.analysis.market.intervals import Estimate, disagreement
from sda_core.analysis.what_if import sentences
from sda_core.analysis.what_if.draft import Draft
from sda_core.analysis.what_if.split import CAUSES, Side, split
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import to_batch
from sda_core.scoring.aggregator import Aggregating
from sda_core.scoring.batch import Batch

JOINED_OR_LEFT = 0
STAGES = ["before", "after", "change"]
SWEEP_POINTS, SEARCH_POINTS = 61, 401


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf(Draft):
    """Edit one set and see why its shares move.

    >>> edit = WhatIf.start(model, one_set).change("train", {"cost": 40}).remove("car")
    >>> edit.shares(), edit.parts(), edit.summary()
    """

    def __repr__(self) -> str:
        return f"<WhatIf: {self.summary()}>"

    def shares(self, model: ChoiceModel | None = None) -> pd.DataFrame:
        """By option: `before`, `after` and `change`, under this model or another.

        An absent option has a share of zero.
        """
        stages = self._own_stages if model is None else self._stages(model, self._encoded(model))
        return pd.DataFrame(stages.T, self._everyone, STAGES, copy=True)

    def bands(self) -> pd.DataFrame:
        """`shares`, with `_low` and `_high` columns for how far an ensemble's members disagree."""
        if not self.model.members:
            raise SdaError(f"{self.model.spec.title} has no members, so it gives no bands.")
        theirs = [self._stages(member, self._batches) for member in self.model.members]
        found = Estimate(self._own_stages, disagreement(theirs))
        before, after, change = (
            pd.DataFrame(found.columns(stage, number), self._everyone)
            for number, stage in enumerate(STAGES)
        )
        return pd.concat([before.clip(0, 1), after.clip(0, 1), change], axis=1)

    @property
    def can_split(self) -> bool:
        """Only an aggregator has reference points and weights to tell apart."""
        return self.model.spec.is_aggregator

    def parts(self) -> pd.DataFrame:
        """By option: the four causes of its change in share, which sum to that change."""
        return pd.DataFrame(self._split.sum(axis=2), self._everyone, list(CAUSES))

    def parts_by_dimension(self, option: str) -> pd.DataFrame:
        """One option's causes, by dimension. Dimension 0 stands for options joining or leaving."""
        if option not in self._everyone:
            self._check_present(option)
        numbers = pd.Index([*range(1, self.model.dimensions + 1), JOINED_OR_LEFT], name="dimension")
        return pd.DataFrame(self._split[self._everyone.get_loc(option)].T, numbers, list(CAUSES))

    def contributions(self) -> pd.DataFrame:
        """What each dimension adds to each option's score, after the edits."""
        terms = self.model.explain(edits.as_choices(self.model, *_flat(self.after)))
        numbers = pd.RangeIndex(1, self.model.dimensions + 1, name="dimension")
        return pd.DataFrame(terms.contribution.T, numbers, self.after.index)

    def summary(self) -> str:
        return sentences.summary(self, self.shares(), self.parts() if self.can_split else None)

    def lead_option(self) -> str:
        """The option that the summary is about."""
        return sentences.lead_option(self, self.shares())

    def broken_rules(self) -> list[str]:
        """A sentence for each of IIA and regularity that the edit breaks."""
        return list(sentences.broken_rules(self, self.shares()))

    def cautions(self) -> list[str]:
        """Where the edited set leaves the values or the set sizes that the model was trained on."""
        return list(edits.beyond_training(self.model, *_flat(self.after)))

    def view_range(self, attribute: str, close: bool = False) -> tuple[float, float]:
        """An axis that shows this set, and the training range less any long tail.

        A `close` one keeps within a standard deviation of the starting set.
        """
        known = edits.amount_named(self.model, attribute)
        low, high = edits.usual_range(known)
        before, after = (
            table[attribute].drop([self.model.roles.none], errors="ignore").dropna()
            for table in (self.before, self.after)
        )
        if close and len(before):
            low, high = max(low, before.min() - known.scale), min(high, before.max() + known.scale)
        ends = [low, high, *before, *after]
        return float(min(ends)), float(max(ends))

    def sweep(
        self,
        option: str,
        attribute: str,
        values: Sequence[float] | Floats | None = None,
        price: str | None = None,
    ) -> pd.DataFrame:
        """Every `option`'s `share` at each `value` of one option's attribute.

        Values span `view_range` by default. With a `price`, there is `revenue` per choice.
        """
        self._check_present(option)
        span = self.view_range(attribute)
        grid = np.linspace(*span, SWEEP_POINTS) if values is None else values
        one, _ = _flat(self.after)
        copies = np.arange(len(grid)).repeat(len(one))
        table = one.iloc[np.tile(np.arange(len(one)), len(grid))].reset_index(drop=True)
        table.loc[table[OPTION] == option, attribute] = np.asarray(grid, dtype=float)
        share = edits.shares(self.model, table, copies)
        result = pd.DataFrame(
            {"value": np.asarray(grid)[copies], "option": table[OPTION], "share": share}
        )
        if price is not None:
            result["revenue"] = share * edits.takings(self.model, table, price)
        return result

    def reach(self, option: str, attribute: str, share: float) -> float | None:
        """The nearest value of an attribute that gives an option this share.

        None if no value within the training range does.
        """
        if not 0 < share < 1:
            raise SdaError("A target share must lie between 0% and 100%.")
        self._check_present(option)
        known = edits.amount_named(self.model, attribute)
        now = float(self.after[attribute].fillna(known.mean)[option])

        def gaps(values: Sequence[float] | Floats) -> Floats:
            swept = self.sweep(option, attribute, values)
            return swept["share"][swept["option"] == option].to_numpy() - share

        grid = np.unique([*np.linspace(known.low, known.high, SEARCH_POINTS), *known.knots])
        sides = np.sign(gaps(grid))
        crossings = np.flatnonzero(sides[:-1] != sides[1:])
        roots = [brentq(lambda value: gaps([value])[0], grid[i], grid[i + 1]) for i in crossings]
        return min(roots, key=lambda root: abs(root - now), default=None)

    def decoy_map(self, target: str, rival: str, x: str, y: str) -> DecoyMap:
        """What one more option, placed anywhere on two attributes, does to the edited set."""
        data = edits.as_choices(self.model, *_flat(self.after))
        by_name = replace(self.model, roles=replace(data.roles, set_id=(OPTION + " set",)))
        return decoy_map(by_name, data.table, x, y, target=target, rival=rival)

    @cached_property
    def _everyone(self) -> pd.Index:
        if not len(self.after):
            raise SdaError("The set is empty. Add an option to see its share.")
        return self.before.index.append(self.after.index).unique().rename("option")

    @cached_property
    def _batches(self) -> list[tuple[Flags, Batch]]:
        return self._encoded(self.model)

    @cached_property
    def _own_stages(self) -> Floats:
        return self._stages(self.model, self._batches)

    @cached_property
    def _split(self) -> Floats:
        scorer = self.model.scorer
        if not isinstance(scorer, Aggregating):
            raise SdaError(
                f"{self.model.spec.title} is not an aggregator, so its changes cannot be split."
            )
        return split(scorer, *(Side.of(scorer, batch, present) for present, batch in self._batches))

    def _encoded(self, model: ChoiceModel) -> list[tuple[Flags, Batch]]:
        """Who is present, and the set, before and after.

        An empty set has no references or weights to move from, so it borrows the later ones.
        """
        sides = []
        for options in (self.before, self.after):
            shown = options if len(options) else self.after
            in_order = shown.loc[self._everyone[self._everyone.isin(shown.index)]]
            batch = to_batch(edits.as_choices(model, *_flat(in_order)), model.encoding)
            sides.append((self._everyone.isin(options.index), batch))
        return sides

    def _stages(self, model: ChoiceModel, sides: list[tuple[Flags, Batch]]) -> Floats:
        """[stages, options]"""
        before, after = shares = np.zeros((2, len(self._everyone)))
        for row, (present, batch) in zip(shares, sides, strict=True):
            row[present] = model.scorer.log_probability(batch).exp().numpy()[: present.sum()]
        return np.stack([before, after, after - before])


def _flat(options: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    return options.reset_index(names=OPTION), np.zeros(len(options), dtype=np.intp)
