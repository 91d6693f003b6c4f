"""Fill a texture map box by box: label a box's pixels, then slide its windows."""

import threading
from dataclasses import dataclass
from itertools import product
from math import isqrt, prod
from typing import Any

import numpy as np

import lbpbook_ext

from .boxes import LEAST_WORK, Box, Span, whole_box
from .inputs import Array
from .keeping import keep_planes
from .labels import label_view
from .layout import Layout, check_fits
from .levels import find_levels, levels_of
from .operator import Operator, transformed
from .parameters import Triple
from .results import Result, any_counted
from .rows import Rows
from .scenes import Cutout, Scene, plain_arrays, stacks
from .threads import count_workers, run_tasks

_MAX_WINDOW_AREA = 2**26
# In samples compared. A box's labels then take about a megabyte.
_BOX_WORK = 4 * LEAST_WORK
_BIN_COST = 4
# Histograms on their way to a transform or another dtype stay in the cache.
_VALUES_AT_ONCE = 2**16
_KERNEL_DTYPES = tuple(map(np.dtype, (np.int32, np.int64, np.float32, np.float64)))


def map_dtype(given: Any, operator: Operator, normalize: bool) -> np.dtype[Any]:
    holds_counts = not normalize and not any(operator.transforms)
    default = np.int64 if holds_counts else np.float64
    dtype: np.dtype[Any] = np.dtype(default if given is None else given)
    if dtype.kind not in ("uif" if holds_counts else "f"):
        wanted = "an integer or float" if holds_counts else "a float"
        raise TypeError(f"dtype must be {wanted} type for this map, not {dtype}.")
    return dtype


@dataclass(frozen=True)
class Maps:
    """The job of describing a window for each cell."""

    operator: Operator
    normalize: bool
    window: Triple
    step: Triple
    #: Keep to the windows in which every pixel has a pattern.
    whole_windows: bool
    dtype: np.dtype[Any]

    def cells(self, size: Triple) -> Triple:
        """The shape of the map of an item."""
        axes = zip(size, self.window, self.step, self.operator.margin, strict=True)
        return tuple(
            (n - 2 * margin - window) // step + 1
            if self.whole_windows
            else -(-n // step)
            for n, window, step, margin in axes
        )

    def windows(self, axis: int, cells: Span) -> Array:
        """Where each cell's window starts and ends, which may be outside the item."""
        window, step = self.window[axis], self.step[axis]
        first = (
            self.operator.margin[axis] if self.whole_windows else (step - window) // 2
        )
        return np.arange(*cells, dtype=np.int64)[:, None] * step + (
            first,
            first + window,
        )

    def covered(self, cells: tuple[Span, ...], size: Triple) -> tuple[Span, ...]:
        """The pixels in the windows of some cells; one, if those miss the item."""
        spans = []
        for axis, (first, end) in enumerate(cells):
            start = int(self.windows(axis, (first, first + 1))[0, 0])
            stop = int(self.windows(axis, (end - 1, end))[0, 1])
            spans.append((min(max(start, 0), size[axis] - 1), min(stop, size[axis])))
        return tuple(spans)

    def checked(self, layout: Layout) -> Layout:
        check_fits(layout.size, self.operator)
        ndim, dtype = self.operator.ndim, self.dtype
        window = self.window[-ndim:]
        if min(self.cells(layout.size)) < 1:
            raise ValueError(
                f"With its margins, no whole window of {window} fits in "
                f"{layout.size[-ndim:]} pixels; use a smaller one, or mode='same'."
            )
        area = prod(map(min, self.window, layout.size))
        if area > _MAX_WINDOW_AREA:
            raise ValueError(
                f"window={window} covers more than 2**26 pixels of the image. For "
                "blocks this large, use the grid argument of the histogram."
            )
        if dtype.kind != "f":
            largest: float = np.iinfo(dtype).max
        elif any(self.operator.transforms):
            largest = float(np.finfo(dtype).max)
        else:
            largest = 2 ** (np.finfo(dtype).nmant + 1)
        if not self.normalize and area > largest:
            raise ValueError(
                f"dtype {dtype} cannot hold the counts of a window of {area} pixels; "
                "use a wider type or a smaller window."
            )
        return layout

    def run(self, layout: Layout, workers: int | None) -> Result:
        operator, shape = self.operator, self.cells(layout.size)
        pixels, mask, _ = plain_arrays(*layout[:3])
        *lead, channels = layout.lead if layout.has_channels else (*layout.lead, 1)
        out = np.empty((*lead, *shape, channels, operator.features), self.dtype)
        by_item = out[..., 0, :]
        if layout.has_channels:
            by_item = np.moveaxis(out, -2, len(lead))
        counted = []
        for stack, inside, target in stacks([pixels, mask, by_item]):
            scene = Scene(stack, inside, None, layout.size)
            box = whole_box(len(stack), scene.size)
            scene = keep_planes(operator, scene, box, workers)
            levels = find_levels(operator, scene, box, workers)
            counted.append(
                self.write(scene, levels, whole_box(0, shape).spans, target, workers)
            )
        values = out.reshape(*lead, *shape[-operator.ndim :], prod(out.shape[-2:]))
        return Result(values, any_counted(counted or [None]))

    def write(
        self,
        scene: Scene,
        levels: Rows | None,
        cells: tuple[Span, ...],
        out: Array,
        workers: int | None,
    ) -> Array | None:
        """Fill ``out[item, t, y, x, feature]`` with cells, and give ``counted``."""
        counted = np.full(len(self.operator.histograms), not out.size)
        _Writer(self, scene, levels, cells, out, counted).run(workers)
        return None if scene.mask is None else counted


@dataclass
class _Writer:
    """The tasks of one call of ``Maps.write``."""

    job: Maps
    scene: Scene
    levels: Rows | None
    cells: tuple[Span, ...]
    out: Array
    counted: Array

    def run(self, workers: int | None) -> None:
        # A wide window makes a long task, which must notice that the call has ended.
        self.abandoned = threading.Event()
        try:
            run_tasks(self._write, self._split(workers), workers)
        finally:
            self.abandoned.set()

    def _split(self, workers: int | None) -> list[Box]:
        """Boxes of ``out``."""
        job, (count, *shape, _) = self.job, self.out.shape
        if not self.out.size:
            return []
        area = prod(map(min, job.step, self.scene.size))
        cost = area * job.operator.cost + _BIN_COST * job.operator.bins
        share = count * prod(shape) * cost // count_workers(workers)
        cells = max(min(max(share, LEAST_WORK), _BOX_WORK) // cost, 1)
        # A box no smaller than a window labels at most twice its length along an axis.
        least = [-(-w // s) for w, s in zip(job.window, job.step, strict=True)]
        frames = _even(shape[0], least[0])
        cells = max(cells // frames, 1)
        columns = _even(shape[2], max(least[2], min(cells, 2 * isqrt(cells))))
        rows = _even(shape[1], max(least[1], cells // columns))
        items = max(cells // (rows * columns), 1) if rows == shape[1] else 1
        axes = [
            [(start, min(start + step, length)) for start in range(0, length, step)]
            for length, step in zip(
                (count, *shape), (items, frames, rows, columns), strict=True
            )
        ]
        return [Box(slice(*some), tuple(spans)) for some, *spans in product(*axes)]

    def _write(self, box: Box) -> None:
        try:
            self._write_box(box)
        except BaseException:
            self.abandoned.set()
            raise

    def _write_box(self, box: Box) -> None:
        job, operator = self.job, self.job.operator
        out = self.out[box.items, *(slice(*span) for span in box.spans)]
        cells = tuple(
            (first + start, first + end)
            for (start, end), (first, _) in zip(box.spans, self.cells, strict=True)
        )
        pixels = Box(box.items, job.covered(cells, self.scene.size))
        cutout = Cutout(operator, self.scene, pixels)
        for number, kernel in enumerate(operator.kernels()):
            view, bins = cutout.view(kernel, number), kernel.program.bins
            shape = [max(end - start, 0) for start, end in view.spans]
            if all(shape):
                labels = label_view(view, levels_of(self.levels, box.items, number))
            else:
                labels = np.empty((len(out), *shape), np.uint8)
            windows = [
                np.clip(job.windows(axis, cells[axis]) - start - margin, 0, length)
                for axis, ((start, _), margin, length) in enumerate(
                    zip(view.spans, kernel.margin, shape, strict=True)
                )
            ]
            is_open = view.regions is not None and not self.counted[number]
            if is_open and (_in_windows(labels, windows) < bins).any():
                self.counted[number] = True
            target = out[..., operator.feature_columns[number]]
            times, rows, columns = windows
            for t, (start, end) in enumerate(times):
                self._slide(labels[:, start:end], rows, columns, number, target[:, t])

    def _slide(
        self, labels: Array, rows: Array, columns: Array, number: int, out: Array
    ) -> None:
        """Count windows that hold all the frames of ``labels``."""
        operator = self.job.operator
        bins, transform = (
            operator.kernels()[number].program.bins,
            operator.transforms[number],
        )
        # The frames of a row lie one below another, as do the items: one tall image.
        count, frames, height, width = labels.shape
        tall = np.ascontiguousarray(labels.swapaxes(1, 2))
        sliding = lbpbook_ext.windows.SlidingHistograms(
            tall.reshape(count * height * frames, width), bins, columns
        )
        rows = frames * (rows + height * np.arange(count)[:, None, None]).reshape(-1, 2)
        direct = transform is None and out.dtype in _KERNEL_DTYPES
        values = _BOX_WORK if direct else _VALUES_AT_ONCE
        step = min(max(values // (len(columns) * bins), 1), len(rows))
        buffer = np.empty((0 if direct else step, len(columns), bins))
        for (part,) in stacks([out], rank=2):
            for top in range(0, len(part), step):
                if self.abandoned.is_set():
                    return
                target = part[top : top + step]
                histograms = target if direct else buffer[: len(target)]
                sliding.write(rows[: len(target)], histograms, self.job.normalize)
                rows = rows[len(target) :]
                if transform is not None:
                    histograms = transformed(transform, histograms.reshape(-1, bins))
                if not direct:
                    target[...] = histograms.reshape(target.shape)


def _in_windows(labels: Array, windows: list[Array]) -> Array:
    """Leave out the gaps that a step longer than the window leaves."""
    for axis, spans in enumerate(windows, 1):
        if (spans[1:, 0] > spans[:-1, 1]).any():
            used = np.concatenate([np.arange(*span) for span in spans])
            labels = labels.take(used, axis)
    return labels


def _even(length: int, most: int) -> int:
    """The size of the fewest equal parts, up to ``most``, that cover ``length``."""
    return -(-length // -(-length // most))
