"""Versions of an image for a descriptor to sample: medians, sums, filters, channels.

Give a list of these to :class:`lbpbook.patterns.Descriptor`; a sample's ``t`` then says
which of them it is read from. The image is mirrored at its edges for filtering, and
under a mask a sample touches every pixel of its neighbourhood.

Ties stay exact in every plane of an integer image, unless the weights of a
:func:`response` are no simple fractions, as a Gaussian's are not.
Sums of integers never overflow: they get a
type that holds them, or are refused if 64 bits would not. If one plane holds floats,
they all do, and they are compared as the pixels of a float image are. Sums in float64
are rounded to ten digits or more, which keeps nearly every tie; float32 loses some.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lbpbook_ext._median_network import MAX_SIZE

from ._engine import filters
from ._engine.inputs import Array
from ._engine.median import median_filter
from ._engine.parameters import is_sequence, per_axis, whole_number
from ._engine.planes import Plane

__all__ = ["Plane", "box_sum", "channel", "custom", "image", "median", "response"]

_MAX_SIDE = 1001


def image() -> Plane:
    """Name the grey image itself.

    Returns
    -------
    Plane

    Examples
    --------
    >>> from lbpbook import planes
    >>> [planes.image(), planes.median(3)]
    [planes.image(), planes.median(3)]
    """
    return Plane("planes.image()")


def channel(index: int) -> Plane:
    """Name one channel of a colour image, which the descriptor then takes whole.

    Parameters
    ----------
    index : int
        From 0. The channels are on the last axis, or on ``channel_axis``.

    Returns
    -------
    Plane

    Examples
    --------
    >>> from lbpbook import planes
    >>> planes.median(3, of=planes.channel(1))
    planes.median(3, of=planes.channel(1))
    """
    index = whole_number(index, "index", 0, 1023)
    return Plane(f"planes.channel({index})", channel=index)


def median(size: int, of: Plane | None = None) -> Plane:
    """Name the median of a square around each pixel.

    Parameters
    ----------
    size : int
        The side of the square: odd, from 1 to 63.
    of : Plane, optional
        What to filter; by default, the image.

    Returns
    -------
    Plane

    Examples
    --------
    >>> from lbpbook import planes
    >>> planes.median(1) == planes.image()
    True
    """
    size = whole_number(size, "size", 1, MAX_SIZE)
    if size % 2 == 0:
        raise ValueError(f"size must be odd, not {size}.")
    if size == 1:
        return of or image()
    return _derived("median", [size], median_filter, (size,), (size, size), of)


def box_sum(size: int | tuple[int, int], of: Plane | None = None) -> Plane:
    """Name the sum of a rectangle around each pixel.

    Sums of float64 pixels are rounded to 12 digits, so that equal sums tie. float32 has
    no digits to spare, and there rounding decides a few ties.

    Parameters
    ----------
    size : int or (rows, columns)
        The rectangle. An even side reaches one pixel further down or to the right.
    of : Plane, optional
        What to add up; by default, the image.

    Returns
    -------
    Plane

    Examples
    --------
    >>> from lbpbook import planes
    >>> planes.box_sum((2, 3))
    planes.box_sum((2, 3))
    """
    sides = _sides(size)
    return _derived("box_sum", [sides], filters.box_sum, (sides,), sides, of)


def response(weights: ArrayLike, of: Plane | None = None) -> Plane:
    """Name the weighted sum of the pixels around each pixel.

    Where weights of both signs cancel to within rounding, as those that add up to zero
    do on flat ground, the sum is exactly zero.

    Parameters
    ----------
    weights : (rows, columns) array_like
        Laid on the image as they are, as by ``scipy.ndimage.correlate``. Even sides are
        as in :func:`box_sum`.
    of : Plane, optional
        What to filter; by default, the image.

    Returns
    -------
    Plane

    Examples
    --------
    >>> from lbpbook import planes
    >>> planes.response([[-1, 0, 1]])
    planes.response([[-1, 0, 1]])
    """
    array = np.asarray(weights)
    if (
        array.ndim != 2
        or array.dtype.kind not in "buif"
        or not np.isfinite(array).all()
    ):
        raise ValueError(
            f"weights must be a table of finite real numbers, but has shape "
            f"{array.shape} and dtype {array.dtype}."
        )
    is_whole = ((array == np.trunc(array * 1.0)) & (abs(array * 1.0) < 2**53)).all()
    rows = array.astype(np.int64 if is_whole else np.float64).tolist()
    table = tuple(map(tuple, rows))
    return _derived(
        "response", [rows], filters.response, (table,), _sides(array.shape), of
    )


def custom(
    function: Callable[[Array], Array],
    size: int | tuple[int, int],
    of: Plane | None = None,
) -> Plane:
    """Name what a function of your own makes of each pixel's neighbourhood.

    Parameters
    ----------
    function : callable
        Takes one grey image and returns another of the same shape, as the filters of
        ``scipy.ndimage`` do. It is called on parts of the image, from several threads.
        Define it at the top of a module, so that it can be pickled.
    size : int or (rows, columns)
        The neighbourhood that it reads. It must look no further than that, or results
        would depend on how the image is cut; a trial on noise checks this.
    of : Plane, optional
        What to filter; by default, the image.

    Returns
    -------
    Plane

    Examples
    --------
    >>> import numpy as np
    >>> from lbpbook import planes
    >>> planes.custom(np.sqrt, 1)
    planes.custom(sqrt, (1, 1))
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {function!r}.")
    sides, name = _sides(size), getattr(function, "__name__", repr(function))
    _check_reach(function, sides)
    return _derived("custom", [name, sides], filters.each, (function, sides), sides, of)


def _check_reach(function: Callable[[Array], Array], size: tuple[int, int]) -> None:
    rim, shape = 16, np.add(size, 40)
    noise = np.random.default_rng(0).uniform(1, 255, (1, *shape))
    for pixels in noise, noise.astype(np.uint8):
        try:
            whole = filters.each(pixels, function, size)[:, rim:-rim, rim:-rim]
        except Exception:  # It takes other types, and will speak for itself.
            continue
        part = filters.each(pixels[:, rim:-rim, rim:-rim], function, size)
        if not np.allclose(whole, part, rtol=1e-9, equal_nan=True):
            raise ValueError(
                f"function looks further than {size[0]} × {size[1]} pixels. Give its "
                "whole neighbourhood as size: for SciPy's Gaussian, 8 sigma + 1."
            )


def _sides(size: object) -> tuple[int, int]:
    given = per_axis(size if is_sequence(size) else (size, size), "size")
    rows, columns = (whole_number(side, "size", 1, _MAX_SIDE) for side in given)
    return rows, columns


def _derived(
    name: str,
    shown: list[object],
    function: Callable[..., Array],
    arguments: tuple[object, ...],
    size: tuple[int, int],
    of: Plane | None,
) -> Plane:
    if of is not None and not isinstance(of, Plane):
        raise TypeError(f"of must be a plane, such as planes.channel(0), not {of!r}.")
    source = None if of == image() else of
    listed = ", ".join(map(str, [*shown, f"of={source}"] if source else shown))
    return Plane(f"planes.{name}({listed})", function, arguments, size, source)
