"""The code that is written for a stack is run, and must compute what the engine does."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from latticescope.convolution import average_pool, dilated_conv2d, max_pool
from latticescope.convolution.listings import pytorch_code, tensorflow_code
from latticescope.convolution.stacks import KINDS, Layer, apply_layer, costs

CHANNELS = 4


def random_stacks(rng, count):
    for _ in range(count):
        layers = [
            Layer(str(rng.choice(KINDS)), *rng.integers(1, [7, 4, 4]).tolist()) for _ in range(rng.integers(1, 4))
        ]
        image = rng.normal(size=(*rng.integers(1, 24, 2).tolist(), 3)).astype(np.float32)
        yield [each._replace(rate=1) if each.is_pooling else each for each in layers], image


def model_of(code):
    names = {}
    exec(code, names)
    return names["model"]


def by_engine(image, layers, weights):
    for layer in layers:
        if layer.is_pooling:
            image = apply_layer(image, layer)
        else:
            kernel, bias = weights.pop(0)
            image = dilated_conv2d(image, kernel, layer.rate, stride=layer.stride, bias=bias)
    return image


def test_pytorch_code_computes_the_stack_with_the_tables_parameters(rng):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    for layers, image in random_stacks(rng, 200):
        model = model_of(pytorch_code(layers, image.shape, CHANNELS)).requires_grad_(False)
        learned = [each for each in model if isinstance(each, torch.nn.Conv2d)]
        weights = [(each.weight.permute(2, 3, 1, 0).numpy(), each.bias.numpy()) for each in learned]
        result = model(torch.tensor(image).permute(2, 0, 1)[None])[0].permute(1, 2, 0).numpy()
        np.testing.assert_allclose(result, by_engine(image, layers, weights), atol=1e-4, err_msg=str(layers))
        table = costs(layers, image.shape, CHANNELS)
        assert sum(each.numel() for each in model.parameters()) == sum(each.parameters for each in table)


def test_tensorflow_code_computes_the_stack_under_keras_conventions(rng, monkeypatch):
    """TensorFlow is no dependency, so the engine stands in for its layers, with their arguments and defaults."""
    weights = []

    def convolution(filters, size, strides=1, padding="valid", dilation_rate=1):
        assert 1 in (strides, dilation_rate)

        def run(image):
            weights.append((rng.normal(size=(size, size, image.shape[2], filters)) / size, None))
            return dilated_conv2d(image, weights[-1][0], dilation_rate, padding, stride=strides)

        return run

    def pooling(function):
        return lambda size, strides, padding="valid": lambda image: function(image, size, strides, padding)

    stand_ins = SimpleNamespace(
        Conv2D=convolution,
        MaxPooling2D=pooling(max_pool),
        AveragePooling2D=pooling(average_pool),
        ZeroPadding2D=lambda sides: lambda image: np.pad(image, [*sides, (0, 0)]),
    )
    keras = SimpleNamespace(layers=stand_ins, Sequential=list, Input=lambda shape: lambda image: image.reshape(shape))
    monkeypatch.setitem(sys.modules, "tensorflow", SimpleNamespace(keras=keras))
    monkeypatch.setitem(sys.modules, "tensorflow.keras", keras)
    for layers, image in random_stacks(rng, 60):
        result = image
        for step in model_of(tensorflow_code(layers, image.shape, CHANNELS)):
            result = step(result)
        np.testing.assert_allclose(result, by_engine(image, layers, weights), atol=1e-4, err_msg=str(layers))


@pytest.mark.parametrize("listing", [pytorch_code, tensorflow_code])
def test_what_cannot_be_written_is_refused(listing):
    with pytest.raises(ValueError, match="spans 5 pixels, and the input has only 4"):
        listing([Layer(rate=2)], (4, 4, 2), 5, "valid")
    with pytest.raises(ValueError, match="poolings at rate 1, not 2"):
        listing([Layer("max", rate=2)], (9, 9, 2), 5)
