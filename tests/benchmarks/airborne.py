"""The held-out airborne scans, and a model's scores on them."""

import numpy as np

import latticescope as ls
from latticescope.metrics import confusion

GROUND, VEGETATION, BUILDING, OTHER = 2, 5, 6, 1
IGN = {2: GROUND, 3: VEGETATION, 4: VEGETATION, 5: VEGETATION, 6: BUILDING, 1: OTHER, 64: OTHER}
AHN = {2: GROUND, 6: BUILDING, 1: OTHER}  # its class 1 holds the vegetation too
SETS = {
    "IGN town": ("ign_lidarhd/town_*.laz", IGN),
    "AHN Amsterdam": ("ahn/amsterdam_*.laz", AHN),
    "IGN sparse": ("ign_lidarhd_sparse/km_0[23][09][09]_*.laz", IGN),
}
FIELDS = ("intensity", "return_number", "number_of_returns")


def scans(data, name, fields=FIELDS):
    """Each scene without its classes, and its truth, which is 0 where it is not scored. The town's tiles are one."""
    pattern, codes = SETS[name]
    tiles = [ls.read_cloud(path) for path in sorted((data / "clouds/labelled").glob(pattern))]
    for group in [tiles] if name == "IGN town" else [[tile] for tile in tiles]:
        joined = {
            field: np.concatenate([tile.fields[field] for tile in group]) for field in (*fields, "classification")
        }
        truth = np.array([codes.get(code, 0) for code in range(256)])[joined.pop("classification")]
        yield ls.Cloud(np.vstack([tile.xyz for tile in group]), fields=joined), truth


def scores(model, data, name, fields=FIELDS):
    """One confusion matrix over the whole set."""
    pairs = [(truth, model.predict(cloud)) for cloud, truth in scans(data, name, fields)]
    truth, labels = map(np.concatenate, zip(*pairs, strict=True))
    if SETS[name][1] is AHN:
        labels[labels == VEGETATION] = OTHER
    return confusion(truth, labels, ignore=0)
