"""The anchored fit in a fifth of its steps, for tests of what surrounds it.

As a program, this is `sda` with such fits.
"""

from dataclasses import replace

from sda_core.cli.main import main
from sda_core.training.anchored import fitter


def hurry(assign=setattr):
    for name in ("SEARCH", "RETRY", "FINISH"):
        stage = getattr(fitter, name)
        assign(fitter, name, replace(stage, steps=stage.steps // 5))
    assign(fitter, "STEPS_PER_MERGE", fitter.STEPS_PER_MERGE // 5)


if __name__ == "__main__":
    hurry()
    main()
