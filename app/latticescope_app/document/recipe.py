"""A page as the command that does the same to a whole folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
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
    return find_spec(_module_of(workspace)) is not None


def recipe_of(workspace: Workspace, page: Page, given: Any) -> Recipe:
    """Raises `ValueError` for a page that no command can repeat."""
    recipe: Recipe = import_module(_module_of(workspace)).recipe_of(page, given)
    return recipe


def _module_of(workspace: Workspace) -> str:
    return f"{type(workspace).__module__.rpartition('.')[0]}.batch"
