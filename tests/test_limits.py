"""Oversized input is refused before memory is spent. benchmarks/limits.py has the costs."""

import json
import tomllib
import zipfile
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sda_core as sda
from app.importing.tray import LARGEST_UPLOAD_MB
from sda_core import bundle
from sda_core.analysis import edits
from sda_core.analysis.dimensions import attributes
from sda_core.analysis.scenarios import rules
from sda_core.analysis.scenarios.scenario import Change, Launch, Where, Withdraw
from sda_core.choices import limits
from sda_core.choices.menus import Menus
from sda_core.model import file as model_file
from sda_core.teaching.shop import hand_set_model
from tests.worlds import read_trips, trips

TRIPS = trips(60)
LONG = pa.array(["x" * 20_000] * len(TRIPS))


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 2**20)
    monkeypatch.setattr(limits, "PACKING", 2)


def never(*_, **__):
    raise AssertionError("Memory was spent before the refusal.")


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (LONG, {}),
        (LONG, {"row_group_size": 50}),
        (LONG, {"use_dictionary": False, "column_encoding": {"note": "DELTA_BYTE_ARRAY"}}),
        (pa.ListArray.from_arrays(np.arange(len(LONG) + 1), LONG), {}),
        (pa.StructArray.from_arrays([LONG], ["text"]), {}),
        (LONG.cast(pa.binary(20_000)), {}),
    ],
    ids=["text", "row groups", "deltas", "lists", "records", "fixed width"],
)
def test_repeated_text_in_parquet(column, options, tmp_path, small_limit, monkeypatch):
    path = tmp_path / "trips.parquet"
    table = pa.Table.from_pandas(TRIPS).append_column("note", column)
    pq.write_table(table.slice(0, 20), path, **options)
    assert len(sda.read_choices(path, set_id="trip", item="option", attributes="price").table) == 20
    pq.write_table(table, path, **options)
    monkeypatch.setattr(pd, "read_parquet", never)
    with pytest.raises(sda.DataError, match=r'limit of 1 MB.*column "note'):
        read_trips(path)
    with pytest.raises(sda.DataError, match=r'limit of 1 MB.*column "note'):
        sda.stream_choices(path, set_id="trip", item="option", chosen="chosen")


def test_repeated_text_in_a_workbook(tmp_path, small_limit, monkeypatch):
    TRIPS.assign(note=LONG.to_pylist()).to_excel(tmp_path / "t.xlsx", engine="xlsxwriter")
    monkeypatch.setattr(pd, "read_excel", never)
    with pytest.raises(sda.DataError, match="limit of 1 MB"):
        read_trips(tmp_path / "t.xlsx")


@pytest.mark.slow
@pytest.mark.parametrize(("columns", "refusal"), [(30_000, "30,000 columns"), (200_000, "1 MB")])
def test_a_very_wide_file(columns, refusal, tmp_path):
    row = ";".join(f"x{number}" for number in range(columns))
    (tmp_path / "t.csv").write_text(f"{row}\n{row}\n")
    with pytest.raises(sda.DataError, match=refusal):
        read_trips(tmp_path / "t.csv")


def test_a_huge_counted_set_is_fitted_as_it_stands_and_never_copied():
    price = np.linspace(1, 3, 9_000)
    table = pd.DataFrame({"week": 1, "item": range(9_000), "price": price, "a": 1, "b": 2})
    table["sold"] = 100 * np.exp(-1.5 * price)
    roles = {"set_id": "week", "item": "item", "chosen": "sold", "attributes": "price"}
    data = sda.read_choices(table, layout="counts", **roles)
    assert len(data.table) == 9_000
    model = sda.fit(data, "mnl")
    assert model.coefficients()["estimate"]["price"] == pytest.approx(-1.5)
    rank = np.average(np.arange(1, 9_001), weights=table["sold"])
    assert sda.evaluate(model, data)["mean_rank"] == pytest.approx(rank)
    with pytest.raises(sda.DataError, match=r"81,000,000 rows.*largest set has 9,000 options"):
        sda.fit(data, "mixed_mnl")


def with_header(model, path, change):
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        header, weights = archive.read("model.json"), archive.read("weights.safetensors")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", change(json.loads(header)))
        archive.writestr("weights.safetensors", weights)
    return path


@pytest.mark.parametrize(("dimensions", "width"), [(10_000, 1), (1, 10_000), (250, 250), (-1, 1)])
def test_a_model_that_claims_more_than_it_holds(dimensions, width, fitted, tmp_path, monkeypatch):
    def claim(header):
        header["spec"]["width"] = width
        return json.dumps(header | {"dimensions": dimensions})

    path = with_header(fitted("mnl"), tmp_path / "model.sda", claim)
    monkeypatch.setattr(model_file, "build_scorer", never)
    with pytest.raises(sda.ModelFileError, match="damaged"):
        sda.load(path)


def test_a_huge_model_description_is_not_unpacked(fitted, tmp_path, monkeypatch):
    path = with_header(fitted("mnl"), tmp_path / "model.sda", lambda _: bytes(65 * 2**20))
    monkeypatch.setattr(zipfile.ZipFile, "read", never)
    with pytest.raises(sda.ModelFileError, match="64 MB may be its description"):
        sda.load(path)


def test_a_huge_scenario_file(tmp_path):
    (tmp_path / "plan.json").write_text('{"name": "a", "version": 1}' + " " * 2**22)
    with pytest.raises(sda.SdaError, match="limit is 4 MB"):
        sda.load_scenario(tmp_path / "plan.json")


@pytest.fixture
def market(fitted):
    model = fitted("mnl")
    return model, edits.editable(model, read_trips(TRIPS))


def launches(count):
    return [Launch(f"new {n}", "option 1", {"price": 50.0 + n}) for n in range(count)]


def test_too_many_rules_or_launched_rows(market, monkeypatch):
    monkeypatch.setattr(Menus, "take", never)
    with pytest.raises(sda.SdaError, match="1,001 rules, and the limit is 1,000"):
        rules.after(*market, launches(1001))
    monkeypatch.setattr(limits, "LAUNCHED_ROWS", 1_000)
    with pytest.raises(sda.SdaError, match=r"20 launches in 60 sets.*1,000 rows"):
        rules.after(*market, launches(20))


def test_launches_copy_only_the_rows_that_they_add(market, monkeypatch):
    taken, take = [], Menus.take
    monkeypatch.setattr(Menus, "take", lambda own, rows: taken.append(len(rows)) or take(own, rows))
    assert len(rules.after(*market, launches(40)).table) == len(TRIPS) + 40 * 60
    assert sum(taken) == 40 * 60


def test_rules_together_do_what_they_do_one_by_one(market):
    model, menus = market
    whole = {"price": 1.0, "minutes": 5.0, "operator": "red"}
    steps = [
        Launch("a", "option 3", {"price": 500.0}),
        Launch("b", "a", {"operator": "blue"}, (Where("minutes", at_least=90),)),
        Launch("c", None, whole),
        Launch("d", None, whole, (Where("price", at_least=400),)),
        Change("price", "percent", 10, ("d", "b")),
        Launch("e", "d"),
        Withdraw(("a",)),
        Launch("a", "e"),
    ]
    together = rules.after(model, menus, steps)
    in_turn = reduce(lambda so_far, rule: rules.after(model, so_far, [rule]), steps, menus)
    pd.testing.assert_frame_equal(together.table, in_turn.table)
    assert together.option.tolist() == in_turn.option.tolist()
    assert together.set_of_row.tolist() == in_turn.set_of_row.tolist()
    with pytest.raises(sda.SdaError, match=r"Rule 2 .*already an option called"):
        rules.after(model, menus, [steps[0], steps[0]])


@pytest.mark.parametrize("rule", ["Linear", "ByAttribute", "Bent"])
def test_attributes_are_split_without_a_pass_over_all_for_each(rule, fitted, monkeypatch):
    model, data = fitted("mnl"), read_trips(TRIPS)
    if rule == "ByAttribute":
        model, data = hand_set_model(), sda.load_example("shop").sample(100)
    elif rule == "Bent":
        model, data = (
            sda.load_pretrained("car", "sda_anchored"),
            sda.load_example("car").sample(100),
        )
    with monkeypatch.context() as patch:
        patch.setattr(attributes, "_alone", never)
        quickly = attributes.attribute_shares(model, data)
    monkeypatch.setattr(attributes, rule, None)
    pd.testing.assert_frame_equal(quickly, attributes.attribute_shares(model, data))


def test_the_server_takes_the_uploads_that_the_page_offers():
    settings = tomllib.loads((bundle.APP / ".streamlit" / "config.toml").read_text())
    assert settings["server"]["maxUploadSize"] == LARGEST_UPLOAD_MB
