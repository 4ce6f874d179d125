"""How often the verdict is right, on 30 datasets without context effects and 24 with one.

python -m benchmarks.verdict [FIRST_SEED [KIND ...]]
"""

import sys

import numpy as np
import pandas as pd

import sda_core as sda
from benchmarks.choosers import WITH_CONTEXT, WITHOUT_CONTEXT, simulate
from sda_core.errors import collecting_cautions

SETS = 5_000
WORTHS = np.linspace(0.02, 0.035, 3)


def main() -> None:
    first = int(sys.argv[1]) if sys.argv[1:] else 0
    cases = [(kind, worth) for worth in WORTHS for kind in WITHOUT_CONTEXT | WITH_CONTEXT]
    rows = []
    for seed, (kind, worth) in enumerate(cases, first):
        if sys.argv[2:] and kind not in sys.argv[2:]:
            continue
        with collecting_cautions():
            found = sda.verdict(simulate(kind, SETS, seed, worth))
        said = f"context ({found.mechanism})" if found.mechanism else found.conclusion
        rows.append((kind in WITH_CONTEXT, kind, said))
        print(
            f"{kind:<16}{worth if kind in WITH_CONTEXT else 0:.3f}  {found.headline()}", flush=True
        )
    table = pd.DataFrame(rows, columns=["planted", "choosers", "verdict"])
    print(pd.crosstab([table["planted"], table["choosers"]], table["verdict"]).to_string())


if __name__ == "__main__":
    main()
