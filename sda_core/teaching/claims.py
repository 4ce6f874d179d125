"""The context effects: what each claims, the study that shows it, and the shopper's account."""

from dataclasses import dataclass, replace
from typing import Self

from sda_core.teaching.studies import (
    ARIELY,
    ARIELY_LEVEL,
    NOGUCHI_STEWART,
    NOGUCHI_STEWART_EVERYONE,
    SIMONSON_TVERSKY,
    Condition,
    Experiment,
)


@dataclass(frozen=True)
class Effect:
    """Two trials of a study, between which A's fortunes change.

    Attributes:
        mechanism: What the four principles make of it.
        first_trial: The first of the two, among the study's.
        dominance: What the fifth dial adds, if any option is dominated.
        absolute: The claim is about A's share of all choices, not its share against B.
        variant: Another reading of the study, and the switch that selects it.
    """

    title: str
    change: str
    claim: str
    mechanism: str
    study: Experiment
    first_trial: int = 0
    dominance: str = ""
    absolute: bool = False
    variant: tuple[str, Experiment] | None = None

    @property
    def trials(self) -> tuple[Condition, ...]:
        return self.study.trials[self.first_trial : self.first_trial + 2]

    def varied(self) -> Self:
        return replace(self, study=self.variant[1]) if self.variant else self


_EVERYONE = "Count all 93 people", NOGUCHI_STEWART_EVERYONE

EFFECTS = {
    "attraction": Effect(
        "Attraction",
        "When the decoy moves from B to A",
        "A decoy is a little worse than one option on every count. Few pick it, yet it draws"
        " choices to the option that beats it.",
        "The decoy pulls the reference towards its neighbour, which shrinks the neighbour's loss"
        " and deepens the rival's.",
        NOGUCHI_STEWART,
        dominance="Dominance, which is set to fit this study, does the rest.",
        variant=_EVERYONE,
    ),
    "compromise": Effect(
        "Compromise",
        "When A becomes the middle option in place of B",
        "An option gains when a more extreme one makes it the middle of three.",
        "The middle option sits on the reference and loses nothing. Each extreme has a large gain"
        " and a large loss, and the loss counts for more.",
        NOGUCHI_STEWART,
        first_trial=2,
        variant=_EVERYONE,
    ),
    "similarity": Effect(
        "Similarity",
        "When the look-alike moves from B to A",
        "A look-alike takes its share mostly from the option that it resembles.",
        "This shopper leaves the effect unexplained. A look-alike pulls the reference towards its"
        " twin, so it favours the twin. Nothing in it says that twins split one vote.",
        NOGUCHI_STEWART,
        first_trial=4,
        variant=_EVERYONE,
    ),
    "iia": Effect(
        "IIA",
        "When a dear camera joins",
        "Independence of irrelevant alternatives (IIA) says that a third option cannot change how"
        " two others split their choices. The logit always obeys it. People do not.",
        "The dear camera lifts the reference on both price and quality. A's price turns from a"
        " loss into a gain, and B's quality into a deeper loss.",
        SIMONSON_TVERSKY,
    ),
    "regularity": Effect(
        "Regularity",
        "When print alone joins",
        "Regularity says that adding an option can never raise another's share of all choices. It"
        " holds for any mix of people who each have one fixed ranking.",
        "By the four principles alone, print alone takes more from A than it brings.",
        ARIELY,
        dominance="Dominance puts the shopper off it, and rewards each offer that beats it.",
        absolute=True,
        variant=("Rate print alone as web alone", ARIELY_LEVEL),
    ),
}
