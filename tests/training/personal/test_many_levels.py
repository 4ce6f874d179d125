"""Every level and attribute has a personal taste, however many there are."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from benchmarks import levels
from tests.marks import expects

pytestmark = [pytest.mark.slow, expects("identical attributes", "The attributes are")]


@pytest.mark.parametrize(("count", "least"), [(9, 0.7), (40, 0.4)])
def test_each_persons_liking_for_each_level_is_learned(count, least):
    survey = levels.survey(200, count)
    data = levels.read(survey.table)
    people = sda.fit(data).given(data).people()
    learned = people.filter(like="kind 0").sort_index(axis=1).to_numpy()
    planted = survey.likings[:, 0] - survey.likings[:, 0].mean(axis=1, keepdims=True)
    by_level = [np.corrcoef(learned[:, n], planted[:, n])[0, 1] for n in range(count)]
    assert np.mean(by_level) > least
    assert min(by_level) > least / 2


def test_the_best_line_up_for_people_who_differ_has_different_scents():
    survey = levels.survey(200, 9, spread=1.8)
    model = sda.fit(levels.read(survey.table))
    scents = [f"level {number:02}" for number in range(9)]
    favourite, *others = np.argsort(-survey.likings[:, 0].mean(axis=0))

    def shares(line_up):
        """Against a rival of the least liked scent: the model's, and the true one."""
        kinds = [*line_up, others[-1]]
        table = pd.DataFrame({"kind 0": [scents[n] for n in kinds], "price": 4, "task": 0})
        rival = model.predict(table.assign(option=range(4)))["probability"].iloc[-1]
        odds = np.exp(survey.likings[:, 0, kinds])
        return 1 - rival, 1 - (odds[:, -1] / odds.sum(axis=1)).mean()

    clones, varied = shares([favourite] * 3), shares([favourite, *others[:2]])
    assert varied[1] > clones[1] + 0.02
    assert varied[0] - clones[0] == pytest.approx(varied[1] - clones[1], abs=0.03)


def test_all_nineteen_features_of_a_car_have_a_personal_taste():
    random, people, tasks = np.random.default_rng(0), 150, 20
    likings = random.normal(0.3, 1, (people, 19))
    task = np.arange(people * tasks).repeat(3)
    has = random.random((len(task), 19)) < 0.5
    luck = (has * likings[task // tasks]).sum(axis=1) + random.gumbel(size=len(task))
    table = pd.DataFrame(np.where(has, "yes", "no")).add_prefix("feature ")
    table = table.assign(task=task, option=np.arange(len(task)) % 3, person=task // tasks)
    data = levels.read(table.assign(chosen=luck == pd.Series(luck).groupby(task).transform("max")))
    learned = sda.fit(data).given(data).people()
    for number in range(19):
        name = f"feature {number}"
        column = learned[name] if name in learned else learned[f"{name} = yes"]
        assert np.corrcoef(column, likings[:, number])[0, 1] > 0.3


def test_many_levels_that_nobody_minds_get_little_influence():
    table = levels.survey(300, 4, categories=2).table
    idle = np.random.default_rng(1).integers(40, size=len(table))
    data = levels.read(table.assign(idle=[f"colour {number}" for number in idle]))
    influence = sda.Dimensions(sda.fit(data), data).overview().set_index("name")["influence"]
    assert influence["Idle"] < 0.05
