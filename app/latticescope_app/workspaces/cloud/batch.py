"""A Cloud page as `latticescope segment --model` or `latticescope filter`."""

from dataclasses import replace

from latticescope import io
from latticescope.segment.model import SUFFIX
from latticescope_app.document.page import Page
from latticescope_app.document.recipe import Recipe
from latticescope_app.workspaces.cloud.network import settings
from latticescope_app.workspaces.cloud.scan import Scan
from latticescope_app.workspaces.cloud.smoothing.outcome import what_of
from latticescope_app.workspaces.cloud.smoothing.settings import TITLES, smooths, widths_of


def recipe_of(page: Page, given: Scan) -> Recipe:
    summary = "The strokes on this cloud teach a model, which labels each of the others."
    taught = Recipe(command="segment", summary=summary, flags={}, formats=io.CLOUD_WRITE_SUFFIXES)
    if smooths(page):
        what, widths = what_of(page, given), widths_of(page)
        word = TITLES[what].lower() if what in TITLES else what
        sigmas = {"sigma_space": widths["sigma_space"], "sigma_color": widths["sigma_value"]}
        summary = f"Each cloud has its {word} smoothed, with the present settings."
        return replace(taught, command="filter", summary=summary, flags={"smooth": word, **sigmas})
    if settings.uses_network(page):
        summary = f"{settings.TITLES[settings.NETWORK.of(page)]} labels each cloud, just as it was trained."
        return replace(taught, summary=summary, flags={"model": settings.model_of(page)})
    return replace(taught, product=("model", f"strokes{SUFFIX}"))
