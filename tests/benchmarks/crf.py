"""The dense CRF and strokes on photos: how fast beside pydensecrf2 and GrabCut, and how well."""

import os
from pathlib import Path

import numpy as np

import latticescope as ls
from latticescope.io import PHOTOS
from latticescope.metrics import confusion, miou
from latticescope.operators import resolve
from latticescope.segment import DENSE_CRF, fitted
from tests import peers
from tests.benchmarks.harness import Row, best_seconds

EXAMPLE = {"sigma_smooth": 3, "weight_smooth": 3, "sigma_space": 80, "sigma_color": 13 / 255, "weight": 10}
IGNORED = {"voc": 255, "camvid": 11}


def peer_crf(probabilities, image, **parameters):
    """From the same arrays to the same (H, W, L) result."""
    values, (height, width, labels) = resolve(DENSE_CRF.parameters, parameters), probabilities.shape
    crf = peers.load("pydensecrf.densecrf").DenseCRF2D(width, height, labels)
    unary = peers.load("pydensecrf.utils").unary_from_softmax(np.moveaxis(probabilities, 2, 0))
    crf.setUnaryEnergy(np.ascontiguousarray(unary / np.float32(values["temperature"])))
    crf.addPairwiseGaussian(sxy=values["sigma_smooth"], compat=values["weight_smooth"])
    crf.addPairwiseBilateral(values["sigma_space"], values["sigma_color"] * 255, image, compat=values["weight"])
    return np.moveaxis(np.asarray(crf.inference(values["iterations"])).reshape(labels, height, width), 0, 2)


def blotchy(shape, labels):
    """Probabilities that vary smoothly, as a network's do."""
    odds = np.exp(fitted(np.random.default_rng(0).normal(0, 3, (12, 16, labels)), shape, "logits"))
    return odds / odds.sum(axis=2, keepdims=True)


def scored_outputs(folder, name):
    """(probabilities, image, truth) of each photo of a set."""
    root = Path(folder, "images/crf", name)
    for path in sorted(root.glob("prob/*.npz")):
        image, truth = ls.read_image(root / f"images/{path.stem}.png"), ls.read_labels(root / f"truth/{path.stem}.png")
        with np.load(path) as stored:
            yield fitted(stored["prob"], truth.shape), image, truth


def set_miou(items, ignore, **parameters):
    """From one confusion matrix over the set."""
    found = [DENSE_CRF.run(*item[:2], keep=False, **parameters).labels().ravel() for item in items]
    return miou(np.concatenate([item[2].ravel() for item in items]), np.concatenate(found), ignore=ignore)


def speed_rows():
    if peers.load("pydensecrf.densecrf") is None:
        yield Row("dense_crf beside pydensecrf2", "skipped: it is not installed", "8×")
        return
    image = np.ascontiguousarray(PHOTOS["coffee"]()[:375, :500])
    for name, settings in ("defaults", {}), ("pydensecrf's example", EXAMPLE):
        for labels in 2, 21:
            given = blotchy(image.shape[:2], labels), image
            ours, theirs = (
                best_seconds(lambda crf=crf, given=given, settings=settings: crf(*given, **settings), repeats)
                for crf, repeats in ((ls.dense_crf, 10), (peer_crf, 3))
            )
            equal = np.mean(ls.dense_crf(*given, **settings).argmax(2) == peer_crf(*given, **settings).argmax(2))
            yield Row(
                f"dense_crf, 500×375, {labels} labels, {name}",
                f"{ours * 1e3:.1f} ms, {theirs / ours:.1f}× pydensecrf2, {equal:.2%} equal",
                "8×, 99.5%",
                bool(theirs / ours >= 8 and equal >= 0.995),
            )


def accuracy_rows(folder):
    for name, ignore in IGNORED.items():
        items = list(scored_outputs(folder, name))
        before, after = set_miou(items, ignore, iterations=0), set_miou(items, ignore)
        target = 0.60 if name == "voc" else before
        yield Row(f"dense_crf, mIoU on {name}", f"{after:.3f}, from {before:.3f}", f"{target:.3f}", after >= target)


def stroked_photos(folder, scribbles):
    """(image, strokes, truth). Strokes call the object 1; the truth calls it 255, and its uncertain edge 128."""
    root = Path(folder, "images/strokes")
    for path in sorted(root.glob("images/*.jpg")):
        image = (ls.read_image(path) * 255).round().astype(np.uint8)
        yield image, *(ls.read_labels(root / each / f"{path.stem}.png") for each in (scribbles, "truth"))


def object_iou(image, strokes, truth):
    return confusion(truth, (ls.segment_image(image, strokes) == 1) * 255, ignore=128).iou[-1]


def grabcut(image, strokes):
    cv2 = peers.load("cv2")
    mask = np.array([cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_BGD], np.uint8)[strokes]
    cv2.grabCut(image, mask, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)


def stroke_rows(folder):
    for scribbles, kind, target in ("scribbles1", "sparse", 0.85), ("scribbles2", "detailed", 0.94):
        photos = list(stroked_photos(folder, scribbles))
        mean = float(np.mean([object_iou(*each) for each in photos]))
        yield Row(f"segment_image, IoU with {kind} strokes", f"{mean:.3f}", f"{target}", mean >= target)
        if peers.load("cv2"):
            some = [each[:2] for each in photos[::8]]
            ours, theirs = (
                best_seconds(lambda method=method, some=some: [method(*each) for each in some], repeats) / len(some)
                for method, repeats in ((ls.segment_image, 3), (grabcut, 1))
            )
            measured = f"{ours * 1e3:.0f} ms, {theirs / ours:.1f}× GrabCut"
            yield Row(f"segment_image, {kind} strokes, every eighth photo", measured, "10×", theirs / ours >= 10)


def rows():
    yield from speed_rows()
    if folder := os.environ.get("LATTICESCOPE_DATA"):
        yield from accuracy_rows(folder)
        yield from stroke_rows(folder)
    else:
        yield Row("dense_crf and segment_image on real photos", "skipped: LATTICESCOPE_DATA is not set")
