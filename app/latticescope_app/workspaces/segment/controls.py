"""The controls that say how to read the files, and what to export."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from latticescope.io.outputs import AXES, KINDS, Reading
from latticescope.io.pydensecrf import read_pydensecrf
from latticescope.operators import resolve
from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Dropdown, button, column, holding, label, row
from latticescope_app.views.editing import set_parameters, set_typed, show_text
from latticescope_app.views.panel import Editor
from latticescope_app.views.slider import ParameterSlider
from latticescope_app.workspaces.segment.classes import Key
from latticescope_app.workspaces.segment.settings import FOREGROUND, OUTPUT, PARAMETERS, TRUTH

_WORDS = {"probabilities": "Probabilities", "logits": "Logits", "labels": "Labels", "last": "H×W×L", "first": "L×H×W"}
_TIPS = {
    "kind": "What the output holds. With a question mark, it is what the numbers suggest.",
    "axes": "Whether the output's classes come last or first. With a question mark, it is what its shape suggests.",
}


class ReadingControls(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._options = editor, {"kind": KINDS, "axes": AXES}
        self.lists = {"kind": Dropdown("The output holds"), "axes": Dropdown("The output's axes")}
        for entry, each in self.lists.items():
            each.addItems([_WORDS.get(option, "Auto") for option in self._options[entry]])
            each.setToolTip(_TIPS[entry])
            each.activated.connect(partial(self._choose, entry))
        self.ignored = QLineEdit()
        self.ignored.setFixedWidth(44)
        self.ignored.setAccessibleName(IGNORED.label)
        self.ignored.setToolTip(IGNORED.help)
        self.ignored.editingFinished.connect(self._typed)
        self._ignored_label = label(IGNORED.label)
        self.confidence = ParameterSlider(CONFIDENCE)
        self.confidence.refused.connect(editor.complain)
        self.confidence.changed.connect(
            lambda value, gesture: set_parameters(editor, "Change confidence", [CONFIDENCE], [value], gesture)
        )
        self.confidence.hide()
        self._choices = holding(row(*self.lists.values(), spacing=4))
        self._ignoring = holding(row(self._ignored_label, None, self.ignored))
        self.setLayout(column(self._choices, self._ignoring, self.confidence, spacing=4))

    def show_page(self, page: Page) -> None:
        self.setVisible(bool({OUTPUT, TRUTH} & page.attachments.keys()))
        self._choices.setVisible(OUTPUT in page.attachments)
        for entry, each in self.lists.items():
            each.setCurrentIndex(self._options[entry].index(page.view[entry]))
        show_text(self.ignored, f"{page.parameters[IGNORED.name]:.0f}")
        self.confidence.show_value(page.parameters[CONFIDENCE.name])

    def show_reading(self, page: Page, reading: Reading | None) -> None:
        """The first entry of each list says what was found."""
        for entry, each in self.lists.items():
            is_found = reading is not None and page.view[entry] == "auto"
            each.setItemText(0, f"{_WORDS[getattr(reading, entry)]}?" if is_found else "Auto")
        self.confidence.setVisible(reading is not None and reading.kind == "labels")

    def _choose(self, entry: str, place: int) -> None:
        self._editor.edit("Change the reading", view={**self._editor.page.view, entry: self._options[entry][place]})

    def _typed(self) -> None:
        if self.ignored.isModified():
            self.ignored.setModified(False)
            set_typed(self._editor, "Change the ignored label", IGNORED, self.ignored.text())
            self.show_page(self._editor.page)


class ExportControls(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._entries: dict[tuple[str, int], str] = {}  # by what to export, and the label to keep
        self._cut_outs: dict[tuple[str, int], str] = {}
        self.terms = label(role="note")
        self.importer = button("Import…", self._import)
        self.importer.setToolTip("Take the settings from a Python script that calls pydensecrf.")
        self.list = Dropdown("What to export")
        self.list.setToolTip("What Export writes")
        self.list.activated.connect(self._choose)
        self.more = button("", lambda: editor.look(more=int(not editor.page.view["more"])))
        self._peer = holding(row(self.terms, None, self.importer))
        self.setLayout(column(self.more, self._peer, None, row(label("Export"), self.list, spacing=12), spacing=4))

    def show_classes(self, labels: np.ndarray, key: Key) -> None:
        self._cut_outs = {("cut-out", each): f"Cut-out of {key.name_of(each)}" for each in labels.tolist()}

    def show_page(self, page: Page) -> None:
        is_crf, what = OUTPUT in page.attachments, page.view["export"]
        self._peer.setVisible(is_crf)
        self.more.setVisible(not is_crf)
        self.more.setText("Fewer settings" if page.view["more"] else "More settings")
        self.terms.setText(f"pydensecrf's srgb, of 255: {255 * page.parameters['sigma_color']:.3g}")
        entries = {(each, FOREGROUND): each.capitalize() for each in ("labels", "probabilities", "overlay")}
        entries |= {("pydensecrf", FOREGROUND): "Settings for pydensecrf"} if is_crf else {}
        entries |= {("cut-out", FOREGROUND): "Cut-out of the foreground"} | self._cut_outs
        chosen = what, int(page.view["keep"]) if what == "cut-out" else FOREGROUND
        entries.setdefault(chosen, f"Cut-out of the label {chosen[1]}" if what == "cut-out" else what)
        if entries != self._entries:
            self._entries = entries
            self.list.clear()
            self.list.addItems(list(entries.values()))
        self.list.setCurrentIndex(list(entries).index(chosen))

    def _choose(self, place: int) -> None:
        what, keep = list(self._entries)[place]
        self._editor.look(export=what, keep=keep)

    def _import(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Settings of pydensecrf", "", "Python (*.py *.txt)")[0]:
            try:
                parameters = resolve(PARAMETERS, {**self._editor.page.parameters, **read_pydensecrf(path)})
            except (OSError, ValueError) as error:
                return self._editor.complain(str(error))
            self._editor.edit("Import settings", parameters=parameters)
        return None
