from tests.app import driver


def test_a_weight_can_be_typed_over_without_a_mouse(bench):
    bench.choose("Arithmetic")
    pointer, cell = bench.window.desk.pointer, bench.topic.weights(bench.canvas.area, 0).cell(1, 1)
    pointer.toggle()
    pointer.place = bench.canvas.mapTo(bench.window.desk, cell.center().toPoint())
    driver.press(bench.window, "Return")
    bench.type(bench.window.focusWidget(), 7)
    assert bench.page.parameters["w110"] == 7
    assert not bench.canvas.field.isVisible()
