"""Refuse work that cannot fit, before any of it is allocated."""

import psutil

_ALWAYS_FITS_BYTES = 64 << 20  # asking the system costs more than such a job does


def require_memory(size_bytes: float, what: str) -> None:
    """Raise `ValueError` if `what`, such as "A 90000×90000 image", needs more memory than is free."""
    if size_bytes <= _ALWAYS_FITS_BYTES:
        return
    free = psutil.virtual_memory().available
    if size_bytes > free:
        raise ValueError(
            f"{what} needs {size_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            "Use a smaller input, or close other programs."
        )
