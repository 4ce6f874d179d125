"""A kept dataset is corrected in the import's forms, and comes out as its file would have."""

import pytest

import sda_core as sda
from sda_core.choices.correction import correct, kept_roles
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.read import read_like
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.choices.tables import read, trips, wide
from tests.choices.test_forms import drawn, fill
from tests.pages import press, said, visit

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")

TRIPS = trips().assign(age=lambda table: 20 + 2 * (table["trip"] % 12))
SAYS = TRIPS.assign(chosen=TRIPS["chosen"].map({1: "took", 0: "left"}))
CODED = TRIPS.assign(price=TRIPS["price"].mask(TRIPS.index % 40 == 1, -999))
UNANSWERED = TRIPS.assign(chosen=TRIPS["chosen"] * (TRIPS["trip"] != 9))


def datasets():
    return Datasets(Workspace())


def correcting(data):
    page = visit("data", dataset=datasets().add(data, "Trips"))
    return drawn(press(page, "Correct the roles"))


def keep_button(page):
    return next(button for button in page.button if button.label == "Keep these roles")


def corrected(page):
    assert not page.error, page.error[0].value
    drawn(keep_button(page).click().run())
    (dataset,) = datasets().ids()
    assert datasets().record(dataset).earlier
    return datasets().data(dataset)


def type_in(page, label, value):
    """A value that the list does not offer."""
    box = next(own for own in page.multiselect if own.label == label)
    box.options.append(value)
    return drawn(box.select(value).run())


@pytest.mark.parametrize(
    ("table", "first", "entries", "right"),
    [
        (
            SAYS,
            {"chosen": None, "attributes": ["price", "time", "chosen"]},
            {"Chosen column": "chosen", "Value that marks the pick": "took"},
            {"pick": "took", "attributes": ["price", "time"]},
        ),
        (
            SAYS,
            {"pick": "took", "attributes": ["price", "time"]},
            {"Square root of": ["time"]},
            {"pick": "took", "attributes": ["price", "time"], "transforms": {"time": "sqrt"}},
        ),
        (
            TRIPS,
            {"attributes": ["price", "age"], "categories": ["age"]},
            {"Categories, not amounts": []},
            {"attributes": ["price", "age"]},
        ),
        (
            TRIPS,
            {"attributes": ["price", "time"], "weight": "age"},
            {"Weight column": None, "Make attributes of": ["age"]},
            {"attributes": ["price", "time", "age"]},
        ),
        (
            TRIPS,
            {"attributes": ["price", "age"], "exclude": {"age": "20"}},
            {"Drop rows where": ["age"], "age is": ["22"]},
            {"attributes": ["price", "age"], "exclude": {"age": ["20", "22"]}},
        ),
    ],
    ids=["pick", "transform", "amount", "role", "filter"],
)
def test_a_correction_and_its_recipe_give_what_the_file_would_have(table, first, entries, right):
    data = corrected(fill(correcting(read(table, **first)), entries))
    assert fingerprint(data) == fingerprint(read(table, **right))
    assert fingerprint(read_like(table, data.roles)) == fingerprint(data)


def test_a_code_for_missing_is_declared_afterwards():
    page = correcting(read(CODED, real={"price": -999}))
    fill(page, {"Columns with odd values that are real": []})
    assert keep_button(page).disabled
    fill(page, {"Columns with codes for missing": ["price"]})
    data = corrected(type_in(page, "price is missing where it is", "-999"))
    assert data.table["price"].isna().sum() == (CODED["price"] == -999).sum()


def test_what_was_dropped_is_still_told_and_a_warning_that_is_settled_is_not():
    table = UNANSWERED.assign(same=1)
    first = read(table, repairs=["no-pick"], attributes=["price", "time", "same"])
    dropped, idle = first.notes
    data = corrected(fill(correcting(first), {"Leave out": ["same"]}))
    assert dropped in data.notes
    assert idle not in data.notes


def test_what_the_table_has_lost_is_corrected_from_the_file():
    page = correcting(read(CODED, missing={"price": -999}, only={"age": "..30"}))
    fill(page, {"Columns with codes for missing": []})
    assert keep_button(page).disabled
    assert "upload the file again" in page.error[0].value
    file = ("trips.csv", CODED.to_csv(index=False).encode(), "text/plain")
    drawn(page.file_uploader[0].set_value([file]).run())
    data = corrected(fill(page, {"Keep only rows where": []}))
    assert fingerprint(data) == fingerprint(read(CODED, missing={"price": -999}))


@pytest.mark.parametrize(
    "make",
    [
        lambda: read(SAYS, pick="took", position="mode", less_is_better="price"),
        lambda: read(TRIPS.assign(chosen=1 - TRIPS["chosen"]), pick="0", base={"class": "Salon"}),
        lambda: read(TRIPS, transforms={"price": "log", "class": "popularity"}),
        lambda: read(TRIPS.assign(n=2, last=TRIPS["trip"] % 9 == 0), frequency="n", holdout="last"),
        lambda: read(UNANSWERED, none="stay home"),
        lambda: read(TRIPS.assign(chosen=TRIPS["time"] % 4), layout="counts"),
        lambda: sda.read_choices(wide(trips()), layout="wide", chosen="choice", person="person"),
    ],
    ids=["pick", "zero", "transforms", "holdout", "none", "counts", "wide"],
)
def test_the_form_starts_as_the_dataset_is(make):
    data = make()
    assert fingerprint(correct(data, kept_roles(data)).checked()) == fingerprint(data)
    page = correcting(data)
    assert not page.error, page.error[0].value
    assert keep_button(page).disabled
    assert "Correcting" not in said(press(page, "Cancel"))


def test_no_warning_is_folded_away_and_none_names_an_argument():
    table = TRIPS.assign(a=1, b=2, c=3, shop=[f"shop {row % 150}" for row in TRIPS.index])
    data = read(table, attributes=["a", "b", "c", "price", "shop"])
    assert "max_levels" in " ".join(data.notes)
    page = correcting(data)
    assert not [own for folded in page.expander for own in folded.warning]
    assert "shop" in page.warning[0].value
    assert "max_levels" not in said(page)
