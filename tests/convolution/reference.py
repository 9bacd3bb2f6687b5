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
