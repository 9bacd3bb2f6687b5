"""Codes are SciPy's sparse arrays and the SVMs are scikit-learn's, so all of coding stays on the CPU."""

CPU_ONLY = ["latticescope.coding."]


def ordinary_work(put, rng):
    """There is none."""
