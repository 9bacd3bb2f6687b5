"""The command search, the shortcut sheet, About and the desktop entry."""

import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu

from latticescope_app.cli import main
from latticescope_app.shell.help import About, CommandSearch, ShortcutSheet
from latticescope_app.shell.offers import in_menus, in_workspace
from latticescope_app.shell.snapshot import settle
from tests.app import driver


def opened(window, kind, keys):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    driver.press(window, keys)
    return next(each for each in window.findChildren(kind) if each.isVisible())


def run(window, typed, down=0):
    search = opened(window, CommandSearch, "Ctrl+K")
    QTest.keyClicks(search.field, typed)
    for key in *[Qt.Key.Key_Down] * down, Qt.Key.Key_Return:
        QTest.keyClick(search.field, key)
    settle(window)


def test_the_search_runs_menus_buttons_lists_and_sliders(window):
    run(window, "light")
    assert window.theme.name == "light"
    run(window, "difference")
    assert window.session.page.view["compare"] == "Difference"
    run(window, "gauss filter")
    assert window.session.page.view["filter"] == "Gaussian"
    run(window, "set space")
    driver.type_into(window.focusWidget(), "3")
    assert window.session.page.parameters["sigma_space"] == 3
    run(window, "compute on", down=1)
    assert window.session.device_choice == "cpu"
    search = opened(window, CommandSearch, "Ctrl+K")
    driver.type_into(search.field, "no such thing")
    assert search.isVisible() and not search.list.topLevelItemCount()


def test_a_new_menu_is_in_the_sheet_and_the_search(window):
    taken, menu = [], QMenu("&Extra", window)
    window.menus.addMenu(menu)
    menu.addAction("Salt && <pepper>", "Ctrl+Alt+J", lambda: taken.append(1))
    for keys in "F1", "?":
        text = (sheet := opened(window, ShortcutSheet, keys)).text.toPlainText()
        assert all(each in text for each in ("Extra", "Salt & <pepper>", "Ctrl+Alt+J", "Hold Space", "Shift+arrows"))
        sheet.close()
    run(window, "pepper")
    assert taken == [1]


def test_no_key_has_two_meanings_and_each_is_offered_only_where_it_works(start, scan):
    window = start("cloud", files=[scan])
    offered = [each for each in (*in_menus(window.menus), *in_workspace(window.desk, "")) if each.keys]
    keys = [key for each in offered for key in each.keys.split(" or ")]
    assert len(keys) == len(set(keys)) and {"B", "[", "V", "Ctrl+S"} <= set(keys)
    run(window, "task smooth")
    assert {"B", "[", "V"}.isdisjoint(each.keys for each in in_workspace(window.desk, ""))


def test_about_gives_the_release_and_the_credits(window):
    run(window, "about")
    about = window.findChild(About)
    assert f"LatticeScope {version('latticescope')}" in [each.text() for each in about.findChildren(QLabel)]
    assert "Adams, Baek and Davis" in about.text.toPlainText()
    assert not window.windowIcon().pixmap(32).isNull()


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
@pytest.mark.parametrize("folder", ["plain", """a b "c" $d `e` \\f 'g' 100%F"""])
def test_the_desktop_entry_starts_this_python_from_any_folder(tmp_path, monkeypatch, qtbot, folder):
    (python := tmp_path / folder / "python").parent.mkdir()
    python.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/part && mv {tmp_path}/part {tmp_path}/heard\n')
    python.chmod(0o755)
    monkeypatch.setenv("XDG_DATA_HOME", str(home := tmp_path / "share"))
    monkeypatch.setattr(sys, "executable", str(python))
    assert main(["desktop"]) == 0
    entry, types = home / "applications/latticescope.desktop", (home / "mime/packages/latticescope.xml").read_text()
    assert "*.lscope" in types and "*.lslecture" in types and "%F" in entry.read_text()
    if shutil.which("desktop-file-validate"):
        checked = subprocess.run(["desktop-file-validate", entry], capture_output=True, text=True, check=True)
        assert not checked.stdout
    if shutil.which("gio"):
        subprocess.run(["gio", "launch", entry, document := tmp_path / "my work.lscope"], check=True)
        qtbot.waitUntil((tmp_path / "heard").exists)
        assert (tmp_path / "heard").read_text().splitlines() == ["-P", "-m", "latticescope_app", str(document)]
    assert main(["desktop", "--remove"]) == 0
    assert not list(home.rglob("latticescope.*"))
