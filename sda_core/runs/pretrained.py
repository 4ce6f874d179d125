"""The models that ship with the bundled examples."""

from sda_core.choices.examples import EXAMPLES
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.runs.run import open_run
from sda_core.runs.workspace import PRETRAINED
from sda_core.wording import no_such


def load_pretrained(name: str) -> ChoiceModel:
    """The default model of a bundled example, as the dashboard ships it.

    It was fitted to the first part of `load_example(name).split(test=0.2, seed=0)`.
    """
    if name not in EXAMPLES:
        raise SdaError(no_such("example", name, EXAMPLES))
    return open_run(PRETRAINED / name).model()
