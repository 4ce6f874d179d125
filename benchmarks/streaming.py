"""Peak memory of `sda train --stream` over the full Outbrain shape. It needs 2 GB of disk.

python -m benchmarks.streaming [SETS]
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from benchmarks.shapes import OUTBRAIN, generate

PIECE = 100_000


def write(path: Path, sets: int) -> int:
    rows, schema = 0, pa.Schema.from_pandas(generate(OUTBRAIN, 1), preserve_index=False)
    with ParquetWriter(path, schema) as writer:
        for first in range(0, sets, PIECE):
            piece = generate(OUTBRAIN, min(PIECE, sets - first), seed=first, first=first)
            writer.write_table(pa.Table.from_pandas(piece, schema))
            rows += len(piece)
    return rows


def main() -> None:
    sets = int(sys.argv[1]) if sys.argv[1:] else OUTBRAIN.sets
    with TemporaryDirectory() as folder:
        path = Path(folder, "clicks.parquet")
        rows, started = write(path, sets), time.perf_counter()
        roles = ["--set", "visit", "--item", "option", "--chosen", "chosen"]
        command = [str(Path(sys.executable).with_name("sda")), "train", str(path), "--stream"]
        subprocess.run([*command, *roles, "--workspace", folder], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"{sets:,} sets, {rows:,} rows: {time.perf_counter() - started:.0f} s, {peak:.2f} GB")


if __name__ == "__main__":
    main()
