"""The Dilation workspace in the real window: from a slider to the frame that shows it."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Row
from tests.benchmarks.window import Stopwatch, choose_sample, time_row

TARGET_MS = 33


def show(window, stack=None, **view):
    """`stack` becomes both A and B."""
    from latticescope_app.shell.snapshot import settle
    from latticescope_app.workspaces.dilation.topics.handing_on import set_stack

    for name in "AB" * bool(stack):
        set_stack(window.session, "Build", name, stack)
    window.session.look(**view)
    settle(window)


def slider_row(watch, what, slider, values, target_ms=TARGET_MS, *, drafts=False):
    """Each value is new to its stack, so that no result is remembered."""
    seconds = [watch.latency(partial(slider.changed.emit, value, None))[not drafts] for value in values]
    return time_row(f"slider to {'the part in view' if drafts else 'picture'}, {what}", seconds, target_ms)


def stack_rows(watch):
    from latticescope.convolution.stacks import Layer, convolutions

    window = watch.window
    sliders = window.desk.panel.groups["Stack"].own.sliders
    sawtooth, pooled = convolutions([1, 2, 5] * 4), (Layer(), Layer(rate=2), Layer("max", 2, 1, 2)) * 4
    for what, stack, layer, view in (
        ("counts, 3 layers", sawtooth[:3], 2, "Counts"),
        ("counts, 12 layers", sawtooth, 0, "Counts"),
        ("counts, 12 layers with poolings", pooled, 0, "Counts"),
        ("counts, 12 layers of 7×7 at rate 64", convolutions([64] * 12, 7), 0, "Counts"),
        ("result, first of 3 layers", sawtooth[:3], 0, "Result"),
        ("result, last of 12 layers", sawtooth, 11, "Result"),
        ("result, first of 12 layers", sawtooth, 0, "Result"),
        ("grain, first of 3 layers", sawtooth[:3], 0, "Grain"),
    ):
        show(window, stack, layer=layer, show=view)
        yield slider_row(watch, what, sliders["rate"], range(6, 15))
    choose_sample(watch, "dilation", "retina")
    for view, target_ms in ("Counts", TARGET_MS), ("Result", None):
        show(window, sawtooth, layer=0, show=view)
        yield slider_row(watch, f"{view.lower()}, 12 layers, 2 megapixels", sliders["rate"], range(6, 11), target_ms)
    yield slider_row(watch, "result, 12 layers, 2 megapixels", sliders["rate"], range(11, 16), drafts=True)
    choose_sample(watch, "dilation", "astronaut")


def rows():
    from numba.core.event import install_recorder

    from latticescope_app.shell.application import application
    from latticescope_app.workspaces.dilation.topics.rate_editor import set_rates
    from tests.app import driver

    application()
    with tempfile.TemporaryDirectory() as folder:
        window = driver.open_window(Path(folder), "dilation")
        watch = Stopwatch(window)
        watch.timer.stop()
        with install_recorder("numba:compile") as compilations:
            yield from stack_rows(watch)
            set_rates(window.session, "Build", [1, 2, 5] * 4)
            for topic, name, values in (
                ("Presets", "object_size", range(4, 30, 3)),
                ("Gridding", "grid_kernel", [4, 5, 6, 7, 2]),
                ("Arithmetic", "sum_rate", [2, 3, 1] * 2),
                ("Context", "aspp_rate", range(7, 16)),
                ("Upsampling", "up_factor", [2, 3, 5, 6, 7, 8]),
                ("Shifts", "shift_x", range(4, 13)),
                ("Shifts", "shift_y", range(1, 10)),
            ):
                show(window, topic=topic)
                yield slider_row(watch, f"{topic}, {name}", window.desk.sliders[name], values)
        yield Row("compilations meanwhile", str(len(compilations.buffer) // 2), "0", not compilations.buffer)
        window.session.history.stack.setClean()
        window.close()
