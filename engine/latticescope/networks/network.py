"""Either network, from nodes to logits."""

from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import Device, to_host
from latticescope.neighbours import knn
from latticescope.networks import point_transformer, splatnet
from latticescope.networks.features import NEIGHBOURS, node_features
from latticescope.networks.layers import Array, Layers
from latticescope.networks.nodes import Readings
from latticescope.networks.pixels import Pixels
from latticescope.networks.pyramid import Pyramid, pyramid_of
from latticescope.networks.settings import Description, Settings, SplatSettings, TransformerSettings
from latticescope.networks.stencils import Lattices, lattices_of


class Inputs(NamedTuple):
    features: Array
    graph: Pyramid | Lattices


class Logits(NamedTuple):
    points: Array  # a row for each node; from a classifier, for each cloud
    pixels: Array = None


def has_image(settings: Settings) -> bool:
    return isinstance(settings, SplatSettings) and bool(settings.image_widths)


def inputs_of(
    nodes: Readings,
    settings: Settings,
    members: list[np.ndarray],
    pixels: Pixels | None,
    *,
    stretch: float = 1.0,
    k: int | None = None,
    device: Device = cpu,
) -> Inputs:
    """A Point Transformer needs the `members` of its stages and their `stretch`, and SPLATNet 2D-3D needs `pixels`."""
    xyz, wanted = device.put(nodes.xyz), settings.neighbours if isinstance(settings, TransformerSettings) else ()
    neighbours = knn(xyz, min(max(NEIGHBOURS, k or 0, *wanted), len(nodes)))[0]
    features = device.put(node_features(nodes, to_host(neighbours)))
    if isinstance(settings, TransformerSettings):
        return Inputs(features, pyramid_of(xyz / np.float32(stretch), members, neighbours))
    return Inputs(features, lattices_of(xyz, pixels, settings))


def forward(layers: Layers, inputs: Inputs, description: Description) -> Logits:
    (features, graph), settings, classes = inputs, description.settings, len(description.classes)
    if isinstance(settings, SplatSettings):
        assert isinstance(graph, Lattices)
        return Logits(*splatnet.segment(layers, features, graph, settings, classes))
    assert isinstance(graph, Pyramid)
    if len(graph.stages) < len(settings.widths):
        point_transformer.encode(layers, features, graph, settings)
        return Logits(None)
    run = point_transformer.segment if description.task == "segmentation" else point_transformer.classify
    return Logits(run(layers, features, graph, settings, classes))
