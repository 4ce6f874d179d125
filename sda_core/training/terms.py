"""A logit's terms: their names and units, which can be estimated, and their errors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

import torch
from torch import Tensor

from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.errors import SdaError, caution
from sda_core.model.record import Coefficient
from sda_core.scoring.batch import Batch
from sda_core.scoring.design import design
from sda_core.scoring.parts import Shape
from sda_core.training import logit
from sda_core.training.task import Task
from sda_core.wording import quoted


@dataclass(frozen=True)
class Term:
    """One column of the design. `scale` is how many of the user's units make one of its own.

    A `spare` term is tried last, and left out without a word where the others determine it.
    """

    name: str
    attribute: Attribute | None = None
    scale: float = 1.0
    standing: Literal["wanted", "spare", "replaced"] = "wanted"


@dataclass(frozen=True)
class Design:
    """`batch` holds the `columns` that can be estimated, and `terms` names them."""

    batch: Batch
    terms: list[Term]
    columns: list[int]
    shape: Shape

    @classmethod
    def of(cls, task: Task) -> Self:
        terms = _terms(task)
        whole = replace(task.exact, x=design(task.exact, task.shape()))
        kept = _identifiable(whole, terms)
        batch = whole if len(kept) == len(terms) else replace(whole, x=whole.x[:, kept])
        return cls(batch, [terms[column] for column in kept], kept, task.shape())

    def columns_of(self, other: Batch) -> Batch:
        return replace(other, x=design(other, self.shape)[:, self.columns])

    def widened(self, slopes: Tensor) -> Tensor:
        """With a zero for each term that was left out."""
        return slopes.new_zeros(self.shape.terms).index_copy(0, torch.tensor(self.columns), slopes)


def coefficients(
    terms: list[Term], estimates: Tensor, information: Tensor, by_cluster: Iterable[Tensor]
) -> list[Coefficient]:
    """`by_cluster` has, in pieces, each chooser's share of the log-likelihood's gradient."""
    classical = torch.linalg.pinv(information, hermitian=True)
    clusters, clustered = 0, torch.zeros_like(estimates)
    for piece in by_cluster:
        clusters, clustered = clusters + len(piece), clustered + (piece @ classical).square().sum(0)
    clustered *= clusters / max(clusters - 1, 1)
    figures = torch.column_stack([estimates, classical.diagonal().sqrt(), clustered.sqrt()])
    return [
        Coefficient(term.name, *(row / term.scale).tolist())
        for term, row in zip(terms, figures, strict=True)
    ]


def _terms(task: Task) -> list[Term]:
    encoding, varied, item = task.encoding, task.spec.by_option, task.data.roles.item
    if unused := [trait.name for trait in encoding.context if trait.name not in varied]:
        caution(
            f"{quoted(unused, 12)}: the same for every option of a set, so a logit can use them"
            " only with a coefficient for each option. They are left out."
        )
    terms = [
        replace(term, standing="replaced") if attribute.name in varied else term
        for attribute in encoding.attributes
        for term in _own_terms(attribute)
    ] + [Term(NONE_INPUT)] * encoding.has_none
    if varied and item not in encoding.spans:
        raise SdaError(f'"{item}" never differs within a set, so nothing can differ by option.')
    for attribute in map(encoding.attribute, varied):
        for term in _own_terms(attribute):
            for option in _own_terms(encoding.attribute(item)):
                is_base = attribute in encoding.context and option.standing == "spare"
                name = f"{term.name} [{option.name.removeprefix(f'{item} = ')}]"
                terms.append(
                    replace(term, name=name, standing="spare" if is_base else term.standing)
                )
    return terms


def _own_terms(attribute: Attribute) -> list[Term]:
    """A category's commonest level is the base that the others are read against."""
    first, *others = (Term(name, attribute) for name in attribute.inputs)
    if isinstance(attribute, Amount):
        return [replace(first, scale=attribute.scale), *others]
    return [replace(first, standing="spare"), *others]


def _identifiable(batch: Batch, terms: list[Term]) -> list[int]:
    """The terms that, within sets, are no combination of earlier ones."""
    wanted, spare = (
        [column for column, term in enumerate(terms) if term.standing == standing]
        for standing in ("wanted", "spare")
    )
    unexplained = logit.derivatives([batch], batch.x.new_zeros(len(terms))).information
    negligible = 1e-10 * unexplained.diagonal() + 1e-20 * batch.picks.sum()
    kept = []
    for column in [*wanted, *spare]:
        if (variance := unexplained[column, column]) > negligible[column]:
            kept.append(column)
            unexplained = unexplained - unexplained[column].outer(unexplained[column]) / variance
    if redundant := [terms[column].name for column in wanted if column not in kept]:
        caution(f"{quoted(redundant)}: determined by other features within each set, so left out.")
    return sorted(kept)
