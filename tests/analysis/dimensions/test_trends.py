import numpy as np

from sda_core.analysis.dimensions.trends import trend


def test_amounts_that_differ_by_rounding_error_are_one_point_on_the_axis():
    at = np.array([2.522711, 2.5227115, 2.522711, 3.1])
    points = trend(np.array([1.0, 2, 3, 4]), at, np.ones(4), "weight")
    assert points[["at", "weight"]].to_numpy().tolist() == [[2.5227, 2], [3.1, 4]]
