"""The square median filter that MRELBP samples from."""

import numpy as np

import lbpbook_ext

from .inputs import Array


def median_filter(pixels: Array, size: int) -> Array:
    """The median of each window that fits in ``(n, h, w)`` pixels, for an odd size."""
    given = pixels.dtype
    # The kernel takes neither booleans nor float16, but these hold their values.
    dtype = np.dtype({"?": "B", "e": "f"}.get(pixels.dtype.char, pixels.dtype.char))
    if not (pixels.dtype == dtype and pixels.flags.aligned) or (
        pixels.strides[-1] != dtype.itemsize
    ):
        pixels = np.array(pixels, dtype, order="C")
    count, height, width = pixels.shape
    out = np.empty((count, height - size + 1, width - size + 1), dtype)
    lbpbook_ext.median.median_filter(pixels.view(dtype), size, out)
    # Floats tie within their own rounding, so the type must stay.
    return out.astype(given.char, copy=False)
