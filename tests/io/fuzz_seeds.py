"""For each group of parsers, sound files to damage, and how each is read and then used."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pypcd4
import tifffile
import trimesh

import latticescope as ls
from latticescope.io import noticing, write_labels
from latticescope.io.class_names import read_class_names
from latticescope.io.masks import read_mask
from latticescope.io.outputs import read_output, write_probabilities
from latticescope.io.pydensecrf import pydensecrf_script
from latticescope.segment import SEGMENT_CLOUD
from latticescope.segment.model import StrokeModel
from latticescope.tuning.batch import Task, run_batch
from latticescope.tuning.collection import Collection, Item, collect
from latticescope.tuning.ledger import LEDGER_FOLDER
from latticescope.tuning.problem import Problem
from latticescope.tuning.search import search
from latticescope.tuning.settings_file import read_settings
from latticescope.tuning.study import read_study
from tests.io import damage
from tests.io.specimens import RGB, XYZ, write_specimen
from tests.io.test_segmentation_files import CLASS_LISTS, SETTINGS
from tests.tuning.sets import crf_folders, flags
from tests.tuning.test_settings_file import SAVED

TYPED_TABLES = [
    b"Title\n\nX;Y;Z;Code\n1,5;2,5;3,5;tree\n4,5;;6,5;\n7;8;9;wall\n",
    b'"id","Lon","Lat","h"\r\n"a",4.1,52.1,3\r\n"b, c",4.2,52.2,n/a\r\n,,,\r\n',
    b"2\n1.5 2 3 0 0 1\n4 5 6 0 1 0\n1\n7 8 9 1 0 0\n",
]
TYPED_SCRIPT = b"""class Refiner:
    def __init__(self, steps=5, width=3):
        self.steps, reach = steps, (80, 80)
        self.width = width
    def run(self, d, image, unary):
        d.setUnaryEnergy(unary / 2)
        d.addPairwiseGaussian(self.width, 3, kernel=dcrf.DIAG_KERNEL)
        d.addPairwiseBilateral(sxy=(80, 80), srgb=[13, 13, 13], rgbim=image, compat=10)
        return d.inference(steps)
"""


class Seed(NamedTuple):
    suffix: str
    content: bytes
    read: Callable = ls.read_cloud  # returns something that has a length
    damaged: Callable = damage.in_bytes


def seed_at(path, *rest):
    return Seed(path.suffix, path.read_bytes(), *rest)


def specimens(folder, *suffixes):
    return [seed_at(write_specimen(folder / f"seed{suffix}")) for suffix in suffixes]


def typed(name, text, read):
    seed = Seed(name[name.index(".") :], text.encode(), read, damage.in_text)
    with suppress(ValueError):
        json.loads(text)
        return seed._replace(damaged=damage.in_json)
    return seed


def tables(folder):
    return [*specimens(folder, ".csv", ".xyz", ".pts"), *(Seed(".txt", each) for each in TYPED_TABLES)]


def ply(folder):
    boxes = (trimesh.creation.box().export(file_type="ply", encoding=each) for each in ("ascii", "binary"))
    return [*specimens(folder, ".ply"), *(Seed(".ply", each) for each in boxes)]


def pcd(folder):
    yield from specimens(folder, ".pcd")
    for encoding in pypcd4.Encoding.ASCII, pypcd4.Encoding.BINARY_COMPRESSED:
        pypcd4.PointCloud.from_path(folder / "seed.pcd").save(folder / "other.pcd", encoding)
        yield seed_at(folder / "other.pcd")


def las(folder):
    return specimens(folder, ".las", ".laz")


def arrays(folder):
    np.save(folder / "plain.npy", np.hstack([XYZ, RGB]))
    return [*specimens(folder, ".npy", ".npz", ".bin"), seed_at(folder / "plain.npy")]


def meshes(folder):
    text = trimesh.creation.box().export(file_type="stl_ascii")
    return [*specimens(folder, ".obj", ".off", ".stl", ".glb"), Seed(".stl", text.encode())]


def e57(folder):
    return specimens(folder, ".e57")


def images(folder):
    for suffix in ".png", ".tif", ".exr", ".avif", ".npy":
        for image in RGB.reshape(6, 7, 3), RGB.reshape(9, 7, 2).astype(np.uint16):
            ls.write_image(path := folder / f"seed{suffix}", image, overwrite=True)
            yield seed_at(path, ls.read_image)


def settings(_):
    """Settings files, pydensecrf's scripts, and lists of items to hold out."""

    def read(path):
        return json.dumps(read_settings(path), ensure_ascii=False).encode()  # as it must, to be saved again

    def held_out(path):
        with suppress(ValueError):
            Collection(tuple(Item(f"set/{name}.png", ()) for name in "abc")).split(path)
        return "held out"

    yield from (typed(name, text, read) for name, text in SAVED.items())
    yield from [typed("a.py", text, read) for text in (pydensecrf_script(SETTINGS), TYPED_SCRIPT.decode())] * 3
    yield typed("a.txt", 'a.png 1\n"set\\b",2\n', held_out)


def classes(_):
    def read(path):
        found = read_class_names(path)
        assert all(each.name.encode() for each in found)
        return np.array([each.number for each in found], np.int32)

    return [typed(name, text, read) for name, text, _ in CLASS_LISTS]


def masks(folder):
    """Labels, masks and networks' outputs."""

    def as_truth(path):
        mask = read_mask(path)
        with suppress(ValueError):
            mask.in_colours({0: (0, 0, 0), 1: (9, 0, 0), 2: (0, 9, 9)}).as_truth((6, 7), range(3), 255)
        return mask.labels

    def understood(path):
        output = read_output(path)
        with suppress(ValueError):
            output.understood((6, 7))
        return output.values

    labels, scores = RGB[:, 0].reshape(6, 7) % 3, RGB.reshape(6, 7, 3) / np.float32(255)
    for suffix in ".png", ".tif", ".npy":
        for numbers, palette in (labels, {1: (9, 0, 0)}), (labels * np.uint16(300), None):
            write_labels(path := folder / f"labels{suffix}", numbers, palette=palette, overwrite=True)
            yield from (seed_at(path, read) for read in (ls.read_labels, as_truth, understood))
    for suffix in ".png", ".tif", ".bmp":
        ls.write_image(path := folder / f"colours{suffix}", np.uint8([[0, 0, 0], [9, 0, 0]])[labels % 2])
        yield seed_at(path, as_truth)
    for suffix in ".npy", ".npz", ".tif":
        write_probabilities(path := folder / f"scores{suffix}", scores)
        yield from [seed_at(path, understood)] * 2
    tifffile.imwrite(path, scores, photometric="rgb")
    yield seed_at(path, understood)


def stored(folder):
    """Studies, batches' ledgers and models from strokes: SQLite and JSON parse them, and the rest is checks."""
    problem = Problem("crf", collect("crf", crf_folders(flags(folder / "flags", 4))).split().items)
    search(problem, folder / "seed.study", 12)
    yield from [seed_at(folder / "seed.study", shown_study, damage.in_rows)] * 2

    (folder / "input").write_text("x")
    batch = partial(batch_of_one, folder)
    batch(None)
    yield seed_at(folder / "out" / LEDGER_FOLDER / "outputs.sqlite", batch, damage.in_rows)

    cloud, strokes = ls.Cloud(XYZ, RGB), np.arange(len(XYZ)) % 3
    StrokeModel.taught(cloud, SEGMENT_CLOUD.run(cloud, strokes)).save(folder / "seed.lsmodel")
    yield from [seed_at(folder / "seed.lsmodel", partial(predicted, cloud), damage.in_json)] * 2


def shown_study(path):
    problem, found = read_study(path)
    words = [problem.fingerprint, *(f"{each.name:s} {each.paths[0]:s} {each.size:,}" for each in problem.items)]
    words += [f"{each.score:.3f} {each.seconds:.3f} {each.trouble:s}" for each in found.front]
    words += [f"{each.settings[name]:g}" for each in found.trials for name in problem.parameters]
    if verdict := found.verdict:
        words += [verdict.headline, verdict.reason, *(each.name for each in verdict.regressions)]
    return " ".join(words)


def batch_of_one(folder, ledger):
    if ledger:
        shutil.rmtree(home := folder / "out" / LEDGER_FOLDER)
        home.mkdir()
        shutil.copy(ledger, home / "outputs.sqlite")
    task = Task("copy", "input", "output", {"input": str(folder / "input")}, {"is_first": not ledger})
    return list(run_batch(lambda _, path: [str(path.write_text("y"))], [task], folder / "out"))


def predicted(cloud, path):
    model = StrokeModel.load(path)
    with noticing(), suppress(ValueError):
        model.predict(cloud)
    return model.classes


PARSERS = {each.__name__: each for each in (tables, ply, pcd, las, arrays, meshes, e57, images)}
PARSERS |= {each.__name__: each for each in (settings, classes, masks, stored)}
