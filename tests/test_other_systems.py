"""What Windows, GPUs and other programs are documented to do, injected here."""

import io
import socket
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import Mock

import openpyxl
import pandas as pd
import pytest
import torch
from packaging.requirements import Requirement

import sda_core as sda
from sda_core import storage
from sda_core.analysis.export import to_csv, to_excel, to_latex, to_markdown
from sda_core.choices.cleaning.guess import guess_roles
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources.tables import Upload, open_tables
from sda_core.cli import dashboard
from sda_core.errors import DataWarning
from sda_core.runs import reporter
from sda_core.runs.run import Settings
from sda_core.runs.trash import Trash
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from sda_core.training.distributed import find_device
from tests.terminal import run_sda
from tests.worlds import read_trips, trips

TRIPS = trips(120)


@pytest.fixture
def run():
    return Workspace().create(read_trips(TRIPS), "trips", Settings("mnl"))


@pytest.fixture
def in_use(monkeypatch):
    """Make a method of `Path` fail as on Windows, whenever `refused(*arguments)` says so."""
    monkeypatch.setattr(storage, "PAUSES", (0, 0, 0))

    def inject(method, refused):
        real = getattr(Path, method)

        def call(*arguments, **options):
            if refused(*arguments):
                raise PermissionError(13, "The file is being used by another process")
            return real(*arguments, **options)

        monkeypatch.setattr(Path, method, call)

    return inject


def two_times_in_three():
    calls = []
    return lambda *_: calls.append(1) or len(calls) % 3 != 0


def test_a_file_that_is_briefly_in_use_is_waited_for(run, in_use):
    for method in ("replace", "rename", "open"):
        in_use(method, two_times_in_three() if method != "open" else reading(two_times_in_three()))
    assert work(run.training).state == "finished"
    Trash(Workspace()).restore(Workspace().delete(run.id))
    assert Workspace().open(run.id).training.status().state == "finished"
    assert len(run.model().predict(run.data())) == len(TRIPS)


def reading(refused):
    return lambda path, mode="r", *_: mode == "rb" and refused()


def test_a_job_outlasts_progress_reports_that_cannot_be_written(run, in_use, monkeypatch):
    monkeypatch.setattr(reporter, "SECONDS_BETWEEN_REPORTS", 0)
    in_use("replace", lambda _, target: target.name == "train.json" and not run.model_path.exists())
    assert work(run.training).state == run.training.status().state == "finished"


def test_a_file_that_stays_in_use_is_not_called_damaged(run, in_use):
    work(run.training)
    in_use("open", reading(lambda: True))
    for read in (run.model, run.data, run.training.status, lambda: Workspace().open(run.id)):
        with pytest.raises(sda.SdaError, match=r"Could not read .* used by another process"):
            read()


def test_a_worker_is_detached_from_a_windows_console(run, monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "Popen", Mock())
    run.training.start()
    assert subprocess.Popen.call_args.kwargs["creationflags"] == 0x08000200


def test_a_port_that_windows_has_reserved_is_passed_over(monkeypatch):
    denied = PermissionError(13, "Access is forbidden")
    monkeypatch.setattr(socket, "create_server", Mock(side_effect=[denied, Mock()]))
    assert dashboard._first_free("127.0.0.1", [8501, 8502]) == 8502


def test_a_gpu_with_an_old_driver_is_not_picked(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert find_device("auto") == torch.device("cpu")
    with pytest.raises(sda.SdaError, match='no device "cuda"'):
        find_device("cuda")


@pytest.fixture
def predict(fitted, tmp_path, monkeypatch):
    """What `sda predict` prints where output is redirected in a Windows code page."""

    def printed(table, *flags):
        fitted("mnl").save(tmp_path / "model.sda")
        table.to_parquet(tmp_path / "trips.parquet")
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
        assert run_sda("predict", tmp_path / "model.sda", tmp_path / "trips.parquet", *flags) == 0
        return pd.read_csv(io.BytesIO(sys.stdout.buffer.getvalue()))

    return printed


@pytest.mark.parametrize("flags", [(), ("--stream",)])
@pytest.mark.parametrize("label", ["Łódź", "a\r=1+1"])
def test_any_label_reaches_standard_output_whole(predict, label, flags):
    table = TRIPS.replace("option 2", label)
    assert predict(table, *flags)["option"].tolist() == table["option"].tolist()


def test_a_stream_is_scored_without_picks_or_people(predict):
    table = TRIPS.drop(columns=["chosen", "person"])
    pd.testing.assert_frame_equal(predict(table, "--stream"), predict(table))


@pytest.mark.parametrize("cell", [["a", "b"], {"a": [1, 2]}])
def test_a_parquet_column_of_lists_is_no_feature(cell, tmp_path, fitted):
    path = tmp_path / "trips.parquet"
    TRIPS.assign(tags=[cell] * len(TRIPS)).to_parquet(path)
    assert guess_roles(open_tables(path, FileOptions())).chosen == "chosen"
    with pytest.warns(DataWarning) as notes:
        data = read_trips(path, attributes=None)
    assert any('Left out as row numbers, dates or free text: "tags"' in str(n) for n in notes)
    assert sda.Market(fitted("mnl"), data).segment_columns == ["age"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("set,item,chosen,tags", "{},a,1,a|b|c|d|e|f|g"),
        ("set;item;chosen;tags", "{};a;1;a|b|c|d|e|f|g"),
        ("set\titem\tchosen\ttags", "{}\ta\t1\ta,b,c,d,e,f,g"),
        ("set;item;chosen;tags", "{},0;1,0;0,0;2,5"),
        ("Trips, spring\nset;item;chosen;tags", "{},0;1,0;0,0;2,5"),
    ],
)
def test_a_separator_that_the_header_lacks_is_not_taken(header, row):
    text = "\n".join([header, *map(row.format, range(80))])
    table = open_tables(Upload("t.csv", text.encode()), FileOptions())[0].frame
    assert list(table.columns) == ["set", "item", "chosen", "tags"]
    assert len(table) == 80


def test_a_carriage_return_starts_no_row_in_a_csv():
    table = pd.DataFrame({"option": ["a\r=1+1", "b"], "share": [0.25, 0.75]})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(to_csv(table))), table)


def test_markdown_keeps_text_as_text():
    table = pd.DataFrame({"model": ["<b>x</b>", "a\nb", "[a](b) *c*", "\\|", "sda_plus"]})
    assert to_markdown(table).splitlines()[2:] == [
        "| &lt;b&gt;x&lt;/b&gt; |",
        "| a b |",
        r"| \[a\](b) \*c\* |",
        r"| \\\| |",
        "| sda_plus |",
    ]


def test_a_latex_row_is_no_argument_of_the_line_break_before_it():
    lines = to_latex(pd.DataFrame({"model": ["[a]", "*b", "c\n\nd"]})).splitlines()
    assert lines[4:7] == [r"{}[a] \\", r"{}*b \\", r"c  d \\"]


def test_excel_keeps_long_ids_apart_and_zones_known():
    when = pd.to_datetime(["2026-03-01 09:00", None]).tz_localize("Europe/Warsaw")
    table = pd.DataFrame({"id": [10**18 + 1, 10**18 + 2], "when": when, "count": [3, 4]})
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel(table))).active
    assert list(sheet.values)[1][:3] == ("1000000000000000001", "2026-03-01T09:00:00+01:00", 3)
    assert sheet["A3"].value == "1000000000000000002"


@pytest.mark.parametrize("cells", [range(1_048_576), ["x" * 32_768]], ids=["rows", "text"])
def test_a_table_that_excel_cannot_hold_is_refused(cells):
    with pytest.raises(sda.SdaError, match="as CSV instead"):
        to_excel(pd.DataFrame({"a": cells}))


def test_no_jinja_is_allowed_that_pandas_refuses():
    from pandas.compat._optional import VERSIONS

    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    (jinja,) = (Requirement(line) for line in project["dependencies"] if "jinja2" in line)
    assert str(jinja.specifier) == f">={VERSIONS['jinja2']}"
