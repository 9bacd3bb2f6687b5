import pytest

from latticescope_app.shell.snapshot import settle_or_raise, unseen_window


@pytest.fixture(scope="module")
def studio(qapp):
    """One window for a whole file. Gives it on a workspace's first page, with these entries of the view."""
    first = {}

    def posed(workspace, **view):
        session.switch_to(workspace)
        settle_or_raise(window)
        page = first.setdefault(workspace, session.page)
        session.history.set(session.document.with_page(workspace, page))
        session.look(**view)
        settle_or_raise(window)
        return window

    with unseen_window("lattice", "dark") as window:
        session, session.assesses = window.session, False
        window.start()
        window.show()
        yield posed
