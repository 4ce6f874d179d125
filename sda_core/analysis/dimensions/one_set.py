"""One set as the model sees it: every option on every dimension."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards.findings import Findings
from sda_core.analysis.dimensions.cards.references import in_one_set
from sda_core.analysis.dimensions.cards.units import cell_text, unit_of
from sda_core.analysis.inference.figure import Interval
from sda_core.choices.menus import Menus
from sda_core.model.choice_model import ChoiceModel


@dataclass(frozen=True, eq=False, repr=False)
class OneSet:
    """Tables have a column for each option, and a row for each dimension, by its name.

    Attributes:
        options: What each option has, as text in the user's units.
        added: What that adds to its log-odds, against the mean of the real options.
        others: The same for the terms that belong to no dimension. With `added` they sum to the
            scores whose softmax is `shares`.
        references: The reference points for which there is evidence, and `references_said` as text.
        added_at_reference: Where those lie on the scale of `added`.
        weights: Each dimension's weight against its mean over all the sets. Empty if none varies.
    """

    sentence: str
    options: pd.DataFrame
    added: pd.DataFrame
    others: pd.DataFrame
    shares: pd.Series
    references: dict[str, Interval]
    references_said: dict[str, str]
    added_at_reference: dict[str, float]
    weights: dict[str, float]

    def __repr__(self) -> str:
        return f"{self.sentence}\n{self.options.to_string()}"

    def table(self) -> pd.DataFrame:
        """By `term` and `option`: what it `has`, what that `adds`, the `reference` and `weight`."""
        rows = []
        for added, is_dimension in ((self.added, True), (self.others, False)):
            for term, adds in added.iterrows():
                has = self.options.loc[[term]].iloc[0] if is_dimension else [""] * len(adds)
                reference = self.references.get(str(term)) if is_dimension else None
                weight = self.weights.get(str(term), np.nan) if is_dimension else np.nan
                rest = (*(reference or [np.nan] * 3), weight)
                rows += [(term, *own, *rest) for own in zip(adds.index, has, adds, strict=True)]
        references = ["reference", "reference_low", "reference_high"]
        return pd.DataFrame(rows, columns=["term", "option", "has", "adds", *references, "weight"])


def one_set(findings: Findings, sets: SetBrowser, set_id: object) -> OneSet:
    model, found, names = sets.model, sets.find(set_id), sets.dimension_names
    attributes, references = findings.attributes, findings.references
    terms, menus = model.explain(found), edits.editable(model, found)
    options, real = menus.option.tolist(), ~menus.is_none
    others = np.empty((len(options), 0)) if terms.others is None else terms.others
    means = terms.contribution[real].mean(axis=0)
    added = pd.DataFrame((terms.contribution - means).T, names.tolist(), options)
    rest = pd.DataFrame((others - others[real].mean(axis=0)).T, list(terms.other_terms), options)
    if not real.all():
        # "None of these" has no place on a dimension, so all of its score goes in its own row.
        its_term = rest[rest.index == "none of these"].sum()
        rest.loc["none of these"] = its_term + added.sum().where(~real, 0)
        added.loc[:, ~real] = np.nan

    rulers = {names[number]: own.ruler for number, own in references.items() if own.ruler}
    points = {name: in_one_set(findings.typical, ruler, menus) for name, ruler in rulers.items()}
    usual = sets.sampled.weight[sets.sampled.data.first_rows]
    ratios = terms.weight[0] / np.average(usual, axis=0, weights=sets.sampled.data.weights)
    return OneSet(
        sentence=sets.describe(set_id),
        options=pd.DataFrame(
            [_texts(model, menus, attributes[own]) for own in names.index], added.index, options
        ),
        added=added,
        others=rest,
        shares=pd.Series(terms.probability, options),
        references=points,
        references_said={
            name: unit_of(model, rulers[name].column).figure(own) for name, own in points.items()
        },
        added_at_reference={names[number]: -means[number - 1] for number in references},
        weights=dict(zip(names, ratios, strict=True)) if np.ptp(usual, axis=0).any() else {},
    )


def _texts(model: ChoiceModel, menus: Menus, attributes: list[str]) -> list[str]:
    """By option: its cells on one dimension. Those of a pool are named."""
    by_attribute = []
    for name in dict.fromkeys(edits.own_column(model, own) for own in attributes):
        cells = menus.table[name] if name in menus.table else model.encoding.values(menus, name)
        prefix = f"{name} " if len(attributes) > 1 else ""
        by_attribute.append([prefix + cell_text(model, name, own) for own in cells])
    texts = (", ".join(own) for own in zip(*by_attribute, strict=True))
    return ["" if is_none else text for text, is_none in zip(texts, menus.is_none, strict=True)]
