"""Which kinds of context a model has, where each had to earn its place."""

from sda_core.model.choice_model import ChoiceModel
from sda_core.specs.structure import DOMINANCE, REFERENCE_POINTS, WEIGHTS
from sda_core.wording import joined


def context_summary(model: ChoiceModel) -> str:
    """Empty for a model that does not test its context."""
    offers, tested = model.offers, model.spec.structure.tested
    if not offers.tests_context:
        return ""
    stand_ins = model.spec.structure.stand_ins
    is_on = {name: name in offers.context for name in (REFERENCE_POINTS, WEIGHTS, DOMINANCE)}
    sentences = {
        "Held-out people support {}.": [name for name in is_on if is_on[name]],
        "The choices could be explained about as well by {} instead.": [*stand_ins],
        "No clear evidence was found for {}, so the model has no such effect.": [
            name for name in tested if not is_on[name] and name not in stand_ins
        ],
        "This data does not allow a test of {}, so the model has no such effect.": [
            name for name in is_on if name not in tested and not is_on[name]
        ],
    }
    return " ".join(
        sentence.format(joined(names, "and" if is_on[names[0]] else "or"))
        for sentence, names in sentences.items()
        if names
    )
