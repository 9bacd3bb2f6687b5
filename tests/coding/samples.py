import numpy as np

import latticescope as ls
from latticescope.coding import textures


def unit_rows(rng, count, dim):
    rows = rng.normal(size=(count, dim))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def easy_images(count, seed=0):
    """Of three classes that any coding tells apart."""
    examples = textures(count, seed)
    chosen = np.flatnonzero(np.isin(examples.labels, ["checks", "rings", "stripes"]))
    return [examples.images[each] for each in chosen], examples.labels[chosen]


def write_classes(folder, count=4, seed=0, names=None):
    for place, (image, label) in enumerate(zip(*easy_images(count, seed), strict=True)):
        (own := folder / (names or {}).get(label, label)).mkdir(parents=True, exist_ok=True)
        ls.write_image(own / f"{place}.png", image)
    return folder
