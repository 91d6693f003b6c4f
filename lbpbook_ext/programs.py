"""Say which samples make a pattern, and compile that into a program for the kernels.

A program slides over a volume indexed ``[item, t, y, x]``. Its *codes* each compare a
few samples and label the resulting bits; the labels of several codes form one joint
label. An image is a volume with one plane ``t``.

Examples
--------
Count uniform patterns into a buffer of your own:

>>> import numpy as np
>>> from lbpbook_ext import programs
>>> code = programs.Code("sign", programs.ring(8, 1), pattern="u2")
>>> program = programs.compile_program([code], margins=(0, 1, 1))
>>> counts = np.zeros((1, 1, 1, program.bins), np.int64)
>>> program.count(np.ones((1, 1, 5, 5), np.uint8), counts)
>>> int(counts[0, 0, 0, 57])
9
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import lbpbook_ext

from ._layout import lay_out
from ._points import (
    Offset,
    Point,
    directions,
    number,
    pixel,
    point,
    reach,
    ring,
    sphere,
)
from ._reals import Real, meant, rational
from ._weights import Comparison, cell, comparison

if TYPE_CHECKING:
    from .patterns import Program

__all__ = [
    "Code",
    "Energy",
    "Point",
    "Rotation",
    "compile_program",
    "directions",
    "pixel",
    "point",
    "reach",
    "ring",
    "sphere",
]

Kind = Literal["sign", "below", "ternary", "mean", "magnitude", "level", "variance"]
Pattern = Literal["raw", "classes", "u2", "riu2", "riunu2"]


class Rotation(NamedTuple):
    """Turn some rings of a code together, to where the code is smallest.

    Examples
    --------
    >>> from lbpbook_ext.programs import Rotation
    >>> Rotation(starts=(0,), width=8).width
    8
    """

    #: The lowest bit of each ring.
    starts: tuple[int, ...]
    #: The number of bits in a ring.
    width: int


class Energy(NamedTuple):
    """One digit of a label: how large some weighted sums of a code's bits are.

    The energy is the sum, over ``rows``, of the square of ``row · bits``. The digit is
    the number of ``edges`` that it reaches.

    Examples
    --------
    Count the ones among four bits:

    >>> from lbpbook_ext.programs import Code, Energy, compile_program, ring
    >>> ones = Energy(rows=((1, 1, 1, 1),), edges=(1, 4, 9, 16))
    >>> compile_program([Code("sign", ring(4, 1), pattern=(ones,))], (0, 1, 1)).bins
    5
    """

    #: Each has an integer per sample, whose sizes add up to at most 32767.
    rows: Sequence[Sequence[int]]
    #: Ascending integers.
    edges: Sequence[int]


class Code(NamedTuple):
    """One bit per sample, the first sample lowest, and how to label those bits.

    Examples
    --------
    >>> from lbpbook_ext.programs import Code, pixel, ring
    >>> Code("sign", ring(8, 1), pattern="riu2").references == (pixel(),)
    True
    """

    #: A bit is 1 when: ``"sign"``, the sample is at least its reference plus the
    #: threshold; ``"below"``, it is at most its reference minus the threshold;
    #: ``"mean"``, it is at least the mean of the samples; ``"magnitude"``, it differs
    #: from the reference pixel by at least a given level; ``"level"``, the sample, a
    #: pixel, is at least a given level. ``"ternary"`` has a digit of base 3 for each of
    #: up to 12 samples: 2 as for ``"sign"``, 0 as for ``"below"``, and otherwise 1.
    #: ``"variance"`` has no bits, and stands alone.
    kind: Kind
    #: Where to read, as offsets from the pattern's centre.
    samples: Sequence[Point]
    #: One for all the samples, or one each. With none, the reference is zero.
    references: Sequence[Point] = (pixel(),)
    #: After the rotations: ``"raw"``, the code itself; ``"classes"``, its rank among
    #: the codes that they leave; ``"u2"``, ``"riu2"`` or ``"riunu2"``, the numberings
    #: of uniform patterns; a table with the label of each code; or, for up to 32 bits,
    #: some :class:`Energy` digits, the first highest.
    pattern: Pattern | Sequence[int] | Sequence[Energy] = "raw"
    #: Each turns the code before it is labelled, so that a turn of the image is lost.
    rotations: Sequence[Rotation] = ()
    #: For ``"sign"``, ``"below"`` and ``"ternary"``, in the image's own units.
    threshold: float = 0


def compile_program(
    codes: Sequence[Code],
    margins: Offset,
    planes: int | None = None,
    footprint: Sequence[Point] = (),
) -> "Program":
    """Build a program for the instruction set in use.

    Parameters
    ----------
    codes : sequence of Code
        The first is the most significant digit of the joint label.
    margins : tuple of int
        How far the window reaches from its centre along ``t``, ``y`` and ``x``.
    planes : int, optional
        Make the window span the planes ``0 .. planes - 1`` instead, when they are
        versions of one image and not frames.
    footprint : sequence of Point, optional
        Points that are not compared, but whose pixels must also lie inside a mask or
        region for a pattern to count.

    Returns
    -------
    Program
        It holds no state, so threads may share it.

    Examples
    --------
    >>> from lbpbook_ext.programs import Code, compile_program, ring
    >>> compile_program([Code("sign", ring(8, 1), pattern="riu2")], (0, 1, 1)).bins
    10
    """
    if not codes:
        raise ValueError("A program needs a code.")
    window = [2 * margin + 1 for margin in margins]
    centre = list(margins)
    if planes is not None:
        window[0], centre[0] = planes, 0
    layout = lay_out([(code.kind, _comparisons(code)) for code in codes])
    # Among versions of one image, the centre lies in that of the first reference.
    plane = 0 if planes is None else layout.bits[0][0].comparison.reference.taps[0][0]
    also = [tap for each in (pixel(plane), *footprint) for tap in cell(each).taps]
    return lbpbook_ext.patterns.Program(
        codes, layout, tuple(window), tuple(centre), also
    )


def _comparisons(code: Code) -> list[Comparison]:
    if code.kind not in get_args(Kind):
        raise ValueError(f"A code's kind must be one of {list(get_args(Kind))}.")
    most = 12 if code.kind == "ternary" else 1024
    if not 1 <= len(code.samples) <= most:
        raise ValueError(f"A {code.kind} code needs 1 to {most} samples.")
    threshold = _threshold(code)
    samples = [cell(each) for each in code.samples]
    if code.kind == "mean":
        return [comparison(sample, samples) for sample in samples]
    if code.kind in ("level", "variance"):
        return [comparison(sample, [sample]) for sample in samples]
    references = [[cell(each)] for each in code.references] or [[]]
    if len(references) == 1:
        references *= len(samples)
    if len(references) != len(samples):
        raise ValueError(
            f"A code of {len(samples)} samples takes one reference, one for each or "
            f"none, not {len(references)}."
        )
    # A ternary code has the bits of "sign", and then those of "below".
    sides = {"below": [True], "ternary": [False, True]}.get(code.kind, [False])
    return [
        comparison(sample, own, threshold, below)
        for below in sides
        for sample, own in zip(samples, references, strict=True)
    ]


def _threshold(code: Code) -> Real:
    value = number(code.threshold, "threshold", positive=code.kind == "ternary")
    if value and code.kind not in ("sign", "below", "ternary"):
        raise ValueError(f"A {code.kind} code takes no threshold.")
    # Thresholds can be large, and then their squares are no longer simple fractions.
    simple = Fraction(value).limit_denominator(10**4)
    return rational(simple) if float(simple) == value else meant(value)
