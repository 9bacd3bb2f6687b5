"""A preview of a table whose columns only the user can tell apart."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QScrollArea, QWidget

from latticescope.io import AmbiguousColumns
from latticescope.io.columns import AXES, CHANNELS, NORMALS
from latticescope.io.roles import DEGREES
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.focus import TabOrder
from latticescope_app.views.theme import PADDING

_OTHER = "Other field"
_TITLES = {
    **{name: name for name in AXES},
    **{name: name.capitalize() for name in (*DEGREES, *CHANNELS, "alpha", "intensity")},
    "classification": "Class",
    "return_number": "Return",
    "number_of_returns": "Returns",
    **{name: f"Normal {name[1]}" for name in NORMALS},
}
_COLUMN_WIDTH, _MOST_COLUMNS, _MOST_CHARACTERS = 112, 200, 14


class ColumnsDialog(QDialog):
    def __init__(self, name: str, doubt: AmbiguousColumns, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Assign columns")
        self._doubt = doubt
        self.roles = [Dropdown(f"Column {place + 1}") for place in range(min(len(doubt.names), _MOST_COLUMNS))]
        self.advice, self.confirm = label(role="muted"), button("Open", self.accept, "primary")
        cancel = button("Cancel", self.reject)
        cancel.setAutoDefault(False)
        self.confirm.setDefault(True)
        table = holding(self._grid(), "panel")
        preview = QScrollArea(widgetResizable=True)
        preview.setWidget(table)
        preview.setAccessibleName("The first rows")
        preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        preview.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        preview.setMinimumSize(min(table.sizeHint().width(), 1040), table.sizeHint().height() + PADDING)
        cause = label(f"{doubt.cause[0].upper()}{doubt.cause[1:]}.", "muted", wraps=True)
        question = column(label(f"What is each column of {name}?", "heading", wraps=True), cause, spacing=2)
        layout = column(question, preview, row(self.advice, None, cancel, self.confirm), spacing=PADDING)
        layout.setContentsMargins(*[PADDING + 4] * 4)
        self.setLayout(layout)
        TabOrder(self)
        self._advise()

    @property
    def columns(self) -> tuple[str, ...]:
        """As `read_cloud` takes them. A field keeps the header's name, unless that would give it a role."""
        kept = ["" if guess in _TITLES else name for name, guess in zip(self._doubt.names, self._guesses, strict=False)]
        chosen = [each.currentData() or name for each, name in zip(self.roles, kept, strict=False)]
        return (*chosen, *kept[len(chosen) :])

    @property
    def _guesses(self) -> tuple[str, ...]:
        return self._doubt.guess + ("",) * (len(self._doubt.names) - len(self._doubt.guess))

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for place, (roles, guess) in enumerate(zip(self.roles, self._guesses, strict=False)):
            roles.addItem(_OTHER, "")
            for role, title in _TITLES.items():
                roles.addItem(title, role)
            roles.setCurrentIndex(max(roles.findData(guess), 0))
            roles.setFixedWidth(_COLUMN_WIDTH)
            roles.currentIndexChanged.connect(lambda _, roles=roles: self._take_over(roles))
            grid.addWidget(roles, 0, place)
            header = [(self._doubt.names[place], "heading")] if any(self._doubt.names) else []
            for line, (text, style) in enumerate([*header, *((each[place], "") for each in self._doubt.rows)], 1):
                cell = label(text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…", style)
                cell.setFixedWidth(_COLUMN_WIDTH)
                cell.setIndent(8)
                grid.addWidget(cell, line, place)
        grid.setRowStretch(grid.rowCount(), 1)
        grid.setColumnStretch(grid.columnCount(), 1)
        return grid

    def _take_over(self, chosen: Dropdown) -> None:
        """A role belongs to one column."""
        for each in self.roles:
            if each is not chosen and each.currentData() and each.currentData() == chosen.currentData():
                each.setCurrentIndex(0)
        self._advise()

    def _advise(self) -> None:
        given, advice = {each.currentData() for each in self.roles}, ""
        if given & {*AXES, *DEGREES} not in ({*AXES}, {*DEGREES, "z"}):
            advice = "Choose x, y and z, or longitude, latitude and z."
        elif 0 < len(given & {*CHANNELS}) < len(CHANNELS):
            advice = "Choose red, green and blue, or none of them."
        self.advice.setText(advice)
        self.confirm.setEnabled(not advice)


def ask_columns(name: str, doubt: AmbiguousColumns, parent: QWidget) -> tuple[str, ...] | None:
    """None if the user cancels."""
    dialog = ColumnsDialog(name, doubt, parent)
    columns = dialog.columns if dialog.exec() else None
    dialog.deleteLater()
    return columns
