"""What context is worth: the best line-up with the model's context effects, and without them.

Without them, every product is judged against today's shelf whatever stands beside it: reference
points and weights stay where that shelf puts them, and dominance has no effect.
"""

from dataclasses import dataclass

import pandas as pd

from sda_core.analysis.shelf import changes, gains
from sda_core.analysis.shelf.gains import Gain
from sda_core.analysis.shelf.search import Method, Progress, Ranking, search
from sda_core.analysis.shelf.simulator import Simulator
from sda_core.analysis.shelf.space import Space
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.line_ups import has_context
from sda_core.wording import interval, joined, percent

# A smaller change in a share or an objective is rounding.
NOTHING = 1e-9


@dataclass(frozen=True)
class Decoy:
    """A product that pays only by making another look better.

    Attributes:
        helps: The product of the user's own that gains most from it.
        without, beside: That product's share, without the decoy and beside it.
        gain: What the decoy adds to the objective, with the rest of the line-up held still.
    """

    name: str
    helps: str
    without: float
    beside: float
    gain: Gain


@dataclass(frozen=True, eq=False)
class ContextWorth:
    """
    Attributes:
        products: The best line-up without context effects.
        worth: How much more the best line-up makes than that one, both with the model as it is.
    """

    products: pd.DataFrame
    worth: Gain
    decoys: tuple[Decoy, ...]
    sentences: tuple[str, ...]

    def summary(self) -> str:
        return " ".join(self.sentences)

    def __repr__(self) -> str:
        return self.summary()


def context_worth(
    space: Space, ranking: Ranking, method: Method, seed: int, on_progress: Progress
) -> ContextWorth:
    shelf, best = space.shelf, space.products(ranking.versions[0])
    model, nothing = shelf.model, Gain(0.0, 0.0, 0.0, 0.0)
    if not has_context(model.scorer):
        return ContextWorth(best, nothing, (), (_no_context(model),))
    plain = space.products(search(space, method, seed, on_progress, shelf.products).versions[0])
    decoys, (_, style, unit) = _decoys(space, best), gains.styles(space.brief.maximise, ranking)
    if steps := changes.changes(model, best, plain):
        values = gains.objective(space, [best, plain])
        luck = gains.optimism(space, ranking, plain)
        worth = gains.gain_from(space, values[0] - values[1] - luck)
        per = "" if unit else " per chooser"
        sentences = [
            f"Allowing for context is worth {style(worth.value)}{unit}"
            f"{interval(worth.low, worth.high, style)} in {space.brief.maximise}{per}.",
            f"A search that ignored it would instead {'; '.join(steps)}.",
        ]
    else:
        worth, sentences = nothing, ["The same line-up is best with and without context effects."]
    for decoy in decoys:
        gain = decoy.gain
        sentences.append(
            f"{decoy.name} earns its place only by making {decoy.helps} look better, whose share"
            f" goes from {percent(decoy.without)} to {percent(decoy.beside)} beside it. That"
            f" adds {style(gain.value)}{unit}{interval(gain.low, gain.high, style)}."
        )
    if not decoys:
        sentences.append("No product is there only to make another look better.")
    if not model.offers.tests_context:
        sentences.append(
            "This model does not test its context effects, and can mistake people who differ for"
            " them. Personal SDA does test them."
        )
    return ContextWorth(plain, worth, decoys, tuple(sentences))


def _decoys(space: Space, best: pd.DataFrame) -> tuple[Decoy, ...]:
    """Own products whose removal costs something with context, and nothing without it."""
    shelf, own = space.shelf, [name for name in space.own if name in best.index]
    if len(own) < 2:
        return ()
    tables = [best, *(best.drop(name) for name in own)]
    priced = space.priced(tables)
    shares = shelf.simulator.shares(priced.line_ups)
    plain = Simulator(shelf.model, shelf.choosers, fixed=shelf.products).shares(priced.line_ups)
    values, plain_values, found = priced.values(shares), priced.values(plain), []
    for number, name in enumerate(own, 1):
        if values[0] - values[number] > NOTHING >= plain_values[0] - plain_values[number]:
            lifted = (shares[0] - shares[number]) - (plain[0] - plain[number])
            place = max(
                (space.own.index(other) for other in own if other != name), key=lambda n: lifted[n]
            )
            both = gains.objective(space, [best, tables[number]])
            gain = gains.gain_from(space, both[0] - both[1])
            if lifted[place] > NOTHING:
                without, beside = float(shares[number, place]), float(shares[0, place])
                found.append(Decoy(name, space.own[place], without, beside, gain))
    return tuple(found)


def _no_context(model: ChoiceModel) -> str:
    tested = model.spec.structure.tested
    if model.offers.tests_context and tested:
        return (
            f"The model found no clear evidence of {joined(tested, 'or')}, so a decoy has no"
            " support in this data."
        )
    if model.offers.tests_context:
        return "This data could not test for context effects, so a decoy has no support in it."
    return (
        "This model has no context effects, so it gives a decoy no support, and cannot tell whether"
        " the data would. Personal SDA tests for them."
    )
