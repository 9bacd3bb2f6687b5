"""ResNet-18 in PyTorch, with strides traded for dilation as timm does it."""

import numpy as np
import torch
from torch.nn import functional


def resnet_features(tensors, image, output_stride):
    weights = {name: torch.as_tensor(each) for name, each in tensors.items()}

    def normalised(maps, convolution, name, stride=1, rate=1):
        kernel = weights[f"{convolution}.weight"]
        maps = functional.conv2d(maps, kernel, None, stride, rate * (kernel.shape[2] // 2), rate)
        statistics = (weights[f"{name}.{each}"] for each in ("running_mean", "running_var", "weight", "bias"))
        return functional.batch_norm(maps, *statistics)

    scaled = ((image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype(np.float32)
    found = [normalised(torch.tensor(scaled).permute(2, 0, 1)[None], "conv1", "bn1", 2).relu()]
    maps, earlier = functional.max_pool2d(found[0], 3, 2, 1), 1
    plans = {32: [(1, 1), (2, 1), (2, 1), (2, 1)], 16: [(1, 1), (2, 1), (2, 1), (1, 2)]}
    for number, (stride, rate) in enumerate(plans.get(output_stride, [(1, 1), (2, 1), (1, 2), (1, 4)]), start=1):
        for block in f"layer{number}.0", f"layer{number}.1":
            inner = normalised(maps, f"{block}.conv1", f"{block}.bn1", stride, earlier).relu()
            if f"{block}.downsample.0.weight" in weights:
                maps = normalised(maps, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            maps = (maps + normalised(inner, f"{block}.conv2", f"{block}.bn2", 1, rate)).relu()
            stride, earlier = 1, rate
        found.append(maps)
    return [each[0].permute(1, 2, 0).numpy() for each in found]


def random_tensors(seed=0):
    """A ResNet-18 of no training, so that the arithmetic is tested where the hub cannot be reached."""
    rng, tensors = np.random.default_rng(seed), {}

    def add(convolution, normalisation, outputs, inputs, size):
        kernel = rng.standard_normal((outputs, inputs, size, size), np.float32)
        tensors[f"{convolution}.weight"] = kernel / np.float32(size * inputs**0.5)
        for name, middle in {"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1}.items():
            tensors[f"{normalisation}.{name}"] = rng.uniform(middle - 0.3, middle + 0.3, outputs).astype(np.float32)

    add("conv1", "bn1", 64, 3, 7)
    for number, (before, width) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], start=1):
        for block, inputs in (f"layer{number}.0", before), (f"layer{number}.1", width):
            add(f"{block}.conv1", f"{block}.bn1", width, inputs, 3)
            add(f"{block}.conv2", f"{block}.bn2", width, width, 3)
            if inputs != width:
                add(f"{block}.downsample.0", f"{block}.downsample.1", width, inputs, 1)
    return tensors
