"""What a workspace tells the shell and the commands. Given this, it has sliders, undo, saving and export."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from latticescope.operators import Operator, Parameter, Stages, resolve
from latticescope_app.document.page import Page, Source


@dataclass(frozen=True, eq=False, kw_only=True)
class Input:
    """A source that has been read. Each workspace adds its data."""

    source: Source  # with the digest of what was found
    count: int  # of pixels or points
    summary: str  # such as "512 × 512, colour"


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """A page's result, ready to draw. Each workspace adds its data."""

    page: Page
    facts: tuple[str, ...]  # for the status bar
    is_draft: bool = False
    resolved: Mapping[str, str] = field(default_factory=dict)  # what "auto" came to, for the page to record

    @property
    def lack(self) -> str:
        """Why there is only a placeholder to draw, if that is so."""
        return ""


@dataclass(frozen=True, kw_only=True)
class Role:
    """What a further input of a page is for, such as a guide or the ground truth."""

    label: str
    help: str
    suffixes: tuple[str, ...]
    samples: tuple[str, ...] = ()
    absence: str = "None"  # what stands in while nothing is attached


class Workspace(ABC):
    """Its methods use no Qt, and the shell calls the slow ones on worker threads."""

    name: ClassVar[str]
    title: ClassVar[str]
    place: ClassVar[int]  # among the tabs
    operator: ClassVar[Operator]
    samples: ClassVar[tuple[str, ...]]  # the window opens on the first
    suffixes: ClassVar[tuple[str, ...]]  # of the files that it opens
    export_suffixes: ClassVar[tuple[str, ...]]
    export_tag: ClassVar[str]  # ends the name suggested for an export
    default_view: ClassVar[Mapping[str, Any]] = {}
    choices: ClassVar[Mapping[str, Collection[str]]] = {}  # the options of those entries of the view that have a list
    framing: ClassVar[tuple[str, ...]] = ()  # the entries of the view that make up the camera
    # One that is aside takes files, and compiles, only once it is in front.
    is_aside: ClassVar[bool] = False
    roles: ClassVar[Mapping[str, Role]] = {}  # of the attachments that its page may have

    @property
    def sliders(self) -> tuple[Parameter, ...]:
        """The parameters that get a slider. The panel edits any others itself."""
        return self.operator.parameters

    def sliders_in_use(self, page: Page, given: Any) -> Collection[str]:
        """The names of those to show."""
        return page.parameters

    def slider_for(self, parameter: Parameter, given: Any) -> Parameter:
        """With the ends and the default that suit this input."""
        return parameter

    def roles_in_use(self, page: Page) -> Collection[str]:
        """The names of those to show."""
        return self.roles

    def role_of(self, path: Path) -> str | None:
        """The role of a file that is opened while this workspace is in front, unless it is a new input."""
        return None

    def usual_export_tag(self, page: Page) -> str:
        return self.export_tag

    def usual_export_suffix(self, page: Page) -> str:
        """The input's own, if that can be written."""
        own = Path(page.source.path).suffix.lower()
        return own if own in self.export_suffixes else self.export_suffixes[0]

    def module(self, name: str) -> ModuleType | None:
        """The optional module of this name in its folder, such as `batch` or `script`."""
        dotted = f"{import_module(type(self).__module__).__package__}.{name}"
        return import_module(dotted) if find_spec(dotted) else None

    def source_named(self, name: str) -> Source:
        """The file of this name, or else the sample."""
        return Source(sample=name) if name in self.samples and not Path(name).exists() else Source.of_file(name)

    @abstractmethod
    def load(self, source: Source) -> Input: ...

    def load_attachment(self, role: str, source: Source) -> Any:
        """For a workspace that has `roles`."""
        raise NotImplementedError

    def attached(self, page: Page, role: str, stages: Stages) -> Any:
        """What `load_attachment` gives for the page's attachment, or None. It is read once, so use a worker."""
        source = page.attachments.get(role)
        return source and stages.run(self._load_attachment, role, source.sample, source.path, source.digest)

    def _load_attachment(self, role: str, sample: str, path: str, digest: str) -> Any:
        return self.load_attachment(role, Source(sample, path, digest))

    def attach(self, page: Page, given: Any, role: str, source: Source, stages: Stages) -> Page:
        """The page with this attachment, which has been read. Extend it to refuse one that does not fit the input."""
        page = page.with_attachment(role, hashed_if_there(source))
        self.attached(page, role, stages)
        return page

    @abstractmethod
    def prepare(self, given: Any) -> None:
        """Make what drawing an input needs, so that the window need not wait for it and a command can skip it."""

    @abstractmethod
    def new_page(self, given: Any, previous: Page | None) -> Page:
        """The page for an input that has just been chosen, in place of `previous`."""

    def wanted(self, page: Page) -> object:
        """The parts of a page that its outcome depends on."""
        return page.source, page.attachments, page.parameters, page.strokes

    def lasting(self, page: Page) -> object:
        """For a `compute` that goes on while the user looks elsewhere, the parts of a page that would restart it."""
        return None

    def draft(self, page: Page, given: Any) -> Outcome | None:
        """A quick stand-in for `compute`, where that is slow."""
        return None

    @abstractmethod
    def compute(self, page: Page, given: Any, stages: Stages) -> Outcome: ...

    def complete(self, outcome: Any, given: Any, stages: Stages) -> Outcome | None:
        """The outcome of `compute` with figures that the picture should not wait for, if there are any."""
        return None

    def assess(self, outcome: Any, given: Any, stages: Stages) -> str:
        """Work for a quiet moment after `compute`. May return one more fact, too slow to hold the picture back for."""
        return ""

    @abstractmethod
    def explain(self, outcome: Any, given: Any, index: int, stages: Stages) -> object:
        """What the panel needs to show why pixel or point `index` came out as it did."""

    @abstractmethod
    def export(self, page: Page, given: Any, stages: Stages, path: Path, *, overwrite: bool) -> None:
        """Write the full result. Whatever is wrong with `path` is refused before computing."""

    @abstractmethod
    def rehearse(self) -> None:
        """Run every kernel that the controls can reach, on a small input, so that all are compiled."""

    @abstractmethod
    def panel_type(self) -> Any:
        """Its `views.panel.Panel` class. Imported here, as only the window needs Qt."""

    def reopened(self, page: Page, given: Input) -> Page:
        """A stored page, checked against its input and with anything that it leaves out filled in."""
        if page.strokes and not page.source.holds_the_same_as(given.source):
            raise ValueError(
                f"The strokes were painted on other points than {given.source.label} now holds. Use the original file."
            )
        if not _all_within(given.count, [*page.strokes.indices[:1], *page.strokes.indices[-1:]]):
            raise ValueError(f"The strokes mark points that {given.source.label} does not have. Use the original file.")
        if len({each.number for each in page.classes}) < len(page.classes):
            raise ValueError("Two classes have the same number.")
        for role, source in page.attachments.items():
            if role not in self.roles or (source.sample and source.sample not in self.roles[role].samples):
                raise ValueError(f"{self.title} cannot take {source.label} as its {role}. Upgrade LatticeScope.")
        stored = {key: value for key, value in page.view.items() if _alike(value, self.default_view.get(key))}
        stored = {key: value for key, value in stored.items() if value in self.choices.get(key, [value])}
        return replace(
            page,
            source=given.source,
            attachments={role: hashed_if_there(each) for role, each in page.attachments.items()},
            parameters=resolve(self.operator.parameters, page.parameters),
            probe=page.probe if page.probe is not None and _all_within(given.count, [page.probe]) else None,
            view={**self.default_view, **stored},
        )


def hashed_if_there(source: Source) -> Source:
    """Reading it will say what is wrong with one that is not."""
    with suppress(OSError):
        return source if source.is_missing else source.hashed()
    return source


def _all_within(count: int, indices: Iterable[int]) -> bool:
    return all(0 <= index < count for index in indices)


def _alike(value: Any, default: Any) -> bool:
    if isinstance(default, list):
        return isinstance(value, list) and len(value) == len(default) and all(map(_alike, value, default))
    if isinstance(default, int | float):
        return isinstance(value, int | float) and abs(value) < 1e9 and math.isfinite(value)
    return isinstance(default, str) and isinstance(value, str)
