"""Cut pixels, mask and regions into the same tiles, and hand tasks their parts."""

from collections.abc import Iterator
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import Task, TaskRef

from .._engine import levels
from .._engine.boxes import Box, Span, widen
from .._engine.inputs import Array
from .._engine.layout import Layout, join_channels
from .._engine.operator import Operator
from .._engine.parameters import Triple
from .._engine.rows import Rows, merge
from .._engine.scenes import Scene, plain_arrays
from .arrays import Chunks, is_masked, with_chunks
from .detection import is_lazy
from .graphs import Graph
from .reader import Reader
from .rereading import read_again
from .tiles import cores_and_seams, tile_chunks

Index = tuple[int, ...]


class Stack(NamedTuple):
    """One chunk of the leading axes, which is described by itself."""

    chunk: Index
    shape: tuple[int, ...]
    #: Whether the last of these axes holds channels.
    has_channels: bool

    def result_index(self, middle: Index) -> Index:
        """The index of a chunk of its features."""
        *lead, channels = self.chunk if self.has_channels else (*self.chunk, 0)
        return (*lead, *middle, channels)

    def arrange(self, features: Array) -> Array:
        """Give ``features[item]`` the leading axes, with the channels side by side."""
        features = features.reshape(*self.shape, *features.shape[1:])
        return (
            join_channels(features, len(self.shape)) if self.has_channels else features
        )


class Tiling:
    """The tiles of a layout, and the graph of a job on it.

    ``reach`` and the ``cost`` of a pixel set the least size of a tile. ``settings``
    is whatever else shapes the graph.
    """

    def __init__(
        self,
        job: Any,
        layout: Layout,
        workers: int | None,
        reach: Triple,
        cost: float,
        settings: Any = None,
    ) -> None:
        self.operator: Operator = job.operator
        self.size, self.has_channels = layout.size, layout.has_channels
        # Dask already runs a task on each core.
        self.workers = 1 if workers is None else workers
        shape, ndim = layout.pixels.shape, self.operator.ndim
        lazy = (array.chunks for array in layout[:3] if is_lazy(array))
        given = _fitted(next(lazy, ((),) * len(shape)), shape)
        if self.operator.channels:
            given = (*given[:-3], shape[-3:-2], *given[-2:])
        tiles = tile_chunks(given, reach[-ndim:], cost)
        self.arrays: list[Any] = [
            None if array is None else with_chunks(array, _fitted(tiles, array.shape))
            for array in layout[:3]
        ]
        if ndim == 2 and not self.operator.channels:  # It has no axis of frames yet.
            self.arrays = [a if a is None else a[..., None, :, :] for a in self.arrays]
            given, tiles = ((*each[:-2], (1,), *each[-2:]) for each in (given, tiles))
        #: The chunks that the user gave; the colours of an image stay together.
        self.given = given
        self.lead, self.tiles = tiles[:-3], ((1,), *tiles[-ndim:])[-3:]
        self.has_mask = layout.mask is not None or is_masked(self.arrays[0])
        self.graph = Graph(job, self.arrays, self.has_channels, self.workers, settings)
        self.readers = self._readers(None)
        self.levels: dict[Stack, TaskRef] = {}

    def stacks(self) -> Iterator[Stack]:
        for index in np.ndindex(*map(len, self.lead)):
            shape = tuple(sizes[k] for sizes, k in zip(self.lead, index, strict=True))
            yield Stack(index, shape, self.has_channels)

    def boxes(self) -> list[tuple[Span, ...]]:
        """The spans of boxes that hold each pixel once."""
        return list(cores_and_seams(self.tiles, self.operator.reach))

    def scene(self, stack: Stack, spans: tuple[Span, ...]) -> Task:
        """A task to nest in another, which gives these pixels of a stack."""
        ndim = self.operator.ndim
        lead = stack.chunk if ndim == 3 else (*stack.chunk, 0)
        parts = [each and each.read(lead, spans[-ndim:]) for each in self.readers]
        origin = tuple(start for start, _ in spans)
        return Task(None, partial(_scene, self.size, origin), *parts)

    def scene_around(self, stack: Stack, spans: tuple[Span, ...]) -> Task:
        return self.scene(stack, widen(spans, self.operator.reach, self.size))

    def find_levels(self) -> None:
        """Add a first pass for the levels, if any are used; later scenes read again."""
        graph, operator, boxes = self.graph, self.operator, self.boxes()
        if not operator.needs_levels:
            return
        measure = partial(_measure, operator, self.workers)
        finish = partial(
            levels.levels_from, operator=operator, dtype=self.arrays[0].dtype
        )
        for stack in self.stacks():
            sums = [
                graph.add("measure", measure, self.scene_around(stack, box), box)
                for box in boxes
            ]
            self.levels[stack] = graph.add(
                "levels", finish, graph.reduce(merge, sums, 1)
            )
        after = graph.add("wait", len, graph.reduce(len, [*self.levels.values()], 1))
        present = [array for array in self.arrays if array is not None]
        self.readers = self._readers(read_again(graph, present, after))

    def result_chunks(self, middle: Chunks) -> Chunks:
        *lead, channels = self.lead if self.has_channels else (*self.lead, (1,))
        return (*lead, *middle, tuple(n * self.operator.features for n in channels))

    def _readers(self, keys: dict[Any, Any] | None) -> list[Reader | None]:
        return [
            None if array is None else Reader(self.graph, array, keys)
            for array in self.arrays
        ]


def _fitted(chunks: Chunks, shape: tuple[int, ...]) -> Chunks:
    """The same chunks, but whole axes where one of the arrays is broadcast."""
    return tuple(
        sizes if sizes and sum(sizes) == length else (length,)
        for sizes, length in zip(chunks, shape, strict=True)
    )


def _scene(size: Triple, origin: Triple, *parts: Any) -> Scene:
    pixels, mask, regions = plain_arrays(*parts)
    shape = (prod(pixels.shape[:-3]), *pixels.shape[-3:])
    mask, regions = (a if a is None else a.reshape(shape) for a in (mask, regions))
    return Scene(pixels.reshape(shape), mask, regions, size, origin)


def box_of(scene: Scene, spans: tuple[Span, ...]) -> Box:
    return Box(slice(0, len(scene.pixels)), spans)


def _measure(
    operator: Operator, workers: int, scene: Scene, spans: tuple[Span, ...]
) -> Rows:
    return levels.measure(operator, scene, box_of(scene, spans), workers)
