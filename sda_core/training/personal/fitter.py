"""The fitter for `sda_personal`. Each mechanism must earn its place on held-out people.

1. Fit curves, effects of the chooser and tastes, with no context. That is the rival to beat.
2. Try reference points, weights and dominance, and switch on the one that clearly gains most.
3. Pool attributes, for as long as that clearly gains.
4. Go back to 2 with the mechanisms that are still off.
5. Impose any declared directions. Earlier, context could have won by getting round them.
"""

from dataclasses import replace
from typing import Literal

from sda_core.errors import caution
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import EmpiricalBayes
from sda_core.specs.spec import Spec
from sda_core.specs.structure import DOMINANCE, REFERENCE_POINTS, WEIGHTS
from sda_core.training.personal import proposals
from sda_core.training.personal.search import Search
from sda_core.training.personal.start import first_structure, with_directions
from sda_core.training.personal.trial import Trial
from sda_core.training.task import Estimates, Fitted, Task

# With fewer choices for each person, how tastes go together cannot be told.
CHOICES_FOR_A_PANEL = 3
# Tastes from single choices need this many people for each parameter.
PEOPLE_PER_PARAMETER = 5
# In larger sets nearly every option beats some rival, or none does.
MOST_OPTIONS_FOR_DOMINANCE = 12


def fit_personal(task: Task, solver: EmpiricalBayes) -> Fitted:
    if task.data.people == 1 and len(task.data) > 1:
        caution("All the choices are one person's, so the model describes that person alone.")
    search = Search(task, solver)
    best = _without_context(search)
    tested = _testable(search, best)
    best = _with_context(search, best, tested)
    if (declared := with_directions(task, best.spec.structure)) != best.spec.structure:
        best = search.fit("Imposing directions", replace(best.spec, structure=declared), best)
    validated = search.validated(best)
    if not search.sampled.all():
        best = search.fit("Fitting everyone", best.spec, best, search.everyone)
    scorer, optimum = best.scorer, best.optimum
    scorer.spec = replace(best.spec, structure=replace(best.spec.structure, tested=tested))
    determined = (1 - optimum.covariance.diagonal() / optimum.variance).sum()
    return Fitted(
        scorer,
        bool(optimum.converged),
        float(optimum.log_likelihood),
        max(1, round(float(determined))),
        Estimates((), best.priors.among_all(optimum.covariance), task.data.people),
        validated,
    )


def _without_context(search: Search) -> Trial:
    structure, slopes = first_structure(search.task, search.sample)
    spec = replace(
        search.task.spec, structure=structure, reference="zero", curve="identity", weight="one"
    )
    if search.answers.double().mean() >= CHOICES_FOR_A_PANEL:
        best = search.fit("Learning tastes", _with_tastes(spec, "correlated"), slopes)
    else:
        best = search.fit("Learning values", spec, slopes)
    if search.can_test and (turning := proposals.turns(best.scorer, search.sample)):
        best = search.better_of("Testing curves that turn", best, turning, strict=True)
    enough_people = len(search.answers) >= PEOPLE_PER_PARAMETER * len(best.optimum.theta)
    if best.scorer.tastes is None and enough_people:
        varied = search.fit("Learning tastes", _with_tastes(best.spec, "independent"), best)
        # Kept on less evidence, since context must not be credited with what tastes can explain.
        return varied if search.is_better(varied, best, evidence=0) else best
    return best


def _testable(search: Search, plain: Trial) -> tuple[str, ...]:
    if not search.can_test:
        return ()
    mechanisms = [REFERENCE_POINTS, WEIGHTS] if plain.scorer.layout.graded else []
    is_small = search.sample.sets.real_sizes.max() <= MOST_OPTIONS_FOR_DOMINANCE
    if is_small and _switched_on(DOMINANCE, plain):
        mechanisms.append(DOMINANCE)
    return tuple(mechanisms)


def _with_context(search: Search, plain: Trial, off: tuple[str, ...]) -> Trial:
    """Switch on whichever mechanism gains most, for as long as one clearly gains."""
    best = plain
    while off:
        specs = {name: spec for name in off if (spec := _switched_on(name, best))}
        tried = {name: search.fit(f"Testing {name}", spec, best) for name, spec in specs.items()}
        gains = {name: search.gain(trial, best)[0] for name, trial in tried.items()}
        clear = [name for name in tried if search.is_better(tried[name], best)]
        promising = {name: trial for name, trial in tried.items() if gains[name] > 0}
        if not clear or (best is plain and not _has_context(search, plain, promising)):
            break
        winner = max(clear, key=gains.__getitem__)
        best = _pooled(search, tried[winner])
        off = tuple(name for name in promising if name != winner)
    if best is not plain and best.spec.structure.tastes == "independent":
        # Tastes may have been standing in for the context.
        shared = search.fit("Testing tastes", _with_tastes(best.spec, "shared"), best)
        return best if search.is_better(best, shared, evidence=0) else shared
    return best


def _has_context(search: Search, plain: Trial, tried: dict[str, Trial]) -> bool:
    """Whether there is strong evidence for one of these mechanisms, or for them all together."""
    strong = search.solver.strong_evidence
    if any(search.is_better(trial, plain, strong) for trial in tried.values()):
        return True
    if len(tried) < 2:
        return False
    together = plain.spec
    for name in tried:
        together = _switched_on(name, plain, together) or together
    return search.is_better(search.fit("Testing them together", together, plain), plain, strong)


def _switched_on(mechanism: str, trial: Trial, onto: Spec | None = None) -> Spec | None:
    spec = onto or trial.spec
    if mechanism == REFERENCE_POINTS:
        return replace(spec, reference="blend", curve="anchored")
    if mechanism == WEIGHTS:
        # A weight needs some level to act from. Without reference points, that is the set's mean.
        level = "mean" if spec.reference == "zero" else spec.reference
        return replace(spec, weight="focus", reference=level)
    structure = proposals.dominance(trial.scorer, trial.errors["value.slopes"])
    return replace(spec, structure=structure) if structure else None


def _pooled(search: Search, best: Trial) -> Trial:
    """Without reference points or weights, adding attributes up first changes nothing."""
    if best.spec.reference != "zero":
        for structure, is_clear in proposals.pools(best.scorer, search.wider_sample).items():
            pooled = search.better_of("Pooling", best, structure, strict=not is_clear)
            if pooled is not best:
                return _pooled(search, pooled)
    return best


def _with_tastes(spec: Spec, tastes: Literal["shared", "independent", "correlated"]) -> Spec:
    return replace(spec, structure=replace(spec.structure, tastes=tastes))


PERSONAL = Fitter(
    "personal",
    fit_personal,
    EmpiricalBayes(),
    obeys_directions=True,
    needs_one_pick=True,
    groups=True,
    allows_for_labels=True,
    seconds=(20, 40),
)
