"""Nothing is clipped, overlaps or scrolls at 1280 × 720."""

from types import SimpleNamespace

import pytest

from latticescope_app.views.figures import shared_font
from latticescope_app.views.lettering import typeset
from latticescope_app.views.theme import TOKENS
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.network.outcome import FEATURES
from tests.app.legibility import faults
from tests.app.networks.explorer import Explorer


@pytest.mark.parametrize(("fonts", "theme"), [(TOKENS["fonts"], "dark"), (["DejaVu Sans"], "light")])
def test_every_topic_fits_with_all_its_controls(start, scan, monkeypatch, request, fonts, theme):
    monkeypatch.setitem(TOKENS, "fonts", fonts)
    for cache in shared_font, typeset:
        cache.cache_clear()
        request.addfinalizer(cache.cache_clear)
    explorer, found = Explorer(start(files=[scan])), []
    window = explorer.window
    window.show_theme(theme)
    explorer.session.pin(100)
    explorer.look(colour=FEATURES)
    busiest = {"k": 40, "nadaraya_watson": 1, "shuffle": 1, "by_colour": 1, "onto_others": 1}
    for title, changes in [("Scalar attention", {}), ("Point Transformer", busiest), ("SPLATNet 2D-3D", busiest)]:
        explorer.session.edit("Change", parameters={**explorer.session.page.parameters, **changes})
        explorer.label_with(title)
        for topic in settings.topics_of(explorer.outcome.model.description.settings):
            explorer.push(topic)
            parts = SimpleNamespace(canvas=explorer.controls, sheet=explorer.sheet, window=window)
            found += [f"{title}, {topic}: {fault}" for fault in faults(parts)]
            assert window.size().toTuple() == (1280, 720)
            assert explorer.canvas.layout().minimumSize().width() <= explorer.canvas.width()
            assert explorer.controls.width() == 256
    assert not found, "\n".join(found)
