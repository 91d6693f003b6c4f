"""Turn one comparison into the numbers that the kernels decide it with.

A comparison is the sign of a weighted sum of pixels, less a threshold. The kernels try
it in integers or in float64, and look again, digit by digit, where those leave a doubt.
This module supplies the weights and, where it can, proves that there is no doubt.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import inf
from typing import Any, NamedTuple

from ._lines import Line, line_of
from ._points import Offset, Point
from ._reals import BITS, ONE, Real, rational

# These mirror the constants in program.pxi, which gives the reasons.
NARROW_RANGE = 255
FINE_SCALE = 15 << 16
MOST_DENOMINATOR = 2**14
DIGITS = 144

# The most that three weights, each rounded by a half, add to a fine sum.
FINE_ERROR = 384
ZERO = rational(0)


class Cell(NamedTuple):
    """The pixels around a point, with their weights.

    Four are the nearest, the two beside it and the farthest. Eight are such a four in
    the nearer plane, and then in the other.
    """

    taps: tuple[Offset, ...]
    weights: tuple[Real, ...]

    @property
    def size(self) -> int:
        """The taps to read: 4 or 8, 1 for a point on a pixel, or 0 for a plain zero."""
        return (
            len(self.taps) if self.weights[1].scaled else self.weights[0].scaled // ONE
        )


class Comparison(NamedTuple):
    """Whether ``sample`` exceeds the reference by a threshold, or the reverse."""

    sample: Cell
    reference: Cell
    below: bool
    threshold: Real
    #: The weights w0, w1 and w2 of narrow.pxi, times -2**16 and times ``FINE_SCALE``.
    coarse: list[int]
    fine: list[int]
    #: Fine weights that give the true sign for all 8-bit input, if there are any.
    proven: list[int] | None
    #: No sum of 8-bit pixels is nearer to zero than this, but a tie.
    least_sum: float
    #: A bound on float64's error, relative to the largest pixel.
    error: float
    #: float64 gives the true sign for integers up to this size and span.
    proven_up_to: float
    #: For integers up to ``ties_up_to``, a close call is a tie if each cell is flat or,
    #: given ``slopes``, if the taps sum to zero with these weights.
    slopes: list[int] | None
    ties_up_to: float
    #: The whole sum: its pixels, and their weights in float64.
    taps: list[Offset]
    weights: list[float]
    #: Per tap, its weight's integer part and then hexadecimal digits. A last row has
    #: the fraction of the constant term, and ``constant`` the rest.
    digits: bytes
    constant: int
    #: What the weights add up to: 0, or ±1 without a reference.
    balance: int


def cell(point: Point) -> Cell:
    """Linear interpolation, in an order that turning the image does not change."""
    axes = [_neighbours(coordinate) for coordinate in point]
    corners = [
        ((t, y, x), along_t * along_y * along_x)
        for (t, along_t), (y, along_y), (x, along_x) in product(*axes)
    ]
    corners += [(corners[0][0], ZERO)] * (4 - len(corners))
    taps, weights = zip(*corners, strict=True)
    return Cell(taps, weights)


def comparison(
    sample: Cell, references: list[Cell], threshold: Real = ZERO, below: bool = False
) -> Comparison:
    """Compare a sample with the mean of ``references``, or else with zero."""
    terms: dict[Offset, Real] = {}
    sign = -1 if below else 1
    shares = [(each, Fraction(-sign, len(references))) for each in references]
    for part, share in [(sample, Fraction(sign)), *shares]:
        for tap, weight in zip(*part, strict=True):
            if weight.scaled:
                terms[tap] = terms.get(tap, ZERO) + weight * rational(share)

    steps = _step_weights(sample.weights)
    whole = not threshold.scaled % ONE
    own_line = line_of(sample.weights) if whole and sample.size == 4 else None
    line = line_of(list(terms.values()), threshold)
    error = _float_error(sample, references, threshold)
    slopes, ties_up_to = _tie_test(line, len(references), threshold, error)
    constant, fraction = divmod(-threshold.scaled, ONE)
    return Comparison(
        sample,
        references[0] if references else Cell(sample.taps[:1] * 4, (ZERO,) * 4),
        below,
        threshold,
        coarse=[-round(float(weight) * 2**16) for weight in steps],
        fine=[round(float(weight) * FINE_SCALE) for weight in steps],
        proven=own_line and _proven_weights(own_line),
        least_sum=float(line.least_sum(NARROW_RANGE)) if line else 0,
        error=float(error),
        proven_up_to=_proven_magnitude(line, error) if line else -inf,
        slopes=slopes,
        ties_up_to=ties_up_to,
        taps=list(terms),
        weights=[*map(float, terms.values())],
        digits=b"".join(map(_digits, [*terms.values(), Real(fraction)])),
        # No sum of pixels comes near a larger one.
        constant=max(-(2**56), min(constant, 2**56)),
        balance=0 if references else sign,
    )


def _step_weights(weights: Sequence[Any]) -> list[Any]:
    """From the weights of a cell's pixels to those of three of its edges."""
    _, beside, below, far = weights[:4]
    return [beside, far, below + far]


def _neighbours(coordinate: Real) -> list[tuple[int, Real]]:
    """The pixels on either side with their weights, the nearer first."""
    if coordinate.scaled < 0:
        return [(-index, weight) for index, weight in _neighbours(-coordinate)]
    below, remainder = divmod(coordinate.scaled, ONE)
    if not remainder:
        return [(below, rational(1))]
    fraction = coordinate - rational(below)
    pair = [(below, rational(1) - fraction), (below + 1, fraction)]
    return pair if 2 * remainder <= ONE else pair[::-1]


_HEXADECIMAL = bytes.maketrans(b"0123456789abcdef", bytes(range(16)))


def _digits(weight: Real) -> bytes:
    whole, fraction = divmod(weight.scaled, ONE)
    digits = f"{fraction:0{BITS // 4}x}".encode().translate(_HEXADECIMAL)
    return whole.to_bytes(1, signed=True) + digits[:DIGITS]


def _float_error(sample: Cell, references: list[Cell], threshold: Real) -> Fraction:
    """Count the roundings on the way to a bit, with two to spare."""
    # A weight, its product, and the additions that follow it.
    per_size = {0: 0, 1: 0, 4: 4, 8: 6}
    roundings = 3 + per_size[sample.size]
    roundings += max((per_size[each.size] for each in references), default=0)
    if len(references) > 1:
        roundings += 4 + len(references) // 4
    # A threshold beyond twice the largest pixel makes no close call.
    return Fraction(roundings + (8 if threshold.scaled else 0), 2**53)


def _proven_weights(line: Line) -> list[int] | None:
    """Replace the irrational by a fraction that lies among the same ``-k / m``."""
    reach = line.reach(NARROW_RANGE)
    top, bottom = line.irrational.as_integer_ratio()
    for scale in range(FINE_SCALE, FINE_SCALE // 2, -(2**16)):
        q, remainder = divmod(scale, line.denominator)
        p = round(line.irrational * q)
        if (
            not remainder
            and reach * abs(line.irrational * q - p) <= 2 * FINE_ERROR
            and all(
                m * p % q and m * p // q == m * top // bottom
                for m in range(1, reach + 1)
            )
        ):
            return _step_weights(line.weights(p, q))
    return None


def _proven_magnitude(line: Line, error: Fraction) -> float:
    for magnitude in (2**40, 2**32, 2**20, 2**18, 2**16, 2**14, 2**12, 2**8):
        if 2 * error * magnitude < line.least_sum(magnitude):
            return magnitude
    return -inf


def _tie_test(
    line: Line | None, n_references: int, threshold: Real, error: Fraction
) -> tuple[list[int] | None, float]:
    """Where the irrational part vanishes, a sum is zero or at least 1 / denominator."""
    # A code is filtered with the error of its worst comparison.
    steps = 1 / (4 * max(error, Fraction(1, 2**48)))
    if line is not None and line.denominator <= MOST_DENOMINATOR:
        limit = min(steps // line.denominator, 2**53 // (line.reach(2) + 1))
        if limit >= 2**32:
            return line.slopes, float(limit)
    if (exact := threshold.as_fraction()) is None:
        return None, -inf
    return None, float(steps / (exact.denominator * max(n_references, 1)))
