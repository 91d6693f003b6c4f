"""The graph of histograms: levels if they are needed, counts, then features."""

from collections import defaultdict
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np
from dask.task_spec import Task

from .._engine.boxes import Span
from .._engine.counting import Blocks, count_blocks, count_regions
from .._engine.histograms import Histograms, counted_in, finish
from .._engine.inputs import Array, region_numbers, union
from .._engine.layout import Layout
from .._engine.levels import find_levels
from .._engine.results import Result
from .._engine.rows import Rows, merge
from .._engine.scenes import Scene
from . import grids
from .arrays import Chunks
from .detection import is_lazy
from .grids import Patch
from .tiles import counting_cost
from .tiling import Stack, Tiling, box_of

Counts = dict[Stack, list[Any]]


def describe(job: Histograms, layout: Layout, workers: int | None) -> Result:
    operator = job.operator
    tiling = Tiling(job, layout, workers, operator.reach, counting_cost(operator))
    graph, boxes = tiling.graph, tiling.boxes()
    add: Any = partial(graph.add, "count")
    # A task that has whole items finds their levels itself.
    if len(boxes) > 1:
        tiling.find_levels()
    elif layout.regions is None:
        # Counting them in their last task halves the graph of a stack.
        add = partial(Task, None)
    count = partial(_count, job, tiling.workers)
    counts = {
        stack: [
            add(count, tiling.scene_around(stack, box), box, tiling.levels.get(stack))
            for box in boxes
        ]
        for stack in tiling.stacks()
    }
    if layout.regions is None:
        middle = _add_blocks(job, tiling, counts)
    else:
        middle = _add_regions(job, tiling, counts, layout)
    sample = finish(np.zeros((0, operator.bins), np.int64), operator, job.normalize, 1)
    chunks = tiling.result_chunks(middle)
    values, counted = graph.result(chunks, sample, len(operator.histograms))
    return Result(job.joined(values), counted)


def _add_blocks(job: Histograms, tiling: Tiling, counts: Counts) -> Chunks:
    graph, shares = tiling.graph, [*map(grids.share_blocks, job.blocks, tiling.tiles)]
    boxes_of = defaultdict(list)
    for number, box in enumerate(tiling.boxes()):
        under = grids.blocks_of_box(job, tiling.size, box)
        for chunk in product(*map(grids.chunks_under, under, shares)):
            boxes_of[chunk].append(number)
    shown = slice(-job.operator.ndim if job.grid else 3, None)
    for (stack, patches), chunk in product(counts.items(), boxes_of):
        blocks = tuple(axis[k] for axis, k in zip(shares, chunk, strict=True))
        own = [patches[number] for number in boxes_of[chunk]]
        few = graph.reduce(grids.add_patches, own, job.operator.bins, blocks)
        task = Task(None, partial(_of_blocks, job, tiling.workers, stack), few, blocks)
        graph.add_result(stack.result_index(chunk[shown]), task, tiling.has_mask)
    return tuple(tuple(map(len, axis)) for axis in shares[shown])


def _add_regions(
    job: Histograms, tiling: Tiling, counts: Counts, layout: Layout
) -> Any:
    graph, regions, bins = tiling.graph, tiling.arrays[2], job.operator.bins
    totals = {stack: graph.reduce(merge, each, bins) for stack, each in counts.items()}
    numbers = None
    if regions is not None and prod(regions.numblocks[:-3]) > 1:
        # Every item gets a row for each region of any item.
        found = [graph.add("numbers", _numbers_of, few) for few in totals.values()]
        numbers = graph.add("numbers", union, graph.reduce(union, found, 1))
    for stack, few in totals.items():
        of_regions = partial(_of_regions, job, tiling.workers, stack)
        graph.add_chunk(stack.result_index((0,)), of_regions, few, numbers)
    if is_lazy(layout.regions):
        return ((np.nan,),)
    return ((len(region_numbers(layout.regions)) if layout.pixels.size else 0,),)


def _count(
    job: Histograms,
    workers: int,
    scene: Scene,
    spans: tuple[Span, ...],
    levels: Rows | None,
) -> Rows | Patch:
    operator, box = job.operator, box_of(scene, spans)
    levels = levels or find_levels(operator, scene, box, workers)
    if scene.regions is not None:
        return merge(count_regions(operator, scene, box, levels, workers))
    blocks = grids.blocks_of_box(job, scene.size, spans)
    counts = np.zeros((len(scene.pixels), *map(len, blocks), operator.bins), np.int64)
    out = Blocks(counts, job.blocks, tuple(axis.start for axis in blocks))
    count_blocks(operator, scene, box, levels, workers, out)
    return Patch(blocks, counts)


def _of_blocks(
    job: Histograms,
    workers: int,
    stack: Stack,
    patches: list[Patch],
    blocks: tuple[range, ...],
) -> Result:
    counts = grids.add_patches(patches, blocks).counts
    counts = counts.reshape(*stack.shape, *counts.shape[1:])
    counted = counted_in(counts, job.operator)
    return Result(
        job.features(counts, stack.shape, stack.has_channels, workers), counted
    )


def _of_regions(
    job: Histograms,
    workers: int,
    stack: Stack,
    parts: list[Rows],
    numbers: Array | None,
) -> Array:
    counts = merge(parts, numbers).values
    counts = counts.reshape(*stack.shape, *counts.shape[1:])
    return job.features(counts, stack.shape, stack.has_channels, workers)


def _numbers_of(parts: list[Rows]) -> Array:
    return union([part.numbers for part in parts if part.numbers is not None])
