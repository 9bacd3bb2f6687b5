"""A Filter page as `latticescope filter`."""

from latticescope import io
from latticescope.filters.noise import AMOUNT
from latticescope_app.document.page import Page
from latticescope_app.document.recipe import Recipe
from latticescope_app.workspaces.filter.inputs import Photo
from latticescope_app.workspaces.filter.settings import study_of
from latticescope_app.workspaces.filter.studies.upsampling import FACTOR


def recipe_of(page: Page, given: Photo) -> Recipe:
    """The noise that the page adds is there to try the filter on, so the files get none."""
    study = study_of(page)
    parameters = study.sliders(page) if "features" in study.options else study.parameters
    flags: dict[str, str | float] = {"filter": study.word}
    flags |= {key: page.view[key].lower() for key in study.options if key not in ("features", "preset", "noise_kind")}
    flags |= {each.name: page.parameters[each.name] for each in parameters if each not in (AMOUNT, FACTOR)}
    if study.word == "denoisers":
        flags[AMOUNT.name] = 0
    summary = f"Each image gets the filter “{study.name}”, with the present settings."
    if page.view["part"] in study.parts[:-1]:
        flags["part"] = page.view["part"].lower().replace(" ", "-")
        summary += f" Its part “{page.view['part']}” is written."
    if study.role == "coarse":
        summary = "Each coarse image is enlarged to the size of its guide, with the present settings."
    partner = ("guide", "Guides") if study.role else None
    return Recipe(command="filter", summary=summary, flags=flags, formats=io.IMAGE_WRITE_SUFFIXES, partner=partner)
