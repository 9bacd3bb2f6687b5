"""The Tune workspace in the window."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from latticescope.segment.given import CONFIDENCE, IGNORED
from latticescope.tuning.scores import SCORES
from latticescope.tuning.tasks import TASKS
from latticescope_app.document.page import Page
from latticescope_app.views.controls import Choice, button, column, holding, row
from latticescope_app.views.figures import Heading, Sheet
from latticescope_app.views.notes import Notes
from latticescope_app.views.panel import Editor
from latticescope_app.views.strips import lay_strips
from latticescope_app.views.theme import Theme
from latticescope_app.workspaces.tune import settings
from latticescope_app.workspaces.tune.board import Board
from latticescope_app.workspaces.tune.controls import FolderRow, Listed, Sliders, Typed
from latticescope_app.workspaces.tune.opening import home_of
from latticescope_app.workspaces.tune.outcome import Tuned
from latticescope_app.workspaces.tune.searching import Searcher
from latticescope_app.workspaces.tune.sets import Sets
from latticescope_app.workspaces.tune.settings import CHOICES, PAIRS, SEARCH, SEED, SHARE, SWEEP, TRIALS
from latticescope_app.workspaces.tune.topics import TOPICS, Topic

_LISTS = {
    "task": ("Tune", "The operator whose parameters are wanted."),
    "kind": ("Kind", "What the outputs hold. The sheet says what auto has found."),
    "axes": ("Axes", "Whether the outputs' classes come first or last."),
    "coding": ("Code", "How the classifier codes each patch."),
    "score": ("Score", "mIoU and accuracy come from one confusion matrix over the set."),
    "across": ("Across", "The parameter that changes from column to column."),
    "down": ("Down", "The parameter that changes from row to row."),
    "export": ("Write", "What Export writes."),
}
_EXPORTS = {
    "settings": "Settings, for --settings",
    "trials": "Every trial, as CSV",
    "python": "Python",
    "pydensecrf": "Python for pydensecrf",
    "study": "The study, to go on elsewhere",
    "sweep": "The sweep's contact sheet",
}


class TunePanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._given: Sets
        self._outcome: Tuned | None = None
        self.topic: Topic | None = None
        self.canvas, self.notes = Board(), Notes()
        self.sheet = Sheet(Heading(""), [self.notes])
        self.choices = {key: Choice(options, partial(self._choose, key)) for key, options in settings.STRIPS.items()}
        self.lists = {key: Listed(editor, key, *words) for key, words in _LISTS.items()}
        self.folders = {role: FolderRow(editor, role) for role in settings.FOLDERS}
        self.fields = {each.name: Typed(editor, each) for each in (IGNORED, CONFIDENCE, SHARE, SEED, TRIALS)}
        self.sliders, self.searcher = Sliders(editor), Searcher(editor, self.canvas)
        self.opener, self.reader = button("", self._open), button("Read again", self._read_again)
        self.opener.setToolTip("See this item at the sliders' settings, and ask why any part of it came out so")
        self.reader.setToolTip("Pair the folders afresh, after files have changed")
        self.leading = self.lists["task"], *self.folders.values()
        lists, fields = self.lists, self.fields
        self.middle = (
            *(lists["kind"], lists["axes"], lists["coding"], lists["score"], fields["ignore"], fields["confidence"]),
            *(fields["held_out"], fields["seed"], lists["across"], lists["down"], self.sliders, fields["trials"]),
        )
        exporting = column(lists["export"], self.choices["values"])
        self.controls = holding(column(row(self.reader, self.opener), self.searcher, None, exporting))
        lay_strips(self.canvas, row(self.choices["topic"]), row(self.choices["list"], self.choices["grid"]))
        self._strip = self.choices["list"].parentWidget()
        self.canvas.stepped.connect(self._step)

    def show_input(self, given: Sets) -> None:
        self._given, self._outcome = given, None

    def show_page(self, page: Page) -> None:
        task, names = settings.task_of(page), {name: each.label for name, each in settings.declared(page).items()}
        across, *down = settings.axes_of(page)
        options = {key: {each: each for each in CHOICES[key]} for key in ("kind", "axes", "coding")} | {
            "task": {name: each.title for name, each in TASKS.items()},
            "score": {name: SCORES[name].label for name in task.scores},
            "across": names,
            "down": {"": "Nothing"} | {name: each for name, each in names.items() if name != across},
            "export": {name: each for name, each in _EXPORTS.items() if name != "pydensecrf" or task.name == "crf"},
        }
        chosen = {**page.view, "across": across, "down": "".join(down)}
        for key, each in self.lists.items():
            each.show_value(options[key], chosen[key])
        for key, choice in self.choices.items():
            choice.show_value(page.view[key])
        for field in self.fields.values():
            field.show_page(page)
        for role, folder in self.folders.items():
            folder.show_folder(self._given.folders_of(page).get(role))
        self.sliders.show_page(page)
        self.opener.setText(f"Open in {home_of(task).title()}")
        self._show()

    def show_outcome(self, outcome: Tuned) -> None:
        """A sweep stays, dimmed, until the next is ready."""
        before = self._outcome
        if before and before.swept and not outcome.swept and outcome.preview and _alike(before.page, outcome.page):
            outcome = replace(outcome, swept=before.swept)
        self._outcome = outcome
        self._show()

    def show_explanation(self, explanation: None) -> None:
        """An item's own workspace explains it."""

    def show_theme(self, theme: Theme) -> None:
        for each in self.canvas, self.sheet, self.sliders:
            each.show_theme(theme)
        if self.topic:
            self.notes.rewrite(self.topic.explain)

    def _show(self) -> None:
        page, outcome = self._editor.page, self._outcome
        outcome = outcome if outcome and _alike(outcome.page, page) else None
        has_list = outcome and page.view["topic"] == PAIRS and outcome.collection.left_over
        topic = self.topic = (
            TOPICS[page.view["topic"]](self._editor, self.canvas, page, outcome)
            if outcome and (outcome.problem or has_list)
            else None
        )
        self.canvas.draw_topic = topic.draw if topic else lambda pen: pen.message(outcome.trouble if outcome else "")
        self.canvas.update()
        self.notes.rewrite(topic.explain if topic else lambda notes: None)
        self.sheet.show_heading(*(topic.heading if topic else ("", "", "")))
        self.searcher.show_outcome(outcome if outcome and _problem_in(outcome.page) == _problem_in(page) else None)
        self.opener.setEnabled(bool(outcome and outcome.preview))
        self._show_controls(page, outcome)

    def _show_controls(self, page: Page, outcome: Tuned | None) -> None:
        task, topic, named = settings.task_of(page), page.view["topic"], self.lists | self.fields
        has_labels = bool(outcome and any("labels" in each.remark for each in outcome.collection.items[:1]))
        options = [each for each in task.options if each in named and (each != "confidence" or has_labels)]
        defining = [*(named[key] for key in ("task", "score", "held_out", "seed", *options)), self.reader]
        is_for_values = page.view["export"] in ("settings", "python", "pydensecrf")
        by_topic: dict[str, list[QWidget]] = {
            PAIRS: [*defining, *(self.folders[role] for role in task.roles), self.opener, self.choices["list"]],
            SWEEP: [named["across"], named["down"], self.sliders, self.opener, self.choices["grid"]],
            SEARCH: [self.sliders, named["trials"], self.searcher],
        }
        shown = by_topic.get(topic, [named["trials"], self.searcher])
        shown += [self.searcher] * bool(self.searcher.process)
        shown += [self.choices["values"]] * bool(is_for_values and outcome and outcome.findings.best)
        others = (self.choices[key] for key in ("list", "grid", "values"))
        for each in *self.leading, *self.middle, self.reader, self.opener, self.searcher, *others:
            each.setVisible(each in shown)
        for each in defining:
            each.setEnabled(not page.source.path)  # a study file has settled them
        if self._strip:
            self._strip.setVisible(topic in (PAIRS, SWEEP))

    def _choose(self, key: str, option: str) -> None:
        self.canvas.scrolled = 0
        self._editor.look(**{key: option})

    def _read_again(self) -> None:
        self._editor.look(reading=self._editor.page.view["reading"] + 1)

    def _open(self) -> None:
        if self.topic and (preview := self.topic.outcome.preview):
            self.topic.open(preview.item, settings.values_of(self._editor.page))

    def is_at_end(self, by: int) -> bool:
        """Its items are no stages of a lesson."""
        return True

    def _step(self, by: int) -> None:
        """Through the items."""
        if self.topic and (preview := self.topic.outcome.preview):
            problem, view = self.topic.problem, self._editor.page.view
            names = [each.name for each in (problem.items if view["topic"] == PAIRS else problem.searched_items)]
            place = names.index(view["item"] if view["item"] in names else preview.item.name)
            self._editor.look(item=names[(place + by) % len(names)])


def _problem_in(page: Page) -> object:
    """So that Search cannot start on folders or choices that have just been replaced."""
    view = [page.view[key] for key in ("kind", "axes", "fixed", "reading")]
    return page.attachments, {**page.parameters, TRIALS.name: 0}, view


def _alike(page: Page, other: Page) -> bool:
    """Whether the outcome of one can be drawn for the other."""
    return all(page.view[key] == other.view[key] for key in ("task", "coding", "score"))
