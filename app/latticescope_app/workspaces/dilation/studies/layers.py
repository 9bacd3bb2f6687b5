"""The two stacks, A and B, as parameters of the page: `a_depth`, `a1_kind`, `a1_kernel`, `a1_rate`, `a1_stride` …"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from latticescope.convolution.stacks import KINDS, Layer, convolutions
from latticescope.operators import Parameter
from latticescope_app.workspaces.dilation.studies.study import whole

MOST_LAYERS = 12
NAMES = ("A", "B")

KIND = whole("kind", "Kind", 0, len(KINDS) - 1, 0)
KERNEL = whole("kernel", "Kernel", 1, 7, 3, "Raising it adds taps, and so weights and work.", symbol="k")
RATE = whole("rate", "Rate", 1, 64, 1, "Raising it spreads the taps, at no cost.", symbol="r")
STRIDE = whole("stride", "Stride", 1, 4, 1, "Raising it skips outputs, so that later taps lie wider apart.", symbol="s")

POOLING = Layer("max", 2, 1, 2)
FOUR_POOLINGS = "Four poolings"
_RATES = (1, 1, 1), (2, 2, 2), (1, 2, 3), (1, 2, 4), (2, 4, 6), (1, 2, 5), (1, 2, 9), (1, 2, 5, 1, 2, 5)


def rates_name(rates: Sequence[int]) -> str:
    return "-".join(map(str, rates))


PRESETS = {**{rates_name(rates): convolutions(rates) for rates in _RATES}, FOUR_POOLINGS: (POOLING,) * 4}


def stack_of(parameters: Mapping[str, float], name: str) -> tuple[Layer, ...]:
    """A pooling has no rate. Its layer keeps one, for when it is a convolution again."""
    return tuple(each._replace(rate=1) if each.is_pooling else each for each in stored_stack(parameters, name))


def stored_stack(parameters: Mapping[str, float], name: str) -> list[Layer]:
    numbers = range(1, int(parameters[f"{name.lower()}_depth"]) + 1)
    rows = [[int(parameters[key]) for key in _keys(name, number)] for number in numbers]
    return [Layer(KINDS[kind], *sizes) for kind, *sizes in rows]


def as_parameters(name: str, layers: Sequence[Layer]) -> dict[str, float]:
    values: dict[str, float] = {f"{name.lower()}_depth": len(layers)}
    for number, (kind, *sizes) in enumerate([*layers, *[Layer()] * (MOST_LAYERS - len(layers))], 1):
        values |= dict(zip(_keys(name, number), [KINDS.index(kind), *sizes], strict=True))
    return values


def layer_name(layer: Layer) -> str:
    kind = "conv" if layer.kind == "convolution" else f"{layer.kind} pool"
    sizes = [f"rate {layer.rate}"] * (not layer.is_pooling) + [f"stride {layer.stride}"] * (layer.stride > 1)
    return ", ".join([f"{layer.kernel_size}×{layer.kernel_size} {kind}", *sizes])


def short_name(layer: Layer) -> str:
    kind = {"convolution": f"r{layer.rate}", "max": "max", "average": "avg"}[layer.kind]
    return f"{layer.kernel_size}×{layer.kernel_size} {kind}" + f" s{layer.stride}" * (layer.stride > 1)


def stack_name(layers: Sequence[Layer]) -> str:
    rates = [each.rate for each in layers]
    if tuple(layers) == convolutions(rates) and len(rates_name(rates)) <= 16:
        return rates_name(rates)
    return FOUR_POOLINGS if layers == PRESETS[FOUR_POOLINGS] else f"{len(layers)} layer{'s' * (len(layers) > 1)}"


def _keys(name: str, number: int) -> list[str]:
    return [f"{name.lower()}{number}_{each.name}" for each in (KIND, KERNEL, RATE, STRIDE)]


def _declared(name: str, preset: str) -> list[Parameter]:
    kinds = [whole("depth", "Depth", 1, MOST_LAYERS, 1), *[KIND, KERNEL, RATE, STRIDE] * MOST_LAYERS]
    defaults = as_parameters(name, PRESETS[preset]).items()
    return [replace(kind, name=key, default=value) for kind, (key, value) in zip(kinds, defaults, strict=True)]


STACK_PARAMETERS = (*_declared("A", "2-2-2"), *_declared("B", "1-2-5"))
