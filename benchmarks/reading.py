"""Reading and checking a million rows, against `pandas.read_csv` alone on the same file."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import sda_core as sda
from sda_core.errors import collecting_cautions

ROWS, SET_SIZE, ROUNDS = 1_000_000, 5, 3


def choices() -> pd.DataFrame:
    random = np.random.default_rng(0)
    search, place = np.divmod(np.arange(ROWS), SET_SIZE)
    return pd.DataFrame(
        {
            "search": search,
            "user": search // 10,
            "hotel": place * 1000 + random.integers(1000, size=ROWS),
            "booked": (place == random.integers(SET_SIZE, size=ROWS)[search]).astype(int),
            "price": random.uniform(40, 900, ROWS).round(2),
            "stars": random.integers(1, 6, ROWS),
            "review": random.uniform(0, 10, ROWS).round(1),
            "distance": random.exponential(4, ROWS).round(3),
            "chain": random.choice(["Acme", "Bolt", "Crème", "none"], ROWS),
            "nights": random.integers(1, 15, ROWS)[search],
        }
    )


def files(table: pd.DataFrame, folder: Path) -> dict[str, tuple[Path, Callable[[], object]]]:
    """Each file, with the `read_csv` call of somebody who knows how it was saved."""
    text_ids = {name: name[0] + table[name].astype(str) for name in ("search", "user", "hotel")}
    tables = {
        "plain": (table, {}),
        "shuffled rows": (table.sample(frac=1, random_state=0), {}),
        "text ids": (table.assign(**text_ids), {}),
        "semicolons, decimal commas": (table, {"sep": ";", "decimal": ","}),
    }
    made: dict[str, tuple[Path, Callable[[], object]]] = {}
    for number, (name, (rows, style)) in enumerate(tables.items()):
        path = folder / f"{number}.csv"
        rows.to_csv(path, index=False, **style)  # type: ignore[call-overload]
        made[name] = (path, partial(pd.read_csv, path, **style))
    return made


def seconds(work: Callable[[], object]) -> float:
    """Processor time, over all threads, so that other programs and spare cores do not count."""
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    print(f"{'file':<30}{'read_csv':>10}{'read_choices':>14}{'ratio':>8}")
    with TemporaryDirectory() as folder, collecting_cautions():
        for name, (path, plain) in files(choices(), Path(folder)).items():
            ours = partial(
                sda.read_choices,
                path,
                set_id="search",
                item="hotel",
                chosen="booked",
                person="user",
            )
            theirs, own = np.median(
                [(seconds(plain), seconds(ours)) for _ in range(ROUNDS)], axis=0
            )
            print(f"{name:<30}{theirs:>9.2f}s{own:>13.2f}s{own / theirs:>8.1f}")


if __name__ == "__main__":
    main()
