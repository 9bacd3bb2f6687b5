"""Random changes that leave the labels true, so that a few scans stand for many."""

import numpy as np

from latticescope.neighbours import knn
from latticescope.networks.nodes import Readings
from latticescope.torch.scenes import Labelled

_DROP_CHANCES = {"intensity": 0.3, "returns": 0.25, "colour": 0.5}
_ON_THE_GROUND = 0.4  # voxels
_CLEARANCE = 0.8
_LOW = 6
_PARTNERS, _FARTHEST_PARTNER = 8, 3


def kept_share(rng: np.random.Generator) -> float:
    """How far to thin a crop: often not at all, and now and then to a far sparser survey's density."""
    chance = rng.random()
    return 1.0 if chance < 0.6 else rng.uniform(0.3, 1) if chance < 0.95 else rng.uniform(0.03, 0.3)


def turning(rng: np.random.Generator) -> np.ndarray:
    """(3, 3) about the vertical, mirrored half of the time."""
    angle, mirror = rng.uniform(0, 2 * np.pi), rng.choice([-1, 1])
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.array([[cosine * mirror, sine * mirror, 0], [-sine, cosine, 0], [0, 0, 1]], np.float32)


def reshaped(points: Readings, rng: np.random.Generator) -> Readings:
    """Turned, scaled, put on a slope and shaken, with a ground level that is a little wrong. About the origin."""
    size = rng.uniform(0.8, 1.15)
    scale = np.array([size, size, size * rng.uniform(0.9, 1.25)], np.float32)
    xyz, ground = points.xyz @ (turning(rng) * scale), points.ground * scale[2]
    slope = xyz[:, :2] @ np.array(rng.normal(size=2) * rng.choice([0.01, 0.05, 0.2], p=[0.5, 0.35, 0.15]), np.float32)
    xyz[:, 2] += slope
    error = np.sin(xyz[:, :2] @ np.array(rng.normal(size=2) * 0.2, np.float32) + rng.uniform(0, 7)) * rng.exponential(
        0.05
    )
    xyz += rng.standard_normal(xyz.shape, np.float32) * np.float32(rng.uniform(0, 0.04))
    return Readings(xyz, (ground + slope + error).astype(np.float32), points.senses)


def heightened(points: Readings, rng: np.random.Generator) -> Readings:
    """With taller houses and trees. What is low keeps its height, which is much of what tells its class."""
    xyz = points.xyz.copy()
    xyz[:, 2] += (points.height - _LOW).clip(0) * np.float32(rng.uniform(0, 0.8))
    return Readings(xyz, points.ground, points.senses)


def densified(crop: Labelled, rng: np.random.Generator) -> Labelled:
    """As a denser survey would see it: with new points between near ones of the same class."""
    neighbours, distances = knn(crop.points.xyz, min(_PARTNERS, len(crop.points)))
    own, place = np.arange(len(neighbours)), rng.integers(neighbours.shape[1], size=len(neighbours))
    partners = neighbours[own, place]
    pairs = np.flatnonzero((distances[own, place] < _FARTHEST_PARTNER) & (crop.allowed[partners] == crop.allowed))
    denser, xyz = crop.take(np.concatenate([own, pairs])), crop.points.xyz
    denser.points.xyz[len(own) :] += (xyz[partners[pairs]] - xyz[pairs]) * rng.random((len(pairs), 1), np.float32)
    return denser


def resensed(points: Readings, rng: np.random.Generator) -> Readings:
    """As another scanner might have recorded it, or failed to."""
    senses = {name: values for name, values in points.senses.items() if rng.random() >= _DROP_CHANCES[name]}
    for name in sorted(senses.keys() - {"returns"}):
        shift = rng.normal(0, 0.2) + rng.normal(0, 0.05, senses[name].shape[1])
        noise = rng.standard_normal(senses[name].shape, np.float32) * rng.uniform(0, 0.2)
        senses[name] = (senses[name] * rng.uniform(0.6, 1.3) + shift + noise).astype(np.float32)
    return Readings(points.xyz, points.ground, senses)


def planted(host: Labelled, thing: Labelled, rng: np.random.Generator) -> Labelled:
    """`host`, with a thing from elsewhere standing on its open ground, if the place that is drawn is free."""
    height, site = host.points.height, int(rng.integers(len(host.points)))
    if abs(height[site]) > _ON_THE_GROUND:
        return host
    xyz = (thing.points.xyz - thing.points.xyz.mean(axis=0)) @ turning(rng) + host.points.xyz[site]
    reach = np.abs(xyz[:, :2] - host.points.xyz[site, :2]).max() + _CLEARANCE
    x, y = np.abs(host.points.xyz[:, :2] - host.points.xyz[site, :2]).T
    near = np.flatnonzero((x < reach) & (y < reach) & (height < thing.points.height.max() + 1))
    gaps = knn(xyz[:, :2], 1, queries=host.points.xyz[near, :2])[1][:, 0]
    if (height[near[gaps < _CLEARANCE]] > 2 * _ON_THE_GROUND).sum() > len(xyz) / 10:
        return host
    ground = host.points.ground[near[knn(host.points.xyz[near, :2], 1, queries=xyz[:, :2])[0][:, 0]]]
    xyz[:, 2] = ground + thing.points.height
    seen = host.take(np.delete(np.arange(len(height)), near[gaps < _CLEARANCE / 2]))  # the rest is in its shadow
    senses = {
        name: np.concatenate([values, thing.points.senses.get(name, np.zeros((len(xyz), values.shape[1]), np.float32))])
        for name, values in seen.points.senses.items()
    }
    points = Readings(np.concatenate([seen.points.xyz, xyz]), np.concatenate([seen.points.ground, ground]), senses)
    return Labelled(points, np.concatenate([seen.allowed, thing.allowed]))
