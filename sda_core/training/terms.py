"""A logit's terms: their names and units, which can be estimated, and their errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import torch
from torch import Tensor

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute, Category
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.errors import SdaError, caution
from sda_core.model.clusters import clustered_covariance
from sda_core.model.record import Coefficient
from sda_core.scoring.batch import Batch
from sda_core.scoring.design import design, origin_of
from sda_core.scoring.parts import Shape
from sda_core.training import logit
from sda_core.training.task import Estimates, Task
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


NONE_TERM = Term(NONE_INPUT)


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

    @property
    def origin(self) -> Tensor:
        """What centring took off each column."""
        return origin_of(self.shape)[self.columns]

    def widened(self, slopes: Tensor) -> Tensor:
        """With a zero for each term that was left out."""
        return slopes.new_zeros(self.shape.terms).index_copy(0, torch.tensor(self.columns), slopes)


def estimates(
    design: Design,
    others: list[Term],
    values: Tensor,
    information: Tensor,
    by_cluster: Sequence[Tensor],
    clusters: float,
) -> Estimates:
    """The design's coefficients and then the `others`, with classical and clustered errors.

    `by_cluster` gives each chooser's share of the gradient, in pieces. With only one chooser, the
    classical covariance is all that there is.
    """
    classical = torch.linalg.pinv(information, hermitian=True)
    if clusters >= 2:
        influence = torch.cat([*by_cluster]) @ classical
        covariance = torch.from_numpy(clustered_covariance(influence.numpy(), clusters))
    else:
        covariance = classical
        caution(
            "All the choices are one person's, so there are no clustered errors or p-values."
            " Standard errors and intervals describe that person alone."
        )
    terms = design.terms + others
    to_printed = _in_users_units(terms, design.origin)
    classical_errors, clustered_errors = (
        (to_printed @ each @ to_printed.T).diagonal().clamp(min=0).sqrt().tolist()
        for each in (classical, covariance)
    )
    rows = zip(
        terms, to_printed.mv(values).tolist(), classical_errors, clustered_errors, strict=True
    )
    coefficients = tuple(
        Coefficient(term.name, estimate, error, clustered if clusters >= 2 else None)
        for term, estimate, error, clustered in rows
    )
    return Estimates(coefficients, covariance, clusters)


def _in_users_units(terms: list[Term], origin: Tensor) -> Tensor:
    """The matrix that undoes the scaling and the centring of the inputs.

    Centring takes the same utility off every real option, so it only shows in "none of these".
    """
    matrix = origin.new_tensor([1 / term.scale for term in terms]).diag()
    if NONE_TERM in terms:
        matrix[terms.index(NONE_TERM), : len(origin)] += origin
    return matrix


def by_chooser(data: ChoiceData, batch: Batch, by_pick: Tensor) -> Tensor:
    """A matrix with the same S' S as the choosers' shares of the gradient, and at most square.

    `by_pick` is the gradient of each picked row's log-probability.
    """
    picked = batch.picks > 0
    times = batch.picks[picked, None]
    if data.roles.person is None:
        # A frequency of 2 is two independent choices. A survey weight makes one choice larger.
        sizes = batch.sets.spread(torch.from_numpy(data.survey_weights).to(times))[picked, None]
        shares = (times * sizes).sqrt() * by_pick
    else:
        person = batch.sets.spread(batch.person)[picked]
        shares = by_pick.new_zeros(data.people, by_pick.shape[1]).index_add(
            0, person, times * by_pick
        )
    factor: Tensor = torch.linalg.qr(shares, mode="r").R
    return factor


def check_directions(task: Task, terms: list[Term], slopes: Tensor) -> None:
    """A logit's slopes are not constrained, so that their errors hold."""
    for term, slope in zip(terms, slopes, strict=True):
        name = term.attribute.name if term.attribute else ""
        is_a_slope = not term.name.startswith(f"{name} is missing")
        if is_a_slope and task.settings.direction(name) * slope < 0:
            caution(f'The coefficient of "{term.name}" runs against its declared direction.')


def count_clusters(data: ChoiceData) -> float:
    """Without a person column, a set of frequency 2 is the choices of two people."""
    return data.people if data.roles.person else max(float(data.frequencies.sum()), len(data))


def placed(covariance: Tensor, columns: list[int], size: int) -> Tensor:
    """[size, size], with zeros for the parameters that were not estimated."""
    whole, at = covariance.new_zeros(size, size), torch.tensor(columns)
    whole[at[:, None], at] = covariance
    return whole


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
    ]
    if encoding.has_none:
        terms.append(NONE_TERM)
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
    """The terms that, within sets, are no combination of earlier ones.

    This is Gaussian elimination on the information matrix, which skips each pivot near zero. Finer
    categories go first: a price that each tier fixes has no effect of its own to estimate.
    """
    wanted = [column for column, term in enumerate(terms) if term.standing == "wanted"]
    wanted.sort(key=lambda column: -_levels(terms[column]))
    spare = [column for column, term in enumerate(terms) if term.standing == "spare"]
    unexplained = logit.derivatives([batch], batch.x.new_zeros(len(terms))).information
    negligible = 1e-10 * unexplained.diagonal() + 1e-20 * batch.picks.sum()
    kept = []
    for column in [*wanted, *spare]:
        if (variance := unexplained[column, column]) > negligible[column]:
            kept.append(column)
            unexplained = unexplained - unexplained[column].outer(unexplained[column]) / variance
    if redundant := [terms[column].name for column in wanted if column not in kept]:
        caution(
            f"{quoted(redundant)} cannot be estimated: determined by other attributes within each"
            " set, so left out. The coefficients of those attributes take in its effect."
        )
    return sorted(kept)


def _levels(term: Term) -> int:
    return len(term.attribute.levels) if isinstance(term.attribute, Category) else 0
