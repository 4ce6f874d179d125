"""The same model fitted to other people: the measure of how far a fit can be trusted."""

from collections.abc import Callable
from functools import partial

from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.model.record import Epoch
from sda_core.training.fit import fit

REFITS = 10


def refit(
    model: ChoiceModel,
    choices: Choices,
    count: int = REFITS,
    *,
    seed: int = 0,
    dimensions: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> list[ChoiceModel]:
    """Fit the model again on `count` random halves of the people.

    Halves vary about as much as bootstrap samples do, but hold no repeated choices that a fit
    could mistake for evidence. Pass `dimensions` if the model's number was fixed.
    """
    if count < 2:
        raise SdaError("Refits show how much a fit varies, so ask for at least two.")
    data = model.read(choices)

    def report(number: int, epoch: Epoch) -> None:
        if on_progress:
            on_progress((number + epoch.done) / count)

    with collecting_cautions():
        return [
            fit(
                halves(data, seed + 1 + number)[0],
                model.spec,
                seed=seed + 1 + number,
                dimensions=dimensions,
                less_is_better=model.roles.less_is_better,
                more_is_better=model.roles.more_is_better,
                on_epoch=partial(report, number) if on_progress else None,
            )
            for number in range(count)
        ]


def halves(data: ChoiceData, seed: int) -> tuple[ChoiceData, ChoiceData]:
    """The people whom the refit with this seed saw, and those it did not."""
    return data.split(0.5, seed)
