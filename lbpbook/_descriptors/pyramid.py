"""The same histograms at sizes half an octave apart, so that a zoom slides them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import planes
from .._engine.inputs import is_path
from .._engine.parameters import whole_number
from .._engine.threads import check_workers
from ..io import read_image
from ..patterns import Code, Descriptor, point, ring
from .clbp import clbp_codes
from .pyramid_levels import TOO_THIN, Bytes, Mask, Picture, prepare
from .texture import direction_spectrum

#: The length of each kind of histogram, in their order. Model files depend on it.
BLOCKS = {"contrast": 400, "rings": 784, "directions": 180, "tone": 32, "colour": 49}

_REACH = 4
_TONES = 16
_HUES = 7
# The greatest gradient of eight-bit pixels is 255 * sqrt(2).
_GRADIENTS = np.arange(362) + 0.5

Floats = NDArray[np.float64]


def texture_pyramid(
    image: ArrayLike | os.PathLike[str],
    levels: Iterable[int] = range(6),
    *,
    mask: ArrayLike | None = None,
    size: int = 512,
    workers: int | None = None,
) -> NDArray[np.float64]:
    """Describe one picture at several sizes, so that a zoom only slides the rows.

    Level ``k`` is the picture shrunk by ``2 ** (k / 2)``. A texture seen from half the
    distance therefore has, at level ``k + 2``, about the row that it had at ``k``. The
    rows ignore rotation, exposure and the data type. They are the features of
    :class:`lbpbook.estimators.TextureClassifier`.

    Parameters
    ----------
    image : array_like of shape (H, W) or (H, W, 3), or path
        Grey or RGB, of any size. A fourth channel is ignored, and masked pixels are
        left out. A Dask array is loaded whole.
    levels : iterable of int, optional
        From -8 to 32. A negative level magnifies the middle of the picture. No level
        is smaller than 20 × 20, so the last rows of a small picture are equal.
    mask : array_like of bool, shape (H, W), optional
        True for the pixels to use.
    size : int, optional
        A picture of more than ``size ** 2`` pixels is first reduced to that many.
    workers : int, optional
        Number of threads; by default, every core.

    Returns
    -------
    (levels, 1445) ndarray of float64
        Shares of the pixels. Compare their square roots by the Euclidean distance.

    Notes
    -----
    The brightness is stretched to eight bits and resampled by Pillow's bicubic filter.
    Each row then holds, with the blocks named as in :func:`texture_descriptor`:

    - *Contrast*, 2 × 200 values, at (8, 1) and (8, 2).
    - *Rings*, 2 × 392 values, on the 3 × 3 median at r = 2 and 4.
    - *Directions*, 3 × 60 values: of the signs at (16, 2), the magnitudes at (16, 3),
      and the magnitudes of the median at (16, 4).
    - *Tone*, 2 × 16 values: histograms of the logarithms of the brightness and of its
      gradient, both over the mean brightness.
    - *Colour*, 7 × 7 values, the same at every level: a histogram of red against green,
      and yellow against blue, as logarithms of ratios. Grey falls in the middle bin.

    Examples
    --------
    >>> import numpy as np
    >>> from skimage.data import gravel
    >>> from skimage.transform import rescale
    >>> from lbpbook import texture_pyramid
    >>> near = texture_pyramid(gravel())
    >>> far = texture_pyramid(rescale(gravel(), 0.5, order=3))
    >>> near.shape
    (6, 1445)
    >>> int(np.linalg.norm(np.sqrt(near) - np.sqrt(far[0]), axis=1).argmin())
    2
    """
    check_workers(workers)
    numbers = [whole_number(level, "Each level", -8, 32) for level in levels]
    if is_path(image):
        image = read_image(image, channels=True)  # type: ignore[arg-type]
    return describe_levels(prepare(image, mask, size), numbers, workers)


def describe_levels(
    picture: Picture, levels: Iterable[int], workers: int | None
) -> Floats:
    brightness = picture.brightness
    steepness = _GRADIENTS * (brightness[1] - brightness[0])
    tones = _soft_bins(5 * np.log2(brightness + 1e-3) + 10, _TONES)
    slopes = _soft_bins(2 * np.log2(steepness + 1e-9) + 14, _TONES)
    colour = _colour_histogram(picture)

    # The last levels of a small picture are one.
    rows: dict[float, Floats] = {}

    def describe(level: int) -> Floats:
        if (factor := picture.factor(level)) in rows:
            return rows[factor]
        pixels, inside = picture.level(level)
        if inside is not None and not _holds_pattern(inside):
            if level == 0:
                raise ValueError(TOO_THIN)
            return describe(level - 1 if level > 0 else 0)
        patterns = _patterns()(pixels, mask=inside, workers=workers)
        values, gradients = _tone_shares(pixels, inside)
        rows[factor] = np.hstack([patterns, values @ tones, gradients @ slopes, colour])
        return rows[factor]

    return np.reshape([*map(describe, levels)], (-1, sum(BLOCKS.values())))


@lru_cache(maxsize=1)
def _patterns() -> Descriptor:
    centre, smooth = [point(0, 0, 0)], [point(0, 0, 1)]
    rings = [
        [
            Code("mean", ring(8, R, 1), pattern="riunu2"),
            Code("sign", ring(8, R, 1), inner, "riunu2"),
            Code("level", smooth),
        ]
        for R, inner in ((2, ring(8, 1, 0)), (_REACH, ring(8, 2, 1)))
    ]
    directions = [
        [Code("sign", ring(16, 2, 0), centre, "u2")],
        [Code("magnitude", ring(16, 3, 0), centre, "u2")],
        [Code("magnitude", ring(16, _REACH, 1), smooth, "u2")],
    ]
    return Descriptor(
        "pyramid",
        [clbp_codes(8, 1, 0), clbp_codes(8, 2, 0), *rings, *directions],
        planes=[planes.median(1), planes.median(3)],
        transform=[None] * 4 + [direction_spectrum] * 3,
    )


def _holds_pattern(inside: NDArray[np.bool_]) -> bool:
    """Whether a square fits that holds the widest ring and its medians."""
    from scipy.ndimage import minimum_filter

    return bool(minimum_filter(inside, 2 * _REACH + 3, mode="constant").any())


def _tone_shares(pixels: Bytes, inside: Mask) -> tuple[Floats, Floats]:
    """The share of each value, and of each whole length of Roberts's gradient."""
    values = pixels.astype(np.float32)
    down, up = values[1:, 1:] - values[:-1, :-1], values[1:, :-1] - values[:-1, 1:]
    gradients = (np.sqrt(down * down + up * up) + 0.5).astype(np.intp)
    if inside is not None:
        pixels = pixels[inside]
        pairs = inside[1:] & inside[:-1]
        gradients = gradients[pairs[:, 1:] & pairs[:, :-1]]
    return (
        np.bincount(pixels.ravel(), minlength=256) / pixels.size,
        np.bincount(gradients.ravel(), minlength=len(_GRADIENTS)) / gradients.size,
    )


def _colour_histogram(picture: Picture) -> Floats:
    colours = picture.colours[:1] if picture.is_grey else picture.colours
    # The offset calms the ratios of dark pixels, which are mostly noise.
    red, green, blue = np.log(colours + 0.05).T
    # The bins are narrow near grey, where most surfaces lie.
    first, second = (
        _soft_bins(1.25 * np.arcsinh(5 * ratio) + _HUES // 2, _HUES)
        for ratio in (red - green, (red + green) / 2 - blue)
    )
    return (first.T @ second).ravel() / len(colours)


def _soft_bins(places: Floats, bins: int) -> Floats:
    """Share each place between the two bins that it lies between."""
    return np.maximum(0, 1 - abs(places.clip(0, bins - 1)[:, None] - np.arange(bins)))
