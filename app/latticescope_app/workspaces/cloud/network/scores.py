"""A network's classes, with their sizes and their scores."""

from functools import partial

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from latticescope_app.document.page import Page
from latticescope_app.views.controls import column, label, row
from latticescope_app.views.keys import bind
from latticescope_app.views.panel import Editor
from latticescope_app.views.theme import ROW, icon
from latticescope_app.workspaces.cloud import guards
from latticescope_app.workspaces.cloud.class_list import align_numbers, class_table, on_current, swatch
from latticescope_app.workspaces.cloud.network.outcome import NetworkOutcome
from latticescope_app.workspaces.cloud.network.palette import colours_by_code

_USUAL_ROWS, _MOST_ROWS = 4, 8
_EYE = 3
_HOW = (
    "Against the file's own classification, with low and medium vegetation as vegetation.\n"
    "Withheld points and codes that the model lacks are not scored, nor classes that the file lacks.\n"
    "In brackets is the change from the unperturbed model."
)


class Scores(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._items: dict[int, QTreeWidgetItem] = {}  # by code
        self._hidden: set[int] = set()
        self._eyes = icon("eye"), icon("eye-shut")
        self.miou = label(role="heading")
        self.miou.setToolTip(_HOW)
        self.tree = class_table({"Points": 78, "IoU": 48, "": 20})
        self.tree.itemClicked.connect(self._clicked)
        bind(self.tree, "V", "Hide or show the class", partial(on_current, self.tree, self._clicked, _EYE))
        self._fit(_USUAL_ROWS)
        self.setLayout(column(row(label("Classes", "heading"), None, self.miou), self.tree, spacing=4))

    def _fit(self, rows: int) -> None:
        self.tree.setFixedHeight(min(rows, _MOST_ROWS) * ROW + 20)

    def _clicked(self, item: QTreeWidgetItem, place: int) -> None:
        if place == _EYE:
            code = list(self._items)[self.tree.indexOfTopLevelItem(item)]
            hidden = guards.with_hidden(self._editor.page, code, code not in self._hidden, guards.HIDDEN_CODES)
            self._editor.look(hidden_codes=hidden)

    def show_page(self, page: Page) -> None:
        if (hidden := guards.hidden_of(page, guards.HIDDEN_CODES)) != self._hidden:
            self._hidden = hidden
            self._show_eyes()

    def _show_eyes(self) -> None:
        for code, item in self._items.items():
            item.setIcon(_EYE, self._eyes[code in self._hidden])

    def show_outcome(self, outcome: NetworkOutcome | None) -> None:
        current = self.tree.currentIndex().row()
        self._items.clear()
        self.tree.clear()
        self.miou.clear()
        if outcome is None:
            return
        self._fit(len(outcome.classes))
        scores, before = outcome.labelling.scores, outcome.unperturbed and outcome.unperturbed.scores
        ious = {}
        if scores is None:
            self.miou.setText("No truth to score")
        else:
            held = scores.counts.any(axis=1)
            ious = dict(zip(scores.labels[held].tolist(), scores.iou[held].tolist(), strict=True))
            change = f" ({scores.miou - before.miou:+z.3f})".replace("-", "−") if before else ""
            self.miou.setText(f"mIoU {scores.miou:.3f}{change}")
        colours = colours_by_code(outcome.classes)
        for each in outcome.classes:
            iou = f"{ious[each.code]:.3f}" if each.code in ious else "–"
            item = QTreeWidgetItem(self.tree, [each.name, f"{outcome.labelling.counts[each.code]:,}", iou])
            item.setIcon(0, swatch(colours[each.code]))
            item.setToolTip(_EYE, "Hide the points with this label, to see what is behind them.")
            align_numbers(item)
            self._items[each.code] = item
        self.tree.setCurrentIndex(self.tree.model().index(current, 0))
        self._show_eyes()
