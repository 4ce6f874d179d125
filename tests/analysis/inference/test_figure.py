"""Arithmetic on figures, against worked calculations."""

import numpy as np
import pytest
from scipy import stats

from sda_core.analysis.inference.figure import Figure, Source

ROOT = np.array([[0.3, 0.0], [0.1, 0.2]])
PAIR = Figure(np.array([2.0, 4.0]), {Source("model"): ROOT})
COVARIANCE = ROOT @ ROOT.T


@pytest.mark.parametrize(
    ("figure", "gradient"),
    [
        (PAIR[0] - PAIR[1], [1, -1]),
        (PAIR.sum(), [1, 1]),
        (np.array([3.0, -2.0]) @ PAIR, [3, -2]),
        (PAIR[0] * PAIR[1], [4, 2]),
        (PAIR[0] / PAIR[1], [1 / 4, -2 / 16]),
        (PAIR.map(lambda both: both.log().sum()), [1 / 2, 1 / 4]),
        (Figure.stack([PAIR, 2.0 * PAIR])[..., 1].sum(), [0, 3]),
    ],
)
def test_errors_follow_the_delta_method(figure, gradient):
    assert figure.standard_error**2 == pytest.approx(gradient @ COVARIANCE @ gradient)


def test_each_source_has_its_own_students_t_and_bonferroni_widens_it():
    figure = PAIR[0] + Figure(np.zeros(()), {Source("people", 4): np.array([0.4])})
    for comparisons in (1, 10):
        level = 1 - 0.025 / comparisons
        expected = np.hypot(0.3 * stats.norm.ppf(level), 0.4 * stats.t.ppf(level, 4))
        assert figure.margin(comparisons) == pytest.approx(expected)
    assert figure.is_clear()
    assert not figure.is_clear(10)


def test_fiellers_ends_are_the_ratios_that_are_only_just_rejected():
    _, low, high = PAIR[0].ratio_interval(PAIR[1])
    for ratio in (low, high):
        gradient = np.array([1, -ratio])
        z = gradient @ PAIR.value / np.sqrt(gradient @ COVARIANCE @ gradient)
        assert abs(z) == pytest.approx(1.959964)
    assert PAIR[0].ratio_interval(PAIR[1] - 3.9)[1:] == (-np.inf, np.inf)


def test_a_shares_interval_stays_within_zero_and_one():
    errors = {Source("model"): np.array([[0], [0.02], [0.02], [0]])}
    low, high = Figure(np.array([0, 0.01, 0.99, 1]), errors).bounds(is_share=True)
    assert (low[[0, 3]].tolist(), high[[0, 3]].tolist()) == ([0, 1], [0, 1])
    assert 0 < low[1] < 0.01 < high[1] < low[2] < 0.99 < high[2] < 1
