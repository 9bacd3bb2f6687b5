"""Read a document with its inputs, and find what has become of them since it was saved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from latticescope.operators import report, resolve
from latticescope_app.document.files import load_document
from latticescope_app.document.page import Document, Page, Source
from latticescope_app.document.workspace import Input, Workspace
from latticescope_app.workspaces import check_known, workspaces

Reader = Callable[[Workspace, Source], Input]


@dataclass
class Reopened:
    document: Document
    inputs: dict[str, Input | None] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # a sentence on each file that is missing or has changed


def reopen(path: Path, read: Reader) -> Reopened:
    """On a worker."""
    report(f"Reading {path.name}", 0)
    found = Reopened(stored := load_document(path))
    try:
        check_known(stored)
        for name, page in stored.pages.items():
            found.inputs[name], checked = _read_page(workspaces()[name], page, read)
            found.document = found.document.with_page(name, checked)
            found.notices += _notices(workspaces()[name], page, checked, found.inputs[name])
    except (OSError, ValueError) as error:
        raise OSError(f"Cannot open {path.name}. {error}") from None
    return found


def _read_page(workspace: Workspace, page: Page, read: Reader) -> tuple[Input | None, Page]:
    """A page whose input has gone or changed is kept as it is. Its tab says so, and takes the right file."""
    given = None
    with suppress(OSError, ValueError):
        given = None if page.source.is_missing else read(workspace, page.source)
    if given is None or (page.strokes and not page.source.holds_the_same_as(given.source)):
        return None, replace(page, parameters=resolve(workspace.operator.parameters, page.parameters))
    return given, workspace.reopened(page, given)


def _notices(workspace: Workspace, stored: Page, page: Page, given: Input | None) -> Iterator[str]:
    pairs = [
        (stored.source, page.source),
        *((each, page.attachments[role]) for role, each in stored.attachments.items()),
    ]
    for before, now in pairs:
        if now.is_missing:
            yield f"{now.label} is missing: use Find… in the {workspace.title} tab."
        elif not before.holds_the_same_as(now):
            yield f"{now.label} has changed since the document was saved."
    if given is None and not page.source.is_missing:
        yield f"{page.source.label} is no longer what the {workspace.title} tab worked on: use Find… there."
