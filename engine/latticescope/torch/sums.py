"""Weighted sums along `Links`. Each is the other's transpose, and so the other's gradient."""

from typing import Any

import torch
from torch.nn.functional import embedding_bag

from latticescope.networks.links import Links, converted


def as_tensors(graph: Any, device: torch.device | str = "cpu") -> Any:
    """Nested tuples of the engine's arrays, as tensors. Indices become int64."""

    def convert(array: Any) -> torch.Tensor:
        tensor = torch.as_tensor(array, device=device)
        return tensor.long() if tensor.dtype == torch.int32 else tensor

    return converted(graph, convert)


class Mix(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, links: Links) -> torch.Tensor:
        context.links = links
        return embedding_bag(links.indices, x.contiguous(), mode="sum", per_sample_weights=links.weights.to(x.dtype))

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        return Scatter.apply(gradients[0], context.links), None


class Scatter(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, links: Links) -> torch.Tensor:
        context.links = links
        shares = (x[:, None] * links.weights[:, :, None].to(x.dtype)).flatten(0, 1)
        return x.new_zeros(links.sources, x.shape[1]).index_add_(0, links.indices.reshape(-1), shares)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        return Mix.apply(gradients[0], context.links), None
