"""A Segment page as `latticescope segment`."""

from latticescope_app.document.page import Page
from latticescope_app.document.recipe import Recipe
from latticescope_app.document.workspace import Input
from latticescope_app.workspaces.segment.settings import EXPORTS, FOREGROUND, NAMES, OUTPUT, values_of


def recipe_of(page: Page, given: Input) -> Recipe:
    what = "labels" if page.view["export"] == "pydensecrf" else page.view["export"]
    flags: dict[str, str | float] = {**values_of(page), "write": what}
    if NAMES in page.attachments:
        flags["names"] = page.attachments[NAMES].path
    if what == "cut-out" and page.view["keep"] != FOREGROUND:
        flags["keep"] = int(page.view["keep"])
    if OUTPUT in page.attachments:
        flags |= {key: page.view[key] for key in ("kind", "axes")}
        flags |= {key: page.parameters[key] for key in ("confidence", "ignore")}
        partner, how = ("probabilities", "Outputs"), "The CRF refines a network's output for each image"
    else:
        partner, how = ("strokes", "Strokes"), "Each image is labelled from a picture or a document of its own strokes"
    summary = f"{how}, with the present settings. The result is its {what}."
    return Recipe(command="segment", summary=summary, flags=flags, formats=EXPORTS[what], partner=partner)
