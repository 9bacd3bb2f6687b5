"""Dilated convolution and the ResNet, against PyTorch with its default NCHW tensors and with channels-last ones."""

import time
from functools import partial
from unittest.mock import patch

import numpy as np
import torch
from skimage.data import astronaut

from latticescope.backend import cpu
from latticescope.convolution import dilated_conv2d, panels
from latticescope.convolution.resnet import OUTPUT_STRIDES, ResNet18
from latticescope.convolution.weights import fetched_weights, read_weights
from tests.benchmarks.harness import Row, best_seconds
from tests.convolution.reference import resnet_features

NARROW_TARGET, WIDE_TARGET = 5, 1.5
WIDE = [(128, 64, 64, 2), (64, 256, 256, 2), (64, 512, 512, 4), (33, 2048, 256, 12)]  # side, in, out, rate


def in_turns(runs, repeats=3):
    """The best seconds of each, over three rounds, so that a busy spell does not fall on one alone."""

    def alone(run):
        time.sleep(0.15)  # the other library's threads spin for a while after their work
        return best_seconds(run, repeats)

    return np.min([[alone(run) for run in runs] for _ in range(3)], axis=0)


def convolutions(shape, outputs, rate):
    """Ours, and PyTorch's as NCHW and channels-last."""
    rng = np.random.default_rng(0)
    image, kernel = rng.random(shape, np.float32), rng.standard_normal((3, 3, shape[2], outputs), np.float32)
    given = torch.tensor(image).permute(2, 0, 1)[None], torch.tensor(kernel).permute(3, 2, 0, 1)
    yield partial(dilated_conv2d, image, kernel, rate)
    for memory_format in torch.contiguous_format, torch.channels_last:
        tensors = [each.clone(memory_format=memory_format) for each in given]
        yield partial(torch.nn.functional.conv2d, *tensors, None, 1, rate, rate)


def narrow_rows():
    for rate in 2, 6, 12, 24:
        ours, first, last = in_turns(list(convolutions((1080, 1920, 3), 3, rate)))
        what, target = f"3×3, 3 to 3, 1920×1080, rate {rate}", f"{NARROW_TARGET}× PyTorch's default"
        measured = f"{ours * 1e3:.1f} ms, {first / ours:.1f}×; {last / ours:.1f}× channels-last"
        yield Row(what, measured, target, first / ours >= NARROW_TARGET)


def wide_rows():
    for side, inputs, outputs, rate in WIDE:
        runs = list(convolutions((side, side, inputs), outputs, rate))
        ours, *theirs, blas = in_turns([*runs, patch.object(panels, "FITS_THE_REGISTERS", False)(runs[0])])
        ratio, what = ours / min(theirs), f"3×3, {inputs} to {outputs}, {side}×{side}, rate {rate}"
        measured = f"{ours * 1e3:.1f} ms, {ratio:.2f}; by BLAS alone {blas / min(theirs):.2f}"
        yield Row(what, measured, f"≤ {WIDE_TARGET} of PyTorch's best", ratio <= WIDE_TARGET)


def network_rows():
    if (path := fetched_weights()) is None:
        yield Row("ResNet-18", "its weights have not been fetched")
        return
    network, tensors, image = ResNet18.load(path), read_weights(path), astronaut() / np.float32(255)
    for stride in OUTPUT_STRIDES:
        runs = partial(network.features, image, stride), partial(resnet_features, tensors, image, stride)
        ours, theirs = in_turns(runs, repeats=1)
        error = max(np.abs(mine - other).max() for mine, other in zip(*(run() for run in runs), strict=True))
        measured = f"{ours * 1e3:.0f} ms, {ours / theirs:.2f} of PyTorch's; off by {error:.0e}"
        yield Row(f"ResNet-18, 512×512, output stride {stride}", measured, "off by ≤ 1e-03", error <= 1e-3)


def rows():
    torch.set_num_threads(cpu.THREADS)
    for group in narrow_rows, wide_rows, network_rows:
        yield from group()
