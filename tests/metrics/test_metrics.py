import numpy as np
import pytest

from latticescope.metrics import confusion, miou, psnr


def test_known_answer(known):
    result, expected = confusion(**known["miou"]["input"]), known["miou"]["expected"]
    assert result.counts.tolist() == expected["confusion"]
    assert result.iou == pytest.approx(expected["iou"], abs=1e-9)
    scores = result.miou, result.accuracy, result.mean_recall
    assert scores == pytest.approx((expected["miou"], expected["oa"], expected["macc"]), abs=1e-9)


def test_ignored_places_and_labels_that_are_only_predicted_are_not_classes():
    truth, prediction = np.array([[2, 2], [64, 255]], np.uint8), [[2, 9], [64, 2]]
    assert confusion(truth, prediction, ignore=255).labels.tolist() == [2, 9, 64]
    assert miou(truth, prediction, ignore=255) == 0.75


@pytest.mark.parametrize(
    ("truth", "prediction", "message"),
    [([1, 2], [1], "must match"), ([0], [1], "no label"), ([1.5], [1], "whole"), ([1], [np.nan], "NaN")],
)
def test_refuses_labels_that_cannot_be_scored(truth, prediction, message):
    with pytest.raises(ValueError, match=message):
        miou(truth, prediction, ignore=0)


def test_psnr_is_on_the_unit_scale_whatever_the_dtype():
    assert psnr(np.zeros((4, 8)), np.full((4, 8), 0.01)) == pytest.approx(40)
    assert psnr(np.uint8([0, 51]), np.uint8([51, 0])) == pytest.approx(psnr([0], [0.2]))
    assert psnr(np.uint8([255]), np.uint16([65535])) == np.inf


@pytest.mark.parametrize(("other", "message"), [([0], "must match"), ([0, np.nan], r"b\[1\] is NaN")])
def test_psnr_refuses_what_cannot_be_compared(other, message):
    with pytest.raises(ValueError, match=message):
        psnr([0, 0], other)
