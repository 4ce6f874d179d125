"""Text stays text in a spreadsheet, and numbers stay numbers."""

import io

import openpyxl
import pandas as pd

from sda_core.analysis.export import to_csv, to_excel

NAMES = ["=1+1", "{=1+1}", "@home", "-x", "http://127.0.0.1/", "café"]
TABLE = pd.DataFrame({"=change": [-0.5] * len(NAMES)}, pd.Index(NAMES, name="option"))


def test_excel():
    rows = list(openpyxl.load_workbook(io.BytesIO(to_excel(TABLE))).active.rows)
    assert [[cell.value for cell in row] for row in rows] == [
        ["option", "=change"],
        *([n, -0.5] for n in NAMES),
    ]
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}
    assert not any(cell.hyperlink for row in rows for cell in row)


def test_csv():
    again = pd.read_csv(io.BytesIO(to_csv(TABLE)))
    assert again["option"].tolist() == ["'=1+1", "{=1+1}", "'@home", "'-x", *NAMES[4:]]
    assert (again["'=change"] == -0.5).all()
