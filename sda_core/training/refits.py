"""The same model fitted to other people: the measure of how far a fit can be trusted."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.model.record import Epoch
from sda_core.specs.options import with_options
from sda_core.specs.solvers import FitSettings
from sda_core.specs.spec import Spec
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.fit import fit_with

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
    could mistake for evidence. Each refit has the model's own settings, apart from the seed and
    any `dimensions` that are given.
    """
    if count < 2:
        raise SdaError("Refits show how much a fit varies, so ask for at least two.")
    settings = replace(
        model.settings, seed=seed, dimensions=dimensions or model.settings.dimensions
    )
    return refit_with(model.read(choices), model.spec, settings, count, on_progress)


def refit_with(
    data: ChoiceData,
    spec: Spec,
    settings: FitSettings,
    count: int = REFITS,
    on_progress: Callable[[float], None] | None = None,
    checkpoints: Checkpoints | None = None,
) -> list[ChoiceModel]:
    def report(number: int, epoch: Epoch) -> None:
        if on_progress:
            on_progress((number + epoch.done) / count)

    refits = []
    for number in range(count):
        own = replace(settings, seed=settings.seed + 1 + number)
        on_epoch = partial(report, number) if on_progress else None
        # The data's warnings were given by the first fit. Each refit's record keeps its own.
        with collecting_cautions():
            half, _ = halves(data, own.seed)
            refits.append(fit_with(half, spec, own, "cpu", on_epoch, checkpoints, assessed=False))
    return refits


def refit_with_context(
    model: ChoiceModel,
    choices: Choices,
    mechanisms: Iterable[str],
    on_epoch: Callable[[Epoch], None] | None = None,
) -> ChoiceModel:
    """The same fit, to all of the same choices, with these mechanisms on as well."""
    context = dict(model.spec.switches) | dict.fromkeys(mechanisms, True)
    spec = with_options(model.spec, context=context)
    with collecting_cautions():
        again = fit_with(model.read(choices), spec, model.settings, "cpu", on_epoch, assessed=False)
    is_alike = again.spec.structure.dimensions == model.spec.structure.dimensions
    return again.with_names(model.names) if is_alike else again


def halves(data: ChoiceData, seed: int) -> tuple[ChoiceData, ChoiceData]:
    """The people whom the refit with this seed saw, and those it did not."""
    return data.split(0.5, seed)
