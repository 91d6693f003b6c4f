"""Tan and Triggs's preparation of pictures taken under uneven light (TIP 2010)."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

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
        itself, and mirrored at its edges.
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

    def fill(at: tuple[int, ...]) -> None:
        out[at] = chain(pixels[at], None if hidden is None else hidden[at])

    run_tasks(fill, list(np.ndindex(pixels.shape[:-2])), workers)
    return out if hidden is None else np.ma.MaskedArray(out, hidden.copy())


def _chain(
    pixels: Array,
    hidden: Array | None,
    gamma: float,
    sigma: tuple[float, float],
    alpha: float,
    tau: float,
) -> Array:
    light = pixels.astype(np.float64)
    if hidden is not None:
        light[hidden] = 0
    least, most = light.min(initial=0), light.max(initial=0)
    if not np.isfinite([least, most]).all():
        raise ValueError(
            "image holds NaN or infinity. Fill them in, or mask them: "
            "numpy.ma.masked_invalid does that."
        )
    if least < 0 and gamma != 1:
        raise ValueError(
            f"image holds {least:g}, and a gamma curve needs amounts of light. Pass "
            "image.clip(0), or gamma=1 to leave the curve out."
        )
    levels = (light / (max(most, -least) or 1)) ** gamma
    fine, coarse = (_blurred(levels, hidden, each) for each in sigma)
    detail = fine - coarse
    is_flat = abs(detail) <= _ROUNDING * abs(coarse)
    detail[is_flat] = 0
    if is_flat.all():
        return detail
    powers = abs(detail[~is_flat]) ** alpha
    first = powers.mean()
    second = np.minimum(powers / first, tau**alpha).mean()
    return tau * np.tanh(detail / (tau * (first * second) ** (1 / alpha)))


def _blurred(levels: Array, hidden: Array | None, sigma: float) -> Array:
    """The weighted mean of the pixels in view, and 0 at the hidden ones."""
    sums = gaussian_filter(levels, sigma)
    if hidden is None:
        return sums
    weights = gaussian_filter(1.0 - hidden, sigma)
    return np.divide(sums, weights, out=np.zeros_like(sums), where=~hidden)
