"""`latticescope doctor`: each line is the result of really trying the thing."""

import platform
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from importlib.metadata import version

from latticescope_app.cli.arguments import Parser
from latticescope_app.cli.display import has_display

_LIBRARIES = ("numpy", "numba", "pyside6-essentials", "vispy", "pyqtgraph", "pillow", "laspy")


def declare(parser: Parser) -> None:
    """It takes no arguments."""


def run(arguments: Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "LatticeScope": lambda: version("latticescope"),
        "Python": lambda: f"{platform.python_version()} on {platform.platform()}",
        "Libraries": lambda: ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
        "CPU": _cpu,
        "Kernels": _kernels,
        "GPU": _gpu,
        "Graphics": _graphics,
    }
    failures = 0
    for name, check in checks.items():
        try:
            finding = check()
        except Exception as error:  # one broken part must not hide the state of the rest
            finding, failures = f"FAILED: {error}", failures + 1
        print(f"{name:<14}{finding}", flush=True)
    return 1 if failures else 0


def _cpu() -> str:
    import psutil
    from llvmlite.binding import get_host_cpu_name

    from latticescope.backend import cpu

    return f"{cpu.describe()} ({get_host_cpu_name()}), {psutil.virtual_memory().available / 1e9:.1f} GB free"


def _kernels() -> str:
    from latticescope import Lattice
    from latticescope.backend.cache import cache_folder
    from latticescope_app.cli.progress import progress_bar

    with progress_bar("Checking"):
        means = Lattice([[0.0], [0.0], [99.0]]).filter([1, 3, 7])
    if abs(means - [2, 2, 7]).max() > 1e-5:
        raise ValueError(f"the lattice gave {means} for [2 2 7]. Delete {cache_folder()}.")
    return f"working, kept in {cache_folder()}"


def _gpu() -> str:
    from latticescope.backend import devices
    from latticescope_app.cli.progress import progress_bar
    from latticescope_app.document.speeds import measure_speeds

    try:
        with progress_bar("Measuring"):
            speeds = measure_speeds()
    except devices.NoGpu as reason:
        return f"none. {reason}"
    gain = speeds.cpu_item - speeds.gpu_item
    least = max(speeds.gpu_fixed - speeds.cpu_fixed, 0) / gain if gain > 0 else None
    verdict = "never faster" if least is None else f"faster from {least:,.0f} pixels"
    return f"{devices.gpu().describe()}: agrees with the CPU, and is {verdict}"


def _graphics() -> str:
    if not has_display():
        return "no display, so no window; filter, segment and render work without one"
    # In a process of its own, because Qt ends the process that cannot reach the display.
    script = "from latticescope_app.shell.application import describe_graphics; print(describe_graphics())"
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        raise OSError(" ".join(done.stderr.strip().splitlines()[-3:]))
    return done.stdout.strip()
