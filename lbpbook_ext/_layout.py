"""Arrange a program's comparisons so that the kernels share their work.

The kernels interpolate a cell along a run of pixels, into a row of scratch memory. Each
cell is interpolated once for all the codes, and together with its mirror image.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from ._lines import line_of
from ._reals import rational
from ._weights import NARROW_RANGE, Cell, Comparison

# These mirror the constants in program.pxi.
MAX_GAP = 32
GROUP = 4
LONG_WORD = 32

#: A code's kind, and its comparisons from the lowest bit up.
Compared = tuple[str, Sequence[Comparison]]


class Sample(NamedTuple):
    """A distinct cell of a program."""

    cell: Cell
    #: The size of the threshold that it is compared under.
    threshold: float
    #: Its row of scratch memory.
    row: int
    #: The sample that is its mirror image. They read the same pixels when the twin's
    #: centre is ``gap`` further to the right.
    twin: int | None
    gap: int
    #: Its weights times the layout's ``scale``.
    fixed: Sequence[int]


class Bit(NamedTuple):
    """A comparison, with its cells as indices of the layout's samples."""

    comparison: Comparison
    sample: int
    reference: int
    #: The bit of the same code that asks the same of the sample's twin.
    mirror: int | None
    #: The threshold times the layout's ``scale``.
    fixed_threshold: int


class Layout(NamedTuple):
    """All that the compiled ``Program`` needs, beside the labelling of its codes."""

    samples: list[Sample]
    bits: list[list[Bit]]
    #: Per code, the order in which to decide its bits.
    orders: list[list[int]]
    #: With weights scaled by this, 32-bit sums of 8-bit pixels are never wrong. Or 0.
    scale: int


def lay_out(codes: Sequence[Compared]) -> Layout:
    numbers: dict[tuple[Cell, float], int] = {}
    operands = [
        [
            [
                numbers.setdefault((cell, abs(float(each.threshold))), len(numbers))
                for cell in (each.sample, each.reference)
            ]
            for each in comparisons
        ]
        for _, comparisons in codes
    ]
    cells = [cell for cell, _ in numbers]
    twins = _twins(list(numbers))
    scale, fixed = _fixed_weights(codes, cells)

    bits = []
    for (_, comparisons), pairs in zip(codes, operands, strict=True):
        asked = [
            (*pair, each.below) for pair, each in zip(pairs, comparisons, strict=True)
        ]
        # A question that is asked twice has one mirror image only.
        place: dict[object, int] = {question: k for k, question in enumerate(asked)}
        code = []
        for k, (sample, reference, below) in enumerate(asked):
            mirror = place.get((twins[sample][0], reference, below))
            if place[asked[k]] != k:
                mirror = None
            threshold = comparisons[k].threshold.as_fraction() or 0
            threshold = max(-NARROW_RANGE - 1, min(threshold, NARROW_RANGE + 1))
            code.append(
                Bit(comparisons[k], sample, reference, mirror, int(threshold * scale))
            )
        bits.append(code)

    orders = [_order(code) for code in bits]
    rows = list(range(len(cells)))
    if len(codes) == 1 and codes[0][0] != "mean" and _used_once(bits[0]):
        # A few rows serve in turn, and so stay in the cache.
        rows = [0] * len(cells)
        for turn, k in enumerate(orders[0]):
            rows[bits[0][k].sample] = turn % GROUP
    samples = [
        Sample(cell, threshold, rows[k], *twins[k], fixed[k])
        for (cell, threshold), k in numbers.items()
    ]
    return Layout(samples, bits, orders, scale)


def _twins(cells: list[tuple[Cell, float]]) -> list[tuple[int | None, int]]:
    def shape(cell: Cell, threshold: float, side: int) -> object:
        near = cell.taps[0][2]
        taps = tuple((t, y, side * (x - near)) for t, y, x in cell.taps)
        return taps, cell.weights, threshold

    twins: list[tuple[int | None, int]] = [(None, 0)] * len(cells)
    waiting: dict[object, int] = {}
    for k, (cell, threshold) in enumerate(cells):
        if cell.taps[0][2] == cell.taps[1][2]:
            continue
        other = waiting.pop(shape(cell, threshold, -1), None)
        gap = 0 if other is None else cell.taps[1][2] - cells[other][0].taps[0][2]
        if other is not None and 0 < abs(gap) <= MAX_GAP:
            twins[k], twins[other] = (other, gap), (k, -gap)
        else:
            waiting[shape(cell, threshold, 1)] = k
    return twins


def _order(bits: list[Bit]) -> list[int]:
    """Within each long word: mirror images in pairs first, and bare pixels last."""

    def rank(k: int) -> tuple[object, ...]:
        each, mirror = bits[k].comparison, bits[k].mirror
        if mirror is not None and mirror // LONG_WORD != k // LONG_WORD:
            mirror = None
        return (
            k // LONG_WORD,
            each.below,
            mirror is None,
            -max(each.sample.size, each.reference.size),
            each.proven_up_to,
            k if mirror is None else min(k, mirror),
        )

    return sorted(range(len(bits)), key=rank)


def _used_once(bits: list[Bit]) -> bool:
    first = bits[0]
    return (
        len({bit.sample for bit in bits}) == len(bits) <= LONG_WORD
        and {bit.reference for bit in bits} == {first.reference}
        and first.comparison.reference.size <= 1
        and not first.comparison.threshold.scaled
    )


def _fixed_weights(
    codes: Sequence[Compared], cells: list[Cell]
) -> tuple[int, list[list[int]]]:
    """Put a convergent p / q for the one square root in all the weights.

    If q is beyond every m, then ``k q + m p`` has the sign of the true sum.
    """
    none: tuple[int, list[list[int]]] = 0, [[] for _ in cells]
    every = [each for _, comparisons in codes for each in comparisons]
    thresholds = [each.threshold.as_fraction() for each in every]
    averaged = [len(comparisons) for kind, comparisons in codes if kind == "mean"]
    if (
        {kind for kind, _ in codes} & {"magnitude", "variance"}
        or any(count & (count - 1) for count in averaged)
        or None in thresholds
        or any(each.balance for each in every)
    ):
        return none
    step = Fraction(1, lcm(*(each.denominator for each in thresholds if each)))
    line = line_of([w for cell in cells for w in cell.weights], rational(step))
    if line is None:
        return none

    slopes, reaches = iter(line.slopes), {}
    for cell in cells:
        reaches[cell] = sum(max(next(slopes), 0) for _ in cell.weights)
    most = 0
    for kind, comparisons in codes:
        own = [reaches[each.sample] for each in comparisons]
        others = [reaches[each.reference] for each in comparisons]
        if kind == "mean":
            most = max(most, (len(own) - 2) * max(own) + sum(own))
        most = max(most, max(own) + max(others))
    p, q = next(
        (pair for pair in line.convergents() if pair[1] > most * NARROW_RANGE), (0, 0)
    )
    # There must be room for a pixel plus a threshold, and for the total of a mean.
    scale = q * line.denominator
    if not 0 < scale * (NARROW_RANGE + 1) * max([2, *averaged]) < 2**31:
        return none
    weights = iter(line.weights(p, q))
    return scale, [[next(weights) for _ in cell.weights] for cell in cells]
