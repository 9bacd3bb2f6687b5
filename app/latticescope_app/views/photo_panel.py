"""An `ImageOperatorWorkspace` in the window: the result against the original, and the weights behind a pixel."""

from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, column, holding
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.image_view import ImageView
from latticescope_app.views.lettering import number, numbers
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.photo import Photo
from latticescope_app.views.photo_workspace import COMPARISONS, ProbedPixel, Processed
from latticescope_app.views.picture import Picture
from latticescope_app.views.theme import Theme

_CHANNELS = {1: ("Grey",), 2: ("Grey", "Alpha"), 3: ("R", "G", "B"), 4: ("R", "G", "B", "Alpha")}


class ImageOperatorPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.canvas, self.notes = ImageView("Result"), Notes()
        self.compare = Choice(COMPARISONS, lambda name: editor.look(compare=name))
        self.controls = holding(column(self.compare, None))
        self.sheet = Sheet(Heading("Why this pixel"), [self.notes])

    def show_input(self, given: Photo) -> None:
        self.canvas.show_original(given.image, given.picture, "")

    def show_page(self, page: Page) -> None:
        self.compare.show_value(page.view["compare"])
        self.canvas.show_view(page.view)

    def show_outcome(self, outcome: Processed) -> None:
        self.canvas.show_result(outcome.image, outcome.picture)

    def show_explanation(self, explanation: ProbedPixel | None) -> None:
        if (shown := explanation) is None:
            self.canvas.show_probe(None)
            self.sheet.show_probe(None, pinned=False)
            return
        self.canvas.show_probe(shown.pixel, shown.radius, Picture([shown.glow[..., None]], 1), shown.corner)
        self.notes.rewrite(lambda notes: _write(notes, shown))
        self.sheet.show_probe(str(shown.pixel), pinned=self._editor.page.probe is not None)

    def show_theme(self, theme: Theme) -> None:
        self.canvas.show_theme(theme)
        self.sheet.show_theme(theme)


def _write(notes: Notes, shown: ProbedPixel) -> None:
    probe = shown.probe
    notes.section("The sum", "Σ <i>w</i>·<i>v</i>")
    notes.header(*_CHANNELS[len(shown.before)])
    notes.cells("Before", numbers(shown.before, 3))
    notes.cells("After", numbers(shown.after, 3))
    notes.text(f"{len(probe.sources):,} pixels have a weight, worth {number(probe.effective_count, 1)} equal ones.")
    notes.section("Position", "each divided by its σ")
    notes.header(*probe.axes)
    notes.cells("Pixel", numbers(probe.position))
    for heading, paragraph in shown.remarks.items():
        notes.section(heading)
        notes.text(paragraph)
