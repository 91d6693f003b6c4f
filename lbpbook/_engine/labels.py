"""Label images and volumes: each pixel's bin, in place of their count."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .boxes import Box, split, whole_box
from .inputs import Array
from .keeping import keep_planes
from .layout import Layout, check_fits
from .levels import find_levels, levels_of
from .operator import Kernel, Operator
from .parameters import Triple
from .results import Result
from .rows import Rows
from .scenes import Cutout, Scene, View, plain_arrays, stacks, zero_outside
from .threads import run_tasks

MODES = ("constant", "reflect", "symmetric", "edge", "wrap", "valid")


def label_dtype(given: Any, operator: Operator) -> np.dtype[Any]:
    """Check that a type holds the labels; None stands for the smallest that does."""
    is_variance = _is_variance(operator)
    last = max(part.stop - part.start for part in operator.columns) - 1
    smallest = np.dtype(np.float32) if is_variance else np.min_scalar_type(last)
    dtype: np.dtype[Any] = np.dtype(smallest if given is None else given)
    if dtype.kind == "f":
        fits = dtype.char == "d" or last <= 2 ** (np.finfo(dtype).nmant + 1)
    elif dtype.kind in "bui":
        largest = 1 if dtype.kind == "b" else np.iinfo(dtype).max
        fits = not is_variance and last <= largest
    else:
        raise TypeError(f"dtype must be an integer or float type, not {dtype}.")
    if not fits:
        held = "variances" if is_variance else f"labels up to {last}"
        raise ValueError(f"dtype {dtype} cannot hold {held}; use {smallest} or wider.")
    return dtype


def _is_variance(operator: Operator) -> bool:
    return operator.histograms[0][0].kind == "variance"


@dataclass(frozen=True)
class Labels:
    """The job of labelling each pixel, once for each histogram."""

    operator: Operator
    mode: str
    dtype: np.dtype[Any]
    channel_axis: int | None

    @property
    def trimmed(self) -> Triple:
        """How many pixels at each end of an axis get no label."""
        return self.operator.margin if self.mode == "valid" else (0, 0, 0)

    def checked(self, layout: Layout) -> Layout:
        if self.mode == "valid":
            check_fits(layout.size, self.operator)
        elif not min(layout.size):
            raise ValueError(f"{self.operator.subject} has no pixels.")
        return layout

    def run(self, layout: Layout, workers: int | None) -> Result:
        labels = self.write(layout.pixels, layout.mask, layout.size, workers)
        return Result(self.arranged(labels, layout.has_channels))

    def arranged(self, labels: Any, has_channels: bool) -> Any:
        """From ``[..., histogram, t, y, x]`` to the axes that the user gave."""
        histograms = 0 if labels.shape[-4] == 1 else slice(None)
        frames = 0 if self.operator.ndim == 2 else slice(None)
        channel = labels.ndim - 5
        labels = labels[..., histograms, frames, :, :]
        if not has_channels or self.channel_axis is None:
            return labels
        # The channels go back to their place, beside any axis of histograms.
        given = channel + 1 + self.operator.ndim
        order = [axis for axis in range(labels.ndim) if axis != channel]
        place = self.channel_axis % given
        order.insert(place + (place > channel) * (labels.ndim - given), channel)
        return labels.transpose(order)

    def write(
        self,
        pixels: Array,
        mask: Array | None,
        size: Triple,
        workers: int | None,
        levels: Rows | None = None,
    ) -> Array:
        """Labels ``[..., histogram, t, y, x]``, masked where they leave the mask."""
        operator = self.operator
        extent = [n - 2 * trim for n, trim in zip(size, self.trimmed, strict=True)]
        shape = (*pixels.shape[:-3], len(operator.histograms), *extent)
        out = np.empty(shape, self.dtype)
        pixels, mask, _ = plain_arrays(pixels, mask, None)
        hidden = None if mask is None else np.zeros(shape, bool)
        for stack, inside, labels, masked in stacks([pixels, mask, out, hidden]):
            scene, box = Scene(stack, inside, None, size), whole_box(len(stack), size)
            if levels is None:
                scene = keep_planes(operator, scene, box, workers)
            own = levels or find_levels(operator, scene, box, workers)
            cutout = Cutout(operator, scene, box)
            for k, kernel in enumerate(operator.kernels()):
                target = (labels[:, k], None if masked is None else masked[:, k])
                self._write(
                    kernel, cutout, levels_of(own, box.items, k), workers, *target
                )
        if hidden is None:
            return out
        out[hidden] = 0
        return np.ma.MaskedArray(out, hidden)

    def _write(
        self,
        kernel: Kernel,
        cutout: Cutout,
        levels: Array | None,
        workers: int | None,
        out: Array,
        hidden: Array | None,
    ) -> None:
        volume, inside = cutout.volume, cutout.regions
        # Where the first pattern's margin starts, which may be outside.
        first = [a - b for a, b in zip(self.trimmed, kernel.margin, strict=True)]
        if inside is not None and hidden is not None:
            volume = zero_outside(volume, inside)
            _mark_touching(kernel, self._padded(~inside, first), hidden)
        # The kernel pads rows and columns, but not frames.
        volume = self._padded(volume, [first[0], 0, 0])
        mode = "edge" if self.mode == "valid" else self.mode
        depth = volume.shape[1] - out.shape[1]

        def write(box: Box) -> None:
            (t, end), (y, _), (x, _) = box.spans
            part = out[box.items, *(slice(*span) for span in box.spans)]
            own = None if levels is None else levels[box.items]
            origin = (y + first[1], x + first[2])
            _store(kernel, volume[box.items, t : end + depth], part, origin, mode, own)

        box = whole_box(len(out), out.shape[1:])
        cost = self.operator.cost // len(self.operator.histograms)
        run_tasks(write, split(box, cost, workers, kernel.margin[0]), workers)

    def _padded(self, stack: Array, first: list[int]) -> Array:
        """Start each axis at ``first``, and end it as far from its end."""
        if max(first) > 0:
            stack = stack[:, *(slice(n, -n or None) for n in first)]
        if min(first) < 0:
            sides = [(-n, -n) for n in (0, *first)]
            stack = np.pad(stack, sides, self.mode)  # type: ignore[call-overload]
        return stack


def label_small(image: Array, kernel: Kernel, mode: str, dtype: np.dtype[Any]) -> Array:
    (height, width), (_, y, x) = image.shape, kernel.margin
    if mode == "valid":
        height, width, y, x, mode = height - 2 * y, width - 2 * x, 0, 0, "edge"
    out = np.empty((height, width), dtype)
    _store(kernel, image[None, None], out[None, None], (-y, -x), mode, None)
    return out


def label_view(view: View, levels: Array | None) -> Array:
    """The labels of a view's patterns, with ``bins`` for those the mask leaves out."""
    _, kernel, volume, inside, spans = view
    bins = kernel.program.bins
    shape = (len(volume), *(end - start for start, end in spans))
    is_masked = inside is not None and not inside.all()
    out = np.empty(shape, np.min_scalar_type(bins - 1 + is_masked))
    if inside is not None and is_masked:
        volume = zero_outside(volume, inside)
    _store(kernel, volume, out, (0, 0), "edge", levels)
    if inside is not None and is_masked:
        out[_mark_touching(kernel, ~inside, np.zeros(shape, bool))] = bins
    return out


def _mark_touching(kernel: Kernel, outside: Array, out: Array) -> Array:
    _, frames, rows, columns = out.shape
    for t, y, x in kernel.touched():
        out |= outside[:, t : t + frames, y : y + rows, x : x + columns]
    return out


def _store(kernel: Kernel, volume: Array, out: Array, *how: Any) -> None:
    # The kernel writes the common types; a variance, which has one "label", as float64.
    others = "eg" if kernel.program.bins > 1 else "efg"
    if out.dtype.isnative and out.dtype.char not in others:
        kernel.label(volume, out, *how)
    else:
        labels = np.empty(out.shape)
        kernel.label(volume, labels, *how)
        out[...] = labels
