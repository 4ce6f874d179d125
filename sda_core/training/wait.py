"""Roughly how long a fit with default settings takes."""

from sda_core.specs.spec import Spec
from sda_core.wording import counted

# By fitter: seconds for any table, and more for each million rows. From `benchmarks.scaling wait`.
SECONDS = {"anchored": (20, 20), "ensemble": (20, 170)}


def expected_wait(spec: Spec, rows: int) -> str:
    fixed, per_million = SECONDS[spec.fitter]
    seconds = fixed + per_million * rows / 1e6
    if seconds < 55:
        return f"Takes about {round(seconds, -1):.0f} seconds."
    return f"Takes about {counted(round(seconds / 60), 'minute')}."
