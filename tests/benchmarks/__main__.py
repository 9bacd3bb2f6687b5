"""`./run bench [NAME...]`: print each figure beside its target. Exits with 1 if any misses."""

import importlib
import sys
from pathlib import Path

from latticescope.backend import cpu
from latticescope_app.cli.display import has_display, run_on_virtual_display
from tests.benchmarks.harness import print_table

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef rows(" in path.read_text("utf-8"))


def main(names):
    if not has_display():
        sys.exit(
            run_on_virtual_display(
                ["-c", f"import sys; sys.path[:0] = ['.']; from {__spec__.name} import main; main({names})"]
            )
        )
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. They are {', '.join(NAMES)}.")
    groups = (importlib.import_module(f"tests.benchmarks.{name}").rows() for name in names or NAMES)
    sys.exit(1 if print_table(cpu.describe(), groups) else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
