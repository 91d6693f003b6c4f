"""Tan and Triggs's preparation of pictures taken under uneven light (TIP 2010)."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from lbpbook_ext.programs import number

from .. import io
from .._engine import inputs
from .._engine.inputs import Array
from .._engine.lists import naming
from .._engine.parameters import is_sequence, radius
from .._engine.threads import check_workers, run_tasks
from ..patterns import Pixels

# Two blurs of flat ground differ by less than this share of their size.
_ROUNDING = 2.0**-44
# The side of the tiles, whose temporaries stay in the cache.
_SIDE = 256

Tile = tuple[slice, slice]


def normalize_lighting(
    image: Pixels,
    *,
    gamma: float = 0.2,
    sigma: tuple[float, float] = (1, 2),
    alpha: float = 0.1,
    tau: float = 10,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> np.ndarray | list[np.ndarray]:
    """Take the shading out of grey pictures, by the chain of Tan and Triggs (TIP 2010).

    A gamma curve lifts the shadows, and a difference of Gaussians removes what varies
    slowly. The result ``x`` is divided by ``mean(|x|**alpha)**(1/alpha)``, then by the
    same of ``min(|x|, tau)``, and becomes ``tau * tanh(x / tau)``. Flat ground gives
    exactly 0 and is left out of the means, so a blank background does no harm.

    Parameters
    ----------
    image : (..., H, W) array_like, path, or list of those
        Amounts of light, in any unit and of any real type. Each picture is treated by
        itself, and mirrored at its edges. A Dask array is loaded whole.
    gamma : float
        The exponent of the curve. Only with 1 may pixels be negative.
    sigma : (float, float)
        The deviations of the narrow and the wide Gaussian, in pixels. The defaults suit
        a face about 100 pixels wide; scale them with the picture.
    alpha, tau : float
        The smaller they are, the less a few bright spots count in the contrast.
    mask : array_like of bool, optional
        True inside. Nothing outside it, or hidden in a masked array, has any effect.
    workers : int, optional
        Number of threads; by default, every core.

    Returns
    -------
    ndarray of float64, or a list for a list
        Shaped as ``image``, between ``-tau`` and ``tau``, and masked where a mask left
        pixels out. ``"ltp"`` needs a threshold on this scale, such as 0.1.

    Examples
    --------
    >>> import numpy as np
    >>> from skimage.data import camera
    >>> from lbpbook import normalize_lighting
    >>> np.allclose(normalize_lighting(camera()), normalize_lighting(camera() / 1000))
    True
    """
    check_workers(workers)
    if not is_sequence(sigma) or len(sigma) != 2:
        raise ValueError(f"sigma must be a pair (narrow, wide), not {sigma!r}.")
    narrow, wide = (radius(each, "sigma") for each in sigma)
    if narrow >= wide:
        raise ValueError(f"sigma must have the narrow Gaussian first, not {sigma!r}.")
    gamma, tau = number(gamma, "gamma", True), number(tau, "tau", True)
    if not 0.001 <= number(alpha, "alpha") <= 2:
        raise ValueError(f"alpha must be from 0.001 to 2, not {alpha}.")
    chain = partial(_chain, gamma=gamma, sigma=(narrow, wide), alpha=alpha, tau=tau)

    if not _is_list(image):
        return _apply(chain, image, mask, workers)
    pictures: list[Any] = list(image)  # type: ignore[arg-type]
    one_each = mask is not None and len(inputs.first_shape(mask)) > 2
    masks: list[Any] = list(mask) if one_each else [mask] * len(pictures)  # type: ignore[arg-type]
    if len(masks) != len(pictures):
        raise ValueError(f"mask has {len(masks)} entries for {len(pictures)} images.")

    def replace(place: int) -> None:
        with naming(place):
            pictures[place] = _apply(chain, pictures[place], masks[place], 1)

    run_tasks(replace, range(len(pictures)), workers)
    return pictures


def _is_list(image: Any) -> bool:
    has_paths = isinstance(image, list | tuple) and any(map(inputs.is_path, image))
    return has_paths or inputs.is_image_list(image)


def _apply(chain: Any, image: Any, mask: Any, workers: int | None) -> Array:
    pixels, hidden = inputs.as_pixels(
        io.read_image(image) if inputs.is_path(image) else image
    )
    if pixels.ndim < 2 or inputs.looks_like_colour(pixels.shape):
        raise ValueError(
            f"image must be grey, (H, W) or a stack (..., H, W), but has shape "
            f"{pixels.shape}. For colour, pass lbpbook.io.to_grey(image)."
        )
    if mask is not None:
        outside = ~inputs.as_mask(mask)
        if outside.shape not in (pixels.shape, pixels.shape[-2:]):
            raise ValueError(
                f"mask has shape {outside.shape}, but must have the image's: "
                f"{pixels.shape[-2:]}."
            )
        hidden = (np.zeros(pixels.shape, bool) if hidden is None else hidden) | outside
    out = np.empty(pixels.shape)

    places = list(np.ndindex(pixels.shape[:-2]))
    threads = workers if len(places) == 1 else 1

    def fill(at: tuple[int, ...]) -> None:
        chain(pixels[at], None if hidden is None else hidden[at], out[at], threads)

    run_tasks(fill, places if out.size else [], workers)
    return out if hidden is None else np.ma.MaskedArray(out, hidden.copy())


def _chain(
    pixels: Array,
    hidden: Array | None,
    out: Array,
    workers: int | None,
    gamma: float,
    sigma: tuple[float, float],
    alpha: float,
    tau: float,
) -> None:
    if hidden is not None:
        pixels = np.where(hidden, pixels.dtype.type(0), pixels)
    curve = _curve(pixels, gamma)
    reach = int(4 * sigma[1] + 0.5)  # Where SciPy cuts a Gaussian off.
    side = max(_SIDE, 16 * reach)
    corners = product(*(range(0, length, side) for length in pixels.shape))
    tiles = [(slice(y, y + side), slice(x, x + side)) for y, x in corners]

    def find_detail(tile: Tile) -> None:
        around = tuple(slice(max(s.start - reach, 0), s.stop + reach) for s in tile)
        y, x = (min(s.start, reach) for s in tile)
        inner = slice(y, y + side), slice(x, x + side)
        outside = None if hidden is None else hidden[around]
        levels = curve(pixels[around])
        fine, coarse = (_blurred(levels, outside, inner, each) for each in sigma)
        detail = fine - coarse
        detail[abs(detail) <= _ROUNDING * abs(coarse)] = 0
        out[tile] = detail

    run_tasks(find_detail, tiles, workers)
    if not (powers := out[out != 0]).size:
        return
    np.abs(powers, out=powers)
    powers **= alpha
    powers /= (first := powers.mean())
    second = np.minimum(powers, tau**alpha, out=powers).mean()

    def compress(tile: Tile) -> None:
        out[tile] = tau * np.tanh(out[tile] / (tau * (first * second) ** (1 / alpha)))

    run_tasks(compress, tiles, workers)


def _curve(pixels: Array, gamma: float) -> Callable[[Array], Array]:
    """The gamma curve, on the scale of these pixels."""
    least, most = float(pixels.min(initial=0)), float(pixels.max(initial=0))
    if not (isfinite(least) and isfinite(most)):
        raise ValueError(
            "image holds NaN or infinity. Fill them in, or mask them: "
            "numpy.ma.masked_invalid does that."
        )
    if least < 0 and gamma != 1:
        raise ValueError(
            f"image holds {least:g}, and a gamma curve needs amounts of light. Pass "
            "image.clip(0), or gamma=1 to leave the curve out."
        )

    def curve(light: Array) -> Array:
        return (light.astype(np.float64) / (max(most, -least) or 1)) ** gamma

    has_few_levels = pixels.dtype.char in "BH" and most < pixels.size / 2
    return curve(np.arange(most + 1)).take if has_few_levels else curve


def _blurred(levels: Array, hidden: Array | None, inner: Tile, sigma: float) -> Array:
    """In a part, the weighted mean of the pixels in view, and 0 at the hidden ones."""

    def blur(values: Array, part: Tile) -> Array:
        down = gaussian_filter1d(values, sigma, 0)[part[0]]
        return gaussian_filter1d(down, sigma, 1)[:, part[1]]

    sums = blur(levels, inner)
    if hidden is None:
        return sums
    if not hidden.any():  # All the weights are then one number, which is nearly 1.
        return sums / blur(np.ones((1, 1)), np.s_[:, :])
    weights = blur(1.0 - hidden, inner)
    return np.divide(sums, weights, out=np.zeros_like(sums), where=~hidden[inner])
