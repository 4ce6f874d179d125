"""Tables as files for a spreadsheet or a paper, in which text stays text."""

import io

import pandas as pd

# A spreadsheet runs a CSV cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_AS_TYPED = {"strings_to_formulas": False, "strings_to_urls": False}


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gains an apostrophe."""
    guarded = _flat(table).astype(object).map(_guard).rename(columns=_guard)
    return guarded.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def to_excel(table: pd.DataFrame) -> bytes:
    content = io.BytesIO()
    with pd.ExcelWriter(content, "xlsxwriter", engine_kwargs={"options": _AS_TYPED}) as book:
        # xlsxwriter would take "{=1+1}" for an array formula whatever its options say.
        sheet = book.book.add_worksheet("Table")
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        _flat(table).to_excel(book, sheet_name="Table", index=False)
    return content.getvalue()


def to_markdown(table: pd.DataFrame) -> str:
    flat = _flat(table)
    rows = [list(flat.columns), ["---"] * flat.shape[1], *flat.to_numpy().tolist()]
    lines = (" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in rows)
    return "".join(f"| {line} |\n" for line in lines)


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs the booktabs package."""
    style = _flat(table).style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    text = style.to_latex(hrules=True, column_format="l" + "r" * table.shape[1])
    return text.replace("±", r"$\pm$")


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
