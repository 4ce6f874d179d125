"""`fit`: from choices and a model's name to a fitted model."""

from collections.abc import Callable
from contextlib import nullcontext

import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.read import Names, declare
from sda_core.choices.stream import ChoiceStream
from sda_core.errors import DataError, SdaError, caution, collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.record import Epoch, FitRecord
from sda_core.scoring.build import build_scorer
from sda_core.scoring.scorer import Scorer
from sda_core.specs.catalog import DEFAULT_MODEL, find_spec
from sda_core.specs.options import check_dimensions, suited, with_options
from sda_core.specs.spec import Spec
from sda_core.training.anchored.fitter import fit_anchored
from sda_core.training.distributed import find_device
from sda_core.training.ensemble import fit_ensemble
from sda_core.training.exact import fit_exact
from sda_core.training.gradient import fit_by_gradient, fit_on_pairs
from sda_core.training.likelihood import fit_by_likelihood
from sda_core.training.loop import log_loss
from sda_core.training.mixed import fit_mixed
from sda_core.training.progress import progress_bar
from sda_core.training.rankers import fit_adarank, fit_single, fit_svm
from sda_core.training.stream import Stream
from sda_core.training.task import Task

FITTERS: dict[str, Callable[[Task], Scorer]] = {
    "exact": fit_exact,
    "gradient": fit_by_gradient,
    "pairwise": fit_on_pairs,
    "likelihood": fit_by_likelihood,
    "anchored": fit_anchored,
    "ensemble": fit_ensemble,
    "mixed": fit_mixed,
    "svm": fit_svm,
    "adarank": fit_adarank,
    "single": fit_single,
    "none": lambda task: build_scorer(task.spec, task.shape()),
}


STREAMING = ("exact", "gradient", "pairwise", "likelihood", "anchored")


def fit(
    data: ChoiceData | ChoiceStream,
    name: str | Spec = DEFAULT_MODEL,
    *,
    seed: int = 0,
    dimensions: int | None = None,
    less_is_better: Names | None = None,
    more_is_better: Names | None = None,
    constants: bool = False,
    by_option: Names | None = None,
    random: Names | None = None,
    nests: str | None = None,
    device: str = "auto",
    on_epoch: Callable[[Epoch], None] | None = None,
) -> ChoiceModel:
    """Fit a catalog model. It holds out its own validation sets.

    Args:
        data: Choices from `read_choices` or `stream_choices`, with a chosen column.
        name: A name from `catalog()`, or a spec from `assemble`.
        seed: On one CPU, the same seed gives the same model.
        dimensions: Fixes the number of dimensions.
        less_is_better: Features of which more is never better. Replaces the data's own list.
        more_is_better: Features of which more is never worse. Replaces the data's own list.
        constants: Give each option, by its label, a constant of its own.
        by_option: For `mnl` and `mixed_mnl`, features whose coefficient differs by option. They
            bring constants with them.
        random: For `mixed_mnl`, the features that tastes differ on. By default, all the amounts
            and the categories of up to six levels.
        nests: For `mcfadden`, the categorical feature that names each option's nest.
        device: "cpu", "cuda" or "cuda:N". By default, a GPU if torch finds one.
        on_epoch: Called after each epoch, in place of the progress bar. It may raise to stop.
    """
    spec = with_options(find_spec(name), constants, by_option, random, nests)
    source, data = (data, data.sample) if isinstance(data, ChoiceStream) else (None, data)
    check_settings(data, spec, seed, dimensions)
    if source and spec.fitter not in STREAMING:
        raise SdaError(f'"{spec.name}" needs its data in memory. Fit it to a sample instead.')
    data = declare(suited(data, spec), less_is_better, more_is_better)
    if (less_is_better or more_is_better) and not spec.obeys_directions:
        message = f'"{spec.name}" does not enforce declared directions. "{DEFAULT_MODEL}" does.'
        caution(message)
    place, encoding = find_device(device), Encoding.learn(data)
    stream = Stream(source, data.roles, encoding, seed, place) if source else None
    # Random numbers are drawn on the CPU only, and the caller's generator is left as it was.
    with (
        nullcontext(on_epoch) if on_epoch else progress_bar() as report,
        torch.random.fork_rng(devices=[]),
    ):
        torch.default_generator.manual_seed(seed)
        task = Task(data, encoding, spec, dimensions, seed, place, report, stream)
        scorer = FITTERS[spec.fitter](task).cpu().double().eval()
    choices = float(task.exact.picks.sum())
    record = FitRecord(
        len(source or data),
        seed,
        task.log_likelihood or -log_loss(scorer, task.exact) * choices,
        tuple(task.history),
        tuple(task.coefficients),
        len(task.coefficients) or task.parameters,
    )
    return ChoiceModel(scorer, task.encoding, data.roles, record)


def fit_baseline(data: ChoiceData) -> ChoiceModel:
    """The plain logit that other models are set beside, fitted without a word."""
    with collecting_cautions():
        return fit(data, "mnl", on_epoch=lambda _: None)


def check_settings(data: ChoiceData, spec: Spec, seed: int, dimensions: int | None) -> None:
    if not isinstance(data, ChoiceData):
        raise SdaError("fit needs the result of read_choices, which says what each column means.")
    if data.roles.chosen is None:
        raise DataError("A model learns from what was chosen. Name the chosen column.")
    if not 0 <= seed < 2**32:
        raise SdaError(f"The seed must be a whole number from 0 to {2**32 - 1:,}, not {seed}.")
    check_dimensions(spec, dimensions)
