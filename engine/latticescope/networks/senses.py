"""What a scanner records beside position. No other field is read, since any may hold the answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from latticescope.points.cloud import Cloud

SENSE_WIDTHS = {"intensity": 1, "returns": 2, "colour": 3}
_LEVELS = 128


def senses_of(cloud: Cloud, rows: np.ndarray | slice, wanted: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Each sense's (n, c) values. One that is the same everywhere is missing, as files fill unused fields."""
    intensity, number, count = (
        field[rows] if (field := cloud.fields.get(name)) is not None and field.ndim == 1 else None
        for name in ("intensity", "return_number", "number_of_returns")
    )
    if "intensity" in wanted and intensity is not None:
        intensity = np.nan_to_num(intensity.astype(np.float32), posinf=0, neginf=0)
        if intensity.min() < intensity.max():
            yield "intensity", _ranks(intensity)[:, None]
    if "returns" in wanted and number is not None and count is not None and (count > 1).any() and number.any():
        yield "returns", np.column_stack([count > 1, number < count])  # the pulse returned again; it went on
    if "colour" in wanted and cloud.rgb is not None and np.ptp(cloud.rgb[rows]):
        yield "colour", centred_colours(cloud.rgb[rows])


def centred_colours(rgb: np.ndarray) -> np.ndarray:
    return (rgb - rgb.mean(axis=0, dtype=np.float64).astype(np.float32)) * np.float32(4)


def _ranks(values: np.ndarray) -> np.ndarray:
    """From −1 to 1, since every scanner has its own scale."""
    levels = np.sort(values)[np.linspace(0, len(values) - 1, _LEVELS).astype(np.intp)]
    distinct, firsts, counts = np.unique(levels, return_index=True, return_counts=True)
    return np.interp(values, distinct, (2 * firsts + counts) / _LEVELS - 1).astype(np.float32)
