import json
from dataclasses import asdict

import numpy as np
import pytest

from latticescope.points.classes import PointClass, codes_of


def test_asprs_classes_are_numbered_by_their_code():
    assert PointClass.asprs(6) == PointClass(6, "Building", 6)
    assert PointClass.asprs(70) == PointClass(70, "Class 70", 70)


def test_a_class_made_from_numpy_integers_can_be_saved():
    assert json.dumps(asdict(PointClass.asprs(np.uint8(2)))) == '{"number": 2, "name": "Ground", "code": 2}'


@pytest.mark.parametrize(("number", "code"), [(0, 2), (1.5, 2), (True, 2), (1, -1), (1, "2")])
def test_bad_numbers_and_codes_are_refused(number, code):
    with pytest.raises(ValueError, match="whole number"):
        PointClass(number, "Ground", code)


def test_labels_become_codes_and_unlabelled_stays_zero():
    classes = [PointClass(7, "Roof", 6), PointClass(1, "Ground", 2), PointClass(2, "Crane", 300)]
    assert codes_of(np.uint8([1, 0, 7, 2]), classes).tolist() == [2, 0, 6, 300]


@pytest.mark.parametrize("label", [-1, 1, 9])
def test_a_label_without_a_class_is_named(label):
    with pytest.raises(ValueError, match=f"label {label} belongs to no class"):
        codes_of([2, label], [PointClass.asprs(2)])
