import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import latticescope as ls
from latticescope.coding import Examples, PyramidClassifier, Recipe, load_classifier, read_classes, train
from latticescope.coding.folders import left_out
from latticescope.coding.trials import time_predictions, try_poolings
from latticescope.networks.weights import read_tensors, write_tensors
from latticescope.operators import OPERATORS, Cancelled, Stages, Watcher, watched
from tests.coding.samples import easy_images, write_classes


@pytest.fixture(scope="module")
def examples():
    return Examples.of(*easy_images(8))


@pytest.fixture(scope="module")
def unseen():
    return Examples.of(*easy_images(6, seed=1))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"coding": "sparse", "pooling": "average"},
        {"coding": "lcc", "descriptor": "hog", "pooling": "max"},
        {"coding": "vq", "pooling": "average", "kernel": "intersection"},
        {"coding": "llc-exact", "descriptor": "hog", "learner": "incremental", "kernel": "intersection"},
    ],
    ids=str,
)
def test_each_recipe_learns_explains_and_survives_its_file(examples, unseen, tmp_path, settings):
    model = train(examples, Recipe(atoms=32, **settings)).model
    assert np.mean(model.predict(unseen.images) == unseen.labels) > 0.85
    decision = model.decide(unseen.images[0], 1)
    assert decision.evidence.sum() + model.svm.biases[1] == pytest.approx(decision.scores[1], abs=1e-4)
    model.save(tmp_path / "model.safetensors")
    loaded = load_classifier(tmp_path / "model.safetensors")
    assert loaded.recipe == model.recipe
    assert_allclose(loaded.scores(unseen.images[:3]), model.scores(unseen.images[:3]), atol=1e-6)


def test_it_is_a_scikit_learn_estimator(examples, unseen):
    with pytest.raises(NotFittedError):
        PyramidClassifier().predict(unseen.images)
    assert set(PyramidClassifier().get_params()) == set(Recipe._fields) - {"seed"} | {"random_state"}
    search = GridSearchCV(PyramidClassifier(atoms=32), {"atoms": [5, 32]}, cv=2, error_score="raise")
    best = search.fit(np.array(examples.images), examples.targets).best_estimator_
    assert best.score(unseen.images, unseen.targets) > 0.85
    theirs = OneVsRestClassifier(SVC(kernel="linear", C=10)).fit(best.pyramids(examples.images), examples.targets)
    scores = best.decision_function(unseen.images)
    assert_allclose(scores, theirs.decision_function(best.pyramids(unseen.images)), atol=5e-3)
    two = clone(best).set_params(random_state=np.random.RandomState(1)).fit(examples.images, examples.targets == 1)
    assert_array_equal(two.decision_function(unseen.images) > 0, two.predict(unseen.images))


def test_scikit_learn_is_imported_only_on_use():
    code = "import sys, latticescope_app.workspaces.coding; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_class_with_one_image_is_learnt_and_not_scored(examples):
    kept = np.flatnonzero((examples.labels != "rings") | (examples.ranks == 0))
    lean = Examples.of([examples.images[each] for each in kept], examples.labels[kept])
    training = train(lean, Recipe(atoms=32))
    assert_array_equal(training.model.predict(lean.images), lean.labels)
    assert_array_equal(training.cross_validated() < 0, lean.labels == "rings")
    assert "rings" in lean.split()[0].labels


def test_what_cannot_be_trained_is_named(examples):
    for given, recipe, message in (
        (Examples.of(examples.images[:2], ["a", "a"]), Recipe(), "two classes or more"),
        (Examples.of(examples.images[:2], ["a", "b"]), Recipe(), "1,024 atoms need as many patches"),
        (examples, Recipe(atoms=4), "5 neighbours from 4 atoms"),
        (examples, Recipe(kernel="rbf"), "linear, intersection"),
    ):
        with pytest.raises(ValueError, match=message):
            train(given, recipe)
    with pytest.raises(ValueError, match="list of arrays or of paths"):
        Examples.of(examples.images[0], range(76))


def test_training_reports_and_can_be_cancelled(examples):
    steps = []
    watcher = Watcher(lambda step, _: (steps.append(step), step == "Coding the images" and watcher.cancelled.set()))
    with watched(watcher), pytest.raises(Cancelled):
        train(examples, Recipe(atoms=16))
    assert list(dict.fromkeys(steps)) == ["Describing the images", "Learning the codebook", "Coding the images"]


def test_the_operator_runs_probes_and_shares_stages(examples, unseen):
    operator, stages = OPERATORS["classify_images"], Stages()
    settings = {each.name: each.default for each in operator.parameters} | {"atoms": 32}
    labels = operator.run(examples, unseen.images, stages=stages, **settings)
    probe = operator.probe(examples, unseen.images, 2, **settings)
    assert set(examples.labels[probe.sources]) == {labels[2]} == {probe.axes[probe.position.argmax()]}
    first, second = (train(examples, Recipe(atoms=32, cost=cost), stages) for cost in (1, 2))
    assert first.gram is second.gram


def test_trials_agree_with_training_and_count_the_vectors(examples, unseen):
    training = train(examples, Recipe(atoms=6, pooling="average"))
    _, trial = try_poolings(examples, unseen, training.codebook, training.recipe, ("max", "average"))
    assert trial.accuracy == np.mean(training.model.predict(unseen.images) == unseen.labels)
    assert {each.vectors for each in time_predictions(training)} == {3}
    vectors = [each.vectors for each in time_predictions(train(examples, Recipe(atoms=6, kernel="intersection")))]
    assert vectors[0] == 3 < vectors[2] < vectors[-1]


def test_other_files_are_refused(examples, tmp_path):
    path = tmp_path / "model.safetensors"
    train(examples, Recipe(atoms=8)).model.save(path)
    tensors, header = read_tensors(path)
    assert header["image_classifier"]["version"] == 1
    for arrays, stored, message in (
        (tensors, {"image_classifier": header["image_classifier"] | {"version": 2}}, "version 2, not 1"),
        (tensors | {"codebook": np.eye(2)}, header, "do not fit"),
        (tensors, {"description": {}}, "model for clouds"),
    ):
        write_tensors(path, arrays, stored, overwrite=True)
        with pytest.raises(OSError, match=message):
            load_classifier(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(OSError, match="damaged"):
        load_classifier(path)


def test_folders_as_users_keep_them(tmp_path):
    root = tmp_path / "download" / "set"
    write_classes(root / "Train", 2), write_classes(root / "val", 1, 1), write_classes(root / "__MACOSX", 1)
    (root / "Train/rings/deeper").mkdir(), (root / "Train/empty").mkdir()
    ls.write_image(root / "Train/rings/deeper/A.JPG", np.eye(20))
    (root / "Train/rings/up").symlink_to(root / "Train")
    for junk in "rings/._0.png", "rings/Thumbs.db", "cover.png":
        (root / "Train" / junk).write_text("junk")
    (root / "val/checks/0.png").unlink()
    examples, held_out = read_classes(tmp_path / "download")
    assert examples.labels.tolist() == ["checks"] * 2 + ["rings"] * 3 + ["stripes"] * 2
    assert held_out.targets.tolist() == [1, 2]
    (root / "val/rings").rename(root / "val/circles")
    with pytest.raises(ValueError, match="has the class 'circles'"):
        read_classes(root)


@pytest.mark.parametrize(
    "names", [("training_set", "test_set"), ("seg_train/seg_train", "seg_test/seg_test"), ("Train2017", "Val2017")]
)
def test_the_halves_of_a_downloaded_set_are_not_taken_for_classes(tmp_path, names):
    write_classes(tmp_path / names[0], 2), write_classes(tmp_path / names[1], 1)
    examples, held_out = read_classes(tmp_path)
    assert (len(examples.images), held_out.labels.tolist()) == (6, ["checks", "rings", "stripes"])


def test_a_class_of_trains_is_not_taken_for_the_training_half(tmp_path):
    write_classes(tmp_path, 1), write_classes(tmp_path / "train", 1)
    with pytest.raises(ValueError, match="could be one class"):
        read_classes(tmp_path)
    (tmp_path / "train").rename(tmp_path / "trains")
    assert read_classes(tmp_path)[0].classes.tolist() == ["checks", "rings", "stripes", "trains"]


def test_unlabelled_test_images_give_way_to_validation_and_are_counted(tmp_path):
    write_classes(tmp_path / "train", 1), write_classes(tmp_path / "val", 1)
    assert not left_out(tmp_path)
    write_classes(tmp_path / "test", 1, names={"checks": "a", "rings": "b", "stripes": "c"})
    assert {path.parts[-3] for path in read_classes(tmp_path)[1].images} == {"val"}
    assert "Left out 3 images, such as test" in left_out(tmp_path)


def test_one_error_names_every_unusable_file(tmp_path):
    write_classes(tmp_path, 2)
    (tmp_path / "rings/empty.jpg").touch(), (tmp_path / "checks/page.jpg").write_text("<html>")
    ls.write_image(tmp_path / "stripes/icon.png", np.eye(8))
    with pytest.raises((OSError, ValueError), match="2 more cannot be used") as caught:
        train(read_classes(tmp_path)[0], Recipe(atoms=8))
    assert [str(caught.value).count(name) for name in ("empty.jpg", "page.jpg", "icon.png", "0.png")] == [1, 1, 1, 0]


def test_a_lone_colour_image_is_not_taken_for_its_rows():
    with pytest.raises(ValueError, match="even if there is only one"):
        Examples.of(np.zeros((20, 20, 3)), np.arange(20))
