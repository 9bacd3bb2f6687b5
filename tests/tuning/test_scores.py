import numpy as np
import pytest
from scipy import stats

from latticescope.metrics import miou
from latticescope.tuning.scores import SCORES


def test_miou_comes_from_one_matrix_over_the_set(rng):
    pairs = [rng.integers(0, classes, (2, size)) for classes, size in ((2, 900), (5, 40), (300, 70))]
    tallies = [SCORES["miou"].tally(*each, ignored=1) for each in pairs]
    assert SCORES["miou"].of(tallies) == pytest.approx(miou(*np.hstack(pairs), ignore=1))
    assert SCORES["miou"].of(tallies) != pytest.approx(np.mean([miou(*each, ignore=1) for each in pairs]), abs=0.01)


def test_the_interval_of_a_mean_gain_is_students_paired_one(rng):
    before, after = rng.normal(25, 3, 9), rng.normal(26, 3, 9)
    gain = SCORES["psnr"].estimate(*([{"sum": each, "count": 1} for each in side] for side in (after, before)))
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert (gain.value - gain.margin, gain.value + gain.margin) == pytest.approx(expected)


def test_one_item_proves_nothing():
    gain = SCORES["psnr"].estimate([{"sum": 40, "count": 1}], [{"sum": 20, "count": 1}])
    assert gain == (20, None)
    assert not gain.is_positive


def test_missing_truth_is_left_out_and_a_perfect_result_stays_finite():
    truth = np.array([[0.5, np.inf, 0.25]])
    assert SCORES["psnr"].of([SCORES["psnr"].tally(truth, np.array([[0.6, 0, 0.15]]))]) == pytest.approx(20)
    assert SCORES["psnr"].of([SCORES["psnr"].tally(truth, truth)]) == 100
