"""Every topic and mode of a workspace, as the registry and the window offer them."""

from latticescope_app.shell.offers import in_workspace
from latticescope_app.shell.snapshot import settle

_KEYS = "topic", "filter"
_CLOUD_MODES = {
    "Label with ▸ Point Transformer": ("Attention", "Sampling", "Receptive field"),
    "Label with ▸ SPLATNet 2D-3D": ("Lattice", "Sandbox", "Image"),
    "Task ▸ Smooth": (),
}
_OTHERS = {"cloud": [each for mode, topics in _CLOUD_MODES.items() for each in (mode, *topics)]}
_OTHERS["segment"] = ["Input ▸ astronaut"]


def offers(window):
    return {each.text: each for each in in_workspace(window.desk, "")}


def take(window, text):
    offers(window)[text].take()
    settle(window)


def scenes(window):
    """Goes to each in turn, and gives its name."""
    workspace = window.session.workspace
    yield "first sight"
    if workspace.name in _OTHERS:
        for text in _OTHERS[workspace.name]:
            take(window, text)
            yield text
        return
    for key in _KEYS:
        for option in [each for each in workspace.choices.get(key, ()) if each != window.session.page.view[key]]:
            take(window, option if option in offers(window) else f"{key.title()} ▸ {option}")
            yield option
