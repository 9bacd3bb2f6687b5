"""The Point Transformer (Zhao et al. 2021)."""

import numpy as np

from latticescope.backend.devices import to_host
from latticescope.networks.layers import Array, Layers
from latticescope.networks.pyramid import Pyramid, Stage
from latticescope.networks.settings import TransformerSettings


def segment(layers: Layers, x: Array, pyramid: Pyramid, settings: TransformerSettings, classes: int) -> Array:
    """(n, classes) logits."""
    skips = encode(layers, x, pyramid, settings)
    for stage, skip in zip(pyramid.stages[::-1], skips[::-1], strict=True):
        name = f"decoder{stage.number + 1}"
        x = layers.note(f"{name}.up", _up(layers, f"{name}.up", x, skip, stage, pyramid, settings), stage=stage.number)
        x = _block(layers, f"{name}.block1", x, stage, settings)
    return _head(layers, x, classes)


def classify(layers: Layers, x: Array, pyramid: Pyramid, settings: TransformerSettings, classes: int) -> Array:
    """(clouds, classes) logits."""
    mean = layers.mix(encode(layers, x, pyramid, settings)[-1], pyramid.mean)
    return layers.linear("logits", layers.dense("head", [mean], mean.shape[1]), classes)


def receptive_field(layers: Layers, row: int, pyramid: Pyramid, settings: TransformerSettings) -> list[np.ndarray]:
    """For each stage, whether each of its rows has a part in the logits of one row. It walks `segment` backwards."""
    reached = [np.zeros(len(stage.xyz), bool) for stage in pyramid.stages]
    reached[0][row] = True

    def follow(indices: Array, start: int, end: int) -> None:
        reached[end][to_host(indices)[reached[start]]] = True

    for stage in pyramid.stages:
        follow(layers.attended(stage, settings), stage.number, stage.number)
        if stage.coarser is not None:
            follow(stage.coarser.indices, stage.number, stage.number + 1)
    reached[-1] |= settings.whole_cloud
    for stage in pyramid.stages[::-1]:
        for _ in range(settings.blocks[stage.number]):
            follow(layers.attended(stage, settings), stage.number, stage.number)
        if stage.finer is not None:
            follow(stage.finer.indices, stage.number, stage.number - 1)
    return reached


def enter_block(layers: Layers, name: str, x: Array) -> Array:
    """What a block's attention is given."""
    return layers.dense(f"{name}.enter", [x], x.shape[1], bias=False)


def _block(layers: Layers, name: str, x: Array, stage: Stage, settings: TransformerSettings) -> Array:
    attended = layers.attend(f"{name}.attention", enter_block(layers, name, x), stage, settings)
    out = layers.dense(f"{name}.leave", [attended], x.shape[1], bias=False, skip=x)
    return layers.note(name, out, stage=stage.number, given=x)


def encode(layers: Layers, x: Array, pyramid: Pyramid, settings: TransformerSettings) -> list[Array]:
    """The output of each of the pyramid's stages, which may be only the network's first."""
    outputs = []
    for stage, width, blocks in zip(pyramid.stages, settings.widths, settings.blocks, strict=False):
        name = f"encoder{stage.number + 1}"
        if stage.number:
            x = layers.pool(f"{name}.down", x, pyramid.stages[stage.number - 1], stage, width)
        else:
            x = layers.dense(f"{name}.down", [x], width, bias=False)
        layers.note(f"{name}.down", x, stage=stage.number)
        for block in range(blocks):
            x = _block(layers, f"{name}.block{block + 1}", x, stage, settings)
        outputs.append(x)
    return outputs


def _up(
    layers: Layers, name: str, coarse: Array, skip: Array, stage: Stage, pyramid: Pyramid, settings: TransformerSettings
) -> Array:
    width = skip.shape[1]
    if stage.coarser is not None:
        interpolated = layers.mix(layers.dense(f"{name}.coarse", [coarse], width), stage.coarser)
        interpolated += layers.dense(f"{name}.skip", [skip], width)
        return interpolated
    if not settings.whole_cloud:
        return layers.dense(f"{name}.skip", [skip], width)
    mean = layers.relu(layers.linear(f"{name}.mean", layers.mix(skip, pyramid.mean), width))
    return layers.dense(f"{name}.skip", [skip, layers.mix(mean, pyramid.clouds)], width)


def _head(layers: Layers, x: Array, classes: int) -> Array:
    return layers.linear("logits", layers.note("head", layers.dense("head", [x], x.shape[1])), classes)
