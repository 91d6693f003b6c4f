"""Check the shapes of pixels, mask and regions, and give them the engine's axes.

Only indexing and ``moveaxis`` are used, so any array that has those will do.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .inputs import looks_like_colour
from .operator import Operator
from .parameters import Triple


class Layout(NamedTuple):
    """Arrays ``(..., T, H, W)`` of one rank, of which the overlays may broadcast.

    An image has one frame or, if its descriptor reads colour, one for each channel.
    """

    pixels: Any
    mask: Any
    regions: Any
    #: The extent of an item, in which an image's ``t`` is always 1.
    size: Triple
    #: Whether the last leading axis holds channels that are described one by one.
    has_channels: bool

    @property
    def lead(self) -> tuple[int, ...]:
        return self.pixels.shape[:-3]

    def part(self, cut: Callable[[Any], Any], size: Triple) -> "Layout":
        """What is left when each of the arrays is cut down to ``size``."""
        pixels, mask, regions = (a if a is None else cut(a) for a in self[:3])
        return Layout(pixels, mask, regions, size, self.has_channels)


def lay_out(
    operator: Operator,
    pixels: Any,
    mask: Any,
    regions: Any,
    channel_axis: int | None,
    stacked: int = 0,
    lazy: bool = False,
) -> Layout:
    """The first ``stacked`` axes of the pixels are not the user's, but ours.

    A ``lazy`` grey image gets its axis of frames later, once its chunks are joined:
    here that would take a task for each chunk.
    """
    ndim, colours, shape = operator.ndim, operator.channels, pixels.shape[stacked:]
    if colours:
        channel_axis = _colour_axis(shape, colours, channel_axis)
    if channel_axis is None:
        (_check_grey_image if ndim == 2 else _check_grey_volume)(shape)
    else:
        axis = _channel_axis(shape, channel_axis, ndim)
        pixels = np.moveaxis(pixels, stacked + axis, -ndim - 1)
        shape = shape[:axis] + shape[axis + 1 :]
    if colours:
        pixels = pixels[..., :colours, :, :]
    elif ndim == 2 and not lazy:
        pixels = pixels[..., None, :, :]

    def align(overlay: Any, name: str) -> Any:
        if overlay is None:
            return None
        _check_overlay(overlay.shape, shape, name)
        overlay = overlay[(None,) * (stacked + len(shape) - overlay.ndim)]
        missing = (None,) * (pixels.ndim - overlay.ndim)
        return overlay[..., *missing, *[slice(None)] * ndim]

    size = (1, *shape[-ndim:])[-3:]
    has_channels = channel_axis is not None and not colours
    return Layout(
        pixels, align(mask, "mask"), align(regions, "regions"), size, has_channels
    )


def join_channels(features: Any, lead: int) -> Any:
    """Put the last of the ``lead`` leading axes side by side in the features."""
    *axes, channels, length = (features := np.moveaxis(features, lead - 1, -2)).shape
    return features.reshape(*axes, channels * length)


def check_fits(size: Triple, operator: Operator) -> None:
    frames, rows, columns = (2 * margin + 1 for margin in operator.margin)
    if size[1] < rows or size[2] < columns:
        what = "image" if operator.ndim == 2 else "A frame"
        raise ValueError(
            f"{what} of {size[1]} × {size[2]} pixels is smaller than the circle, "
            f"which needs {rows} × {columns}; use a smaller R or a larger image."
        )
    if size[0] < frames:
        hint = " For frames in separate files, pass map(lbpbook.io.read_image, paths)."
        raise ValueError(
            f"{operator.subject} has too few frames: {size[0]}, where a pattern spans "
            f"{frames}.{hint if size[0] == 1 else ''}"
        )


def _channel_axis(shape: tuple[int, ...], axis: Any, ndim: int) -> int:
    if isinstance(axis, bool) or not isinstance(axis, Integral):
        raise TypeError(f"channel_axis must be an integer, not {axis!r}.")
    if len(shape) <= ndim or not -len(shape) <= int(axis) < len(shape):
        axes = "an image with" if ndim == 2 else "a video with frames,"
        raise ValueError(
            f"channel_axis={axis} needs {axes} rows, columns and that axis, but the "
            f"shape is {shape}."
        )
    if not shape[int(axis)]:
        raise ValueError(f"An array of shape {shape} has no channels.")
    return int(axis) % len(shape)


def _colour_axis(shape: tuple[int, ...], colours: int, axis: int | None) -> int:
    if axis is not None or (len(shape) > 2 and looks_like_colour(shape)):
        axis = _channel_axis(shape, -1 if axis is None else axis, 2)
        if shape[axis] >= colours:
            return axis
    raise ValueError(
        f"This descriptor reads {colours} channel{'s' * (colours > 1)} of a colour "
        f"image (H, W, C), but image has shape {shape}. If its channels are on another "
        "axis, give channel_axis."
    )


def _check_grey_image(shape: tuple[int, ...]) -> None:
    if len(shape) < 2:
        raise ValueError(
            "image must be (H, W), a stack (..., H, W) or a list of images, "
            f"but has shape {shape}."
        )
    if looks_like_colour(shape):
        raise ValueError(
            f"image has shape {shape}, and its last axis looks like colour channels. "
            "Convert it to grey, give channel_axis=-1, or, if it is a stack of narrow "
            "images, pass it as a list of arrays."
        )


def _check_grey_volume(shape: tuple[int, ...]) -> None:
    if len(shape) < 3 or (len(shape) > 3 and shape[-1] <= 4):
        raise ValueError(
            f"A video or volume must be grey frames (..., T, H, W), but has shape "
            f"{shape}. For colour, pass lbpbook.io.to_grey(video) or channel_axis=-1."
        )
    if shape[-1] in (3, 4) and shape[-2] > 16:
        raise ValueError(
            f"The shape {shape} looks like one colour image, not (T, H, W). If it is a "
            "thin volume, pass volume[None] with channel_axis=0."
        )


def _check_overlay(given: tuple[int, ...], shape: tuple[int, ...], name: str) -> None:
    """A mask or label image has the pixels' rows and columns, and may be shared."""
    pairs = zip(given[-3::-1], shape[-3::-1], strict=False)
    if (
        given[-2:] != shape[-2:]
        or len(given) > len(shape)
        or any(size not in (1, wanted) for size, wanted in pairs)
    ):
        raise ValueError(
            f"{name} has shape {given}, but must have the image's: {shape[-2:]}"
            + (f" or {shape}." if len(shape) > 2 else ".")
        )
