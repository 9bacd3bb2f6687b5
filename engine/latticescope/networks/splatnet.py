"""SPLATNet-3D and SPLATNet 2D-3D (Su et al. 2018)."""

from latticescope.networks.layers import Array, Layers
from latticescope.networks.settings import SplatSettings
from latticescope.networks.stencils import Lattices


def segment(layers: Layers, x: Array, lattices: Lattices, settings: SplatSettings, classes: int) -> tuple[Array, Array]:
    """(n, classes) logits for the points, and (p, classes) for the pixels, or None if there is no image."""
    # The pointwise stem reaches the head too, since every BCL blurs a point with its neighbours.
    outputs = [layers.note("stem", _pointwise(layers, "stem", [x], settings.stem_width))]
    for scale, (stencil, width) in enumerate(zip(lattices.scales, settings.widths, strict=True), 1):
        outputs.append(layers.note(f"bcl{scale}", layers.bilateral(f"bcl{scale}", outputs[-1], stencil, width)))
    x = layers.note("head", _pointwise(layers, "head", outputs, settings.head_width))
    del outputs
    if (picture := lattices.picture) is None:
        return layers.linear("logits", x, classes), None

    seen = picture.channels
    for number, (taps, width) in enumerate(zip(picture.taps, settings.image_widths, strict=True), 1):
        seen = layers.image_layer(f"image{number}", seen, taps, width)
    carried = layers.note("image", layers.carry(seen, picture.to_points))
    x = layers.note("fused", _pointwise(layers, "fused", [x, carried], settings.stem_width))
    parts = [layers.carry(x, picture.to_pixels), seen, picture.channels]
    seen = _pointwise(layers, "pixels.fused", parts, seen.shape[1])
    seen = layers.image_layer("pixels.head", seen, picture.taps[0], seen.shape[1])
    return layers.linear("logits", x, classes), layers.linear("pixels.logits", seen, classes)


def _pointwise(layers: Layers, name: str, parts: list[Array], width: int) -> Array:
    return layers.dense(name, parts, width, bias=False, affine=False)
