"""A stack as source code for PyTorch or TensorFlow."""

from collections.abc import Sequence

from latticescope.convolution.stacks import Cost, Layer, costs


def pytorch_code(layers: Sequence[Layer], shape: tuple[int, ...], channels: int, padding: str = "same") -> str:
    """For inputs of (height, width, channels). PyTorch has no SAME with a stride, so its padding is written out."""
    lines = []
    for layer, cost in zip(layers, costs(layers, shape, channels, padding), strict=True):
        lines += _pytorch_pooling(layer, cost) if layer.is_pooling else _pytorch_convolution(layer, cost)
    height, width, inputs = shape
    return (
        f"from torch import nn\n\n# Input: (N, {inputs}, {height}, {width})\n"
        f"model = nn.Sequential(\n{_listed(lines)})\n"
    )


def tensorflow_code(layers: Sequence[Layer], shape: tuple[int, ...], channels: int, padding: str = "same") -> str:
    """Keras refuses a rate together with a stride, so such a layer runs at stride 1 and is then thinned."""
    lines, padded = [f"keras.Input({tuple(shape)})"], f'padding="{padding.lower()}"'
    for layer, cost in zip(layers, costs(layers, shape, channels, padding), strict=True):
        kind, size, rate, stride = layer
        if layer.is_pooling:
            _require_undilated(layer)
            lines.append(_call(f"layers.{kind.title()}Pooling2D", size, f"strides={stride}", padded))
        elif rate == 1 or stride == 1:
            options = _unless_one(strides=stride, dilation_rate=rate)
            lines.append(_call("layers.Conv2D", channels, size, *options, padded))
        else:
            sides = tuple((axis.before, axis.after) for axis in (cost.down, cost.across))
            lines += [f"layers.ZeroPadding2D({sides})"] * any(map(any, sides))
            lines.append(_call("layers.Conv2D", channels, size, f"dilation_rate={rate}"))
            lines.append(f"layers.MaxPooling2D(1, strides={stride})")
    imports = "from tensorflow import keras\nfrom tensorflow.keras import layers"
    return f"{imports}\n\nmodel = keras.Sequential([\n{_listed(lines)}])\n"


def _pytorch_convolution(layer: Layer, cost: Cost) -> list[str]:
    arguments = cost.inputs, cost.outputs, layer.kernel_size, *_unless_one(stride=layer.stride, dilation=layer.rate)
    if len(set(sides := _sides(cost))) == 1:
        return [_call("nn.Conv2d", *arguments, *[f"padding={sides[0]}"] * bool(sides[0]))]
    return [f"nn.ZeroPad2d({sides})", _call("nn.Conv2d", *arguments)]


def _pytorch_pooling(layer: Layer, cost: Cost) -> list[str]:
    """Zeros around the input would take part, so only the pooling's own padding will do. That is even on both sides."""
    _require_undilated(layer)
    left, right, top, bottom = _sides(cost)
    name, options = "nn.MaxPool2d" if layer.kind == "max" else "nn.AvgPool2d", [f"stride={layer.stride}"]
    is_uneven = (left, top) != (right, bottom)
    sides = (bottom, right) if layer.stride == 1 else (top, left)
    if any(sides):
        options += [f"padding={sides}", *["count_include_pad=False"] * (layer.kind == "average")]
    if layer.stride == 1:  # pad by the larger side, and crop the first row and column
        return [_call(name, layer.kernel_size, *options), *["nn.ZeroPad2d((-1, 0, -1, 0))"] * is_uneven]
    return [_call(name, layer.kernel_size, *options, *["ceil_mode=True"] * is_uneven)]


def _require_undilated(layer: Layer) -> None:
    if layer.rate > 1:
        raise ValueError(f"Code can be written only for poolings at rate 1, not {layer.rate}.")


def _sides(cost: Cost) -> tuple[int, int, int, int]:
    return cost.across.before, cost.across.after, cost.down.before, cost.down.after


def _unless_one(**options: int) -> list[str]:
    return [f"{name}={value}" for name, value in options.items() if value != 1]


def _call(name: str, *arguments: object) -> str:
    return f"{name}({', '.join(map(str, arguments))})"


def _listed(lines: Sequence[str]) -> str:
    return "".join(f"    {line},\n" for line in lines)
