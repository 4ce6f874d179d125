"""Plain words for what sets a segment apart from everyone else."""

from dataclasses import dataclass

import numpy as np

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.people.sentences import times
from sda_core.analysis.people.steps import Step
from sda_core.wording import joined

# In standard errors. It is strict, since every step is looked at for every segment.
CLEAR = 3.0
MOST_TRAITS = 3


@dataclass(frozen=True)
class _Trait:
    """`phrase` completes "Compared with everyone else, they …"."""

    name: str
    phrase: str
    is_keen: bool
    evidence: float


def describe(steps: list[Step], segment: Figure, others: Figure) -> tuple[str, str]:
    """A short name and a sentence. The figures are each step's worth."""
    traits = [_trait(*each) for each in zip(steps, segment, others, strict=True)]
    clear = sorted(
        (trait for trait in traits if trait.evidence > CLEAR), key=lambda trait: -trait.evidence
    )[:MOST_TRAITS]
    if not clear:
        return "Middling", "No one taste clearly sets them apart from everyone else."
    # What people want names them better than what they can do without.
    clear.sort(key=lambda trait: not trait.is_keen)
    return clear[0].name, f"Compared with everyone else, they {joined(t.phrase for t in clear)}."


def _trait(step: Step, segment: Figure, others: Figure) -> _Trait:
    gap, thing = float((segment - others).value), step.thing
    evidence = abs(gap) / max(float((segment - others).standard_error), 1e-9)
    mine, theirs = (
        np.sign(worth.value) * (abs(worth.value) > CLEAR * worth.standard_error)
        for worth in (segment, others)
    )
    if step.kind != "amount":
        if gap > 0 and mine < 0:
            return _Trait(f"Less put off by {thing}", f"mind {thing} less", False, evidence)
        keen = "keener" if gap > 0 else "less keen"
        return _Trait(
            f"{keen.capitalize()} on {thing}", f"are {keen} on {thing}", gap > 0, evidence
        )
    way = "high" if segment.value > 0 else "low"
    if mine and mine == -theirs:
        return _Trait(f"Prefer {way} {thing}", f"prefer {way} {thing} instead", True, evidence)
    if mine and np.sign(gap) == mine:
        more = f"{times(float(segment.value / others.value))} as much" if theirs else "more"
        return _Trait(
            f"{way.capitalize()} {thing}", f"care {more} for {way} {thing}", True, evidence
        )
    way = "high" if gap < 0 else "low"
    return _Trait(f"Care less for {way} {thing}", f"care less for {way} {thing}", False, evidence)
