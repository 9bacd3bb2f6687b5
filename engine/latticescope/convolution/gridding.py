"""Whether convolutions of stride 1 leave holes: by the hybrid dilated convolution rule (Wang 2018), and exactly."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from latticescope.convolution.stacks import convolutions
from latticescope.convolution.windows import whole_number


class Rule(NamedTuple):
    """M_n = r_n and M_i = max(M_{i+1} − 2r_i, 2r_i − M_{i+1}, r_i). It asks for M_2 ≤ k and no common factor."""

    candidates: dict[int, tuple[int, ...]]  # what M_i is the largest of, for i from n down to 2
    common_factor: int
    kernel_size: int

    @property
    def gap(self) -> int | None:
        """M_2, which a single layer lacks."""
        return max(self.candidates[2]) if self.candidates else None

    @property
    def gap_fits(self) -> bool:
        return self.gap is None or self.gap <= self.kernel_size

    @property
    def passes(self) -> bool:
        return self.gap_fits and self.common_factor == 1


class Step(NamedTuple):
    """One rate of the exact test."""

    rate: int
    limit: int  # 1 + (k − 1)·Σ of the rates before it: the side of their field

    @property
    def fits(self) -> bool:
        return self.rate <= self.limit


def hdc_rule(rates: Iterable[int], kernel_size: int = 3) -> Rule:
    listed = [layer.rate for layer in convolutions(rates, kernel_size)]
    candidates: dict[int, tuple[int, ...]] = {}
    for number in range(len(listed), 1, -1):
        rate = listed[number - 1]
        above = max(candidates.get(number + 1, [0]))
        candidates[number] = (above - 2 * rate, 2 * rate - above, rate) if above else (rate,)
    return Rule(candidates, math.gcd(*listed), kernel_size)


def exact_steps(rates: Iterable[int], kernel_size: int = 3) -> list[Step]:
    """From the smallest rate up. Convolutions commute, so their order in the stack cannot matter."""
    steps, limit = [], 1
    for rate in sorted(layer.rate for layer in convolutions(rates, kernel_size)):
        steps.append(Step(rate, limit))
        limit += (kernel_size - 1) * rate
    return steps


def is_hole_free(rates: Iterable[int], kernel_size: int = 3) -> bool:
    """Each rate sets copies of the field so far that far apart, and they touch only if it is as wide."""
    return all(step.fits for step in exact_steps(rates, kernel_size)) or kernel_size == 1


def suggest_rates(depth: int, field: int, kernel_size: int = 3) -> list[int]:
    """The hole-free stack of `depth` layers with the smallest field of at least `field`, and the lowest top rate.

    >>> suggest_rates(3, 17)
    [1, 3, 4]
    """
    depth, field = whole_number(depth, "depth"), whole_number(field, "field")
    gain = whole_number(kernel_size, "kernel_size", least=2) - 1  # of the field, for each unit of rate
    if field > (widest := (gain + 1) ** depth):
        needed = next(count for count in range(depth, field) if (gain + 1) ** count >= field)
        raise ValueError(
            f"Without holes, a depth of {depth} with {kernel_size}×{kernel_size} kernels spans at most {widest} "
            f"pixels. A field of {field} needs a depth of {needed}."
        )
    total, rates = max(-((1 - field) // gain), depth), list[int]()
    for left in range(depth, 0, -1):
        rates.append(min(1 + gain * sum(rates), (total - sum(rates)) // left))
    return rates
