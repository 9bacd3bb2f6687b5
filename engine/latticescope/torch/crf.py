"""The dense CRF as a layer to train with a network (after Zheng et al. 2015)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from latticescope.mean_field import Pairwise
from latticescope.networks.links import Links
from latticescope.networks.settings import require_whole
from latticescope.operators import resolve
from latticescope.operators.images import as_pixels
from latticescope.segment.crf import UNBOUNDED, appearance_of, smoothness_of
from latticescope.torch.sums import Mix, Scatter, as_tensors


class DenseCRF(nn.Module):
    """`dense_crf` on batches, from logits to logits. It takes the same keywords, and begins with the same result.

    It learns `weights` (appearance, smoothness), the (L, L) `compatibility` and `log_temperature`. Gradients also
    reach the logits. The widths are fixed, and the image gets no gradient.

    >>> layer = DenseCRF(classes=3, iterations=2)
    >>> layer(torch.zeros(1, 3, 4, 6), torch.rand(1, 3, 4, 6)).shape
    torch.Size([1, 3, 4, 6])
    """

    def __init__(self, classes: int, **parameters: float) -> None:
        super().__init__()
        require_whole("The number of classes", (classes,), 2, 2**16)
        self.settings = resolve(UNBOUNDED, parameters)
        self.weights = nn.Parameter(torch.tensor([self.settings["weight"], self.settings["weight_smooth"]]))
        self.compatibility = nn.Parameter(-torch.eye(classes))  # Potts's, less a constant that the softmax ignores
        self.log_temperature = nn.Parameter(torch.tensor(self.settings["temperature"]).log())

    def forward(self, logits: Tensor, images: Tensor) -> Tensor:
        """(N, L, H, W) from (N, L, H, W) logits and (N, C, H, W) images, in 0..1 or uint8."""
        classes = len(self.compatibility)
        if logits.ndim != 4 or logits.shape[1] != classes or not logits.is_floating_point():
            raise ValueError(
                f"logits must be (N, {classes}, H, W) floats, not {tuple(logits.shape)} of {logits.dtype}."
            )
        if images.ndim != 4 or (len(images), images.shape[2:]) != (len(logits), logits.shape[2:]):
            raise ValueError(
                f"images are {tuple(images.shape)} and logits {tuple(logits.shape)}; N, H and W must match."
            )
        given = images.detach().permute(0, 2, 3, 1).cpu()
        smoothness = smoothness_of((logits.shape[2], logits.shape[3]), self.settings["sigma_smooth"], "cpu")
        widths, shared = (
            (self.settings["sigma_space"], self.settings["sigma_color"]),
            _Kernel(smoothness, logits.device),
        )
        refined = []
        for own, image in zip(logits, given.float() if given.is_floating_point() else given, strict=True):
            appearance = _Kernel(appearance_of(as_pixels(image.numpy()), *widths), logits.device)
            refined.append(self._infer(own.reshape(classes, -1).T, (appearance, shared)).T.reshape(own.shape))
        return torch.stack(refined)

    def _infer(self, logits: Tensor, kernels: tuple["_Kernel", ...]) -> Tensor:
        prior = logits = logits / self.log_temperature.exp()
        compatibility = ((self.compatibility + self.compatibility.T) / 2).to(logits.dtype)
        for _ in range(int(self.settings["iterations"])):
            beliefs = logits.softmax(dim=1)
            heard = sum(weight * kernel(beliefs) for weight, kernel in zip(self.weights, kernels, strict=True))
            logits = prior - heard @ compatibility
        return logits


class _Kernel:
    """A `Pairwise` as tensors. Calling it gives ν·K(ν·Q)."""

    def __init__(self, pairwise: Pairwise, device: torch.device) -> None:
        links = Links(pairwise.vertices.view(np.int32), pairwise.lattice.vertex_count + 1, pairwise.weights)
        self._simplices = as_tensors(links, device)
        self._neighbours = torch.as_tensor(pairwise.neighbours.astype(np.int64), device=device)

    def __call__(self, beliefs: Tensor) -> Tensor:
        return Mix.apply(_Blur.apply(Scatter.apply(beliefs, self._simplices), self._neighbours), self._simplices)


class _Blur(torch.autograd.Function):
    """The same blur with its directions reversed is its transpose, so it need keep nothing for the gradient."""

    @staticmethod
    def forward(context: Any, sums: Tensor, neighbours: Tensor) -> Tensor:
        context.neighbours = neighbours
        for ahead, behind in zip(*neighbours, strict=True):
            sums = sums.index_select(0, ahead).add_(sums.index_select(0, behind)).add_(sums, alpha=2).div_(4)
        return sums

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return _Blur.apply(gradients[0], context.neighbours.flip(1)), None
