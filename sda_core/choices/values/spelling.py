"""Numbers as people write them: 1,234.50, 1.234,50, $5, 12 %, (3), yes."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.errors import DataError, caution

_ANSWERS = {"yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0, "y": 1.0, "n": 0.0}
_CURRENCY = r"(?:US|[ACR])?[$€£¥₹₩₽₪₺]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?"
_WRITTEN = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,40}\d)?\.?)(?P<power>[eE][-+]?\d+)?(?P<last_sign>-)?"
    rf" ?(?P<after>{_CURRENCY}|%|[^\W\d_][^\d()]{{0,11}})?(?(open)\))"
)
_GROUPED = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}](\d*))?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\u2019": "'", "\u200b": None, "\ufeff": None})
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_PROBED_ROWS = 200


@dataclass(frozen=True)
class _Readings:
    """A column's distinct cells, as read with each decimal mark. NaN is no number."""

    codes: Ints
    texts: list[str]
    by_mark: dict[str, Floats]
    unit: str

    @property
    def evidence(self) -> dict[str, str]:
        """For each mark that some cell cannot be read without, that cell."""
        point, comma = (np.isnan(self.by_mark[mark]) for mark in ".,")
        alone = {".": comma & ~point, ",": point & ~comma}
        return {mark: self.texts[found.argmax()] for mark, found in alone.items() if found.any()}


def as_numbers(columns: Mapping[str, pd.Series], decimal: str | None) -> dict[str, pd.Series]:
    """The columns that are mostly numbers, as numbers. Stray words stay, to be reported.

    A cell such as 1,234 follows the decimal mark that its column shows, or else `decimal`, or
    else the one that the other columns show.
    """
    text = {name: column for name, column in columns.items() if _is_text(column)}
    plain = {name: found for name in text if (found := _plain(text[name])) is not None}
    commas = {
        name: found
        for name in text
        if name not in plain and (found := _with_decimal_commas(text[name])) is not None
    }
    written = {
        name: _read(column)
        for name, column in text.items()
        if name not in plain | commas and looks_numeric(column)
    }
    marks = {mark for readings in written.values() for mark in readings.evidence}
    marks |= {"," for _ in commas}
    pointed = [name for name in plain if plain[name].dtype.kind == "f"]
    if decimal in (",", "?") or "," in marks or (written and not marks):
        unsure = [name for name in pointed if _could_group_thousands(text[name])]
        marks |= {"." for name in pointed if name not in unsure and _has_points(text[name])}
        if decimal in (",", "?") or "," in marks:
            written |= {name: _read(text[name]) for name in unsure}
    usual = decimal if decimal in (".", ",") else marks.pop() if len(marks) == 1 else None
    return (
        plain
        | commas
        | {
            name: _settle(text[name], readings, usual, ask=decimal == "?" or bool(marks))
            for name, readings in written.items()
        }
    )


def looks_numeric(column: pd.Series) -> bool:
    """Whether most filled cells, of some spread through the column, are numbers."""
    if not _is_text(column):
        return pd.api.types.is_numeric_dtype(column)
    filled = _filled_sample(column)
    if filled.empty:
        return True
    readings = _read(filled)
    return bool((~np.isnan(np.fmax(*readings.by_mark.values())))[readings.codes].mean() > 0.5)


def _filled_sample(column: pd.Series) -> pd.Series:
    starts = range(0, len(column), max(len(column) // 5, _PROBED_ROWS))
    sample = pd.concat([column.iloc[start : start + _PROBED_ROWS] for start in starts or [0]])
    if cells.missing(sample).all():
        sample = column
    filled: pd.Series = sample[~cells.missing(sample)]
    return filled.iloc[:: len(filled) // _PROBED_ROWS + 1]


def _is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype)


def _plain(column: pd.Series) -> pd.Series | None:
    """The quick way, for columns that a program wrote."""
    if column.dtype == object:
        return None
    text = pa.chunked_array(pa.array(column))
    for kind, blanks in ((pa.int64(), False), (pa.float64(), False), (pa.float64(), True)):
        if blanks:
            text = pc.if_else(pc.is_in(text, pa.array(cells.MISSING)), None, text)
        try:
            # A cast fails slowly, so a few rows go first.
            text[:_PROBED_ROWS].cast(kind)
            return pd.Series(text.cast(kind).to_numpy(), column.index, name=column.name)
        except pa.ArrowInvalid:
            continue
    return None


def _with_decimal_commas(column: pd.Series) -> pd.Series | None:
    """The quick way again, for a program that wrote 3,5."""
    if column.dtype == object or "," not in _read(_filled_sample(column)).evidence:
        return None
    swapped = []
    for chunk in pa.chunked_array(pa.array(column)).chunks:
        present, offsets, characters = chunk.buffers()
        # A point becomes a comma, which no number can then be read with.
        characters = pa.py_buffer(characters.to_pybytes().translate(_SWAP_MARKS))
        parts = [present, offsets, characters]
        swapped.append(pa.Array.from_buffers(chunk.type, len(chunk), parts, offset=chunk.offset))
    return _plain(pd.Series(pa.chunked_array(swapped), column.index, "str", column.name))


def _has_points(column: pd.Series) -> bool:
    return bool(column.str.contains(r"\d\.\d").any())


def _could_group_thousands(column: pd.Series) -> bool:
    pointed = column[column.str.contains(r"\d\.\d", na=False)]
    return len(pointed) > 0 and bool(pointed.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}").all())


def _read(column: pd.Series) -> _Readings:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    texts = ["" if pd.isna(cell) else cells.label(cell) for cell in distinct]
    read = [
        (float(cell), float(cell), "") if isinstance(cell, Real) else _read_cell(text)
        for cell, text in zip(distinct, texts, strict=True)
    ]
    units = pd.Series([unit for *_, unit in read], dtype=object)
    numbers = np.array([both for *both, _ in read], dtype=float).reshape(-1, 2)
    # A unit counts only if it is the column's one unit: "5 kg" and "5 lb" are not both 5.
    shared = units[units != ""].unique()
    symbol = len(shared) == 1 and re.fullmatch(f"{_CURRENCY}|%", shared[0])
    bare = (units == "").to_numpy() & ~np.isnan(numbers).all(axis=1) & (numbers[:, 0] != 0)
    if len(shared) > 1 or (bare.any() and not symbol):
        numbers[(units != "").to_numpy()], shared = np.nan, shared[:0]
    return _Readings(codes, texts, {".": numbers[:, 0], ",": numbers[:, 1]}, "".join(shared))


def _read_cell(text: str) -> tuple[float, float, str]:
    """Its value with a decimal point, its value with a decimal comma, and its unit."""
    if (answer := _ANSWERS.get(text.lower())) is not None:
        return answer, answer, ""
    found = _WRITTEN.fullmatch(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY))
    if not found:
        return np.nan, np.nan, ""
    negative = found["open"] or "-" in (found["sign"], found["late_sign"], found["last_sign"])
    values = []
    for pattern in _GROUPED.values():
        parts = pattern.fullmatch(found["digits"])
        whole = re.sub(r"\D", "", parts[1]) if parts else ""
        value = float(f"0{whole}.{parts[2] or 0}{found['power'] or ''}") if parts else np.nan
        values.append(-value if negative else value)
    return values[0], values[1], (found["before"] or "") + (found["after"] or "")


def _settle(column: pd.Series, readings: _Readings, usual: str | None, ask: bool) -> pd.Series:
    evidence, (point, comma) = readings.evidence, readings.by_mark.values()
    if len(evidence) == 2:
        raise DataError(
            f'"{column.name}" has both decimal points ("{evidence["."]}") and decimal commas'
            f' ("{evidence[","]}"). Write its numbers one way, or declare it as categories.'
        )
    mark = next(iter(evidence), usual)
    for place in np.flatnonzero(np.abs(point - comma) > 0) if mark is None else ():
        if ask or "," in readings.texts[place]:
            row = int((readings.codes == place).argmax()) + 1
            raise DataError(
                f'"{readings.texts[place]}" in "{column.name}" (data row {row:,}) could be'
                f" {point[place]:g} or {comma[place]:g}. Set the decimal option to the file's"
                ' decimal mark: "." or ",".'
            )
    if readings.unit:
        caution(f'"{column.name}" is read as numbers, without the "{readings.unit}" beside them.')
    values = readings.by_mark[mark or "."]
    words = np.isnan(values) & ~np.isin(readings.texts, cells.MISSING)
    if words.any():
        values = np.where(words, np.array(readings.texts, dtype=object), values)
    return pd.Series(values[readings.codes], column.index, name=column.name)
