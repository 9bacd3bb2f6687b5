"""`./run bench [NAME...]`: print each figure beside its target. Exits with 1 if any misses."""

import importlib
import sys

from latticescope.backend import cpu
from latticescope_app.cli.display import has_display, run_on_virtual_display

NAMES = ["bilateral", "knn", "strokes", "scaling", "commands", "window"]


def main(names):
    if not has_display():
        sys.exit(
            run_on_virtual_display(
                ["-c", f"import sys; sys.path[:0] = ['.']; from {__spec__.name} import main; main({names})"]
            )
        )
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. They are {', '.join(NAMES)}.")
    print(f"{cpu.describe()}\n\n{'':<62}{'Measured':<44}Target")
    missed = 0
    for name in names or NAMES:
        for row in importlib.import_module(f"tests.benchmarks.{name}").rows():
            verdict = "" if row.met is None else "met" if row.met else "MISSED"
            print(f"{row.what:<61} {row.measured:<43} {row.target:<14}{verdict}".rstrip(), flush=True)
            missed += verdict == "MISSED"
        print()
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
