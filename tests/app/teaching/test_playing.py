"""A lesson in the window, and presenting it."""

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton, QSlider

from latticescope_app.document.files import load_document
from latticescope_app.document.lessons import Lesson, Step
from latticescope_app.document.page import Source
from latticescope_app.shell.chooser import Chooser
from latticescope_app.shell.presenting import magnification_for
from latticescope_app.shell.snapshot import pixels_of, settle
from tests.app import driver, markup
from tests.app.teaching.hall import Key, command, key, sigma


def area_in(window, widget):
    return QRect(widget.mapTo(window.content, QPoint()), widget.size())


def test_a_lesson_plays_with_live_controls_and_gives_the_own_work_back(
    window, tour, inputs, answers, tmp_path, qtbot, monkeypatch
):
    session, caption, ring = window.session, window.teaching.caption, window.teaching.ring
    driver.drop(window, inputs / "photo.png")
    driver.type_into(window.desk.sliders["sigma_space"].field, "3")
    settle(window)
    own, picture = session.document, pixels_of(window.desk.panel.canvas)
    monkeypatch.setattr("latticescope_app.document.lessons._BUILT_IN", tour.parent)
    driver.click(window.teaching.button)
    window.findChild(Chooser).cards[0].click()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    settle(window)
    assert (caption.title.text(), caption.count.text(), sigma(window)) == ("Width", "1 of 3", 4)
    assert caption.text.text() == "Wider <b>blurs</b> more." and not markup.misread_names(window)
    assert window.size().toTuple() == (1280, 720) and window.content.rect().contains(area_in(window, caption))
    qtbot.waitUntil(ring.isVisible)
    assert area_in(window, ring).contains(area_in(window, window.desk.sliders["sigma_space"]))

    driver.type_into(window.desk.sliders["sigma_space"].field, "9")
    settle(window)
    assert session.shown.outcome.page.parameters["sigma_space"] == 9
    for _ in range(3):  # further than the step's own history goes
        command(window, Key.Key_Z)
    assert sigma(window) == 4 and session.history.own_document == own
    answers.append(tmp_path / "step.lscope")
    command(window, Key.Key_S)
    assert load_document(tmp_path / "step.lscope").pages["filter"].source.sample == "chelsea"
    assert window.filing.path is None and window.isWindowModified()
    qtbot.waitUntil(lambda: window.recovery.is_current)
    (copy,) = tmp_path.glob("unsaved/*/*.lscope")
    assert load_document(copy).pages["filter"].parameters["sigma_space"] == 3

    window.desk.sliders["sigma_space"].track.setFocus()
    key(window, Key.Key_PageDown)  # which the slider would take
    assert caption.title.text() == "Colour" and caption.to_try.isHidden()
    key(window, Key.Key_Left)
    assert caption.title.text() == "Width"
    key(window, Key.Key_PageDown, Key.Key_PageDown, Key.Key_PageDown)
    assert (session.workspace.name, caption.count.text(), caption.next.isEnabled()) == ("lattice", "3 of 3", False)
    driver.click(window.desk.panel.strips.topics.buttons["Basis"])
    window.desk.panel.canvas.setFocus()
    key(window, Key.Key_Right)  # the picture has stages, so they have the arrows
    assert (session.page.view["basis"], window.player.index) == ("From above", 2)
    key(window, Key.Key_Space)
    driver.click(caption.leave)
    assert not window.desks["lattice"].panel.strips.player.timer.isActive()
    assert session.document == own and caption.isHidden() and ring.isHidden()
    assert (pixels_of(window.desk.panel.canvas) == picture).all()
    command(window, Key.Key_Z)
    assert sigma(window) != 3 and session.page.source.label == "photo.png"

    driver.drop(window, tour)
    answers += ["Cancel"]
    assert not window.close() and window.player.lesson
    answers += ["Save", tmp_path / "mine.lscope"]
    window.filing.open(tmp_path / "step.lscope")
    settle(window)
    assert load_document(tmp_path / "mine.lscope").pages["filter"].source.label == "photo.png"
    assert (window.player.lesson, session.history.is_lent, sigma(window)) == (None, False, 4)


def test_down_goes_to_the_lesson_below(window):
    driver.click(window.teaching.button)
    (chooser := window.findChild(Chooser)).activateWindow()
    assert QTest.qWaitForWindowActive(chooser)
    chooser.cards[1].setFocus()
    for sent, place in (Key.Key_Down, 4), (Key.Key_Up, 1), (Key.Key_Up, 1):
        QTest.keyClick(chooser.windowHandle(), sent)
        assert chooser.cards[place].hasFocus()
    chooser.reject()


def test_long_words_scroll_a_far_control_is_brought_into_view_and_a_bad_step_is_passed(start, qtbot):
    window = start("lattice")
    long = Step(workspace="lattice", title="W" * 300, text="word\n" * 300, to_try="x" * 900, highlight="Export…")
    window.teaching.play(Lesson(title="T" * 250, steps=(long, Step(workspace="nowhere"), long)))
    settle(window)
    qtbot.waitUntil(window.teaching.ring.isVisible)
    assert window.size().toTuple() == (1280, 720) and window.desk.height() > 450
    assert window.desk.export.visibleRegion().boundingRect() == window.desk.export.rect()
    key(window, Key.Key_Down)
    assert "Cannot show step 2" in driver.take_message(window)
    key(window, Key.Key_Down)
    assert window.player.index == 2


def test_a_clicker_with_only_left_and_right_goes_on_past_the_last_stage(start):
    window = start("lattice")
    steps = (
        Step(workspace="lattice", settings={"topic": "One point", "step": "Vertices"}),
        Step(workspace="methods", settings={"method": "KD-tree"}),
        Step(workspace="kernels"),
        Step(workspace="lattice", settings={"topic": "Signal"}),
    )
    window.teaching.play(Lesson(title="Stages", steps=steps))
    key(window, Key.Key_F5)
    for index in 0, 1, 1, 2, 3:
        next(iter(window.desk.findChildren(QSlider))).setFocus()  # as after a drag
        key(window, Key.Key_Right)
        assert window.player.index == index
    key(window, Key.Key_Left, Key.Key_Left)
    probe = window.session.page.probe
    key(window, Key.Key_Right, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert window.player.index == 2 and window.session.page.probe > probe


@pytest.mark.parametrize(("size", "text_px"), [((1920, 1080), 18), ((3840, 2160), 36), ((1280, 720), 13)])
def test_text_takes_the_same_share_of_any_screen(size, text_px):
    assert 13 * magnification_for(*size) == pytest.approx(text_px, abs=0.01)


def test_presenting_magnifies_all_and_takes_a_clickers_keys(start, tour, inputs, qtbot):
    window = start(files=[tour])
    canvas, caption = window.desk.panel.canvas, window.teaching.caption
    key(window, Key.Key_F5, Key.Key_F5)
    magnifier = window.presenter.magnifier
    assert window.isFullScreen() and window.presenter.is_presenting
    for size, scale in ((1280, 720), 1), ((1920, 1080), 18 / 13):
        window.resize(*size)
        qtbot.waitUntil(lambda size=size: magnifier.size().toTuple() == size)
        settle(window)
        assert magnifier.transform().m11() == pytest.approx(scale)
        assert window.content.width() * scale == pytest.approx(size[0], abs=1.5)
        assert window.content.height() * scale == pytest.approx(size[1], abs=1.5)
        assert canvas.device_size[0] == round(canvas.width() * scale) and window.desk.panel.sheet.isVisible()
        for each in window.status, *caption.findChildren(QPushButton):
            assert each.isHidden() or window.content.rect().contains(area_in(window, each))

    track = window.desk.sliders["sigma_space"].track
    place = magnifier.mapFromScene(QPointF(area_in(window, track).center() + QPoint(100, 0)))
    QTest.mouseClick(window.windowHandle(), driver.LEFT, pos=place)
    assert sigma(window) > 20
    for blank in Key.Key_B, Key.Key_Period:
        key(window, blank)
        assert pixels_of(window).max() == 0
        key(window, Key.Key_PageDown)
        assert pixels_of(window).max() > 0 and window.player.index == 0
    (field := window.desk.sliders["sigma_space"].field).setFocus()
    field.selectAll()
    key(window, Key.Key_2, Key.Key_Period, Key.Key_5, Key.Key_Return)
    assert sigma(window) == 2.5
    for sent, index in (Key.Key_Right, 1), (Key.Key_PageUp, 0), (Key.Key_Down, 1), (Key.Key_Up, 0):
        key(window, sent)
        assert window.player.index == index
    driver.drop(window, inputs / "photo.png")
    assert window.session.page.source.label == "photo.png"

    window.desk.inputs.showPopup()
    key(window, Key.Key_Escape)
    assert window.presenter.is_presenting and not magnifier.has_popup
    key(window, Key.Key_Escape)
    assert not window.isFullScreen() and window.centralWidget() is window.content and caption.isVisible()
    assert window.statusBar() is window.status and canvas.device_size[0] == canvas.width()
    key(window, Key.Key_F5, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert window.presenter.is_presenting


def test_save_as_takes_the_step_on_screen_while_the_next_is_read(window, inputs, answers, tmp_path):
    driver.drop(window, inputs / "photo.png")
    for name in "filter", "lattice":
        driver.go_to(window, name)
        window.teaching.capture()
        settle(window)
    window.teaching.play_lecture(0)
    settle(window)
    window.teaching.go(1)
    answers.append(tmp_path / "step.lscope")
    assert window.filing.save_as()
    assert [each.name for each in (tmp_path / "step-data").rglob("*.png")] == ["photo.png"]


def test_a_file_is_not_attached_to_a_step_that_has_gone(window, inputs):
    steps = [Step(title="", text="", workspace=name) for name in ("segment", "lattice")]
    window.teaching.play(Lesson(title="Two", steps=tuple(steps)))
    settle(window)
    window.teaching.go(1)
    window.filing.attach("truth", Source.of_file(inputs / "truth.png"))
    assert driver.take_message(window).startswith("truth.png was not opened")
