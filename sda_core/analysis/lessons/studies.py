"""What real people chose, and the context effect that it shows."""

from dataclasses import dataclass

from sda_core.analysis.lessons.shopper import A, B, Menu, Option, on_the_scale


@dataclass(frozen=True)
class Condition:
    """One menu and how its choices fell: counts, or percentages where only those are known."""

    title: str
    menu: Menu
    choices: tuple[int, ...]

    @property
    def shares(self) -> list[float]:
        return [count / sum(self.choices) for count in self.choices]


@dataclass(frozen=True)
class Experiment:
    source: str
    trials: tuple[Condition, ...]
    has_counts: bool = False

    @property
    def figures(self) -> int:
        """How many shares are free to differ: each menu's must sum to one."""
        return sum(len(trial.menu) - 1 for trial in self.trials)


@dataclass(frozen=True)
class Effect:
    """Two trials between which A's fortunes change.

    `absolute` is true where the claim is about A's share of all choices, not its share against B.
    """

    title: str
    change: str
    claim: str
    mechanism: str
    study: Experiment
    trials: tuple[Condition, ...]
    absolute: bool = False


def _with_third(title: str, cheapness: float, quality: float, *choices: int) -> Condition:
    return Condition(title, (A, B, on_the_scale("C", cheapness, quality)), choices)


NOGUCHI_STEWART = Experiment(
    "Counts from the public data of Noguchi and Stewart 2014 (CC BY 4.0): 93 people, each"
    " choosing many times. The dollars and stars are our scale.",
    (
        _with_third("Decoy near B", 0.75, -0.25, 142, 276, 32),
        _with_third("Decoy near A", -0.25, 0.75, 329, 138, 13),
        _with_third("Extreme beyond B", 2, -1, 145, 233, 82),
        _with_third("Extreme beyond A", -1, 2, 267, 106, 97),
        _with_third("Similar to B", 0.9, 0.1, 186, 128, 166),
        _with_third("Similar to A", 0.1, 0.9, 137, 117, 196),
    ),
    has_counts=True,
)

_CAMERAS = Option("A", 239.99, 3.2), Option("B", 169.99, 2.5), Option("C", 469.99, 5)
SIMONSON_TVERSKY = Experiment(
    "Simonson and Tversky 1992, as widely reported: 106 people chose between two cameras, and 115"
    " among three. The stars are ours.",
    (
        Condition("Two cameras", _CAMERAS[:2], (50, 50)),
        Condition("Three cameras", _CAMERAS, (57, 22, 21)),
    ),
)

_SUBSCRIPTIONS = Option("A", 125, 3.5), Option("B", 59, 3), Option("C", 125, 3)
ARIELY = Experiment(
    "Ariely 2008, as widely reported: A is print and web, B is web alone, and C is print alone."
    " The stars are ours, with print alone as good as web alone.",
    (
        Condition("Two offers", _SUBSCRIPTIONS[:2], (32, 68)),
        Condition("With print alone", _SUBSCRIPTIONS, (84, 16, 0)),
    ),
)

EFFECTS = {
    "attraction": Effect(
        "Attraction",
        "When the decoy moves from B to A",
        "A decoy is a little worse than one option on every count. Few pick it, yet it draws"
        " choices to the option that beats it.",
        "The decoy pulls the reference towards its target, which shrinks the target's loss and"
        " deepens the rival's.",
        NOGUCHI_STEWART,
        NOGUCHI_STEWART.trials[0:2],
    ),
    "compromise": Effect(
        "Compromise",
        "When A becomes the middle option in place of B",
        "An option gains when a more extreme one makes it the middle of three.",
        "The middle option sits on the reference and loses nothing. Each extreme has a large gain"
        " and a large loss, and the loss counts for more.",
        NOGUCHI_STEWART,
        NOGUCHI_STEWART.trials[2:4],
    ),
    "similarity": Effect(
        "Similarity",
        "When the look-alike moves from B to A",
        "A look-alike takes its share mostly from the option that it resembles.",
        "A look-alike pulls the reference towards its twin, just as a decoy does, so this shopper"
        " favours the twin. Nothing in it says that twins split one vote.",
        NOGUCHI_STEWART,
        NOGUCHI_STEWART.trials[4:6],
    ),
    "iia": Effect(
        "IIA",
        "When a dear camera joins",
        "Independence of irrelevant alternatives (IIA) says that a third option cannot change how"
        " two others split their choices. MNL always obeys it. People do not.",
        "The dear camera lifts the reference on both price and quality. A's price turns from a"
        " loss into a gain, and B's quality into a deeper loss.",
        SIMONSON_TVERSKY,
        SIMONSON_TVERSKY.trials,
    ),
    "regularity": Effect(
        "Regularity",
        "When print alone joins",
        "Regularity says that adding an option can never raise another's share of all choices. It"
        " holds for any mix of people who each have one fixed ranking.",
        "Print alone helps A against B. But this shopper also picks C at times, which nobody did,"
        " so A ends up with less. Drag C to $225 and 4 stars, and it does break regularity.",
        ARIELY,
        ARIELY.trials,
        absolute=True,
    ),
}
