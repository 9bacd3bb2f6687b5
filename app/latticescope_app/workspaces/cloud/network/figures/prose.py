"""A formula, or a few sentences."""

from latticescope_app.views.figures import SHEET_WIDTH
from latticescope_app.views.notes import Notes
from latticescope_app.views.theme import PADDING

WIDTH = SHEET_WIDTH - 2 * PADDING - 4  # of every figure


class Prose(Notes):
    def show_markup(self, markup: str, colour: str = "muted") -> None:
        """Never a user's text."""
        self.rewrite(lambda notes: notes.text(markup, colour))
