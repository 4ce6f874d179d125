"""The four principles and dominance, switched on one at a time."""

from dataclasses import dataclass, replace

from sda_core.teaching.shopper import DECOY, OPENING, PLAIN, A, B, Menu, Option, Shopper

GUESSES = ("rises", "stays", "falls")
# A change that would not show in a whole percentage.
UNNOTICED = 0.005


@dataclass(frozen=True)
class Step:
    """The reader sees `before`, is told of `change`, and predicts A's share against B `after`."""

    title: str
    idea: str
    shopper: Shopper
    change: str
    after: Menu
    why: str
    before: Menu = (A, B)

    @property
    def newcomers(self) -> Menu:
        return tuple(option for option in self.after if option not in self.before)


def direction(before: float, after: float) -> str:
    if abs(after - before) < UNNOTICED:
        return "stays"
    return "rises" if after > before else "falls"


_UPGRADED, _DEAR, _CHEAP = Option("A", 350, 5), Option("C", 400, 4), Option("D", 100, 3)

STEPS = (
    Step(
        "Dimensions",
        "An option is valued on each dimension, and the values are added up. To this shopper, a"
        " star is worth $100.",
        PLAIN,
        "A gains a star and costs $50 more.",
        (_UPGRADED, B),
        "The star is worth more than its price. So far each option is scored by itself, which is"
        " all that the standard model, the logit, ever does.",
    ),
    Step(
        "Reference points",
        "Now each value is a gain or a loss against the set's average, the dashed cross.",
        replace(PLAIN, reference="mean"),
        f"{DECOY} joins. It is worse than A on both counts.",
        (A, B, DECOY),
        "C moves the reference, but it moves it for A and B alike, and the shift cancels. A"
        " reference matters only once gains and losses feel different.",
    ),
    Step(
        "Loss aversion",
        "Now a loss hurts more than an equal gain pleases, and both level off as they grow.",
        Shopper(weight="one"),
        f"The same decoy, {DECOY}, joins.",
        (A, B, DECOY),
        "C drags the average towards A. A's loss on price shrinks, B's loss on quality grows, and"
        " losses count most. That is one way for a decoy to work.",
    ),
    Step(
        "Set-dependent weights",
        "Now attention goes to the dimension on which the options differ most.",
        Shopper(),
        f"{_DEAR} and {_CHEAP} join. The average stays where it is.",
        (A, B, _DEAR, _CHEAP),
        "The gains and losses of A and B are what they were. But prices now differ more, so price"
        " takes more of the weight, and price is where A loses.",
    ),
    Step(
        "Dominance",
        "The four principles leave a decoy too popular. Now the shopper also notices when one"
        " option is worse than another on every count.",
        OPENING,
        f"The decoy, {DECOY}, joins again.",
        (A, B, DECOY),
        "Hardly anyone takes C now, and A gains from beating it, as with real people. This dial is"
        " our addition to the paper's four principles.",
    ),
)
