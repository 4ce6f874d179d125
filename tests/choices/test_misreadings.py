"""Files that invite a wrong reading. Each gives its right value, or a remedy that leads there.

The files are simulated. Their log-likelihoods are those of a logit without constants.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import sda_core as sda
from sda_core.choices.cleaning.guess import guess_roles
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.read import read_new
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import open_tables
from tests.choices.tables import said, save
from tests.terminal import run_sda

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")
FILES = Path(__file__).parent / "files"
WIDE = {"layout": "wide", "chosen": "choice", "person": "ID"}
LONG = {"set_id": "obs", "item": "alt", "chosen": "choice", "person": "id"}
DESIGN, ANSWERS = FILES / "survey-design.csv", FILES / "survey-answers.csv"
TWO = pd.read_csv(FILES / "wide-attribute-ends-in-digit.csv")
THREE = pd.read_csv(FILES / "only-two-values.csv").drop(columns="purpose")


def log_likelihood(data):
    return sda.fit(data, "mnl").log_likelihood


def near(value):
    return pytest.approx(value, abs=0.005)


def guessed(source, given=None):
    tables = open_tables(source, FileOptions())
    return read_new(tables, guess_roles(tables, given=given))


def refusal(source, **options):
    with pytest.raises(sda.DataError) as refused:
        sda.read_choices(source, **options)
    return str(refused.value)


def is_three(data):
    return data.picks.tolist() == THREE["choice"].tolist() and log_likelihood(data) == near(-45.056)


@pytest.mark.parametrize(
    ("name", "features", "expected"),
    [
        ("wide-numbered-attributes", ("x1", "x2", "x3"), -29.52),
        ("wide-attribute-ends-in-digit", ("price", "co2"), -18.40),
    ],
)
def test_wide_attributes_that_end_in_digits(name, features, expected):
    for data in (sda.read_choices(FILES / f"{name}.csv", **WIDE), guessed(FILES / f"{name}.csv")):
        assert (set(data.sizes), data.roles.features) == ({2}, features)
        assert log_likelihood(data) == near(expected)


@pytest.mark.parametrize("options", [(), ("A", "B")])
def test_wide_names_without_a_separator(options):
    table = pd.read_csv(FILES / "wide-no-separator.csv")
    data = sda.read_choices(table, options=options, **WIDE)
    assert data.table["Price"].tolist() == table[["PriceA", "PriceB"]].to_numpy().ravel().tolist()
    assert data.table["option"][data.picks == 1].tolist() == table["choice"].tolist()


@pytest.mark.parametrize("stem", ["income_", "educ", "Q", "Q7_"])
@pytest.mark.parametrize("price", ["price", "p"])
def test_numbered_columns_about_the_chooser_invent_no_options(stem, price):
    table = TWO.assign(**{f"{stem}{n}": (TWO["ID"] % 4 == n - 1) * 1 for n in range(1, 5)})
    table = table.rename(columns=lambda name: name.replace("price", price))
    assert log_likelihood(sda.read_choices(table, **WIDE)) == near(-18.40)
    opting_out = table.assign(choice=table["choice"].mask(table.index < 9, 3))
    assert 'one of the options "1", "2", "none"' in refusal(opting_out, **WIDE)


def test_wide_names_that_read_two_ways_are_asked_about():
    for names in ("1_a 2_a 1_b 2_b", "alt1.A alt2.A alt1.B alt2.B", "a_1 a_2 b_1 b_2"):
        table = TWO.set_axis(["ID", *names.split(), "choice"], axis=1)
        assert log_likelihood(sda.read_choices(table, **WIDE)) == near(-18.40)
    table = table.set_axis(["ID", "u1_v1", "u1_v2", "u2_v1", "u2_v2", "choice"], axis=1)
    assert "can be read in two ways" in refusal(table, **WIDE)
    assert log_likelihood(sda.read_choices(table, options=["v1", "v2"], **WIDE)) == near(-18.40)


def test_biogemes_names_among_numbered_questions():
    table = TWO.set_axis(["ID", "CostPT", "CostCar", "TimePT", "TimeCar", "choice"], axis=1)
    others = ["NbCar", "NbChild", "NbMoto", "NbTV", "NbBicy", *(f"Envir0{n}" for n in range(1, 7))]
    table = table.assign(**dict.fromkeys(others, table["ID"]), choice=table["choice"] - 1)
    assert 'one of the options "PT", "Car", "none"' in refusal(table, **WIDE)
    data = sda.read_choices(table, codes={0: "PT", 1: "Car"}, attributes=["Cost", "Time"], **WIDE)
    assert log_likelihood(data) == near(-18.40)


def test_a_long_table_without_an_option_column():
    path = FILES / "long-no-option-column.csv"
    assert is_three(guessed(path))
    assert is_three(sda.read_choices(path, set_id="obs", chosen="choice", person="id"))


def test_visits_without_a_purchase():
    path, roles = FILES / "no-purchase-visits.csv", {"set_id": "visit", "item": "item"}
    assert 'none="none"' in refusal(path, chosen="bought", **roles)
    data = sda.read_choices(path, chosen="bought", none="none", **roles)
    assert (len(data), log_likelihood(data)) == (60, near(-47.05))


def test_ranks_are_never_advised_to_be_counts():
    roles = LONG | {"chosen": "rank"}
    message = refusal(FILES / "ranks.csv", **roles)
    assert 'choose the layout "ranks"' in message
    assert "counts" not in message
    data = sda.read_choices(FILES / "ranks.csv", layout="ranks", **roles)
    assert fingerprint(guessed(FILES / "ranks.csv")) == fingerprint(data)
    firsts = sda.read_choices(FILES / "ranks.csv", pick=1, **roles)
    # Both slopes are from maximising the likelihood with SciPy.
    for own, expected in ((data, -0.41286), (data.first_choices(), -0.42274), (firsts, -0.42274)):
        slope = sda.fit(own, "mnl").coefficients()["estimate"]["price"]
        assert slope == pytest.approx(expected, abs=1e-4)
    assert 'choose the layout "ranks"' in refusal(FILES / "ranks.csv", layout="counts", **roles)
    assert sda.read_choices(
        FILES / "ranks.csv", layout="counts", amounts="rank", **roles
    ).is_counted


def test_a_place_in_a_list_called_rank_is_not_guessed_to_be_the_answer():
    assert guessed(THREE.rename(columns={"alt": "rank", "choice": "kauf"})).roles.chosen == "kauf"


@pytest.mark.parametrize("elsewhere", [0, None])
def test_the_picks_number_on_a_sets_first_row(elsewhere):
    number = (THREE["alt"] * THREE["choice"]).groupby(THREE["obs"]).transform("max")
    table = THREE.assign(choice=number.where(THREE["alt"] == 1, elsewhere))
    assert is_three(sda.read_choices(table, **LONG))
    assert is_three(guessed(table))


def test_an_opt_out_coded_past_the_last_option_or_as_zero():
    table = TWO.assign(choice=TWO["choice"].mask(TWO.index < 9, 3))
    assert '"none" for "none of these"' in refusal(table, **WIDE)
    data = sda.read_choices(table, codes={3: "none"}, **WIDE)
    assert (len(data), data.picks[data.is_none].sum()) == (60, 9)

    answers = pd.read_csv(ANSWERS)
    answers.loc[:6, "CBC_Random2"] = 0
    assert '"none" for "none of these"' in refusal([DESIGN, answers], layout="survey")
    data = sda.read_choices([DESIGN, answers], layout="survey", codes={0: "none"})
    assert (len(data), data.picks[data.is_none].sum()) == (160, 7)


@pytest.mark.parametrize("person", ["id", "wer"])
def test_task_numbers_that_restart_for_each_person(person):
    table = THREE.assign(obs=(THREE["obs"] - 1) % 6 + 1).rename(columns={"id": person})
    assert is_three(guessed(table))
    message = refusal(table, set_id="obs", item="alt", chosen="choice")
    assert f'both columns: "{person}", "obs"' in message
    assert "repair" not in message


def test_brands_that_repeat_within_a_set():
    brands = np.random.default_rng(0).choice(list("wxyz"), len(THREE))
    table = THREE.rename(columns={"alt": "position"}).assign(product=brands)
    assert guessed(table).roles.item == "position"
    message = refusal(table, **LONG | {"item": "product"})
    assert 'name "position" as the item' in message
    assert "repair" not in message


def test_numbered_brands_are_level_codes():
    data = guessed(FILES / "level-codes-long.csv")
    assert log_likelihood(data) == near(-43.15)


def test_a_filter_with_two_values_counts_the_files_own_rows(capsys):
    assert run_sda("check", FILES / "only-two-values.csv", "--only", "purpose=1,purpose=3") == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("40 sets")
    assert 'Left out 60 rows where "purpose" is not 1 or 3' in printed.err
    assert "Left out 6 rows" in sda.read_choices(TWO, exclude={"ID": 1}, **WIDE).notes[0]


@pytest.mark.parametrize("quote", ['""', "'"])
def test_both_of_qualtrics_extra_rows_are_skipped(quote, tmp_path):
    text = (FILES / "qualtrics-question-with-line-breaks.csv").read_text(encoding="utf-8")
    data = guessed(save(tmp_path, text.replace('""', quote)))
    assert data.table["option"][data.picks == 1].tolist() == list("ABABABAB")


@pytest.mark.parametrize("answers", ["Q3.", ["Q3.1", "Q3.2", "Q3.3", "Q3.4"]])
def test_a_conjoint_inside_qualtrics(answers):
    data = sda.read_choices(FILES / "qualtrics-conjoint.csv", layout="qualtrics", answers=answers)
    assert (len(data), log_likelihood(data)) == (298, near(-167.79))


def test_a_conjoints_dollars_can_be_amounts():
    options = {"layout": "qualtrics", "answers": "Q3", "amounts": "Monthly rent"}
    data = sda.read_choices(FILES / "qualtrics-conjoint.csv", **options)
    assert set(data.table["Monthly rent"]) == {800, 1100, 1400}


def test_a_rank_that_belongs_to_no_set_is_named():
    table = pd.read_csv(FILES / "ranks.csv")
    table = table.assign(obs=table["obs"].mask(table.index == 1))
    roles = LONG | {"chosen": "rank", "layout": "ranks"}
    assert '"obs" is blank in data row 2' in refusal(table, **roles)
    assert len(sda.read_choices(table, repairs="blank-ids", **roles)) == 119


def test_level_numbers_are_not_fitted_as_money_in_silence():
    files, prices = [DESIGN, ANSWERS], [1.99, 2.49, 4.99, 9.99]
    numbered = sda.read_choices(files, layout="survey", amounts="Price")
    assert "holds the level numbers 1 to 4" in " ".join(numbered.notes)
    table = pd.DataFrame({"attribute": "Price", "level": [1, 2, 3, 4], "value": prices})
    for levels in (table, {"Price": prices}):
        data = sda.read_choices(files, layout="survey", levels=levels)
        assert data.table["Price"].tolist() == [prices[n - 1] for n in numbered.table["Price"]]
        assert data.roles.categories == ("Brand",)
    assert 'has the level "4" in the design' in refusal([*files, table[:3]], layout="survey")
    assert '"inf" in "Price"' in refusal([*files, table.replace(9.99, np.inf)], layout="survey")


def test_a_survey_is_filtered_by_version():
    expected = 4 * (pd.read_csv(ANSWERS)["sys_CBCVersion_CBC"] == 1).sum()
    for name in ("Version", "sys_CBCVersion_CBC"):
        assert len(sda.read_choices([DESIGN, ANSWERS], layout="survey", only={name: 1})) == expected


def test_a_design_alone_says_what_it_needs_about_the_chooser():
    answers = pd.read_csv(ANSWERS).assign(age=lambda table: 20 + table["sys_RespNum"])
    model = sda.fit(sda.read_choices([DESIGN, answers], layout="survey"), "mnl")
    with pytest.raises(sda.DataError, match="add such a column to the design"):
        model.predict(DESIGN)
    assert model.predict(pd.read_csv(DESIGN).assign(age=40))["probability"].sum() == near(12)


def test_real_prices_in_a_design_are_amounts():
    path = FILES / "survey-design-real-prices.csv"
    assert sda.read_choices([path, ANSWERS], layout="survey").roles.categories == ("Brand",)
    whole = pd.read_csv(DESIGN).assign(Price=lambda table: 49 + 50 * table["Price"])
    notes = sda.read_choices([whole, ANSWERS], layout="survey").notes
    assert "If they are real amounts, such as prices, list them as amounts" in " ".join(notes)


def test_a_dual_response_is_a_none_option():
    data = sda.read_choices([DESIGN, FILES / "survey-answers-dual-response.csv"], layout="survey")
    assert data.roles.features == ("Brand", "Price")
    assert (len(data.first_choices()), data.picks[data.is_none].sum()) == (160, 73)


def test_a_dual_response_on_a_longer_scale_is_asked_about():
    answers = pd.read_csv(FILES / "survey-answers-dual-response.csv")
    follow_ups = answers.filter(like="_none")
    files = [DESIGN, answers.assign(**(2 * follow_ups).sub(answers.index % 2, axis=0))]
    assert "`would_buy`" in refusal(files, layout="survey")
    data = sda.read_choices(files, layout="survey", would_buy=[1, 2])
    assert data.picks[data.is_none].sum() == 73


def test_fixed_tasks_are_holdouts():
    files = [FILES / f"survey-{part}-fixed-task.csv" for part in ("design", "answers")]
    data = sda.read_choices(files, layout="survey")
    assert (len(data), len(data.holdout), data.roles.features) == (160, 40, ("Brand", "Price"))
    picked = data.holdout.table["Concept"][data.holdout.picks == 1]
    assert picked.tolist() == pd.read_csv(files[1])["CBC_Fixed1"].tolist()


def test_a_hundred_other_answers_are_not_features_unless_named():
    answers = pd.read_excel(FILES / "survey-answers-many-columns.xlsx", engine="calamine")
    renamed = answers.rename(columns=lambda name: name.replace("sys_pagetime", "page"))
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.PerformanceWarning)
        for source in (FILES / "survey-answers-many-columns.xlsx", renamed):
            data = sda.read_choices([DESIGN, source], layout="survey")
            assert data.roles.features == ("Brand", "Price")
    data = sda.read_choices([DESIGN, renamed], layout="survey", chooser="page_3x")
    assert set(data.roles.features) == {"Brand", "Price", "page_3x"}


@pytest.mark.parametrize(("yes", "no"), [("WAHR", "FALSCH"), (1, 2), (2, 1), ("ja", None)])
def test_the_user_can_say_which_value_is_the_pick(yes, no, tmp_path):
    path = save(tmp_path, THREE.assign(choice=THREE["choice"].map({1: yes, 0: no})).to_csv())
    if (yes, no) != (2, 1):
        assert f'"{yes}" occurs once in a set' in refusal(path, **LONG)
    assert is_three(sda.read_choices(path, pick=yes, **LONG))


def test_the_pick_can_be_named_in_a_column_per_option():
    marks = {f"choice_{n}": np.where(TWO["choice"] == n, "WAHR", "FALSCH") for n in (1, 2)}
    table = TWO.drop(columns="choice").assign(**marks)
    assert "`pick`" in refusal(table, **WIDE)
    assert log_likelihood(sda.read_choices(table, pick="WAHR", **WIDE)) == near(-18.40)


def test_picks_that_are_na_leave_their_sets_without_one(tmp_path):
    table = THREE.assign(choice=THREE["choice"].mask(THREE["obs"] == 4))
    path = save(tmp_path, table.to_csv(index=False, na_rep="NA"))
    assert '"no-pick"' in refusal(path, **LONG)
    assert len(sda.read_choices(path, repairs="no-pick", **LONG)) == 59


@pytest.mark.parametrize("extension", ["sav", "dta"])
def test_labels_in_spss_and_stata_do_not_hide_the_codes(extension, tmp_path):
    labels = {"choice": {0: "passed over", 1: "taken"}, "stars": {1: "poor", 5: "superb"}}
    path = tmp_path / f"t.{extension}"
    getattr(pyreadstat, f"write_{extension}")(THREE, str(path), variable_value_labels=labels)
    for pick in (None, 1, "taken"):
        assert is_three(sda.read_choices(path, pick=pick, **LONG))


def test_dates_words_among_prices_and_suffixes():
    rows = np.arange(len(THREE))
    table = THREE.assign(
        day=[f"{row % 28 + 1:02}.11.2026" for row in rows],
        price=THREE["price"].astype(str).mask(rows % 8 == 0, "n.a."),
        miles=np.array(["1.5k", "2k", "900k"])[rows // 2 % 3],
        network=np.array(["3G", "4G"])[rows % 2],
    )
    data, notes = said(lambda: sda.read_choices(table, **LONG))
    assert "day" not in data.roles.features
    assert "suffix may change the amount" in notes
    assert data.roles.categories == ("miles", "network")
    assert data.table["price"].equals(THREE["price"].mask(rows % 8 == 0))


def test_options_that_rotate_are_not_tied_to_slots_by_codes():
    swapped = TWO.index % 2 == 0
    table = TWO.assign(
        left=np.where(swapped, 2, 1),
        right=np.where(swapped, 1, 2),
        choice=np.where(swapped == (TWO["choice"] == 2), "left", "right"),
    )
    assert "name those columns as the slots" in refusal(table, **WIDE)
    assert log_likelihood(sda.read_choices(table, slots=["left", "right"], **WIDE)) == near(-18.40)
    placed = sda.read_choices(table, slots=["left", "right"], position="slot", **WIDE)
    assert placed.table["slot"][placed.picks == 1].tolist() == table["choice"].tolist()


def test_columns_may_say_where_each_option_stood_or_what_stood_in_each_place():
    swapped = TWO.index % 2 == 0
    slot = np.where(swapped, 3 - TWO["choice"], TWO["choice"])
    table = TWO.assign(pos_1=1 + swapped, pos_2=2 - swapped, choice=slot)
    assert log_likelihood(sda.read_choices(table, slots="pos", **WIDE)) == near(-18.40)
    names = {"name_1": np.where(swapped, "tea", "rum"), "name_2": np.where(swapped, "rum", "tea")}
    data = sda.read_choices(TWO.assign(**names), item="name", position="slot", **WIDE)
    expected = np.where(TWO["choice"] == 1, names["name_1"], names["name_2"])
    assert data.table["name"][data.picks == 1].tolist() == expected.tolist()


def test_a_given_chosen_column_informs_the_other_guesses():
    table = THREE.assign(obs=(THREE["obs"] - 1) % 6 + 1)
    table = table.set_axis(["wer", "nr", "k", "price", "stars", "kauf"], axis=1)
    assert is_three(guessed(table, Roles((), "", "kauf")))


def test_a_blank_id_is_not_printed_as_nan():
    message = refusal(THREE.assign(obs=THREE["obs"].mask(THREE.index == 0)), **LONG)
    assert "(blank)" in message
    assert "nan" not in message
