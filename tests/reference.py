"""Slow float64 versions of the engine's formulas, written straight from the papers."""

import numpy as np
from scipy import sparse


def elevation(d):
    """E, whose orthonormal columns span the plane, times α."""
    columns = [np.r_[np.ones(j), -j, np.zeros(d - j)] / np.sqrt(j * (j + 1)) for j in range(1, d + 1)]
    return np.sqrt(2 / 3) * (d + 1) * np.column_stack(columns)


def locate(positions):
    """Elevated coordinates, ranks, vertices and weights."""
    positions = np.asarray(positions, np.float64)
    d = positions.shape[1]
    axes = d + 1
    elevated = positions @ elevation(d).T
    nearest = axes * np.floor(elevated / axes + 0.5)
    rank = np.argsort(np.argsort(nearest - elevated, axis=1, kind="stable"), axis=1)
    rank += (nearest.sum(1, keepdims=True) / axes).astype(int)
    wrap = axes * ((rank < 0).astype(int) - (rank > d))
    rank, nearest = rank + wrap, nearest + wrap
    z = np.take_along_axis((elevated - nearest) / axes, np.argsort(rank, axis=1), axis=1)
    weights = np.column_stack([1 - z[:, 0] + z[:, d], *(z[:, d - k] - z[:, d - k + 1] for k in range(1, axes))])
    k = np.arange(axes)[:, None]
    vertices = nearest.astype(np.int64)[:, None, :] + k - axes * (rank[:, None, :] > d - k)
    return elevated, rank, vertices, weights


class Lattice:
    """K = Sᵀ G_d ⋯ G_0 S as sparse matrices, with vertices held in a dict."""

    def __init__(self, positions):
        self.numbers = {}
        for vertex in locate(positions)[2].reshape(-1, np.shape(positions)[1] + 1).tolist():
            self.numbers.setdefault(tuple(vertex), len(self.numbers))
        self.splat = self.footprints(positions)
        axes = np.shape(positions)[1] + 1
        self.blurs = [self._blur(step) for step in axes * np.eye(axes, dtype=int) - 1]

    def _matrix(self, vertices, columns, weights, width):
        rows = np.array([self.numbers.get(tuple(vertex), -1) for vertex in vertices.tolist()])
        found = rows >= 0
        return sparse.csr_array((weights[found], (rows[found], columns[found])), (len(self.numbers), width))

    def footprints(self, positions):
        _, _, vertices, weights = locate(positions)
        count, axes = weights.shape
        return self._matrix(vertices.reshape(-1, axes), np.arange(count).repeat(axes), weights.ravel(), count)

    def _blur(self, step):
        count = len(self.numbers)
        ahead = self._matrix(np.array(list(self.numbers)) + step, np.arange(count), np.ones(count), count)
        return (ahead + ahead.T + 2 * sparse.eye_array(count)) / 4

    def apply(self, values, at=None):
        grid = self.splat @ np.asarray(values, np.float64)
        for blur in self.blurs:
            grid = blur @ grid
        return (self.splat if at is None else self.footprints(at)).T @ grid

    def filter(self, values, at=None):
        mass = self.apply(np.ones((len(values), 1)), at)
        return self.apply(values, at) / np.where(mass > 0, mass, 1)


def gaussian_means(positions, values):
    positions = np.asarray(positions, np.float64)
    weights = np.exp(-np.square(positions[:, None] - positions).sum(-1) / 2)
    return weights @ values / weights.sum(1, keepdims=True)


def bilateral_positions(image, sigma_space, sigma_color):
    """For an image of bytes."""
    rows, columns = np.indices(image.shape[:2]).reshape(2, -1)
    return np.column_stack(
        [columns / sigma_space, rows / sigma_space, image.reshape(len(rows), -1) / 255 / sigma_color]
    )


def bilateral_at(image, sigma_space, sigma_color, pixels):
    """The Gaussian sum at some pixels of an (H, W, C) image of bytes, out to 5 σ."""
    colours, radius, means = image / 255, int(5 * sigma_space) + 1, []
    for row, column in zip(*np.divmod(pixels, image.shape[1]), strict=True):
        rows = slice(max(row - radius, 0), min(row + radius + 1, image.shape[0]))
        columns = slice(max(column - radius, 0), min(column + radius + 1, image.shape[1]))
        difference = colours[rows, columns] - colours[row, column]
        squared = np.add.outer((np.r_[rows] - row) ** 2, (np.r_[columns] - column) ** 2) / sigma_space**2
        weights = np.exp(-(squared + np.einsum("ijk,ijk->ij", difference, difference) / sigma_color**2) / 2)
        means.append(np.einsum("ij,ijk->k", weights, colours[rows, columns]) / weights.sum())
    return np.array(means)


def psnr(first, second):
    return -10 * np.log10(np.mean(np.square(np.asarray(first, np.float64) - second)))
