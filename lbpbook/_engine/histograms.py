"""From arrays to feature vectors: count, normalise and transform."""

from dataclasses import dataclass
from math import prod
from operator import gt
from typing import Any

import numpy as np

import lbpbook_ext

from .boxes import LEAST_WORK, Box, around, whole_box
from .counting import Blocks, count_blocks, count_regions
from .inputs import Array
from .keeping import batches, keep_planes
from .layout import Layout, check_fits, join_channels
from .levels import find_levels
from .operator import Operator, Transform, transformed
from .parameters import Triple
from .results import Result
from .rows import merge
from .scenes import Scene, plain_arrays
from .threads import run_rows

_BINS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Histograms:
    """The job of describing each item, block or region."""

    operator: Operator
    normalize: bool
    grid: Triple | None = None
    #: Make the blocks equal by dropping the last rows and columns, and join them.
    joins_blocks: bool = False

    @property
    def blocks(self) -> Triple:
        return self.grid or (1, 1, 1)

    def checked(self, layout: Layout) -> Layout:
        check_fits(layout.size, self.operator)
        if self.grid is None:
            return layout
        patterns = [
            n - 2 * m for n, m in zip(layout.size, self.operator.margin, strict=True)
        ]
        if any(map(gt, self.grid, patterns)):
            ndim = self.operator.ndim
            raise ValueError(
                f"grid={self.grid[-ndim:]} has more blocks than the "
                f"{' × '.join(map(str, patterns[-ndim:]))} pixels whose circle fits."
            )
        if not self.joins_blocks:
            return layout
        size = tuple((layout.size - np.mod(patterns, self.grid)).tolist())
        return layout.part(lambda array: array[..., : size[1], : size[2]], size)

    def run(self, layout: Layout, workers: int | None) -> Result:
        counts, has_mask = self.count(layout, workers)
        return self.result(counts, layout, has_mask, workers)

    def count(
        self,
        layout: Layout,
        workers: int | None,
        out: Array | None = None,
        numbers: Array | None = None,
    ) -> tuple[Array, bool]:
        """Add to counts ``[..., t, y, x, bin]``, or ``[..., region, bin]``.

        ``numbers`` may list the regions. Also say whether a mask alone applied.
        """
        operator, lead = self.operator, layout.lead
        arrays = plain_arrays(*layout[:3])
        if layout.regions is not None:
            counts = self._count_regions(arrays, layout.size, workers, numbers)
            counts = counts.reshape(*lead, *counts.shape[1:])
            return counts if out is None else np.add(out, counts, out=out), False
        grid = self.blocks
        if out is None:
            out = np.zeros((*lead, *grid, operator.bins), np.int64)
        for pixels, mask, _, counts in batches(operator, [*arrays, out], workers):
            scene = Scene(pixels, mask, None, layout.size)
            box = self._box_in_use(scene, mask)
            scene = keep_planes(operator, scene, box, workers)
            levels = find_levels(operator, scene, box, workers)
            count_blocks(operator, scene, box, levels, workers, Blocks(counts, grid))
        return out, arrays[1] is not None

    def _count_regions(
        self,
        arrays: list[Any],
        size: Triple,
        workers: int | None,
        numbers: Array | None,
    ) -> Array:
        operator, parts, done = self.operator, [], 0
        for pixels, mask, regions in batches(operator, arrays, workers):
            scene = Scene(pixels, mask, regions, size)
            # The regions of an image tend to fill it; those of a scan are a small part.
            box = self._box_in_use(scene, regions if operator.ndim == 3 else None)
            scene = keep_planes(operator, scene, box, workers)
            levels = find_levels(operator, scene, box, workers)
            for part in count_regions(operator, scene, box, levels, workers):
                items = slice(done + part.items.start, done + part.items.stop)
                parts.append(part._replace(items=items))
            done += len(pixels)
        if not done:
            return np.zeros((0, 0, operator.bins), np.int64)
        return merge(parts, numbers).values

    def _box_in_use(self, scene: Scene, inside: Array | None) -> Box:
        box = whole_box(len(scene.pixels), scene.size)
        if inside is None or inside.size * self.operator.cost < LEAST_WORK:
            return box
        return around(box, inside)

    def result(
        self, counts: Array, layout: Layout, has_mask: bool, workers: int | None
    ) -> Result:
        """Turn counts, which are overwritten, into what the user gets."""
        counted = counted_in(counts, self.operator) if has_mask else None
        features = self.features(counts, layout.lead, layout.has_channels, workers)
        return Result(self.joined(features), counted)

    def features(
        self,
        counts: Array,
        lead: tuple[int, ...],
        has_channels: bool,
        workers: int | None,
    ) -> Array:
        axes = counts.shape[len(lead) : -1]
        if len(axes) == 3:
            axes = axes[-self.operator.ndim :] if self.grid else ()
        rows = counts.reshape(-1, self.operator.bins)
        rows = finish(rows, self.operator, self.normalize, workers)
        features = rows.reshape(*lead, *axes, rows.shape[1])
        return join_channels(features, len(lead)) if has_channels else features

    def joined(self, features: Any) -> Any:
        if not self.joins_blocks:
            return features
        return features.reshape(*features.shape[:-3], prod(features.shape[-3:]))


def is_small(image: Any, operator: Operator, mask: Any = None) -> bool:
    """On one small, plain array, planning the work would take longer than doing it."""
    return (
        type(image) is np.ndarray
        and image.ndim == operator.ndim
        and image.dtype.kind in "buif"
        and image.size * operator.cost < LEAST_WORK
        and min(image.shape) >= operator.least_plain_side
        and (
            mask is None
            or (
                type(mask) is np.ndarray
                and (mask.dtype, mask.shape) == (bool, image.shape)
            )
        )
    )


def describe_small(
    image: Array, operator: Operator, normalize: bool, mask: Array | None
) -> Result:
    counts = np.zeros((1, 1, 1, operator.bins), np.int64)
    axes = (None,) * (4 - image.ndim)
    volume, inside = image[axes], None if mask is None else mask[axes]
    if len(kernels := operator.kernels()) == 1:
        kernels[0].count(volume, counts, inside)
    else:
        for kernel, columns in zip(kernels, operator.columns, strict=True):
            kernel.count(volume, counts[..., columns], inside)
    counted = None if mask is None else counted_in(counts, operator)
    return Result(_finish_some(counts[0, 0], operator, normalize)[0], counted)


def counted_in(counts: Array, operator: Operator) -> Array:
    """For each histogram, whether it holds any pattern."""
    parts = operator.columns
    return np.array([counts[..., part].any() or not counts.size for part in parts])


def finish(
    rows: Array, operator: Operator, normalize: bool, workers: int | None
) -> Array:
    """Normalise and transform ``(n, bins)`` counts, which are overwritten."""
    if len(rows) == 1 or 0 < rows.size < _BINS_AT_ONCE:
        return _finish_some(rows, operator, normalize)
    if not any(operator.transforms):
        out = rows.view(np.float64) if normalize else rows
    else:
        out = np.empty((len(rows), operator.features))

    def work(some: slice) -> None:
        # NumPy copies nothing where this is the same memory.
        out[some] = _finish_some(rows[some], operator, normalize)

    if len(rows):
        run_rows(work, len(rows), 128 * operator.bins, workers)
    return out


def _finish_some(rows: Array, operator: Operator, normalize: bool) -> Array:
    if len(operator.transforms) == 1:
        return _finish_histogram(rows, operator.transforms[0], normalize)
    parts = [
        _finish_histogram(rows[:, columns], transform, normalize)
        for columns, transform in zip(
            operator.columns, operator.transforms, strict=False
        )
    ]
    return np.hstack(parts) if any(operator.transforms) else rows.view(parts[0].dtype)


def _finish_histogram(
    counts: Array, transform: Transform | None, normalize: bool
) -> Array:
    if normalize and transform and hasattr(transform, "takes_counts"):
        with np.errstate(invalid="ignore"):
            return transform(counts.astype(np.float64)) / counts.sum(1, keepdims=True)
    if normalize:
        lbpbook_ext.patterns.normalize(counts)
        counts = counts.view(np.float64)
    if transform is None:
        return counts
    return transformed(transform, counts.astype(np.float64, copy=False))
