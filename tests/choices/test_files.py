"""A file as people save it reads like a clean one, or says why it cannot."""

import gzip
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import sda_core as sda
from sda_core.choices import limits
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources.tables import open_tables
from tests.choices.tables import read, said, save, trips
from tests.marks import expects

TRIPS = trips(40)
FEATURES = ["price", "time", "wifi", "class"]
CLEAN = TRIPS.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def csv(table=TRIPS, **options):
    return table.to_csv(index=False, **options)


def priced(spell, **options):
    return csv(TRIPS.assign(price=TRIPS["price"].map(spell)), **options)


def marked(yes, no):
    return csv(TRIPS.assign(**{n: TRIPS[n].map({1: yes, 0: no}) for n in ("chosen", "wifi")}))


def assert_is_trips(data):
    assert data.roles.categories == ("class",)
    assert data.picks.tolist() == TRIPS["chosen"].tolist()
    for name in ("trip", "person", "mode", *FEATURES):
        assert data.table[name].tolist() == TRIPS[name].tolist()


SAVED = {
    "clean": CLEAN,
    "tabs": csv(sep="\t"),
    "semicolons": csv(sep=";"),
    "decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "windows line ends": csv(lineterminator="\r\n"),
    "title": f"Trips, spring wave\n\n{CLEAN}",
    "padded title": f"Trips,,,,,,,\nExported,2024-01-05,,,,,,\n{CLEAN}",
    "title with a comma over semicolons": f"Trips, spring wave\n{csv(sep=';', decimal=',')}",
    "spaces between semicolon rows": csv(sep=";", decimal=",").replace("\n", "\n  \n", 3),
    "bars": csv(sep="|"),
    "sep line": f"sep=;\n{csv(sep=';')}",
    "empty rows": f"\n{HEADER}\n\n,,,,,,,\n   \n{BODY},,,,,,,\n\n",
    "stray spaces": CLEAN.replace(",", " ,\u00a0"),
    "capitals": f"{HEADER.upper()}\n{BODY}",
    "padded with NUL": CLEAN.replace("bus", "bus\0"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator under the header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "R's row numbers": f"{HEADER}\n" + TRIPS.to_csv(header=False),
    "whole numbers with a point": csv(TRIPS.astype({"trip": float, "chosen": float})),
    "thousands": priced("{:,.2f}".format),
    "german thousands": priced(lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "."), sep=";"),
    "swiss thousands": priced(lambda x: f"{x:_.2f}".replace("_", "'")),
    "dollars": priced("${:,.2f}".format),
    "euros": priced(lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "\u202f"), sep=";"),
    "percent": priced("{}%".format),
    "yes and no": marked("Yes", "no"),
    "true and false": marked("TRUE", "FALSE"),
}


@pytest.mark.parametrize("way", SAVED)
@expects("read as numbers", "cp1252", "as the header row")
def test_text_as_people_save_it(way, tmp_path):
    path = save(tmp_path, SAVED[way])
    before = path.read_bytes()
    assert_is_trips(read(path, attributes=FEATURES))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "name",
    ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.csv.zip", "T.XLSX", "t.parquet", "t.dta", "t.sav"],
)
def test_formats(name, tmp_path):
    path = tmp_path / name
    if name.endswith("XLSX"):
        TRIPS.to_excel(path, index=False, startrow=2, startcol=1, engine="xlsxwriter")
    elif name.endswith("parquet"):
        TRIPS.to_parquet(path)
    elif name.endswith("dta"):
        labelled = TRIPS.astype({"mode": "category"}).rename(columns={"class": "Class"})
        labelled.to_stata(path, write_index=False, version=118)
    elif name.endswith("sav"):
        coded = TRIPS.assign(mode=TRIPS["mode"].map({"bus": 1, "car": 2, "train": 3}))
        labels = {"mode": {1: "bus", 2: "car", 3: "train"}, "chosen": {0: "No", 1: "Yes"}}
        pyreadstat.write_sav(coded, path, variable_value_labels=labels)
    else:
        TRIPS.to_csv(path, index=False)
    assert_is_trips(read(path, attributes=FEATURES))
    if ".csv" not in name:
        packed = save(tmp_path, gzip.compress(path.read_bytes()), f"{name}.gz")
        assert_is_trips(read(packed, attributes=FEATURES))


@pytest.mark.parametrize("ending", ["csv.gz", "csv.xz", "zip", "xlsx", "parquet", "dta", "sav"])
def test_a_damaged_file_is_named(ending, tmp_path):
    with pytest.raises(sda.DataError, match=rf'"t\.{ending}" cannot be read'):
        read(save(tmp_path, b"not what it claims" * 20, f"t.{ending}"))


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"about": ["spring wave"]}).to_excel(book, sheet_name="Notes")
        TRIPS.to_excel(book, sheet_name="Trips", index=False)
    with pytest.raises(sda.DataError, match=r'"Notes", "Trips". Choose the sheet'):
        read(path)
    assert_is_trips(read(path, sheet="trips"))


def test_a_sheet_of_notes_is_not_a_second_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"about": ["spring wave"]}).to_excel(book, sheet_name="Notes", index=False)
        TRIPS.to_excel(book, sheet_name="Trips", index=False)
    assert_is_trips(read(path))


def test_a_value_may_run_over_two_lines(tmp_path):
    table = TRIPS.head(6).assign(note=["first\nsecond", *"abcde"])
    assert read(save(tmp_path, csv(table))).table["note"].tolist() == table["note"].tolist()


@pytest.mark.parametrize("separator", ",;\t")
def test_long_question_texts_do_not_hide_the_separator(separator, tmp_path):
    text = Path(__file__).with_name("long_questions.csv").read_text(encoding="utf-8")
    text = re.sub(",(?! )", separator, text)
    opened = open_tables(save(tmp_path, text), FileOptions())[0]
    table = opened.frame
    assert list(table.columns) == ["ResponseId", *(f"Q{number}" for number in range(12))]
    assert table["ResponseId"].tolist() == [f"R_{number}" for number in range(6)]
    assert opened.questions["Q0"].startswith("Town 0\nShops, parks, and schools, nearby.\n")


def test_another_separator_must_be_named(tmp_path):
    path = save(tmp_path, csv(sep=" "))
    with pytest.raises(sda.DataError, match="set the separator"):
        read(path)
    assert_is_trips(read(path, separator=" "))


@pytest.mark.parametrize("first", ["007", "+7", "-0", "0x7", "9" * 20])
def test_ids_stay_text_where_a_number_would_differ(first, tmp_path):
    ids = TRIPS["trip"].astype(str).replace("1", first)
    data = read(save(tmp_path, csv(TRIPS.assign(trip=ids))))
    assert data.table["trip"].tolist() == ids.tolist()


def three_prices(folder, *prices):
    rows = (
        f"1;1;{mode};{int(mode == 'a')};{price}\n"
        for mode, price in zip("abc", prices, strict=True)
    )
    return save(folder, "trip;person;mode;chosen;price\n" + "".join(rows))


@pytest.mark.parametrize(
    ("written", "decimal", "meant"),
    [
        (["1.234", "2.500", "7"], ",", [1234, 2500, 7]),
        (["1.234", "2.500", "7"], ".", [1.234, 2.5, 7]),
        (["1,234", "2,500", "7"], ".", [1234, 2500, 7]),
        (["1,234", "2,5", "7"], None, [1.234, 2.5, 7]),
        (["1.234", "2,5", "1.000.000"], None, [1234, 2.5, 1e6]),
        (["0.125", "1.234", "NULL"], None, [0.125, 1.234, np.nan]),
        (["(3.5)", "\u22122", "4-"], None, [-3.5, -2, -4]),
        (["5 kg", "6 kg", "7.5 kg"], None, [5, 6, 7.5]),
        (["500 m", "0", "1 200 m"], None, [500, 0, 1200]),
        (["30 mins", "45 mins", "NA"], None, [30, 45, np.nan]),
        (["64GB", "128GB", "256GB"], None, [64, 128, 256]),
        (["$5 per month", "$7.50 per month", "$9 per month"], None, [5, 7.5, 9]),
        (["5 kr", "6,50 kr", "7"], None, [5, 6.5, 7]),
        (["1,5E-3", "2", "-"], None, [0.0015, 2, np.nan]),
    ],
)
@expects("read as numbers", "is missing in 1 row")
def test_numbers(written, decimal, meant, tmp_path):
    data = read(three_prices(tmp_path, *written), decimal=decimal)
    np.testing.assert_array_equal(data.table["price"], meant)


@pytest.mark.parametrize("price", ["1.234", "1,234"])
def test_an_ambiguous_number_names_the_option_that_settles_it(price, tmp_path):
    with pytest.raises(
        sda.DataError, match=rf'"{price}" in "price" \(data row 2\).*decimal option'
    ):
        read(three_prices(tmp_path, "7", price, "9"))


@pytest.mark.parametrize("prices", [["$5", "€6", "$7"], ["5 kg", "6 lb", "7 kg"]])
def test_different_units_are_not_one_amount(prices, tmp_path):
    with pytest.raises(sda.DataError, match="in one unit"):
        read(three_prices(tmp_path, *prices))


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        (["1.5k", "2k", "900k"], '"1.5k" in "size" .* suffix may change the amount'),
        (["900", "1.5k", "950"], '"1.5k" in "size" .* suffix may change the amount'),
        (["$1.5M", "$2M", "$3M"], "suffix may change the amount"),
        (["1.5m", "2m", "3m"], "suffix may change the amount"),
        (["2 million", "3 million", "4 million"], "suffix may change the amount"),
        (["2 lakh", "3 lakh", "4 lakh"], '"2 lakh" do not share one known unit'),
        (["3G", "4G", "5G"], '"3G" do not share one known unit'),
    ],
)
def test_a_suffix_that_is_not_a_unit_is_kept(prices, cause, tmp_path):
    path = three_prices(tmp_path, *prices)
    path.write_text(path.read_text().replace("price", "size"))
    data, notes = said(lambda: read(path))
    assert data.roles.categories == ("size",)
    assert data.table["size"].tolist() == prices
    assert re.search(cause, notes)


def test_many_amounts_in_thousands_are_not_taken_for_free_text(tmp_path):
    with pytest.raises(sda.DataError, match="Write amounts in full"):
        read(save(tmp_path, priced("{}k".format)))


@pytest.mark.parametrize(("last", "meant"), [("2,5", 2.5), ("1.234,5", 1234.5), ("3 €", 3)])
@expects("read as numbers")
def test_one_cell_in_a_long_column_may_be_spelled_differently(last, meant, tmp_path):
    table = trips(2000).assign(price=["1", "2", "4"] * 1999 + ["1", "2", last])
    data = read(save(tmp_path, csv(table, sep=";")), real={"price": meant})
    assert data.table["price"].tolist()[-3:] == [1, 2, meant]


@expects("never varies")
def test_another_code_page_is_pointed_out_and_can_be_named(tmp_path):
    path = save(tmp_path, csv(TRIPS.assign(**{"class": "эконом"})), encoding="cp1251")
    assert "encoding" in said(lambda: read(path))[1]
    assert set(read(path, encoding="cp1251").table["class"]) == {"эконом"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (f"{HEADER}\n", "no rows"),
        (CLEAN.replace("time", "price", 1), 'share a name: "price"'),
        (CLEAN[:-20], "Data row 120 .* fields where the header has 8"),
        (CLEAN.replace(",0\n", ',"0\n', 1), "never closes"),
        (trips(4000).to_csv(index=False).replace(",0\n", ',"0\n', 1), "never closes"),
        (f"{HEADER}\n,,,CHF,min,,,\n{BODY}", r"is blank in 1 row \(data row 1\)"),
    ],
    ids=[
        "empty",
        "spaces",
        "header",
        "names",
        "cut off",
        "open quote",
        "in a long file",
        "units row",
    ],
)
def test_a_broken_file_says_why(text, cause, tmp_path):
    with pytest.raises(sda.DataError, match=cause):
        read(save(tmp_path, text))


@pytest.mark.parametrize("ending", ["csv.gz", "zip"])
def test_an_archive_that_unpacks_too_far_is_refused(ending, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 2**20)
    path, content = tmp_path / f"t.{ending}", b"a,b\n" + b"0,0\n" * 2**20
    path.write_bytes(gzip.compress(content))
    if ending == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("t.csv", content)
    with pytest.raises(sda.DataError, match="unpacks to more than the limit"):
        read(path)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", len(CLEAN) // 2)
    with pytest.raises(sda.DataError, match="takes more than the limit"):
        read(save(tmp_path, CLEAN))


def test_a_sheet_with_a_far_stray_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "trip")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(sda.DataError, match="reaches cell XFD1048576"):
        read(tmp_path / "t.xlsx")


def test_limits_on_columns_set_size_and_levels(tmp_path):
    names = ",".join(f"c{number}" for number in range(limits.COLUMNS + 1))
    with pytest.raises(sda.DataError, match="10,001 columns, and the limit is 10,000"):
        read(save(tmp_path, f"{names}\n{re.sub('c', '', names)}\n"))
    rows = np.arange(limits.LEVELS + 2)
    table = pd.DataFrame({"trip": 1, "person": 1, "mode": rows, "chosen": rows % 2, "code": rows})
    with pytest.raises(sda.DataError, match="limit of 10,000 options"):
        read(table)
    with pytest.raises(sda.DataError, match="200,002 levels, and the limit is 200,000"):
        read(table.assign(trip=rows // 2), categories="code")


def test_apostrophes_and_other_separators_in_text_do_not_change_the_separator(tmp_path):
    table = TRIPS.assign(note="rock;'n';roll")
    assert_is_trips(read(save(tmp_path, csv(table)), attributes=FEATURES))
