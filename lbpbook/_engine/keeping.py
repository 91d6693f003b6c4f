"""Keep a scene's planes from the first pass for the second, if they are small."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from .boxes import Box, split, widen
from .inputs import Array
from .operator import PLANE_COST, Operator
from .planes import planes_dtype
from .scenes import Scene, fill_planes, slices_of, stacks
from .threads import count_workers, run_tasks

# Beyond this many bytes, each pass derives the planes of one box at a time.
_MOST_KEPT = 2**26
# A stack is taken in batches whose planes are still in the cache for the second pass.
_BATCH_PER_THREAD = 2**23


def batches(
    operator: Operator, arrays: list[Any], workers: int | None
) -> Iterator[list[Any]]:
    """As ``stacks``, but cut to a size whose planes can be kept."""
    for stack in stacks(arrays):
        count = len(stack[0])
        if count < 2 or not _gains(operator):
            yield stack
            continue
        most = min(_BATCH_PER_THREAD * count_workers(workers), _MOST_KEPT)
        step = max(most // _bytes(operator, stack[0][:1]), 1)
        for first in range(0, count, step):
            yield [None if a is None else a[first : first + step] for a in stack]


def keep_planes(
    operator: Operator, scene: Scene, box: Box, workers: int | None
) -> Scene:
    """The scene of whole items, with the planes that the patterns of a box read."""
    if not _gains(operator) or _bytes(operator, scene.pixels) > _MOST_KEPT:
        return scene
    count, _, height, width = scene.pixels.shape
    dtype = planes_dtype(operator.planes, scene.pixels.dtype)
    planes = np.empty((count, len(operator.planes), height, width), dtype)
    rim = np.subtract(operator.reach, operator.margin).tolist()

    def derive(band: Box) -> None:
        spans = widen(band.spans, rim, scene.size)
        part = (band.items, *slices_of(operator, spans, scene.origin))
        inside = None if scene.mask is None else scene.mask[part]
        if scene.regions is not None:
            inside = np.logical_and(
                scene.regions[part], True if inside is None else inside
            )
        origin = tuple(start for start, _ in spans)
        out = planes[band.items, *slices_of(operator, band.spans, scene.origin)]
        kept = slices_of(operator, band.spans, origin)[1:]
        fill_planes(operator, scene.pixels[part], inside, out, kept=kept)

    read = box._replace(spans=widen(box.spans, operator.margin, scene.size))
    cost = PLANE_COST * len(operator.planes)
    run_tasks(derive, split(read, cost, workers, 0), workers)
    return scene._replace(planes=planes)


def _gains(operator: Operator) -> bool:
    return bool(operator.planes) and operator.needs_levels


def _bytes(operator: Operator, pixels: Array) -> int:
    itemsize = planes_dtype(operator.planes, pixels.dtype).itemsize
    return len(pixels) * len(operator.planes) * prod(pixels.shape[2:]) * itemsize
