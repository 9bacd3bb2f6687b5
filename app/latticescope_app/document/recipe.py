"""A page as the command that does the same to a whole folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from latticescope_app.document.page import Page
from latticescope_app.document.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Recipe:
    command: str
    summary: str  # a sentence on what each file gets
    flags: Mapping[str, str | float]
    formats: tuple[str, ...]  # the suffixes that the results may have
    partner: tuple[str, str] | None = (
        None  # the flag and the title of a second folder, whose files pair with the inputs
    )
    product: tuple[str, str] | None = None  # a flag that takes the page's own export, and the name of that file

    def words(self, **more: object) -> list[str]:
        """The flags, as they would be typed."""
        flags = {name: each for name, each in {**self.flags, **more}.items() if each != ""}
        texts = {
            name: repr(float(each)).removesuffix(".0") if isinstance(each, float) else each
            for name, each in flags.items()
        }
        return [f"--{name.replace('_', '-')}" + f"={text}" * (text is not True) for name, text in texts.items()]


def has_recipe(workspace: Workspace) -> bool:
    """A workspace offers batches by defining `recipe_of(page, given)` in a module `batch`."""
    return workspace.module("batch") is not None


def recipe_of(workspace: Workspace, page: Page, given: Any) -> Recipe:
    """Raises `ValueError` for a page that no command can repeat."""
    module = workspace.module("batch")
    assert module is not None
    recipe: Recipe = module.recipe_of(page, given)
    return recipe
