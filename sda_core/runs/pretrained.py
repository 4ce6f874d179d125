"""The models that ship with the bundled examples."""

from sda_core.choices.examples import EXAMPLES
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.runs.run import open_run
from sda_core.runs.workspace import PRETRAINED
from sda_core.specs.catalog import DEFAULT_MODEL
from sda_core.wording import no_such

# What each model adds to an example's name, to make the id of its run.
SUFFIXES = {"sda_anchored": "", "sda_personal": "-personal"}


def load_pretrained(name: str, model: str = DEFAULT_MODEL) -> ChoiceModel:
    """A bundled example's "sda_personal" or "sda_anchored", as the dashboard ships it.

    It was fitted to all of `load_example(name)`.
    """
    if name not in EXAMPLES:
        raise SdaError(no_such("example", name, EXAMPLES))
    if model not in SUFFIXES:
        raise SdaError(no_such("pretrained model", model, SUFFIXES))
    return open_run(PRETRAINED / f"{name}{SUFFIXES[model]}").model()
