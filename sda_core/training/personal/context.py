"""Which mechanisms of context earn their place.

Each is tried on top of the best model so far. It is kept if it clearly gains on held-out people,
both when tastes are normal and when people fall into classes.
"""

from dataclasses import dataclass, replace

from torch import Tensor

from sda_core.specs.spec import Spec
from sda_core.specs.structure import DOMINANCE, REFERENCE_POINTS, WEIGHTS
from sda_core.training.personal import proposals
from sda_core.training.personal.search import Search
from sda_core.training.personal.start import with_tastes
from sda_core.training.personal.trial import Trial

# In larger sets nearly every option beats some rival, or none does.
MOST_OPTIONS_FOR_DOMINANCE = 12


@dataclass(frozen=True)
class Findings:
    """
    Attributes:
        alone: Each mechanism that could be tested, fitted on top of `plain`.
        imitations: For those of them that gained only while tastes were normal, each person's gain
            among classes.
        stand_ins: Those that were not kept, though they do about as well as the first that was.
    """

    plain: Trial
    best: Trial
    alone: dict[str, Trial]
    imitations: dict[str, Tensor]
    stand_ins: tuple[str, ...] = ()


def find_context(search: Search, plain: Trial) -> Findings:
    alone = _tried(search, plain, _testable(search, plain))
    has_context = _has_context(search, plain, alone)
    if not has_context and REFERENCE_POINTS in alone:
        # A reference point for a sum of attributes may hardly show in each of them.
        alone[REFERENCE_POINTS] = _pooled(search, alone[REFERENCE_POINTS])
        has_context = search.is_better(
            alone[REFERENCE_POINTS], plain, search.solver.strong_evidence
        )
    if not has_context:
        return Findings(plain, plain, alone, {})
    clear = _clear(search, alone, plain)
    asked = {name: search.imitation(alone[name], plain) for name in clear}
    imitations = {name: gains for name, gains in asked.items() if gains is not None}
    if not (real := [name for name in clear if name not in imitations]):
        return Findings(plain, plain, alone, imitations)

    # Within a standard error of the best, the order of trial decides, so that luck does not.
    level = (name for name in real if not search.is_better(alone[real[0]], alone[name], evidence=1))
    first = min(level, key=[*alone].index)
    off = [name for name in _promising(search, alone, plain) if name != first]
    best = _with_more(search, _pooled(search, alone[first]), off)
    if best.spec.structure.tastes == "independent":
        # Tastes may have been standing in for the context.
        shared = search.fit("Testing tastes", with_tastes(best.spec, "shared"), best)
        best = best if search.is_better(best, shared, evidence=0) else shared
    left_off = [name for name in real if name not in best.spec.offers.context]
    stand_ins = tuple(name for name in left_off if not search.is_better(best, alone[name]))
    return Findings(plain, best, alone, imitations, stand_ins)


def switched_on(mechanism: str, trial: Trial, onto: Spec | None = None) -> Spec | None:
    spec = onto or trial.spec
    if mechanism == REFERENCE_POINTS:
        return replace(spec, reference="blend", curve="anchored")
    if mechanism == WEIGHTS:
        # A weight needs some level to act from. Without reference points, that is the set's mean.
        level = "mean" if spec.reference == "zero" else spec.reference
        return replace(spec, weight="focus", reference=level)
    structure = proposals.dominance(trial.scorer, trial.errors["value.slopes"])
    return replace(spec, structure=structure) if structure else None


def together(search: Search, plain: Trial, mechanisms: list[str]) -> Trial:
    spec = plain.spec
    for name in mechanisms:
        spec = switched_on(name, plain, spec) or spec
    return search.fit("Testing them together", spec, plain)


def _testable(search: Search, plain: Trial) -> list[str]:
    if not search.can_test:
        return []
    is_small = search.sample.sets.real_sizes.max() <= MOST_OPTIONS_FOR_DOMINANCE
    mechanisms = [REFERENCE_POINTS, WEIGHTS] if plain.scorer.layout.graded else []
    return [*mechanisms, DOMINANCE] if is_small else mechanisms


def _tried(search: Search, best: Trial, mechanisms: list[str]) -> dict[str, Trial]:
    specs = {name: spec for name in mechanisms if (spec := switched_on(name, best))}
    return {name: search.fit(f"Testing {name}", spec, best) for name, spec in specs.items()}


def _promising(search: Search, tried: dict[str, Trial], best: Trial) -> dict[str, Trial]:
    return {name: trial for name, trial in tried.items() if search.gain(trial, best) > 0}


def _clear(search: Search, tried: dict[str, Trial], best: Trial) -> list[str]:
    """Those that clearly gain, from the most to the least."""
    clear = [name for name, trial in tried.items() if search.is_better(trial, best)]
    return sorted(clear, key=lambda name: -search.gain(tried[name], best))


def _has_context(search: Search, plain: Trial, tried: dict[str, Trial]) -> bool:
    """Whether there is strong evidence for one of these mechanisms, or for them all together."""
    if not _clear(search, tried, plain):
        return False
    strong, tried = search.solver.strong_evidence, _promising(search, tried, plain)
    if any(search.is_better(trial, plain, strong) for trial in tried.values()):
        return True
    return len(tried) > 1 and search.is_better(together(search, plain, [*tried]), plain, strong)


def _with_more(search: Search, best: Trial, off: list[str]) -> Trial:
    tried = _tried(search, best, off)
    for winner in _clear(search, tried, best):
        if search.imitation(tried[winner], best) is None:
            rest = [name for name in _promising(search, tried, best) if name != winner]
            return _with_more(search, _pooled(search, tried[winner]), rest)
    return best


def _pooled(search: Search, best: Trial) -> Trial:
    """Without reference points or weights, adding attributes up first changes nothing."""
    if best.spec.reference != "zero":
        for structure, is_clear in proposals.pools(best.scorer, search.wider_sample).items():
            pooled = search.better_of("Pooling", best, structure, strict=not is_clear)
            if pooled is not best:
                return _pooled(search, pooled)
    return best
