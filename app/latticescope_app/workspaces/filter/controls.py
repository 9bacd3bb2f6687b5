"""The choices that go with the sliders. Each shows only while the filter heeds it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from latticescope.filters.custom import FEATURES
from latticescope.filters.salience import PRESETS
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, Dropdown, button, column, holding, label, row
from latticescope_app.views.panel import Editor
from latticescope_app.workspaces.filter.settings import DEFAULT_VIEW, OPTIONS, study_of
from latticescope_app.workspaces.filter.studies import STUDIES
from latticescope_app.workspaces.filter.studies.smoothing import ticked
from latticescope_app.workspaces.filter.studies.study import ALL_PARTS

_STEPS = {"colors": "Change colours", "noise_kind": "Change noise", "light": "Change light", "method": "Change method"}
_PRESETS = {"Default": "With a framing prior, and sharpened.", "Paper": "The settings of Perazzi et al."}
_HELP = "Hold Space to flip to the input. Scroll to zoom and drag to pan; at high zoom, pixels show their values."
_ROOM_FOR_HELP = 3  # sliders
_NAME_WIDTH = 52


class Controls:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.filters, self.parts = Dropdown("Filter"), Dropdown("Show")
        self.filters.addItems(list(STUDIES))
        self.filters.textActivated.connect(self._choose_filter)
        self.parts.textActivated.connect(lambda name: editor.look(part=name))
        self.choices = {key: Choice(OPTIONS[key], partial(self._set, step, key)) for key, step in _STEPS.items()}
        self.compare = Choice(OPTIONS["compare"], lambda name: editor.look(compare=name))
        self.ticks = {name: button(symbol, partial(self._tick, name)) for name, (symbol, _) in FEATURES.items()}
        for name, tick in self.ticks.items():
            tick.setCheckable(True)
            tick.setToolTip(f"Make {FEATURES[name][1]} part of the position.")
            tick.setAccessibleName(name)
            tick.setStyleSheet("padding-left: 0; padding-right: 0; min-width: 0")
        self.presets = {name: button(name, partial(self._preset, name)) for name in _PRESETS}
        for name, each in self.presets.items():
            each.setCheckable(True)
            each.setToolTip(_PRESETS[name])
        self._rows: dict[str, QWidget] = {
            "colors": self.choices["colors"],
            "light": _named("Light", self.choices["light"]),
            "features": holding(row(*self.ticks.values(), spacing=2)),
            "preset": _named("Preset", holding(row(*self.presets.values(), spacing=2))),
            "noise_kind": _named("Noise", self.choices["noise_kind"]),
        }
        self.leading, self.middle = [_named("Filter", self.filters, "heading")], list(self._rows.values())
        self._rows["method"] = _named("Method", self.choices["method"])
        self._showing, self._summary, self._help = (
            _named("Show", self.parts),
            *(label(role="note", wraps=True) for _ in "ab"),
        )
        self._help.setText(_HELP)
        self.trailing = holding(
            column(self._rows["method"], self._showing, self.compare, self._summary, self._help, None)
        )
        usual = STUDIES[DEFAULT_VIEW["filter"]]  # until a photo is read
        self.filters.setCurrentText(usual.name)
        for unused in self._showing, *(each for key, each in self._rows.items() if key not in usual.options):
            unused.hide()

    def show_page(self, page: Page) -> None:
        study, view = study_of(page), page.view
        self.filters.setCurrentText(study.name)
        self.filters.setToolTip(study.summary)
        for key, each in self._rows.items():
            each.setVisible(key in study.options)
        for key, chooser in self.choices.items():
            chooser.show_value(view[key])
        for name, tick in self.ticks.items():
            tick.setChecked(name in ticked(view))
        for name, preset in self.presets.items():
            preset.setChecked(PRESETS[name.lower()].items() <= page.parameters.items())
        if [self.parts.itemText(place) for place in range(1, self.parts.count())] != list(study.parts):
            self.parts.clear()
            self.parts.addItems([ALL_PARTS, *study.parts])
        self.parts.setCurrentIndex(max(self.parts.findText(view["part"]), 0))
        self._showing.setVisible(len(study.parts) > 1)
        self.compare.show_value(view["compare"])
        self._summary.setText(study.summary)
        self._summary.setVisible((sliders := len(study.sliders(page))) <= 2 * _ROOM_FOR_HELP)
        self._help.setVisible(sliders < _ROOM_FOR_HELP)

    def _set(self, step: str, key: str, value: str) -> None:
        self._edit(step, {key: value})

    def _edit(self, step: str, entries: Mapping[str, Any]) -> None:
        self._editor.edit(step, view={**self._editor.page.view, **entries})

    def _choose_filter(self, name: str) -> None:
        if name != self._editor.page.view["filter"]:
            self._edit("Change filter", {"filter": name, **STUDIES[name].first_sight})

    def _tick(self, name: str) -> None:
        chosen = set(ticked(self._editor.page.view)) ^ {name}
        self._set("Change features", "features", " ".join(each for each in FEATURES if each in chosen))

    def _preset(self, name: str) -> None:
        self._editor.edit("Choose preset", parameters={**self._editor.page.parameters, **PRESETS[name.lower()]})
        self.presets[name].setChecked(True)


def _named(name: str, widget: QWidget, role: str = "") -> QWidget:
    title = label(name, role)
    title.setFixedWidth(_NAME_WIDTH)
    return holding(row(title, widget, spacing=2))
