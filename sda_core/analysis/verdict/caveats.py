"""What a reader of a verdict should bear in mind."""

EARLIER_RELEASE = (
    "An earlier release reached this verdict. It did not allow for position, or for very consistent"
    " choosers, and could mistake either for context. Ask again."
)
# By the rung that gains.
NO_CONTEXT_EFFECT = {
    "flexible": "Curves or the chooser's attributes improve on a plain logit. That is no context"
    " effect, unless such an attribute says which options were on offer.",
    "tastes": "People's tastes differ, which a plain logit misses. That is no context effect.",
}
NOT_RANDOMISED = (
    "Unless sets were assigned at random, a set may only reveal who is choosing, or something about"
    " its options that the table lacks."
)
OTHER_SHAPES = (
    "Curves, interactions or tastes that the lower rungs cannot draw would look the same."
)
IMITATED = (
    "Context seemed to help, but people who follow rules or seldom slip explain the same choices"
    " without it."
)
ONLY_A_HINT = (
    "One kind of context seems to help a little, which can be luck when several are tried. It must"
    " gain three standard errors and 0.001 in log-loss, and none does."
)
OTHER_KINDS = "An effect of another kind, or one confined to a few sets, could be missed."
ONE_CHOICE_EACH = "With one choice from each person, tastes and context are hard to tell apart."
FEW_PEOPLE = (
    "There are too few people to hold some out, so sets were held out instead. The verdict is about"
    " these people alone."
)
