"""From each tool's untouched export to the planted tastes, however the file is saved."""

from functools import cache

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.preview import preview
from sda_core.choices.recipes.recipe_file import recipe_json
from sda_core.runs.library import Library
from sda_core.runs.run import Settings
from sda_core.runs.summary import held_out_sentence
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.choices import exports
from tests.choices.exports import BASE, EXPORTS, assert_planted
from tests.choices.tables import assert_same_fit
from tests.terminal import run_sda

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")
every_export = pytest.mark.parametrize("make", EXPORTS, ids=lambda make: make.__name__)


def read(export, files=None, **more):
    files = files or list(export.tables.values())
    return sda.read_choices(files, **{"base": BASE, **export.options, **more})


@cache
def clean(make):
    return read(make())


@every_export
def test_the_planted_tastes_come_back_and_the_reading_is_kept(make, tmp_path):
    export = make()
    files = export.save(tmp_path)
    data = read(export, files)
    sda.fit(data, "mnl").save(tmp_path / "m.sda")
    model = sda.load(tmp_path / "m.sda")
    assert_planted(model)

    (tmp_path / "recipe.json").write_bytes(recipe_json(data.roles))
    datasets = Library(Workspace()).datasets
    kept = datasets.data(datasets.add(data, "Export"))
    for again in (
        sda.read_choices(files, recipe=tmp_path / "recipe.json"),
        kept,
        model.read(files),
    ):
        assert fingerprint(again) == fingerprint(data)
        assert len(again.whole_table) == len(data.whole_table)
    shown = data.group(data.whole_table, data.roles).first_choices()
    assert model.predict(files)["probability"].sum() == pytest.approx(len(shown))


def _decimal_commas(table):
    return table.map(
        lambda cell: str(cell).replace(".", ",") if type(cell) is float and cell == cell else cell
    )


def _titled(table, path):
    path.write_text(f"Spring study\n\n{table.to_csv(index=False)}\n,,\n", encoding="utf-8")


def _as_floats(table, path):
    """As pandas writes whole numbers beside a blank."""
    whole = table.select_dtypes("integer").columns
    table.astype(dict.fromkeys(whole, float)).to_csv(path, index=False)


SAVED = {
    "semicolons.csv": lambda table, path: _decimal_commas(table.astype(object)).to_csv(
        path, index=False, sep=";", encoding="cp1252", lineterminator="\r\n"
    ),
    "unicode.tsv": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "from-r.csv": lambda table, path: table.reset_index(drop=True).to_csv(
        path, na_rep="NA", quoting=2
    ),
    "titled.csv": _titled,
    "floats.csv": _as_floats,
    "packed.csv.gz": lambda table, path: table.to_csv(path, index=False, encoding="utf-8-sig"),
    "book.xlsx": lambda table, path: table.to_excel(path, index=False),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", SAVED)
@every_export
def test_an_export_reads_the_same_however_it_is_saved(make, way, tmp_path):
    export = make()
    for name, table in export.tables.items():
        SAVED[way](table, tmp_path / f"{name}-{way}")
    data = read(export, [tmp_path / f"{name}-{way}" for name in export.tables])
    assert fingerprint(data) == fingerprint(clean(make))


@pytest.mark.parametrize("make", [exports.qualtrics, exports.sawtooth, exports.ranks])
def test_columns_and_files_may_come_in_any_order(make):
    export = make()
    shuffled = [table.sample(frac=1, axis=1, random_state=0) for table in export.tables.values()]
    assert_same_fit(read(export, shuffled[::-1]), clean(make))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "flags"),
    [
        (exports.qualtrics, "--layout qualtrics --answers Q7,Q9,Q11,Q13 --amounts price"),
        (exports.sawtooth, "--layout survey"),
        (
            exports.partial_ranks,
            "--layout ranks --set task --item option --chosen rank --person person",
        ),
        (exports.visits, "--set task --chosen bought --none none --person person"),
        (exports.ngene, "--layout wide --chosen choice --codes 3=none --person person"),
        (
            exports.rotating,
            "--layout wide --chosen choice --slots left,middle,right --person person",
        ),
    ],
)
def test_the_command_line_reaches_the_planted_tastes(make, flags, tmp_path):
    words = [*make().save(tmp_path), *flags.split(), "--base", "brand=Acme"]
    assert run_sda("train", *words, "--model", "mnl", "--out", tmp_path / "m.sda") == 0
    assert_planted(sda.load(tmp_path / "m.sda"))


def test_check_prints_one_set_as_its_respondent_saw_it(tmp_path, capsys):
    export = exports.qualtrics(people=30)
    assert run_sda("check", *export.save(tmp_path), "--answers", "Q7,Q9,Q11,Q13") == 0
    printed = capsys.readouterr().out.split("(ResponseId #1, task 1)")[1].splitlines()
    row = export.tables["export"].iloc[2]
    for line in "12":
        seen = [row[f"F-1-{line}"].strip(), row[f"F-1-1-{line}"], row[f"F-1-2-{line}"]]
        assert seen in [text.split() for text in printed]
    heading, marks = printed[1:3]
    assert heading[marks.index("PICK") + 3] == {"Offer A": "1", "Offer B": "2"}[row["Q7"]]


def test_qualtrics_answers_out_of_task_order_or_in_other_codes_are_asked_about():
    export = exports.qualtrics(people=40)
    with pytest.raises(sda.DataError, match=r'Name the columns.*"Q7", "Q9", "Q11", "Q13"'):
        read(export, answers=None)
    with pytest.raises(
        sda.DataError, match=r'"Q11" is named as the answer to task 1, but .* task 3'
    ):
        read(export, answers=["Q11", "Q13", "Q7", "Q9"])
    recoded = [export.tables["export"].replace({"Offer A": "0", "Offer B": "1"})]
    with pytest.raises(sda.DataError, match='No answer names "2", so every code may mean another'):
        read(export, recoded)
    assert fingerprint(read(export, recoded, codes={0: 1, 1: 2})) == fingerprint(read(export))


def test_an_older_qualtrics_export_has_one_extra_row_and_unnamed_columns():
    export = exports.qualtrics(people=40)
    older = export.tables["export"].drop(index=1).rename(columns={"ResponseId": "V1"})
    older.loc[0, "V1"] = "ResponseID"
    data = read(export, [older])
    assert (data.roles.person, fingerprint(data)) == ("ResponseID", fingerprint(read(export)))


def test_a_question_of_hundreds_of_lines_is_skipped(tmp_path):
    export = exports.qualtrics(people=40)
    expected = fingerprint(read(export))
    export.tables["export"].loc[0, "Q7"] += '\n\t\t"Offer A", Offer B;' * 600
    assert fingerprint(read(export, export.save(tmp_path))) == expected


def test_spss_exports_with_labelled_answers(tmp_path):
    export, path = exports.qualtrics(people=40), str(tmp_path / "answers.sav")
    answers = export.options["answers"]
    table = export.tables["export"][2:].infer_objects()
    table[answers] = table[answers].apply(lambda own: own.map({"Offer A": 4, "Offer B": 5}))
    labels = {name: {4: "Offer A", 5: "Offer B"} for name in answers}
    table.columns = table.columns.str.replace(r"\W", "_", regex=True)
    pyreadstat.write_sav(table, path, variable_value_labels=labels)
    assert fingerprint(read(export, [path])) == fingerprint(read(export))

    export = exports.sawtooth(people=40)
    design, table, levels = export.tables.values()
    labels = {name: {1: "Ja", 2: "Nein"} for name in table.filter(like="_none")}
    pyreadstat.write_sav(table, path, variable_value_labels=labels)
    assert fingerprint(read(export, [design, path, levels])) == fingerprint(read(export))


def test_a_respondents_other_answers_are_used_only_when_named():
    assert set(clean(exports.qualtrics).roles.features) == {"brand", "price"}
    assert set(read(exports.qualtrics(), chooser="Q2").roles.features) == {"brand", "price", "Q2"}


def test_a_ranking_has_the_likelihood_of_plackett_and_luce():
    table = exports.partial_ranks().tables["ranks"]
    model = sda.fit(clean(exports.partial_ranks), "mnl")
    slopes = model.coefficients()["estimate"]
    liking = ("brand = " + table["brand"]).map(slopes).fillna(0)
    worth = np.exp(liking + slopes["price"] * table["price"])
    rank, expected = table["rank"].fillna(9), 0
    for place in (1, 2):
        remaining = worth[rank >= place].groupby(table["task"]).sum()
        expected += np.log(worth[rank == place].to_numpy() / remaining).sum()
    assert model.log_likelihood == pytest.approx(expected)


def test_a_rankings_choices_stay_together_in_splits_and_errors():
    data = read(exports.ranks(), person=None, attributes=["brand", "price"])
    training, test = data.split(0.3)
    assert (len(data), data.people) == (4 * 600, 600)
    assert not set(training.table["task"]) & set(test.table["task"])
    assert clean(exports.ranks).people == 200


def test_ranks_may_count_down_or_mark_the_unranked_with_a_code():
    export = exports.partial_ranks()
    table, expected = export.tables["ranks"], fingerprint(clean(exports.partial_ranks))
    zeros = [table.fillna({"rank": 0})]
    with pytest.raises(sda.DataError, match="if 0 means not ranked, name it as a code for missing"):
        read(export, zeros)
    assert fingerprint(read(export, zeros, missing={"rank": 0})) == expected
    assert fingerprint(read(export, [table.fillna({"rank": 99})])) == expected
    assert fingerprint(read(export, [table.assign(rank=6 - table["rank"])], pick=5)) == expected


def test_a_ranking_question_has_a_column_per_option():
    table = pd.DataFrame(
        {"Q1": [30, 40], "Q2": [1, 2], "Q5_1": [2, 1], "Q5_2": [3, 2], "Q5_3": [1, 3]}
    )
    data = sda.read_choices(table, layout="ranks", chosen="Q5", attributes="option")
    assert preview(data).table.loc["Q5"].tolist() == ["PICK 2", "", "PICK 1"]


def test_a_market_is_of_the_sets_as_they_were_shown():
    answers = exports.sawtooth().tables["answers"]
    refused = (answers.filter(regex=r"Random\d_none") == 2).to_numpy().mean()
    data = clean(exports.sawtooth)
    outcome = sda.Market(sda.fit(data, "mnl"), data).simulate(sda.Scenario("As it is"))
    assert outcome.shares()["before"]["none"] == pytest.approx(refused, abs=1e-4)


def test_a_dual_response_gives_the_planted_worth_of_none():
    data = clean(exports.sawtooth)
    model = sda.fit(data, "mnl")
    one = data.table[data.set_of_row == 0].assign(brand="Acme", price=4.0)
    expected = 1 / (1 + 3 * np.exp(4 * exports.PER_DOLLAR - exports.NONE))
    assert model.predict(one)["probability"].iloc[-1] == pytest.approx(expected, abs=0.03)


def test_fixed_tasks_are_scored_and_never_learned_from():
    export, library = exports.sawtooth(), Library(Workspace())
    answers = export.tables["answers"]
    data = clean(exports.sawtooth)
    unfixed = export.tables | {"answers": answers.drop(columns=answers.filter(like="Fixed"))}
    assert fingerprint(read(export, list(unfixed.values()))) == fingerprint(data)

    run = library.runs.create(data, "Study", Settings("mnl"))
    status = work(run.training)
    scored = run.model().predict(list(export.tables.values()))
    fixed = scored[scored["Task"].astype(str).str.startswith("fixed") & (scored["chosen"] == 1)]
    assert len(fixed) == 2 * len(answers)
    assert status.scores["holdout_log_loss"] == pytest.approx(-np.log(fixed["probability"]).mean())
    assert "800 sets marked by" in " ".join(data.notes)
    assert "holdouts" not in " ".join(status.notes)
    assert "In the holdout tasks it picks" in held_out_sentence(run, status)
