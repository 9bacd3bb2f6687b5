"""The layers that both networks are made of, written once over a few operations that each library provides.

A layer asks for its weights by name. PyTorch makes them when first asked, and the engine reads them from a file.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from latticescope.networks.links import Links
from latticescope.networks.pyramid import Stage
from latticescope.networks.settings import UNPERTURBED, Perturbation, TransformerSettings
from latticescope.networks.stencils import Stencil

Array: TypeAlias = Any  # NumPy's, CuPy's or PyTorch's; channels are last
NORM_EPSILON = 1e-5


class Attention(NamedTuple):
    """Each step of y_i = Σ_j softmax_j(γ(q_i − k_j + δ_ij)) ⊙ (v_j + δ_ij). Shapes are those for one point i."""

    query: Array  # (C,)
    keys: Array  # (k, C)
    relation: Array  # (k, C) q − k; in scalar attention, q ⊙ k
    encoding: Array  # (k, C) δ
    logits: Array  # (k, G). Channel c uses column c mod G; scalar and Nadaraya–Watson weights have one
    weights: Array  # (k, G), each column summing to 1
    values: Array  # (k, C) v + δ
    output: Array  # (C,)


class Layers(ABC):
    perturbation: Perturbation = UNPERTURBED

    @abstractmethod
    def linear(self, name: str, x: Array, width: int, *, bias: bool = True) -> Array: ...

    @abstractmethod
    def normalise(self, name: str, x: Array, *, affine: bool = True) -> Array:
        """Batch normalisation."""

    @abstractmethod
    def relu(self, x: Array) -> Array: ...

    @abstractmethod
    def softmax(self, x: Array) -> Array:
        """Over the neighbours of (n, k, c)."""

    @abstractmethod
    def maximum(self, x: Array) -> Array:
        """Over the neighbours of (n, k, c)."""

    @abstractmethod
    def concatenate(self, parts: Sequence[Array], axis: int = -1) -> Array: ...

    @abstractmethod
    def gather(self, x: Array, indices: Array) -> Array:
        """(n, k, c) rows."""

    @abstractmethod
    def mix(self, x: Array, links: Links) -> Array:
        """The weighted sum of each row's links: interpolation, and slicing."""

    @abstractmethod
    def scatter(self, x: Array, links: Links) -> Array:
        """The transpose of `mix`: splatting."""

    def note(self, name: str, x: Array, *, stage: int = 0, given: Array = None) -> Array:
        """Returns `x`, the output of a layer worth looking at. An attention block also tells what it was `given`."""
        return x

    def dense(
        self,
        name: str,
        parts: Sequence[Array],
        width: int,
        *,
        bias: bool = True,
        affine: bool = True,
        skip: Array = None,
    ) -> Array:
        """Concatenate; linear, batch normalisation; add `skip`; ReLU."""
        x = self.linear(name, parts[0] if len(parts) == 1 else self.concatenate(parts), width, bias=bias)
        x = self.normalise(name, x, affine=affine)
        return self.relu(x if skip is None else x + skip)

    def pool(self, name: str, x: Array, finer: Stage, stage: Stage, width: int) -> Array:
        """Transition down. Its linear map of (offset, feature) is in two parts, so that a feature is mapped once."""
        assert stage.finer is not None
        offsets = stage.xyz[:, None] - self.gather(finer.xyz, stage.finer.indices)
        mapped = self.gather(self.linear(f"{name}.feature", x, width, bias=False), stage.finer.indices)
        mapped = mapped + self.linear(f"{name}.offset", offsets, width, bias=False)
        return self.relu(self.maximum(self.normalise(name, mapped)))

    def attended(self, stage: Stage, settings: TransformerSettings) -> Array:
        """(n, k) the neighbours that a stage's points attend to."""
        return stage.neighbours.indices[:, : self.perturbation.k or settings.neighbours[stage.number]]

    def attend(self, name: str, x: Array, stage: Stage, settings: TransformerSettings) -> Array:
        """Attention, batch normalisation, ReLU."""
        steps = self.attention(name, x, stage.xyz, self.attended(stage, settings), stage.number, settings)
        return self.relu(self.normalise(name, steps.output))

    def attention(
        self, name: str, x: Array, xyz: Array, neighbours: Array, stage: int, settings: TransformerSettings
    ) -> Attention:
        """For the first rows of `x`, as many as have `neighbours`."""
        (count, k), width, change = neighbours.shape, x.shape[1], self.perturbation
        query = self.linear(f"{name}.query", x[:count], width)
        keys = self.gather(self.linear(f"{name}.key", x, width), neighbours)
        values = self.gather(self.linear(f"{name}.value", x, width), neighbours)
        offsets = xyz[:count, None] - self.gather(xyz, neighbours)
        encoding = self.linear(f"{name}.theta2", self.dense(f"{name}.theta1", [offsets], 3), width)
        relation = query[:, None] - keys if settings.attention == "vector" else query[:, None] * keys
        placed = relation + encoding if change.position_in_attention else relation
        if change.bandwidth is not None:
            logits = (offsets * offsets).sum(-1)[..., None] * -change.sharpness(stage)
        elif settings.attention == "vector":
            logits = self._gamma(name, placed, width // settings.shared_channels)
        else:
            logits = placed.sum(-1)[..., None]
        weights, values = self.softmax(logits), values + encoding if change.position_in_values else values
        output = (values.reshape(count, k, -1, weights.shape[-1]) * weights[:, :, None]).sum(1).reshape(count, width)
        return Attention(query, keys, relation, encoding, logits, weights, values, output)

    def _gamma(self, name: str, relation: Array, groups: int) -> Array:
        hidden = self.dense(f"{name}.gamma1", [self.relu(self.normalise(f"{name}.gamma0", relation))], groups)
        return self.linear(f"{name}.gamma2", hidden, groups)

    def convolve(self, name: str, grid: Array, taps: Links, width: int) -> Array:
        """Σ_t W_t·x(tap t)."""
        near = self.gather(self.concatenate([grid, 0 * grid[:1]], axis=0), taps.indices % (len(grid) + 1))
        return self.linear(name, near.reshape(len(grid), -1), width, bias=False)

    def image_layer(self, name: str, x: Array, taps: Links, width: int) -> Array:
        return self.relu(self.normalise(name, self.convolve(name, x, taps, width), affine=False))

    def bilateral(self, name: str, x: Array, stencil: Stencil, width: int) -> Array:
        """A BCL: splat, convolve, slice. Then batch normalisation, which stands in for its bias, and ReLU."""
        grid = self.convolve(name, self.scatter(x, stencil.inputs), stencil.taps, width)
        return self.relu(self.normalise(name, self.mix(grid, stencil.outputs), affine=False))

    def carry(self, x: Array, stencil: Stencil) -> Array:
        """A BCL with no convolution, from some points to others."""
        return self.mix(self.scatter(x, stencil.inputs), stencil.outputs)
