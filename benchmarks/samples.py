"""Inputs, made from the photographs in scikit-image's wheel."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from skimage import color, data, util

from lbpbook.io import to_grey

SCALES = [(8, 1), (16, 2), (24, 3)]


@cache
def _mosaic() -> NDArray:
    tissue, portrait = to_grey(data.immunohistochemistry()), to_grey(data.astronaut())
    return np.block([[tissue, data.moon()], [data.gravel(), portrait]])


def photograph(height: int = 1024, width: int | None = None) -> NDArray:
    """Four 8-bit photographs side by side, mirrored or cut to this size."""
    width = width or height
    mosaic = _mosaic()[:height, :width]
    rim = [(0, height - mosaic.shape[0]), (0, width - mosaic.shape[1])]
    return np.pad(mosaic, rim, "symmetric")


def wide_photographs() -> dict[str, NDArray]:
    """Pictures with more than 256 grey levels, which are no 8-bit ones in disguise."""
    image = photograph()
    noise = np.random.default_rng(0).integers(0, 16, image.shape, np.uint16)
    others = [np.tile(each, (2, 2, 1)) for each in (data.coffee(), data.chelsea())]
    a, b, c, d = (
        color.rgb2gray(each[:512, :512])
        for each in (data.astronaut(), data.immunohistochemistry(), *others)
    )
    grey = np.block([[a, b], [c, d]])
    return {
        "uint16, 12 bits with noise": image * np.uint16(16) + noise,
        "uint16 from rgb2gray": util.img_as_uint(grey),
        "float32 from rgb2gray": grey.astype(np.float32),
        "float64 from rgb2gray": grey,
    }


def tiles(count: int, side: int = 32) -> NDArray:
    down = 1024 // side
    strip = photograph(1024, -(-count // down) * side)
    blocks = strip.reshape(down, side, -1, side).swapaxes(1, 2)
    return blocks.reshape(-1, side, side)[:count].copy()


def busy_clip(frames: int = 100) -> NDArray:
    """A synthetic clip: a window that pans across the photograph, with sensor noise."""
    image, rng = photograph(), np.random.default_rng(0)
    clip = np.array(
        [image[300:588, 3 * t % 600 :][:, :352] for t in range(frames)], np.int16
    )
    return (clip + rng.integers(-2, 3, clip.shape, np.int16)).clip(0, 255).astype("u1")


def still_clip(frames: int = 100) -> NDArray:
    """A synthetic clip in which only a small patch moves, over a plain background."""
    clip = np.tile(photograph()[:288, 512:864] // 32, (frames, 1, 1))
    clip[:, :20, :20] = busy_clip(frames)[:, :20, :20]
    return clip


def superpixels(side: int, count: int) -> NDArray:
    """An int64 label image of about ``count`` regions with wavy edges."""
    across = round(count**0.5)
    y, x = np.ogrid[:side, :side]
    rows = (y + 4 * np.sin(x / 7)).astype(int) % side * across // side
    columns = (x + 4 * np.sin(y / 9)).astype(int) % side * across // side
    return rows * across + columns + 1
