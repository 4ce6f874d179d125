"""Previews, tests, spam and unfinished interviews are no respondents."""

import json

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.recipes.recipe_file import recipe_json
from sda_core.errors import collecting_cautions
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.choices import exports, tables

PEOPLE = 40
IN_WORDS = ["Survey Preview", "Survey Test", "Spam", "Imported Spam", "Offline", "Imported"]


def read(source, **options):
    with collecting_cautions():
        return sda.read_choices(source, **options)


def qualtrics(statuses, usual):
    """The first respondents have these statuses."""
    export = exports.qualtrics(PEOPLE)
    column = ["Response Type", "{}", *statuses, *[usual] * (PEOPLE - len(statuses))]
    return export.tables["export"].assign(Status=column), export.options


def sawtooth():
    export = exports.sawtooth(PEOPLE)
    design, answers, levels = export.tables.values()
    return [design, answers.assign(sys_RespStatus=[2, 2, 4] + [5] * (PEOPLE - 3)), levels]


@pytest.mark.parametrize(
    ("statuses", "usual"), [(IN_WORDS, "IP Address"), ([1, 2, 8, 12, 16, 4], 0)]
)
def test_a_qualtrics_export_reads_as_if_they_had_been_deleted(statuses, usual, tmp_path):
    table, options = qualtrics(statuses, usual)
    table.to_csv(tmp_path / "export.csv", index=False)
    data = read(tmp_path / "export.csv", **options)
    assert data.people == PEOPLE - 4
    assert fingerprint(data) == fingerprint(read(table.drop(index=range(2, 6)), **options))
    assert any("4 rows" in note and "spam (2)" in note for note in data.notes)


def test_a_sawtooth_survey_keeps_its_complete_respondents():
    data = read(sawtooth(), layout="survey")
    assert set(data.whole_table["sys_RespNum"]) == set(range(4, PEOPLE + 1))
    assert any("incomplete (2)" in note and "disqualified (1)" in note for note in data.notes)


def test_any_layout_is_screened_but_not_any_status():
    trips = tables.trips().assign(Status=lambda table: table["person"] % 2)
    roles = tables.ROLES | {"person": "person", "attributes": ["price", "time"]}
    assert read(trips, **roles).people == 30
    assert read(trips.assign(ResponseId=trips["person"], Finished=1), **roles).people == 15


def test_naming_the_statuses_to_keep_keeps_them_in_a_dataset_too(workspace):
    table, options = qualtrics([], "Survey Preview")
    with pytest.raises(sda.DataError, match="only"):
        read(table, **options)
    assert read(table, only={"Status": "Survey Preview"}, **options).people == PEOPLE
    data = read(sawtooth(), layout="survey", only={"sys_RespStatus": [2, 5]})
    datasets = Datasets(Workspace(workspace))
    assert datasets.data(datasets.add(data, "Survey")).people == PEOPLE - 1


def test_a_model_is_scored_on_respondents_and_predicts_for_everyone():
    table, options = qualtrics(IN_WORDS, "IP Address")
    data = read(table, **options)
    with collecting_cautions():
        model = sda.fit(data, "mnl")
        np.testing.assert_allclose(sda.evaluate(model, table), sda.evaluate(model, data))
        assert model.predict(table)["ResponseId"].nunique() == PEOPLE


def test_only_a_recipe_of_an_earlier_release_keeps_everyone(tmp_path):
    path = tmp_path / "recipe.json"
    stored = json.loads(recipe_json(read(sawtooth(), layout="survey").roles))
    path.write_text(json.dumps(stored))
    assert read(sawtooth(), recipe=path).people == PEOPLE - 3
    del stored["roles"]["recipe"]["verbatim"]
    path.write_text(json.dumps(stored | {"version": 2}))
    assert read(sawtooth(), recipe=path).people == PEOPLE


def test_numbered_respondents_keep_their_rows_number():
    design, answers, levels = sawtooth()
    data = read([design, answers.drop(columns="sys_RespNum"), levels], layout="survey")
    assert pd.to_numeric(data.table[data.roles.person]).min() == 4
