"""Every page opens for a model with named references."""

import pytest

import sda_core as sda
from tests.commuters import FRAMINGS, read
from tests.marks import expects
from tests.pages import tour, visit


@pytest.mark.slow
@pytest.mark.parametrize("name", FRAMINGS)
@expects("identical attributes")
def test_each_page_takes_a_model_with_references(name):
    data = read(**FRAMINGS[name])
    model = sda.fit(data)
    assert "status quo: yes, against no" in sda.People(model, data).spread().index
    run_id = sda.keep(model, data, "Routes")
    for page in ("what_if", "market"):
        assert "The model judges cost" in tour(page, run_id)
    assert "Of 3 dimensions" in tour("dimensions", run_id)
    for page in ("people", "shelf"):
        assert not visit(page, run=run_id).error
