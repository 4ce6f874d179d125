"""A classic model's parameters, labelled and in the user's units, with their errors.

With z the gradient of an option's log-probability, the information is the sum of weight * p * z z'.
Unlike the Hessian, that exists where a curve has a kink.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.autograd.functional import jacobian
from torch.func import functional_call

from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.encoding.encoding import NONE_INPUT, Encoding
from sda_core.model.clusters import clustered_covariance
from sda_core.model.record import Coefficient
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.training.task import Task
from sda_core.training.terms import by_chooser, count_clusters

MOST_PARAMETERS = 300
STEP = 1e-6
# Each parameter's label, and its value in a plain logit. Any other goes by its own name.
LABELS = {
    "curve.log_aversion": ("loss aversion", 1),
    "curve.log_curvature": ("curvature", 0),
    "curve.log_power": ("power of a gain", 1),
    "weight.log_power": ("power of the range", 0),
    "weight.power": ("power of the range", 0),
    "weight.total": ("total weight", 0),
    "weight.pull": ("pull of the best on offer", 0),
    "weight.lead": ("attention", 0),
    "reference.lean": ("lean of the reference", 0),
    "reference.log_dissimilarity": ("lambda", 1),
    "value.leanings": ("leaning", 0),
}
# A softmax over dimensions reads only their differences, so each is set against the first.
DIFFERENCES_ONLY = ("weight.lead", "value.leanings")


class Row(NamedTuple):
    term: str
    value: Tensor
    null: float = 0


def labelled_parameters(task: Task, scorer: Scorer) -> tuple[Coefficient, ...]:
    """Empty for a model with too many parameters. One that the data cannot fix has blank errors."""
    named = {name: each.detach() for name, each in scorer.named_parameters()}
    sizes = [each.numel() for each in named.values()]
    if not 0 < sum(sizes) <= MOST_PARAMETERS:
        return ()
    best = torch.cat([each.flatten() for each in named.values()])

    def by_name(theta: Tensor) -> dict[str, Tensor]:
        parts = zip(named.items(), theta.split(sizes), strict=True)
        return {name: part.view_as(each) for (name, each), part in parts}

    def log_probability(piece: Batch, theta: Tensor) -> Tensor:
        return piece.sets.log_softmax(functional_call(scorer, by_name(theta), (piece,)).score)

    information, by_pick = _information(log_probability, best, task.exact)
    if not information.isfinite().all():
        return ()

    def rows(theta: Tensor) -> list[Row]:
        return [*_rows(by_name(theta), task.encoding, scorer.shape.dimensions)]

    slopes = jacobian(lambda theta: torch.stack([row.value for row in rows(theta)]), best)
    inverse = torch.linalg.pinv(information, rtol=1e-10, hermitian=True)
    unexplained = (slopes - slopes @ inverse @ information).norm(dim=1)
    is_identified = unexplained < 1e-4 * slopes.norm(dim=1)
    classical = (slopes @ inverse @ slopes.T).diagonal().sqrt().tolist()
    clustered, clusters = [None] * len(slopes), count_clusters(task.data)
    if clusters >= 2:
        influence = by_chooser(task.data, task.exact, by_pick) @ inverse @ slopes.T
        clustered = (clustered_covariance(influence.numpy(), clusters).diagonal() ** 0.5).tolist()
    coefficients = []
    for number, row in enumerate(rows(best)):
        usual, robust = None, None
        if is_identified[number]:
            usual, robust = classical[number], clustered[number]
        coefficients.append(Coefficient(row.term, float(row.value), usual, robust, row.null))
    return tuple(coefficients)


def _information(
    log_probability: Callable[[Batch, Tensor], Tensor], best: Tensor, batch: Batch
) -> tuple[Tensor, Tensor]:
    """With each picked row's z. Central differences give it, as powers of zero defeat autograd."""
    information, by_pick = best.new_zeros(len(best), len(best)), []
    for piece in batch.pieces():
        rises = [
            log_probability(piece, best + step) - log_probability(piece, best - step)
            for step in STEP * torch.eye(len(best)).to(best)
        ]
        z = torch.column_stack(rises) / (2 * STEP)
        weights = log_probability(piece, best).exp() * piece.sets.spread(
            piece.sets.sum(piece.picks)
        )
        information += z.T @ (weights[:, None] * z)
        by_pick.append(z[piece.picks > 0])
    return information, torch.cat(by_pick)


def _rows(parameters: dict[str, Tensor], encoding: Encoding, dimensions: int) -> Iterator[Row]:
    names = [attribute.name for attribute in encoding.attributes]
    if len(names) != dimensions or "reference.log_dissimilarity" in parameters:
        kind = "nest" if "reference.log_dissimilarity" in parameters else "dimension"
        names = [f"{kind} {number + 1}" for number in range(dimensions)]
    for name, values in parameters.items():
        label, null = LABELS.get(name, (name.replace(".log_", " ").replace(".", " "), 0))
        values, columns = values.exp() if ".log_" in name else values, names
        if name in DIFFERENCES_ONLY:
            values = values[..., 1:] - values[..., :1]
            columns = [f"{each} against {names[0]}" for each in names[1:]]
        if name == "value.slopes" and values.dim() == 1:
            yield from _by_input(values, encoding)
        elif name.startswith("value.") and values.shape == (len(encoding.inputs), len(columns)):
            for column, slopes in zip(columns, values.T, strict=True):
                for row in _by_input(slopes, encoding):
                    yield Row(f"{label} of {row.term} [{column}]", row.value)
        elif values.shape == (len(columns),):
            yield from (
                Row(f"{label} [{c}]", v, null) for c, v in zip(columns, values, strict=True)
            )
        elif values.numel() == 1:
            yield Row(label, values.sum(), null)
        else:
            yield from (Row(f"{label} [{n}]", v, null) for n, v in enumerate(values.flatten(), 1))


def _by_input(slopes: Tensor, encoding: Encoding) -> Iterator[Row]:
    """Per unit of an amount, and for each level against the base."""
    for attribute in encoding.attributes:
        first, *others = map(Row, attribute.inputs, slopes[encoding.spans[attribute.name]])
        if isinstance(attribute, Amount):
            yield Row(first.term, first.value / attribute.scale)
            yield from others
        else:
            yield from (Row(level.term, level.value - first.value) for level in others)
    if encoding.has_none:
        yield Row(f"{NONE_INPUT}, against an average option", slopes[-1])
