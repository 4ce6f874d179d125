"""The anchored fit in a fifth of its steps, for tests of what surrounds it.

As a program, this is `sda` with such fits.
"""

from dataclasses import replace

from sda_core.cli.main import main
from sda_core.specs import registry
from sda_core.specs.solvers import Variational
from sda_core.training.anchored.fitter import ANCHORED

HASTY = Variational(search_steps=200, retry_steps=40, finish_steps=120, steps_per_merge=30)


def hurry(assign=dict.__setitem__):
    hasty = registry.Registered(replace(ANCHORED, solver=HASTY))
    assign(registry._built_in("fitter"), "anchored", hasty)


if __name__ == "__main__":
    hurry()
    main()
