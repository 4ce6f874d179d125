"""Cells that hold lists or records, as Parquet and DataFrames allow."""

import numpy as np
import pandas as pd


def with_tuples(frame: pd.DataFrame) -> pd.DataFrame:
    """Such cells become tuples, which can be compared and counted like any other cell."""
    frame = frame.copy(deep=False)
    for place, kind in enumerate(frame.dtypes):
        if pd.api.types.is_object_dtype(kind):
            column = frame.iloc[:, place]
            if pd.api.types.infer_dtype(column).startswith("mixed"):
                cells = pd.Series([_frozen(cell) for cell in column], dtype=object)
                frame.isetitem(place, cells.set_axis(frame.index))  # type: ignore[arg-type]
    return frame


def _frozen(cell: object) -> object:
    if isinstance(cell, dict):
        return tuple(map(_frozen, cell.items()))
    if isinstance(cell, list | tuple | set | np.ndarray):
        return tuple(map(_frozen, cell))
    return cell
