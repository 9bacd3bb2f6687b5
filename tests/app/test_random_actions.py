from latticescope_app.workspaces import workspaces
from tests.app.monkey import Monkey


def test_a_random_user_meets_no_fault_in_any_workspace(window, tmp_path):
    monkey = Monkey(window, tmp_path, seed=0)
    for _ in workspaces():
        monkey.run(25)
        monkey.change_tab()
    window.banner.hide()
    assert monkey.faults == {}
    assert monkey.counts.keys() == workspaces().keys()
