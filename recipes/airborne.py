"""Train one of the shipped models on the training files of IGN's LiDAR HD and of AHN.

    python recipes/airborne.py splatnet DATA/clouds/labelled assets/latticescope_assets/models

A run that was stopped goes on where it was. No test file is opened.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import latticescope as ls
from latticescope.neighbours import components
from latticescope.networks.likeness import usual_ranges
from latticescope.networks.network import has_image
from latticescope.networks.settings import ARCHITECTURES, SENSES, Description
from latticescope.points.classes import PointClass
from latticescope.torch.examples import Crops
from latticescope.torch.plan import Plan, Progress, checkpoint_path
from latticescope.torch.scenes import Labelled, Scene, points_of, scene_of
from latticescope.torch.trainer import train

CLASSES = tuple(
    PointClass(code, name, code) for code, name in {2: "Ground", 5: "Vegetation", 6: "Building", 1: "Other"}.items()
)
GROUND, VEGETATION, BUILDING, OTHER = 1, 2, 4, 8  # as sets of classes
IGN = {2: GROUND, 3: VEGETATION, 4: VEGETATION, 5: VEGETATION, 6: BUILDING, 1: OTHER, 64: OTHER}
AHN = {2: GROUND, 6: BUILDING, 1: VEGETATION | OTHER}
ARTEFACTS = (65, 66)
CREDIT = "Trained on IGN, LiDAR HD, and on Actueel Hoogtebestand Nederland (AHN), each with its producer's labels."

# Raising a file's weight draws more crops from it. corsica_shore is left out: it is too steep for `ground_level`,
# and would teach that ground can be 20 m up.
FILES = {
    "ign_lidarhd/suburb_rgb.laz": 1.5,
    "ign_lidarhd/farm_hall.laz": 0.7,
    "ign_lidarhd/riverbank.laz": 0.4,
    "ign_lidarhd/bridge.laz": 0.4,
    "ign_lidarhd/fields_rgb.laz": 0.3,
    "ign_lidarhd_sparse/km_0382_6565.laz": 0.3,
    "ahn/delft_centre_1.laz": 1.0,
    "ahn/delft_centre_2.laz": 1.0,
    "ahn/fields_41CZ2.laz": 0.2,
}
RUNS = {  # steps, crops in a step, nodes in a crop, and the chance that a crop gets a flat roof
    "point-transformer": (4500, 5, 7000, 0.25),
    "point-transformer-scalar": (3000, 8, 4096, 0),
    "splatnet": (2500, 8, 4096, 0),
    "splatnet-2d3d": (2500, 8, 4096, 0),
}


def read_scene(folder: Path, name: str, description: Description) -> Scene:
    whole = ls.read_cloud(folder / name)
    kept = ~np.isin(whole.fields["classification"], ARTEFACTS)
    fields = {field: values[kept] for field, values in whole.fields.items()}
    cloud = ls.Cloud(whole.xyz[kept], None if whole.rgb is None else whole.rgb[kept], fields)
    allowed, height = np.zeros(len(cloud), np.int64), points_of(cloud, description)[0].height * description.voxel_size
    for code, classes in (AHN if name.startswith("ahn") else IGN).items():
        allowed[fields["classification"] == code] = classes
    if name.startswith("ahn"):
        narrow_down(allowed, cloud, height, in_town="delft" in name)
    else:
        allowed[(allowed == OTHER) & (height < 0.15)] |= GROUND  # stray echoes that nothing tells from the ground
    return scene_of(cloud, allowed, description, FILES[name])


def narrow_down(allowed: np.ndarray, cloud: ls.Cloud, height: np.ndarray, *, in_town: bool) -> None:
    """AHN has one class for "vegetation or other". Rules settle its plain cases: trees' crowns, and a town's cars."""
    rows = np.flatnonzero(allowed == VEGETATION | OTHER)
    went_on = (cloud.fields["return_number"] < cloud.fields["number_of_returns"])[rows]
    neighbours, distances = ls.knn(cloud.xyz[rows], 16)
    to_building = ls.knn(cloud.xyz[allowed == BUILDING], 1, queries=cloud.xyz[rows])[1][:, 0]
    crowns = (height[rows] > 3) & (went_on[neighbours].mean(axis=1) > 0.3) & (distances[:, -1] < 2) & (to_building > 1)
    allowed[rows[crowns]] = VEGETATION
    # AHN's buildings end at their footprints, where IGN's include eaves, balconies and the walls under them.
    allowed[rows[(height[rows] > 2) & (to_building < 1)]] |= BUILDING
    parts = components(neighbours, distances < 0.8)
    for part in np.flatnonzero(np.bincount(parts) >= 20) if in_town else []:
        own = parts == part
        if went_on[own].mean() < 0.2 and is_car_sized(cloud.xyz[rows[own]], height[rows[own]]):
            allowed[rows[own]] = OTHER


def is_car_sized(xyz: np.ndarray, height: np.ndarray) -> bool:
    """One car, or a row of them. The width is a standard deviation."""
    width, length = np.sqrt(np.linalg.eigvalsh(np.cov(xyz[:, :2].T)))
    return bool(1.1 < height.max() < 2.8 and np.median(height) > 0.7 and 0.3 < width < 0.75 and length > 1.4 * width)


def with_flat_roof(crop: Labelled, rng: np.random.Generator) -> Labelled:
    """The files have houses and no large blocks, so this raises a rectangle of ground by 4 to 30 m as one's roof."""
    offsets = np.abs(crop.points.xyz[:, :2] - rng.uniform(-25, 25, 2)) - rng.uniform(8, 40, 2)
    inside, rise = offsets.max(axis=1) < 0, rng.uniform(8, 60)
    # What is low and no plant stays, as a roof's fittings. So does a building, as an upper storey.
    stays = (crop.points.height < 4) & (crop.allowed & VEGETATION == 0) | (crop.allowed == BUILDING)
    roof = np.flatnonzero(inside & stays)
    walls = np.repeat(roof[offsets[roof].max(axis=1) > -0.7], rng.integers(6))
    raised = crop.take(np.concatenate([roof, walls, np.flatnonzero(~inside)]))
    raised.points.xyz[: len(roof), 2] += rise
    raised.points.xyz[len(roof) : len(roof) + len(walls), 2] += rng.uniform(1, rise, len(walls))
    taught = raised.allowed[: len(roof) + len(walls)]
    taught[taught != 0] = BUILDING
    return raised if len(roof) else crop


class TownCrops(Crops):
    roof_chance = 0.0

    def augmented(self, crop: Labelled, spacing: float, rng: np.random.Generator) -> Labelled:
        if self.roof_chance and rng.random() < self.roof_chance:
            crop = with_flat_roof(crop, rng)
        return super().augmented(crop, spacing, rng)


def show(progress: Progress) -> None:
    if progress.iou is not None:
        print(progress, flush=True)


def crops_for(name: str, folder: Path) -> Crops:
    settings = ARCHITECTURES[name]
    senses = SENSES if has_image(settings) else ("intensity", "returns")
    description = Description(settings, CLASSES, senses=senses, scans="airborne scans", credit=CREDIT)
    scenes = [read_scene(folder, each, description) for each in FILES]
    *_, nodes, roof_chance = RUNS[name]
    crops = TownCrops(scenes, replace(description, usual=usual_ranges([scene.measures for scene in scenes])), nodes)
    crops.roof_chance = roof_chance
    return crops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=ARCHITECTURES)
    parser.add_argument("data", type=Path, help="the folder that holds ign_lidarhd, ign_lidarhd_sparse and ahn")
    parser.add_argument("out", type=Path, help="the folder to write NAME.safetensors in")
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    given = parser.parse_args()
    torch.set_float32_matmul_precision("medium")  # bfloat16 products, where the processor has them
    path = given.out / f"{given.name}.safetensors"
    plan, resume = Plan(*RUNS[given.name][:2], validations=4, device=given.device), checkpoint_path(path).exists()
    train(crops_for(given.name, given.data), path, plan, resume=resume, overwrite=given.overwrite, on_progress=show)


if __name__ == "__main__":
    main()
