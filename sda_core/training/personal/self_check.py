"""Newton's method can settle on a poor peak. Two things give that away, with no truth at hand."""

import torch
from torch import Tensor

from sda_core.choices.encoding.attributes import MOST_LEVELS, Category
from sda_core.choices.values import cells
from sda_core.choices.values.placeholders import are_roles
from sda_core.scoring.personal.scorer import Personal
from sda_core.training import logit
from sda_core.training.personal.search import Search
from sda_core.training.personal.start import RIDGE
from sda_core.training.personal.trial import Trial
from sda_core.wording import whole_percent

# A share is missed by more than this much, and by so many standard errors.
GAP, ERRORS = 0.05, 4.0
# Priors may cost this much log-loss.
SLACK = 0.01


def fault_of(search: Search, trial: Trial) -> str:
    """What shows that a fit to the sample is not its model's best. Empty if nothing does."""
    batch = search.sample
    plain = logit.newton(lambda: [batch], batch.x.new_zeros(batch.x.shape[1]), RIDGE)
    floor = plain.log_likelihood - SLACK * search.choices.sum()
    # With declared directions it contains only some logits.
    if trial.optimum.log_likelihood < floor and not any(trial.spec.structure.directions):
        return "fits worse than the plain logit that it contains"
    # A few draws of tastes are enough to clear a fit, though not to blame it.
    scorer = trial.scorer
    return _missed_share(search, scorer.with_fewer_draws()) and _missed_share(search, scorer)


def _missed_share(search: Search, scorer: Personal) -> str:
    batch = search.sample
    fitted = torch.cat([scorer.log_probability(piece).exp() for piece in batch.pieces()])
    expected = fitted * batch.sets.spread(batch.sets.sum(batch.picks))
    person, choices = batch.sets.spread(batch.person), search.choices.sum()
    for name, is_kind in _kinds(search).items():
        by_person = person.bincount((expected - batch.picks) * is_kind)
        gap, error = by_person.sum(), (by_person - by_person.mean()).norm()
        if gap.abs() > max(GAP * choices, ERRORS * error):
            given, taken = (float(each @ is_kind / choices) for each in (expected, batch.picks))
            return (
                f'gives "{name}" {whole_percent(given)} of the choices that it was trained on,'
                f" where people gave it {whole_percent(taken)}"
            )
    return ""


def _kinds(search: Search) -> dict[str, Tensor]:
    """Marks on the sample's rows: each level of a category, and each label if there are few."""
    data, encoding, x = search.task.data, search.task.encoding, search.sample.x
    kinds = {
        name: (x[:, column] > 0).double()
        for attribute in encoding.attributes
        if isinstance(attribute, Category)
        for column, name in enumerate(attribute.inputs, encoding.spans[attribute.name].start)
    }
    codes, labels = cells.levels(data.table[data.roles.item].iloc[data.order])
    # A target's or a decoy's share is a fact about context, which must earn its place.
    if len(labels) <= MOST_LEVELS and not are_roles(labels):
        sampled = torch.from_numpy(codes)[search.everyone.sets.spread(search.sampled)]
        kinds |= {each: (sampled == n).double() for n, each in enumerate(labels)}
    return kinds
