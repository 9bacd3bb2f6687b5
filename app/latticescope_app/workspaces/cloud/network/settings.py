"""What a page says about the network: parameters, which undo follows, and entries of the view."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latticescope.networks import Perturbation
from latticescope.networks.settings import MOST_NEIGHBOURS, Settings, TransformerSettings
from latticescope.operators import Parameter
from latticescope_app.document.page import Page

_SWITCHED = "off", "on"
_ALSO_SWITCHED = {"0": 0, "false": 0, "1": 1, "true": 1}  # as lessons and commands may say it


@dataclass(frozen=True, kw_only=True)
class Option(Parameter):
    """One of some names, stored as its place among them."""

    names: tuple[str, ...]

    def parse(self, text: str) -> float:
        if self.names == _SWITCHED and text.lower() in _ALSO_SWITCHED:
            return _ALSO_SWITCHED[text.lower()]
        if text not in self.names:
            raise ValueError(f"{self.name} must be one of {', '.join(self.names)}, not {text!r}.")
        return self.names.index(text)

    def of(self, page: Page) -> str:
        return self.names[int(page.parameters[self.name])]


def _option(name: str, label: str, names: tuple[str, ...], default: int, help: str) -> Option:
    return Option(
        name=name, label=label, names=names, low=0, high=len(names) - 1, scale="integer", default=default, help=help
    )


def _switch(name: str, label: str, default: bool, help: str) -> Option:
    return _option(name, label, _SWITCHED, int(default), help)


def _width(name: str, label: str, symbol: str, unit: str, ends: tuple[float, float, float], help: str) -> Parameter:
    low, default, high = ends
    return Parameter(
        name=name, label=label, symbol=symbol, unit=unit, low=low, high=high, scale="log", default=default, help=help
    )


STROKES, OWN_FILE = "strokes", "file"
# Documents store the place in this list, so it may only grow at its end.
TITLES = {
    STROKES: "Strokes",
    "point-transformer": "Point Transformer",
    "point-transformer-scalar": "Scalar attention",
    "splatnet": "SPLATNet-3D",
    "splatnet-2d3d": "SPLATNet 2D-3D",
    OWN_FILE: "Your own model",
}
NETWORK = _option("network", "Label with", tuple(TITLES), 0, "Your strokes, or a trained network, which needs none.")

K = Parameter(
    name="k",
    label="Neighbours",
    symbol="k",
    low=0,
    high=MOST_NEIGHBOURS,
    scale="integer",
    default=0,
    help="Raising it lets every block attend to more neighbours. At 0 each stage has as many as in training.",
)
IN_ATTENTION = _switch("position_in_attention", "In weights", True, "Add δ to the relation that gives the weights.")
IN_VALUES = _switch("position_in_values", "In values", True, "Add δ to the values that are summed.")
NADARAYA_WATSON = _switch(
    "nadaraya_watson", "Nadaraya–Watson", False, "Weigh neighbours by their distance alone, not as the model learned."
)
BANDWIDTH = _width(
    "bandwidth",
    "Bandwidth",
    "h",
    "",
    (0.1, 1, 10),
    "Raising it evens out the weights. It is in node spacings, and doubles at each stage.",
)
PERTURBATIONS = (K, IN_ATTENTION, IN_VALUES, NADARAYA_WATSON, BANDWIDTH)
SHUFFLE = _switch("shuffle", "Shuffle the points", False, "Give the network the same points in a random order.")

# The sandbox's lattice features, each with its width.
LATTICE_FEATURES = {
    _switch("by_position", "Position", True, "Place points on the lattice by x, y and z."): _width(
        "sigma_position", "Position", "σp", "", (0.05, 1.5, 20), "In the cloud's unit. Raising it mixes a wider area."
    ),
    _switch("by_colour", "Colour", False, "Place points on the lattice by R, G and B."): _width(
        "sigma_colour", "Colour", "σc", "", (0.02, 0.1, 2), "Raising it mixes points that are less alike in colour."
    ),
    _switch("by_normal", "Normal", True, "Place points on the lattice by the way their surface faces."): _width(
        "sigma_normal", "Normal", "σn", "", (0.05, 0.3, 2), "Raising it mixes points across sharper creases."
    ),
}
INPUT = _option(
    "input", "Input", ("colour", "height", "normal", "confidence"), 0, "The features that the layer splats and blurs."
)
ONTO_OTHERS = _switch(
    "onto_others", "Slice onto other points", False, "Splat only a few of the points, and slice at all the others."
)
SANDBOX_PARAMETERS = (*LATTICE_FEATURES, *LATTICE_FEATURES.values(), INPUT, ONTO_OTHERS)
PARAMETERS = (NETWORK, *PERTURBATIONS, SHUFFLE, *SANDBOX_PARAMETERS)

ATTENTION, SAMPLING, FIELD = "Attention", "Sampling", "Receptive field"
LATTICE, SANDBOX, IMAGE = "Lattice", "Sandbox", "Image"
TOPICS = {
    ATTENTION: "The neighbours that the probe attends to in one block.",
    SAMPLING: "The nodes that farthest-point sampling keeps at each stage.",
    FIELD: "Every point that has a part in the probe's label.",
    LATTICE: "The lattice at one scale, with the probe's simplex and taps.",
    SANDBOX: "One layer with fixed weights, on features of your choice.",
    IMAGE: "The view from above that the image network reads, and the labels of its pixels.",
}
SIDES = {"Input": "What the layer is given.", "Output": "What it gives."}

DEFAULT_VIEW: Mapping[str, Any] = {
    "weights": "",  # the path of the user's own model
    "opened": 0,  # counts the times that it was opened, as training again changes it in place
    "topic": ATTENTION,
    "stage": 2,  # or scale; from 1, as in the layers' names
    "block": 1,  # among the stage's, the encoder's first
    "channel": 0,
    "layer": "head",  # whose features colour the cloud
    "sampled": 1.0,  # how far the stage's sampling has come
    "side": "Output",
}
CHOICES = {"topic": TOPICS, "side": SIDES}
_COMPUTED_FROM = ("weights", "opened", "topic", "stage", "block", "layer", "side")


def uses_network(page: Page) -> bool:
    return NETWORK.of(page) != STROKES


def model_of(page: Page) -> str:
    """What `load_model` takes."""
    if (name := NETWORK.of(page)) != OWN_FILE:
        return name
    if not page.view["weights"]:
        raise ValueError("No model file is chosen. Choose “Open a model…” under “Label with”.")
    return str(Path(page.view["weights"]).absolute())


def labeller_of(page: Page) -> object:
    """Equal for pages whose labels come from the same place."""
    return (page.view["weights"], page.view["opened"]) if NETWORK.of(page) == OWN_FILE else NETWORK.of(page)


def view_wanted(page: Page) -> list[object]:
    return [page.view[key] for key in _COMPUTED_FROM]


def topics_of(settings: Settings) -> tuple[str, ...]:
    if isinstance(settings, TransformerSettings):
        return ATTENTION, SAMPLING, FIELD
    return (LATTICE, SANDBOX, IMAGE) if settings.image_widths else (LATTICE, SANDBOX)


def perturbation_of(page: Page, settings: Settings) -> Perturbation:
    if not isinstance(settings, TransformerSettings):
        return Perturbation()
    values = page.parameters
    return Perturbation(
        int(values[K.name]) or None,
        bool(values[IN_ATTENTION.name]),
        bool(values[IN_VALUES.name]),
        values[BANDWIDTH.name] if values[NADARAYA_WATSON.name] else None,
    )


def unperturbed(parameters: Mapping[str, float]) -> dict[str, float]:
    """For another scan or model, whose labels a forgotten perturbation would spoil."""
    return {**parameters, **{each.name: each.default for each in (*PERTURBATIONS, SHUFFLE)}}


def within(place: float, count: int) -> int:
    """The nearest of 0 to `count` − 1. A view outlives the model that it was chosen for."""
    return min(max(int(place), 0), count - 1)
