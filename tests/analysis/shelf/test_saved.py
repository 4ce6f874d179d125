"""Saved shelves, the command line, and the report."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import sda_core as sda
from benchmarks.shelf_worlds import TODAY
from sda_core.analysis.shelf.brief import Brief
from sda_core.analysis.shelf.costs import Costs
from sda_core.analysis.shelf.saved import SavedShelf, as_typed, typed_numbers
from sda_core.runs.shelves import Shelves, load_shelf
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import Workspace
from tests.marks import expects
from tests.terminal import run_sda
from tests.test_docs import samples

pytestmark = expects("identical attributes")
VARY = {"Pro": {"price": (130.0, 190.0, 250.0), "zoom": (6.0, 10.0)}, "Basic": {}}


@pytest.fixture
def saved(logit):
    brief = Brief(VARY, "price", optional=("Basic",), price_order=("Basic", "Pro"))
    costs = Costs({"Pro": 50, "Basic": 120}, {"zoom": 5})
    return SavedShelf("Spring", {}, brief, costs).with_products(logit, TODAY)


@pytest.fixture
def files(tmp_path, logit, cameras):
    logit.save(tmp_path / "model.sda")
    cameras.table.to_csv(tmp_path / "survey.csv", index=False)
    TODAY.rename_axis("name").to_csv(tmp_path / "shelf.csv")
    return [tmp_path / name for name in ("model.sda", "survey.csv", "shelf.csv")]


def printed(capsys):
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out), index_col=0), err


def test_a_shelf_is_saved_deleted_and_restored(saved):
    store = Shelves(Workspace())
    store.save(saved)
    with pytest.raises(sda.SdaError, match='A different shelf is already saved as "Spring"'):
        store.save(replace(saved, costs=Costs()))
    trash_id = store.delete("Spring")
    assert store.read_all() == ({}, [])
    assert Trash(store).restore(trash_id).kind == "shelf"
    assert store.find("Spring") == saved


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "from a newer release"), ({"brief": {"vry": {}}}, "damaged at brief.vry")],
)
def test_a_newer_or_misspelt_file_is_refused_by_name(saved, change, message):
    store = Shelves(Workspace())
    store.save(saved)
    path = store.path("Spring")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert message in store.read_all()[1][0]


def test_the_question_follows_its_products(saved, logit):
    renamed = saved.renamed({"Pro": "Max"})
    assert renamed.brief.price_order == ("Basic", "Max")
    assert renamed.costs.base["Max"] == 50
    assert saved.with_products(logit, TODAY.drop("Basic")).brief == Brief(
        {"Pro": VARY["Pro"]}, "price", price_order=("Pro",)
    )


def test_a_product_that_was_left_off_can_come_back(saved, logit, cameras):
    found = saved.on(logit, cameras).best_for(saved.brief, saved.costs)
    adopted = saved.adopting(logit, found.products)
    assert "Basic" not in adopted.products
    cheaper = replace(adopted.costs, base={"Pro": 50, "Basic": 10})
    again = adopted.on(logit, cameras).best_for(adopted.brief, cheaper)
    assert again.products.loc["Basic"].tolist() == TODAY.loc["Basic"].tolist()


def test_typed_numbers():
    assert typed_numbers("9.5, 0.1 to 0.3 by 0.1; -2, 9.5") == (9.5, 0.1, 0.2, 0.3, -2)
    for text in ("0.1 to 2 by 0.1", "1, 2, 3, 4, 6", "0.00001"):
        assert as_typed(typed_numbers(text)) == text
    for text in ("ten", "1 to 1000000 by 1", "5 to 1 by 1", "1 to 5 by 0"):
        with pytest.raises(sda.SdaError, match=text):
            typed_numbers(text)


def test_the_command_line_gives_the_librarys_shares(files, logit, cameras, capsys):
    shelf = sda.Shelf(logit, TODAY, cameras)
    assert run_sda("shelf", *files, "--cost", "Pro=90") == 0
    table, said = printed(capsys)
    pd.testing.assert_frame_equal(table, shelf.shares("price", {"Pro": 90}))
    assert "Offered to 150 people" in said
    assert run_sda("shelf", *files, "--sources", "Pro") == 0
    pd.testing.assert_frame_equal(printed(capsys)[0], shelf.sources("Pro"))
    assert run_sda("shelf", *files, "--curve", "Pro") == 0
    assert len(printed(capsys)[0]) == 21


def test_the_command_line_finds_saves_and_reports_a_line_up(files, logit, cameras, capsys):
    question, page = files[0].with_name("question.json"), files[0].with_name("report.html")
    flags = ["--vary", "Pro:price=100 to 250 by 30", "--vary", "Pro:zoom=6,10", "--cost", "Pro=90"]
    assert run_sda("best", *files, *flags, "--forbid", "zoom=10,acme=1", "--save", question) == 0
    table, said = printed(capsys)
    found = sda.Shelf(logit, TODAY, cameras).best({"Pro": {"price": range(100, 251, 30)}}, cost=90)
    assert table["profit"]["Pro"] == pytest.approx(found.profit)
    assert "exhaustive, over 12 line-ups" in said
    assert load_shelf(question).brief.forbid == ({"zoom": "10", "acme": "1"},)
    assert run_sda("report", *files[:2], "--shelf", question, "--out", page) == 0
    assert said.splitlines()[0] in BeautifulSoup(page.read_text(), "html.parser").text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Say what may vary"),
        (["--vary", "price=100"], "takes NAME:COL=VALUES"),
        (["--vary", "Pro:price=low"], '"low" is not a number'),
        (["--vary", "Pro:price=130", "--cost", "Prro=1"], 'Did you mean "Pro"'),
        (["--vary", "Pro:price=130,190", "--least-share", "0.9"], "No line-up keeps every rule"),
    ],
)
def test_a_bad_question_is_an_error_without_a_traceback(files, flags, message, capsys):
    assert run_sda("best", *files, *flags) == 2
    assert message in capsys.readouterr().err


def test_a_report_keeps_a_products_name_as_text(saved, logit, cameras):
    hostile = saved.renamed({"Pro": "<b>Pro</b>"})
    page = BeautifulSoup(sda.report(logit, cameras, shelves=[hostile]), "html.parser")
    assert page.find("b") is None
    assert page.find("h3").text == "Recommended line-up"
    assert "<b>Pro</b>'s price from 190" in page.text


def test_the_manuals_sample_file_runs(tmp_path, shop):
    (tmp_path / "spring.json").write_text(samples("docs/shelf.md", "json")[0])
    saved = load_shelf(tmp_path / "spring.json")
    shelf = saved.on(sda.load_pretrained("shop", "sda_personal"), shop)
    found = shelf.best_for(saved.brief, saved.costs)
    assert found.share >= 0.3
    assert found.profit == pytest.approx(found.share * (found.products["price"]["Ours"] - 120))
