"""Small networks with random weights, for tests of arithmetic."""

import numpy as np

import latticescope as ls
from latticescope.networks import Model
from latticescope.networks.layout import layout_of, tile_inputs
from latticescope.networks.network import forward
from latticescope.networks.plain import PlainLayers
from latticescope.networks.settings import Description, SplatSettings, TransformerSettings
from latticescope.points.classes import PointClass

CLASSES = tuple(map(PointClass.asprs, (2, 5, 6)))
SMALL = {
    "vector": TransformerSettings((16, 48), (1, 2), (5, 11), whole_cloud=True),
    "scalar": TransformerSettings((16, 32), (1, 1), (8, 16), attention="scalar"),
    "3d": SplatSettings((16, 32), stem_width=16, head_width=16),
    "2d3d": SplatSettings((16,), stem_width=16, head_width=16, image_widths=(16, 16)),
}


class Inventing(PlainLayers):
    """Makes up each weight that it is asked for. No normalisation is left as the identity."""

    def __init__(self):
        super().__init__({})
        self.rng = np.random.default_rng(0)

    def weight(self, name, *shape):
        if name.endswith((".variance", ".scale")):
            values = self.rng.uniform(0.7, 1.3, shape) * (self.rng.choice([-1, 1], shape) if "scale" in name else 1)
        else:
            values = self.rng.normal(size=shape) * (shape[0] ** -0.5 if len(shape) == 2 else 0.2)
        return self._weights.setdefault(name, values.astype(np.float32))


def inputs_for(cloud, description, k=16):
    layout = layout_of(cloud, description, None, 10**6)
    return tile_inputs(layout, layout.tiles[0], k, "cpu")


def untrained(settings, task="segmentation"):
    description, layers = Description(settings, CLASSES, task=task), Inventing()
    forward(layers, inputs_for(ls.Cloud(layers.rng.random((20, 3)) * 3), description), description)
    return Model(description, layers._weights)


def corner_of(cloud, count):
    """The points nearest to the middle."""
    rows = np.sort(np.abs(cloud.xyz[:, :2]).max(axis=1).argsort()[:count])
    return rows_of(cloud, rows)


def rows_of(cloud, rows):
    rgb = None if cloud.rgb is None else cloud.rgb[rows]
    return ls.Cloud(cloud.xyz[rows], rgb, {name: values[rows] for name, values in cloud.fields.items()})
