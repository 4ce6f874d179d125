"""Which mechanisms of context earn their place.

They are first fitted all together, so that none stands in for another. If that clearly gains on
held-out people, they are taken away one at a time, until each that is left is clearly needed: both
when tastes are normal and when people fall into classes.
"""

from dataclasses import dataclass, field, replace

from torch import Tensor

from sda_core.specs.spec import Spec
from sda_core.specs.structure import DOMINANCE, REFERENCE_POINTS, WEIGHTS, Structure
from sda_core.training.personal import proposals
from sda_core.training.personal.search import Search
from sda_core.training.personal.start import with_tastes
from sda_core.training.personal.trial import Trial

# In larger sets nearly every option beats some rival, or none does.
MOST_OPTIONS_FOR_DOMINANCE = 12
Mechanisms = tuple[str, ...]


@dataclass
class Findings:
    """
    Attributes:
        tested: The mechanisms that the data allows a test of, from the most preferred.
        trials: By the mechanisms that are on, in that order.
        imitations: For those that gained only while tastes were normal, each person's gain among
            classes.
        stand_ins: Those that were not kept, though alone they do about as well as what was.
    """

    tested: Mechanisms
    trials: dict[Mechanisms, Trial]
    best: Trial
    kept: Mechanisms = ()
    imitations: dict[str, Tensor] = field(default_factory=dict)
    stand_ins: Mechanisms = ()

    @property
    def plain(self) -> Trial:
        return self.trials[()]

    @property
    def every(self) -> Trial:
        return self.trials[self.tested]

    def trial(self, search: Search, on: Mechanisms) -> Trial:
        """Fitted when first asked for, from the nearest trial that has these and more."""
        if on not in self.trials:
            larger = self.trials[min((m for m in self.trials if {*on} < {*m}), key=len)]
            spec = _with_only(on, larger.spec, larger.spec.structure)
            self.trials[on] = search.test(f"Testing {' and '.join(on)}", spec, larger)
        return self.trials[on]


def find_context(search: Search, plain: Trial) -> Findings:
    tested, structure = _testable(search, plain)
    found = Findings(tested, {(): plain}, plain)
    if not tested:
        return found
    every = search.test("Testing context", _with_only(tested, plain.spec, structure), plain)
    # A reference point for a sum of attributes may hardly show in each of them.
    found.trials[tested] = pooled = _pooled(search, every)
    if search.is_better(pooled, plain):
        found.trials[()] = found.best = _second_start(search, plain, every)
        found.kept = _needed(search, found, tested)
    if not found.kept:
        found.trials[tested] = every
        return found

    best = found.trials[found.kept]
    if len(found.kept) == 1:
        alone = {name: found.trial(search, (name,)) for name in tested if name not in found.kept}
        found.stand_ins = tuple(
            name
            for name, trial in alone.items()
            if search.is_better(trial, found.plain) and not search.is_better(best, trial)
        )
    if best.spec.structure.tastes == "independent":
        # Tastes may have been standing in for the context.
        shared = search.test("Testing tastes", with_tastes(best.spec, "shared"), best)
        best = best if search.is_better(best, shared, evidence=0) else shared
    found.best = best
    return found


def _testable(search: Search, plain: Trial) -> tuple[Mechanisms, Structure]:
    """With the structure that says what it is to dominate, if that can be tested."""
    structure = plain.spec.structure
    if not search.can_test:
        return (), structure
    mechanisms = (REFERENCE_POINTS, WEIGHTS) if plain.scorer.layout.graded else ()
    is_small = search.sample.sets.real_sizes.max() <= MOST_OPTIONS_FOR_DOMINANCE
    if is_small and (ranked := proposals.dominance(plain.scorer, plain.errors["value.slopes"])):
        return (*mechanisms, DOMINANCE), ranked
    return mechanisms, structure


def _with_only(on: Mechanisms, spec: Spec, structure: Structure) -> Spec:
    # A weight needs some level to act from. Without reference points, that is the set's mean.
    level = "mean" if WEIGHTS in on else "zero"
    return replace(
        spec,
        reference="blend" if REFERENCE_POINTS in on else level,
        curve="anchored" if REFERENCE_POINTS in on else "identity",
        weight="focus" if WEIGHTS in on else "one",
        structure=structure if DOMINANCE in on else replace(structure, dominance=()),
    )


def _second_start(search: Search, plain: Trial, every: Trial) -> Trial:
    """So that context is not credited with the further steps that its fit has taken."""
    again = search.test("Checking the model without context", plain.spec, every)
    return search.better_of(plain, again)


def _needed(search: Search, found: Findings, on: Mechanisms) -> Mechanisms:
    """Those of these mechanisms that cannot be done without."""
    if not on:
        return on
    whole, rest = found.trials[on], {name: tuple(m for m in on if m != name) for name in on}
    # A fit that has stuck below the plain one must not make a mechanism look needed.
    without = {name: search.better_of(found.trial(search, rest[name]), found.plain) for name in on}
    if idle := [name for name in on if not search.is_better(whole, without[name])]:
        # Within a standard error, the least preferred goes, so that luck does not decide.
        best = max((without[name] for name in idle), key=lambda each: search.gain(each, whole))
        level = [name for name in idle if not search.is_better(best, without[name], evidence=1)]
        return _needed(search, found, rest[level[-1]])
    strong = search.solver.strong_evidence
    if not any(search.is_better(each, found.plain, strong) for each in (whole, found.every)):
        return ()
    for name in reversed(on):
        if (gains := search.imitation(whole, without[name])) is not None:
            found.imitations[name] = gains
            return _needed(search, found, rest[name])
    return on


def _pooled(search: Search, best: Trial) -> Trial:
    """Without reference points or weights, adding attributes up first changes nothing."""
    if best.spec.reference != "zero":
        for structure, is_clear in proposals.pools(best.scorer, search.wider_sample).items():
            pooled = search.test("Pooling", replace(best.spec, structure=structure), best)
            if search.is_better(pooled, best, None if is_clear else search.solver.strong_evidence):
                return _pooled(search, pooled)
    return best
