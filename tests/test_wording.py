"""Numbers as people read them."""

import pytest

from sda_core.wording import amount, interval, percent, share_with_interval, signed_amount


@pytest.mark.parametrize(
    ("number", "written"),
    [
        (-2.24e-05, "-0.0000224"),
        (-3e-17, "0"),
        (2.5227115, "2.52"),
        (99.96, "100"),
        (1e7, "10,000,000"),
    ],
)
def test_an_amount_is_never_in_scientific_notation(number, written):
    assert amount(number) == written


def test_an_interval_whose_ends_read_the_same_is_left_out():
    assert [interval(0, 0), interval(2.522711, 2.5227115), interval(1, 2)] == ["", "", " (1 to 2)"]


def test_only_certainty_reads_as_all_or_nothing():
    shares = [0, 1e-5, 0.218, 0.99999, 1]
    assert [*map(percent, shares)] == ["0.0%", "under 0.1%", "21.8%", "over 99.9%", "100.0%"]
    assert percent(0.996, decimals=0) == "over 99%"


def test_a_change_has_a_sign_unless_it_is_rounding_error():
    assert [*map(signed_amount, [2.5, -2.5, 0, 3e-17])] == ["+2.5", "-2.5", "0", "0"]


def test_a_narrow_interval_of_a_share_gets_a_decimal():
    assert share_with_interval(0.39, 0.35, 0.43) == "39% (35% to 43%)"
    assert share_with_interval(0.39, 0.388, 0.392) == "39.0% (38.8% to 39.2%)"
