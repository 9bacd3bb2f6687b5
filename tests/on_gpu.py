"""`./run gpu`: on a machine with an NVIDIA GPU, the tests on both devices and then the benchmarks, as one table."""

import subprocess
import sys
import time

from latticescope.backend import devices
from tests.benchmarks import gpu
from tests.benchmarks.harness import Row, print_table

MINUTES = 8
TEST_SECONDS = 380
# Each group is a process, and all run at once. The simulator's tests and the windows' own are left to `./run test`.
GROUPS = [
    *("lattice", "filters", "gauss", "neighbours", "mean_field", "segment", "networks", "convolution", "backend"),
    *("torch", "app/test_cuda_devices.py", "app/filter/test_devices.py"),
]
CHOSEN = "not simulator and not compiles"


def suite_rows():
    command, deadline = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-k", CHOSEN], time.time() + TEST_SECONDS
    running = [subprocess.Popen([*command, f"tests/{each}"], stdout=subprocess.PIPE, text=True) for each in GROUPS]
    for name, process in zip(GROUPS, running, strict=True):
        try:
            output = process.communicate(timeout=max(deadline - time.time(), 1))[0]
        except subprocess.TimeoutExpired:
            process.kill()
            output = process.communicate()[0] + "\nstopped: out of time"
        if process.returncode:
            print(output, file=sys.stderr)
        yield Row(f"tests/{name}", output.strip().splitlines()[-1], "all pass", process.returncode == 0)


def duration_rows(started):
    minutes = (time.time() - started) / 60
    yield Row("all of this", f"{minutes:.1f} minutes", f"{MINUTES} minutes", minutes < MINUTES)


if __name__ == "__main__":
    started = time.time()
    try:
        title = devices.gpu().describe()
    except devices.NoGpu as reason:
        sys.exit(str(reason))
    tested = list(suite_rows())
    sys.exit(1 if print_table(title, [tested, gpu.rows(), duration_rows(started)]) else 0)
