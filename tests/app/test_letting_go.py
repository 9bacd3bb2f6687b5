"""An input that has been replaced is freed, whatever has shown it. Only the stages may keep it, within their budget."""

import gc
import weakref

import pytest

from latticescope_app.document.page import Source
from latticescope_app.shell.snapshot import settle
from latticescope_app.workspaces import workspaces
from tests.app.dilation.bench import Bench
from tests.app.networks.explorer import Explorer


def replace_input(window):
    """What the window holds is first exempted from sweeps, as a workspace's first input is."""
    gc.collect()
    gc.freeze()
    session, workspace = window.session, window.session.workspace
    other = next((each for each in workspace.samples if each != session.page.source.sample), workspace.samples[0])
    session.open_page(workspace.name, Source(sample=other), lambda page: page)
    settle(window)
    window.grab()
    session.stages.forget(lambda _: True)
    gc.collect()


@pytest.mark.parametrize("name", workspaces())
def test_an_input_and_its_outcome_are_freed(start, name):
    window = start(name)
    held = weakref.ref(window.session.shown.given), weakref.ref(window.session.shown.outcome)
    replace_input(window)
    assert [each() is None for each in held] == [True, True]


def test_a_networks_layers_go_with_their_cloud(cloud_window):
    explorer = Explorer(cloud_window)
    explorer.label_with("Point Transformer")
    explorer.click_a_point()
    held = weakref.ref(explorer.outcome.labelling.prediction)
    explorer.label_with(explorer.panel.chooser.dropdown.itemText(0))
    replace_input(cloud_window)
    assert held() is None


def test_a_hidden_topic_keeps_no_photo(start):
    bench = Bench(start("dilation"))
    bench.choose("Arithmetic", "Presets")
    held = weakref.ref(bench.session.shown.given)
    replace_input(bench.window)
    assert held() is None
