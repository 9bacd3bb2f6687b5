"""All that a model needs of a whole cloud before it runs on any tile."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import device_named
from latticescope.networks.likeness import measures_of
from latticescope.networks.network import Inputs, has_image, inputs_of
from latticescope.networks.nodes import Survey, survey_of
from latticescope.networks.pixels import Photo, Pixels, overhead_pixels, photo_pixels
from latticescope.networks.pyramid import sampling_ranks, stage_members, stretch_of
from latticescope.networks.settings import Description, Settings, TransformerSettings
from latticescope.networks.tiles import Tile, tiles_of
from latticescope.operators import checkpoint, report
from latticescope.points.cloud import Cloud


@dataclass(frozen=True, eq=False)
class Layout:
    settings: Settings
    survey: Survey
    measures: tuple[float, ...]  # `likeness.MEASURES`
    ranks: np.ndarray | None  # a Point Transformer's `sampling_ranks`
    stretch: float  # and its `stretch_of`
    pixels: Pixels | None
    from_photo: bool
    tiles: list[Tile]

    @property
    def spacing(self) -> float:
        """The usual gap between points as seen from above."""
        return self.measures[2]

    def members(self, tile: Tile) -> list[np.ndarray]:
        """For each stage, the tile's rows that it keeps."""
        if self.ranks is None:
            return [np.arange(len(tile.rows))]
        return stage_members(self.ranks[tile.rows], len(self.ranks), len(self.settings.widths))

    def pixels_in(self, nodes: np.ndarray) -> np.ndarray:
        """(p,) whether each pixel shows one of these nodes."""
        assert self.pixels is not None
        chosen = np.zeros(len(self.survey.nodes), bool)
        chosen[nodes] = True
        return chosen[self.pixels.nodes]


def layout_of(cloud: Cloud, description: Description, photo: Photo | None, tile_nodes: int) -> Layout:
    settings, survey = description.settings, survey_of(cloud, description)
    checkpoint()
    nodes, measures, pixels = survey.nodes, measures_of(survey), None
    ranks, stretch = None, 1.0
    if isinstance(settings, TransformerSettings):
        ranks, stretch = sampling_ranks(nodes.xyz), stretch_of(nodes.xyz)
    if has_image(settings):
        report("Making the image", 0)
        pixels = overhead_pixels(nodes) if photo is None else photo_pixels(photo, survey)
    most = tile_nodes if description.task == "segmentation" else len(nodes)
    return Layout(
        settings, survey, measures, ranks, stretch, pixels, photo is not None, tiles_of(nodes.xyz, measures[2], most)
    )


def tile_inputs(layout: Layout, tile: Tile, k: int, device: str, depth: int | None = None) -> Inputs:
    """With a `depth`, only for so many of a Point Transformer's stages."""
    nodes, pixels = layout.survey.nodes, layout.pixels
    if pixels is not None and len(layout.tiles) > 1:
        shown = layout.pixels_in(tile.rows)
        shown[0] |= not shown.any()  # a photo may miss the tile, and the image network needs a pixel
        pixels = pixels.take(shown)
    own = nodes.take(tile.rows) if len(layout.tiles) > 1 else nodes
    return inputs_of(
        own,
        layout.settings,
        layout.members(tile)[:depth],
        pixels,
        stretch=layout.stretch,
        k=k,
        device=device_named(device),
    )
