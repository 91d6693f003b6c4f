"""Our own descriptor: ring patterns, contrast patterns and their directions."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from lbpbook_ext.programs import Code, pixel, ring

from .. import planes
from .._engine.inputs import Array
from ..patterns import Descriptor, Pixels
from .clbp import clbp_codes, clbp_names
from .rings import (
    combine,
)

# Plane k is the image under a median of this size.
_MEDIANS = (1, 3, 5, 7)
# Each ring is a radius and a plane. The innermost serves only as a reference.
_RINGS = ((1, 0), (2, 1), (4, 2), (6, 3))
_CONTRAST_RINGS = ((2, 0), (8, 3))
_CENTRE_PLANE = 1


def texture_descriptor(
    image: Pixels,
    *,
    normalize: bool = True,
    mask: ArrayLike | None = None,
    grid: tuple[int, int] | None = None,
    regions: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> np.ndarray:
    """Describe a texture by our most accurate single rotation-invariant vector.

    Nothing is learned and there is nothing to set. Compare the vectors by χ². The
    design was chosen on problem 000 of Outex_TC_00012 and on KTH-TIPS. Under heavy
    noise, :func:`mrelbp_histogram` can be the better choice.

    Parameters
    ----------
    image, normalize, mask, grid, regions, channel_axis, workers
        As for :func:`mrelbp_histogram`. The image needs 17 × 17 pixels.

    Returns
    -------
    (..., 1756) ndarray of float64
        Non-negative shares of the counted pixels or, with ``normalize=False``, numbers
        of pixels. There are eight blocks, each normalised by itself.

    Notes
    -----
    *Rings*, 3 × 392 values: MRELBP's ``[NI, RD, CI]`` at r = 2, 4 and 6, with the
    non-uniform patterns split by their number of ones (14 labels, as in ``"riunu2"``).
    RD at r = 2 refers to the unfiltered ring at r = 1.

    *Contrast*, 2 × 200 values: :func:`clbp_histogram` of the image at (8, 2), and of
    its 7 × 7 median at (8, 8), with C against the mean of the counted pixels.

    *Directions*, 3 × 60 values: CLBP's magnitude patterns of 16 samples on the same
    three rings, against the 3 × 3 median. Each row n = 1..15 of their u2 histogram
    gives ``(H(n, 0) ± |H(n, u)|) / 4`` for u = 2 and 4, indexed ``[n - 1, u, sign]``. A
    block adds up to the share of the patterns that lie in those rows.

    Examples
    --------
    >>> import numpy as np
    >>> from skimage.data import brick, grass
    >>> from lbpbook import nearest_neighbor, texture_descriptor
    >>> models = texture_descriptor([grass()[:128], brick()[:128]])
    >>> models.shape
    (2, 1756)
    >>> sample = texture_descriptor(np.rot90(brick()[-128:]))
    >>> int(nearest_neighbor(sample, models, "chi2"))
    1
    """
    return texture()(image, normalize, mask, grid, regions, channel_axis, workers)


@lru_cache(maxsize=1)
def texture() -> Descriptor:
    rings, directions = [], []
    centre = [pixel(_CENTRE_PLANE)]
    for inner, (R, plane) in pairwise(_RINGS):
        samples = ring(8, R, plane)
        rings.append(
            [
                Code("mean", samples, pattern="riunu2"),
                Code("sign", samples, ring(8, *inner), "riunu2"),
                Code("level", centre),
            ]
        )
        directions.append([Code("magnitude", ring(16, R, plane), centre, "u2")])
    joint = rings + [clbp_codes(8, R, plane) for R, plane in _CONTRAST_RINGS]
    return Descriptor(
        "texture",
        joint + directions,
        planes=[*map(planes.median, _MEDIANS)],
        transform=[None] * len(joint) + [direction_spectrum] * len(directions),
        names=_names,
    )


def _names() -> list[str]:
    split = [*map(str, range(9)), *(f"nonuniform{n}" for n in range(2, 7))]
    ni, rd = ([stem + label for label in split] for stem in ("NI", "RD"))
    rings = [f"P8_R{R}_ring" for R, _ in _RINGS[1:]]
    directions = [f"P16_R{R}_direction" for R, _ in _RINGS[1:]]
    rows = [f"n{n}" for n in range(1, 16)]
    return [
        *combine(rings, ni, rd, ["CI0", "CI1"]),
        *(name for R, _ in _CONTRAST_RINGS for name in clbp_names(8, R, "contrast")),
        *combine(directions, rows, ["u2", "u4"], ["plus", "minus"]),
    ]


def direction_spectrum(histograms: Array) -> Array:
    """``(H(n, 0) ± |H(n, u)|) / 4`` for u = 2 and 4, from u2 histograms at P = 16.

    The rows are folded in half twice, as in an FFT. A quarter turn then only swaps the
    terms of a sum or flips a sign, so that it does not even change the rounding.
    """
    rows = histograms[:, 1:-2].reshape(-1, 16).T
    half = rows[:8] + rows[8:]
    even, odd = half[:4] + half[4:], half[:4] - half[4:]
    total = (even[0] + even[2]) + (even[1] + even[3])
    second = np.hypot(
        odd[0] + (odd[1] - odd[3]) * sqrt(0.5), odd[2] + (odd[1] + odd[3]) * sqrt(0.5)
    )
    fourth = np.hypot(even[0] - even[2], even[1] - even[3])
    shares = np.stack(
        [total + second, total - second, total + fourth, total - fourth], axis=-1
    )
    # Rounding can lift a magnitude above its row's total.
    return np.maximum(shares / 4, 0).reshape(len(histograms), 60)
