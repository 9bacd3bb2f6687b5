"""Dilated convolution and the ResNet, against PyTorch in whichever of its two memory formats is faster."""

import time
from functools import partial

import numpy as np
import torch
from skimage.data import astronaut

from latticescope.backend import cpu
from latticescope.convolution import dilated_conv2d
from latticescope.convolution.resnet import OUTPUT_STRIDES, ResNet18
from latticescope.convolution.weights import fetched_weights, read_weights
from tests.benchmarks.harness import Row, best_seconds
from tests.convolution.reference import resnet_features

NARROW_TARGET, WIDE_TARGET = 5, 1.5
WIDE = [(128, 64, 64, 2), (64, 256, 256, 2), (64, 512, 512, 4), (33, 2048, 256, 12)]  # side, in, out, rate


def alone(function, repeats):
    time.sleep(0.2)  # the other library's threads spin for a while after their work
    return best_seconds(function, repeats)


def both_seconds(shape, outputs, rate, repeats=5):
    """Ours, and PyTorch's as NCHW and channels-last."""
    rng = np.random.default_rng(0)
    image, kernel = rng.random(shape, np.float32), rng.standard_normal((3, 3, shape[2], outputs), np.float32)
    given = torch.tensor(image).permute(2, 0, 1)[None], torch.tensor(kernel).permute(3, 2, 0, 1)
    theirs = []
    for memory_format in torch.contiguous_format, torch.channels_last:
        tensors = [each.clone(memory_format=memory_format) for each in given]
        theirs.append(alone(partial(torch.nn.functional.conv2d, *tensors, None, 1, rate, rate), repeats))
    return alone(partial(dilated_conv2d, image, kernel, rate), repeats), *theirs


def rows():
    torch.set_num_threads(cpu.THREADS)
    for rate in 2, 6, 12, 24:
        ours, first, last = both_seconds((1080, 1920, 3), 3, rate)
        ratio = min(first, last) / ours
        measured = f"{ours * 1e3:.1f} ms, {first / ours:.1f}× NCHW, {last / ours:.1f}× NHWC"
        yield Row(f"3×3, 3 to 3, 1920×1080, rate {rate}", measured, f"{NARROW_TARGET}× PyTorch", ratio >= NARROW_TARGET)
    for side, inputs, outputs, rate in WIDE:
        ours, *theirs = both_seconds((side, side, inputs), outputs, rate)
        ratio, what = ours / min(theirs), f"3×3, {inputs} to {outputs}, {side}×{side}, rate {rate}"
        yield Row(what, f"{ours * 1e3:.1f} ms, {ratio:.2f} of PyTorch's time", f"≤ {WIDE_TARGET}", ratio <= WIDE_TARGET)
    if (path := fetched_weights()) is None:
        yield Row("ResNet-18", "its weights have not been fetched")
        return
    network, tensors, image = ResNet18.load(path), read_weights(path), astronaut() / np.float32(255)
    for stride in OUTPUT_STRIDES:
        runs = partial(network.features, image, stride), partial(resnet_features, tensors, image, stride)
        ours, theirs = (alone(run, 3) for run in runs)
        error = max(np.abs(mine - other).max() for mine, other in zip(*(run() for run in runs), strict=True))
        measured = f"{ours * 1e3:.0f} ms, {ours / theirs:.2f} of PyTorch's; off by {error:.0e}"
        yield Row(f"ResNet-18, 512×512, output stride {stride}", measured, "off by ≤ 1e-03", error <= 1e-3)
