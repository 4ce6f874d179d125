"""Held-out log-loss of catalog models on the bundled real data, as a Markdown table.

    python -m benchmarks.accuracy [MODEL ...]

Each figure is the mean over three random splits that keep a fifth of the people out.
"""

import sys
from statistics import mean

import sda_core as sda
from sda_core.choices.examples import EXAMPLES
from sda_core.errors import collecting_cautions

SPLITS = 3
REAL = ("swissmetro", "modecanada", "electricity", "car")


def log_loss(name: str, data: sda.ChoiceData) -> float:
    splits = (data.split(0.2, seed) for seed in range(SPLITS))
    with collecting_cautions():
        scores = [sda.evaluate(sda.fit(train, name), test) for train, test in splits]
    return mean(float(score["log_loss"]) for score in scores)


def main() -> None:
    datasets = [sda.load_example(name) for name in REAL]
    print("| Model |", " | ".join(EXAMPLES[name].title for name in REAL), "|")
    print("|---" * (1 + len(REAL)) + "|")
    for name in sys.argv[1:] or sda.catalog():
        figures = " | ".join(f"{log_loss(name, data):.3f}" for data in datasets)
        print(f"| `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
