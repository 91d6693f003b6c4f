"""Stacks with their masks and regions, and what the kernels read for one box."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import lbpbook_ext
from lbpbook_ext.errors import PixelError

from . import inputs
from .boxes import Box, Span, widen
from .inputs import Array
from .operator import Kernel, Operator, unusable
from .parameters import Triple
from .planes import derive_regions, pixel_deriver, planes_dtype


class Scene(NamedTuple):
    """A stack ``[item, t, y, x]`` with its mask and regions, or a part of each item.

    A part must hold the operator's ``reach`` around every box taken from it, as far as
    the items go.
    """

    pixels: Array
    mask: Array | None
    regions: Array | None
    #: The size of the whole items, and where the part starts in them.
    size: Triple
    origin: Triple = (0, 0, 0)
    #: The operator's planes ``[item, plane, y, x]``, if they have been kept.
    planes: Array | None = None


def plain_arrays(pixels: Array, mask: Any, regions: Any) -> list[Any]:
    """The three as plain arrays of one shape. Hidden pixels join the mask."""
    pixels, hidden = inputs.as_pixels(pixels)
    mask = None if mask is None else inputs.as_mask(mask)
    if hidden is not None:
        mask = ~hidden if mask is None else mask & ~hidden
    regions = None if regions is None else inputs.as_regions(regions)
    return [
        each
        if each is None or each.shape == pixels.shape
        else np.broadcast_to(each, pixels.shape)
        for each in (pixels, mask, regions)
    ]


def stacks(arrays: list[Any], rank: int = 3) -> Iterator[list[Any]]:
    """View arrays that share leading axes as stacks with one, copying none of them.

    ``rank`` counts the first array's trailing axes. Where the leading axes cannot be
    merged, there is a stack for each index of the outer ones.
    """
    lead = arrays[0].ndim - rank
    if lead <= 1:
        yield [a if a is None or lead else a[None] for a in arrays]
    elif all(a is None or _can_merge(a, lead) for a in arrays):
        yield [None if a is None else a.reshape(-1, *a.shape[lead:]) for a in arrays]
    else:
        for index in range(len(arrays[0])):
            yield from stacks([None if a is None else a[index] for a in arrays], rank)


def _can_merge(array: Array, lead: int) -> bool:
    axes = zip(array.shape[:lead], array.strides, strict=False)
    return array.size > 0 and all(
        outer == size * stride
        for (_, outer), (size, stride) in pairwise(a for a in axes if a[0] != 1)
    )


class View(NamedTuple):
    """What one kernel reads to do the patterns centred in a box."""

    number: int
    kernel: Kernel
    volume: Array
    regions: Array | None
    #: Those patterns, counted from the first whose samples fit in the item.
    spans: tuple[Span, ...]


class Cutout:
    """The planes and regions within reach of a box, which all the kernels share."""

    def __init__(
        self, operator: Operator, scene: Scene, box: Box, for_levels: bool = False
    ) -> None:
        self.operator, self.box, self.size = operator, box, scene.size
        self.is_whole = box.spans == tuple((0, length) for length in scene.size)
        part: Any = box.items
        if not self.is_whole:
            spans = widen(box.spans, operator.reach, scene.size)
            self.origin = tuple(start for start, _ in spans)
            part = (box.items, *slices_of(operator, spans, scene.origin))
        self.volume = (scene.pixels if scene.planes is None else scene.planes)[part]
        #: A mask, or each pixel's row among the regions, of which 0 is none.
        self.regions = inside = None if scene.mask is None else scene.mask[part]
        #: The region that each row from 1 on stands for.
        self.numbers: Array | None = None
        if scene.regions is not None:
            self.regions, self.numbers = _renumber(scene.regions[part])
            if inside is not None:
                self.regions = self.regions * inside
        if operator.planes and scene.planes is None:
            self._derive(for_levels)
        if operator.planes and self.regions is not None:
            self.regions = derive_regions(operator.planes, self.regions)

    def views(self) -> Iterator[View]:
        """One for each histogram that has a pattern in the box."""
        for number, kernel in enumerate(self.operator.kernels()):
            view = self.view(kernel, number)
            if all(start < end for start, end in view.spans):
                yield view

    def view(self, kernel: Kernel, number: int) -> View:
        spans, volume, regions = self.box.spans, self.volume, self.regions
        if not self.is_whole:
            spans = widen(spans, kernel.margin, self.size)
            part = (slice(None), *slices_of(self.operator, spans, self.origin))
            volume, regions = volume[part], None if regions is None else regions[part]
        patterns = tuple(
            (start, end - 2 * margin)
            for (start, end), margin in zip(spans, kernel.margin, strict=True)
        )
        return View(number, kernel, volume, regions, patterns)

    def _derive(self, for_levels: bool) -> None:
        operator, pixels, wanted = self.operator, self.volume, None
        if for_levels:
            kernels = operator.kernels()
            wanted = {k for kernel in kernels for k in kernel.program.level_planes}
        shape = (len(pixels), len(operator.planes), *pixels.shape[2:])
        self.volume = np.zeros(shape, planes_dtype(operator.planes, pixels.dtype))
        fill_planes(operator, pixels, self.regions, self.volume, wanted)


def slices_of(
    operator: Operator, spans: tuple[Span, ...], origin: Sequence[int]
) -> list[slice]:
    """Where some spans lie in an array that starts at ``origin``."""
    slices = [slice(a - at, b - at) for (a, b), at in zip(spans, origin, strict=True)]
    # An image has its channels or planes where a volume has frames.
    return slices if operator.ndim == 3 else [slice(None), *slices[1:]]


def fill_planes(
    operator: Operator,
    pixels: Array,
    inside: Array | None,
    out: Array,
    wanted: Collection[int] | None = None,
    kept: Sequence[slice] = (),
) -> None:
    """Write the wanted planes, or all, of the rows and columns that are kept."""
    if inside is not None:
        pixels = zero_outside(pixels, inside)
    # A median would hide a bad pixel from the kernel.
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise unusable(operator.subject, PixelError("NaN or infinity"))
    derive = pixel_deriver(operator.planes, pixels)
    for k, plane in enumerate(operator.planes):
        if wanted is None or k in wanted:
            out[:, k] = derive(plane)[:, *kept]


def zero_outside(pixels: Array, inside: Array) -> Array:
    """What lies outside a mask may be NaN, or a value that would be refused."""
    if pixels.dtype.kind != "f" and inside.dtype == bool:
        return pixels * inside  # Several times faster.
    return np.where(inside, pixels, pixels.dtype.type(0))


def _renumber(regions: Array) -> tuple[Array, Array]:
    distinct = regions[
        tuple(slice(None if step else 1) for step in regions.strides[:2])
    ]
    rows = inputs.whole_numbers(distinct).reshape(-1, regions.shape[-1])
    if rows.strides[-1] != rows.itemsize or not (
        rows.dtype.isnative and rows.flags.aligned
    ):
        rows = rows.astype(rows.dtype.newbyteorder("="), order="C")
    places = np.empty(rows.shape, np.uint32)
    numbers = lbpbook_ext.regions.renumber(rows, places)
    return np.broadcast_to(places.reshape(distinct.shape), regions.shape), numbers
