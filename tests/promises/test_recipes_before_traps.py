"""A recipe of version 2 finds no person and no codes that it did not have."""

from pathlib import Path

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from tests.choices.cleaning.shoppers import QUIET, TABLE, read

pytestmark = QUIET
RECIPE = Path(__file__).with_name("v2") / "numbered-modes.recipe.json"
MODES = TABLE.assign(mode=TABLE["slot"] - 1)
ATTRIBUTES = ["price", "quality", "mode"]


def test_it_reads_its_file_as_it_did():
    data = sda.read_choices(MODES, recipe=RECIPE)
    # As the release that wrote the recipe has it.
    assert fingerprint(data) == "6691c77af479283e577c6c9b2d09dc0b"
    assert fingerprint(data) != fingerprint(read(MODES, person=None, attributes=ATTRIBUTES))
