"""Takes a lesson in the real window, does what it says to try, and holds each of its numbers against the screen.

In a phrase, # stands for a number and … for anything.
"""

import re
import unicodedata

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from latticescope_app.shell.highlight import find_control
from latticescope_app.shell.snapshot import settle
from tests.app import driver
from tests.app.reading import lines_in

_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_NUMBER = (  # In 1-2-5 the hyphens are no signs, and 3-D is a word.
    r"(?:(?<![\w)])[−-])?(?<![0-9.])[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?![0-9]|-?D\b)"
    rf"|[¼½¾]|(?i:\b(?:{'|'.join(_WORDS)})\b)"
)
_STATED = rf"(?<![A-Za-z])(?:{_NUMBER})"  # not in a name, such as v2 or encoder4
_ABOUT = 0.03  # how far off a number may be that follows "about"


def value_of(number):
    if number.lower() in _WORDS:
        return _WORDS.index(number.lower()) + 2
    return unicodedata.numeric(number) if len(number) == 1 else float(number.replace(",", "").replace("−", "-"))


def find(phrase, text):
    pattern = re.escape(phrase).replace(r"\#", f"({_NUMBER})").replace("…", ".*?")
    matches = list(re.finditer(pattern, text))
    assert len(matches) == 1, f"{phrase!r} occurs {len(matches)} times in {text!r}"
    return matches[0]


class Wording:
    """A step's words, and what is wrong with them or has not been checked."""

    def __init__(self, text):
        self.text, self._wrong = text, []
        self._unchecked = {each.start(): each[0] for each in re.finditer(_STATED, text)}

    def take(self, phrase):
        """The numbers at the #s, which the caller answers for."""
        match = find(phrase, self.text)
        places = [(match.start(group), number) for group, number in enumerate(match.groups(), 1)]
        for start, _ in places:
            self._unchecked.pop(start, None)
        return places

    def compare(self, phrase, values, expected=True):
        """To the last digit that is written, which may have been rounded from a rounded figure."""
        for (start, number), value in zip(self.take(phrase), np.hstack(values), strict=True):
            slack = 0.6 * 10 ** -len(number.partition(".")[2]) if "." in number or abs(value) > 2 else 0.005
            if self.text[:start].lower().endswith("about "):
                slack = _ABOUT * abs(value)
            if (abs(value_of(number) - value) <= slack) != expected:
                self._wrong.append(f"{phrase!r} says {number}, and it is {value:g}")

    @property
    def faults(self):
        return self._wrong + [f"nothing checks {self.text[at:][:30]!r}" for at in self._unchecked]


class Student:
    def __init__(self, window, lesson):
        self.window, self._lesson = window, lesson
        self._wordings = []

    def begins(self, title):
        """The next step."""
        step = self._lesson.steps[index := len(self._wordings)]
        assert step.title == title
        self.window.player.play(self._lesson, index)
        self._settle()
        self.highlighted = self._control(step.highlight)
        self._wordings.append(Wording(f"{step.title}. {step.text} {step.to_try}"))

    @property
    def faults(self):
        steps, taken = self._lesson.steps, len(self._wordings)
        found = [
            f"{step.title}: {fault}"
            for step, wording in zip(steps, self._wordings, strict=False)
            for fault in wording.faults
        ]
        return found + [f"{step.title}: not played" for step in steps[taken:]]

    # What the step says

    def reads(self, phrase, *values):
        self._wordings[-1].compare(phrase, values)

    def doubts(self, phrase, *values):
        """The numbers of a false claim."""
        self._wordings[-1].compare(phrase, values, expected=False)

    # What the window shows

    def sheet(self, phrase):
        return self._seen(self.window.desk.panel.sheet, phrase)

    def canvas(self, phrase):
        return self._seen(self.window.desk.panel.canvas, phrase)

    def controls(self, phrase):
        return self._seen(self.window.desk.panel.controls, phrase)

    def status(self, phrase):
        return self._seen(self.window.statusBar(), phrase)

    def _seen(self, widget, phrase):
        text = " ".join(" ".join(line) for line in lines_in(widget))
        numbers = [value_of(each) for each in find(phrase, text).groups()]
        return numbers[0] if len(numbers) == 1 else numbers

    def setting(self, *names):
        values = [self.window.session.page.parameters[name] for name in names]
        return values[0] if len(values) == 1 else values

    @property
    def given(self):
        return self.window.session.shown.given

    @property
    def outcome(self):
        return self.window.session.shown.outcome

    def part(self, name):
        """The image of one of the Filter workspace's panes."""
        return next(each.image for each in self.outcome.finding.parts if each.name == name)

    # What the step says to try

    def types(self, phrase):
        """Its numbers, into the highlighted control."""
        numbers = [number for _, number in self._wordings[-1].take(phrase)]
        control = self.highlighted
        field = control if isinstance(control, QLineEdit) else control.findChild(QLineEdit)
        driver.type_into(field or control.parent().findChild(QLineEdit), ", ".join(numbers))
        self._settle()

    def presses(self, name=None):
        """The highlighted button, or another. The numbers in its label need no other check."""
        button = self._control(name) if name else self.highlighted
        label = button.text()
        if numbers := re.findall(_STATED, label):
            verb = "Press" if f"Press {label}" in self._wordings[-1].text else "Choose"
            self.reads(f"{verb} {re.sub(_STATED, '#', label)}", *map(value_of, numbers))
        driver.click(button)
        self._settle()

    def chooses(self, entry):
        """From the highlighted list."""
        box = self.highlighted
        place = box.findText(entry)
        assert place >= 0
        while (ahead := place - box.currentIndex()) != 0:
            QTest.keyClick(box, Qt.Key.Key_Down if ahead > 0 else Qt.Key.Key_Up)
        self._settle()

    def pins(self, index):
        self.window.session.pin(index)
        self._settle()

    def _control(self, name):
        control = find_control(self.window.desk, name)
        assert control is not None, f"No control called {name!r} is showing."
        assert control.isEnabled()
        return control

    def _settle(self):
        settle(self.window)
        assert not self.window.banner.isVisible(), self.window.message.text()
