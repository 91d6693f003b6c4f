"""One picture at several magnifications, each in eight bits whatever it came in."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lbpbook_ext.errors import PixelError

from .._engine.inputs import as_mask, as_pixels
from .._engine.parameters import whole_number
from ..io import to_grey

#: Neighbouring levels differ in size by this factor.
STEP = sqrt(2)
TOO_THIN = (
    "The mask leaves no patch wide enough to hold a pattern. Widen it, or fill its "
    "small holes."
)
_LEAST_SIDE = 20
# A reduced pixel is used if this much of it was, out of 255: specks do not matter.
_MOSTLY = 230
_CHANNELS = ((), (1,), (3,), (4,))
# Where pixels are sampled. Steps of the golden ratio match no period of a picture.
_SPREAD = np.sort(np.arange(4096) * (sqrt(5) - 1) / 2 % 1)

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_] | None


class Picture(NamedTuple):
    """A picture's brightness, stretched to eight bits, and a sample of its colours."""

    grey: Image.Image
    #: 255 for the pixels to use, or None for all.
    inside: Image.Image | None
    #: The brightness that each of the 256 values stands for, over the mean brightness.
    brightness: NDArray[np.float64]
    #: Red, green and blue of some pixels, over the mean brightness.
    colours: NDArray[np.float64]
    #: How many of the given pixels make one of `grey`, along each axis.
    reduction: float

    @property
    def is_flat(self) -> bool:
        return bool(self.brightness[0] == self.brightness[-1])

    @property
    def is_grey(self) -> bool:
        return bool((self.colours == self.colours[:, :1]).all())

    def factor(self, level: int) -> float:
        """``STEP ** -level``, as far as the picture may shrink."""
        return max(STEP**-level, min(1, _LEAST_SIDE / min(self.grey.size)))

    def level(self, number: int) -> tuple[Bytes, Mask]:
        """Shrink by ``STEP ** number``. A negative number magnifies the middle."""
        (width, height), factor = self.grey.size, self.factor(number)
        rim = max(0, 1 - 1 / factor) / 2
        box = (width * rim, height * rim, width * (1 - rim), height * (1 - rim))
        size = _scaled(self.grey.size, min(factor, 1), _LEAST_SIDE)
        pixels = np.asarray(self.grey.resize(size, Image.Resampling.BICUBIC, box))
        if self.inside is None:
            return pixels, None
        inside = self.inside.resize(size, Image.Resampling.BILINEAR, box)
        return pixels, np.asarray(inside) > _MOSTLY


def check_size(size: int) -> int:
    return whole_number(size, "size", _LEAST_SIDE, 2**14)


@np.errstate(invalid="ignore", over="ignore")  # Hidden pixels may hold anything.
def prepare(image: Any, mask: Any, size: int) -> Picture:
    """Check a picture, and reduce it to at most ``size ** 2`` pixels."""
    size = check_size(size)
    pixels, inside = _visible(image, mask)
    height, width = pixels.shape[:2]
    reduction = max(1.0, sqrt(height * width) / size)
    block = min(int(reduction), height, width)
    if block > 1:
        pixels, inside = _reduce(pixels, inside, block)
    grey = _luma(pixels) if pixels.ndim == 3 else pixels.astype(np.float64)
    used = grey.ravel() if inside is None else grey[inside]
    if not used.size:
        raise ValueError(TOO_THIN)
    mean = used.mean()
    if not np.isfinite(mean):
        raise PixelError(
            "image holds NaN or infinity. Hide them with numpy.ma.masked_invalid."
        )
    low, high = _range(used)
    if inside is not None:
        grey[~inside] = mean
    # The extra thousandth keeps halves from rounding by the data type.
    stretched = (grey - low) * (255 / (high - low or 1)) + 0.501
    final = _scaled((width, height), 1 / reduction, 1)
    black = min(low, 0)
    unit = max(mean, low) - black or 1
    colours = np.atleast_3d(pixels)
    colours = colours.reshape(grey.size, -1) if inside is None else colours[inside]
    return Picture(
        _image(stretched.clip(0, 255), final),
        None if inside is None else _image(inside * 255, final),
        (np.linspace(low, high, 256) - black) / unit,
        (_sample(colours) * np.ones(3) - black).clip(0) / unit,
        reduction,
    )


def _visible(image: Any, mask: Any) -> tuple[NDArray[Any], Mask]:
    """Grey or RGB pixels and which of them to use, cut to the box that holds those."""
    pixels, hidden = as_pixels(image)
    if pixels.ndim < 2 or not pixels.size or pixels.shape[2:] not in _CHANNELS:
        raise ValueError(
            "A picture must be grey, (H, W), or in colour, (H, W, 3), but has shape "
            f"{pixels.shape}. Move channels last with numpy.moveaxis; of other bands, "
            "choose one or three."
        )
    inside: Mask = None
    if hidden is not None:
        inside = ~np.asarray(np.atleast_3d(hidden)[..., :3].any(axis=-1))
    if mask is not None:
        mask = as_mask(mask)
        if mask.shape != pixels.shape[:2]:
            raise ValueError(
                f"mask has shape {mask.shape}, but must have the image's rows and "
                f"columns, {pixels.shape[:2]}."
            )
        inside = mask if inside is None else inside & mask
    if pixels.ndim == 3:
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels[..., :3]
    if inside is None:
        return pixels, None
    if not inside.any():
        raise ValueError("Every pixel of the picture is masked, so none is left.")
    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return pixels[box], None if inside[box].all() else inside[box]


def _luma(pixels: NDArray[Any]) -> NDArray[np.float64]:
    """In floats, since rounding to the data type would make the result depend on it."""
    return to_grey(pixels.astype(np.float64, copy=False))


def _reduce(pixels: NDArray[Any], inside: Mask, side: int) -> tuple[NDArray[Any], Mask]:
    """Average the pixels in use over square blocks."""
    if inside is None:
        return _block_means(pixels, side), None
    used = inside[..., None] if pixels.ndim == 3 else inside
    share = _block_means(used, side)
    means = _block_means(np.where(used, pixels, 0), side) / share
    return means, share.reshape(share.shape[:2]) > _MOSTLY / 255


def _block_means(pixels: NDArray[Any], side: int) -> NDArray[np.float64]:
    height, width = (length - length % side for length in pixels.shape[:2])
    rows = pixels[:height, :width].reshape(-1, side, width, *pixels.shape[2:])
    sums = rows.sum(axis=1, dtype=np.float64)
    return np.asarray(sum(sums[:, column::side] for column in range(side))) / side**2


def _range(values: NDArray[np.float64]) -> tuple[float, float]:
    """The least and greatest value, but for outliers that would flatten the rest."""
    low, high = float(values.min()), float(values.max())
    some = np.sort(_sample(values))
    dark, bright = some[len(some) // 100], some[-1 - len(some) // 100]
    if reach := 4 * (bright - dark):
        return max(low, dark - reach), min(high, bright + reach)
    return low, high


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    if len(values) <= len(_SPREAD):
        return values
    return values[(_SPREAD * len(values)).astype(np.intp)]


def _scaled(size: tuple[int, int], factor: float, least: int) -> tuple[int, int]:
    width, height = (max(least, round(length * factor)) for length in size)
    return width, height


def _image(values: NDArray[Any], size: tuple[int, int]) -> Image.Image:
    image = Image.fromarray(values.astype(np.uint8))
    return image.resize(size, Image.Resampling.BICUBIC)
