"""The document: one page for each workspace. Every edit makes a new value."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from latticescope.points.classes import PointClass
from latticescope_app.document.strokes import Strokes


@dataclass(frozen=True)
class Source:
    """An input: a built-in sample, or a file and the hash of what it held."""

    sample: str = ""
    path: str = ""
    digest: str = ""
    columns: tuple[str, ...] = ()  # what the user has said that a table's are

    @classmethod
    def of_file(cls, path: str | Path) -> "Source":
        return cls(path=str(Path(path).absolute()))

    @property
    def label(self) -> str:
        return self.sample or Path(self.path).name

    @property
    def is_missing(self) -> bool:
        """A device or a pipe counts as missing, since reading one may never end."""
        return not self.sample and not self.could_be(self.path)

    def could_be(self, path: str) -> bool:
        """Only a source with no digest may be a folder."""
        return os.path.isfile(path) or (not self.digest and os.path.isdir(path))  # noqa: PTH112, PTH113, as Path's raise on a long name

    def hashed(self) -> "Source":
        """With the digest of what its file holds now."""
        if self.sample:
            return self
        with Path(self.path).open("rb") as file:
            return replace(self, digest=hashlib.file_digest(file, "sha256").hexdigest())

    def holds_the_same_as(self, other: "Source") -> bool:
        """Wherever each now lies."""
        return (self.sample, self.digest) == (other.sample, other.digest)


@dataclass(frozen=True)
class Page:
    source: Source
    parameters: Mapping[str, float] = field(default_factory=dict)
    classes: tuple[PointClass, ...] = ()
    strokes: Strokes = field(default_factory=Strokes)
    probe: int | None = None  # the pinned pixel or point
    view: Mapping[str, Any] = field(default_factory=dict)  # camera and display choices; undo leaves them alone
    # What "auto" stood for, so that a later release can repeat the result.
    resolved: Mapping[str, str] = field(default_factory=lambda: {"method": "lattice", "device": "cpu"})
    attachments: Mapping[str, Source] = field(default_factory=dict)  # further inputs, by the name of their role

    @property
    def view_paths(self) -> dict[str, str]:
        """The entries of the view that name a file or a folder."""
        return {key: value for key, value in self.view.items() if isinstance(value, str) and Path(value).is_absolute()}

    @property
    def paths(self) -> list[str]:
        """Of every file and folder that it names."""
        sources = self.source, *self.attachments.values()
        return [*(each.path for each in sources if each.path), *self.view_paths.values()]

    def relocated(self, move: Callable[[str], str], entries: Iterable[str] | None = None) -> "Page":
        """With each path moved. entries: those of the view that hold one, if not `view_paths`."""

        def moved(source: Source) -> Source:
            return replace(source, path=move(source.path)) if source.path else source

        view = {key: move(self.view[key]) for key in (self.view_paths if entries is None else entries)}
        attachments = {role: moved(each) for role, each in self.attachments.items()}
        return replace(self, source=moved(self.source), attachments=attachments, view={**self.view, **view})

    def with_attachment(self, role: str, source: Source | None) -> "Page":
        others = {name: each for name, each in self.attachments.items() if name != role}
        return replace(self, attachments={**others, role: source} if source else others)


@dataclass(frozen=True)
class Document:
    workspace: str  # the one in front
    pages: Mapping[str, Page] = field(default_factory=dict)

    def with_page(self, workspace: str, page: Page) -> "Document":
        return replace(self, pages={**self.pages, workspace: page})
