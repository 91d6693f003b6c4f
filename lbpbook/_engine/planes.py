"""Derive the planes that a descriptor samples from an image."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from .inputs import Array


@dataclass(frozen=True)
class Plane:
    """A version of the image. The functions of :mod:`lbpbook.planes` make these."""

    #: The call that made it.
    call: str = field(compare=False)
    #: Takes ``(n, h, w)`` pixels and the arguments, and gives a value for each
    #: neighbourhood that fits. Without it the plane is the image, or a channel.
    function: Callable[..., Array] | None = None
    arguments: tuple[Any, ...] = ()
    #: The neighbourhood's rows and columns. An even size reaches further down or right.
    size: tuple[int, int] = (1, 1)
    source: "Plane | None" = None
    channel: int | None = None

    def __repr__(self) -> str:
        return self.call

    @property
    def reach(self) -> int:
        return max(self.size) // 2 + (self.source.reach if self.source else 0)

    @property
    def channels(self) -> int:
        if self.source:
            return self.source.channels
        return 0 if self.channel is None else self.channel + 1


def pixel_deriver(planes: tuple[Plane, ...], pixels: Array) -> Callable[[Plane], Array]:
    """What gives each plane of ``(N, channels, h, w)`` pixels, as ``(N, h, w)``."""
    return _Deriver(
        planes, pixels, lambda plane, around: plane.function(around, *plane.arguments)
    )


def derive_regions(planes: tuple[Plane, ...], regions: Array) -> Array:
    """For each plane, keep the pixels whose whole neighbourhood is in one region."""
    derive = _Deriver(
        planes, regions, lambda plane, around: _shrink(around, plane.size)
    )
    return np.stack([*map(derive, planes)], axis=1)


@lru_cache(maxsize=64)
def planes_dtype(planes: tuple[Plane, ...], dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that holds all the planes of such an image."""

    def dtype_of(plane: Plane | None) -> np.dtype[Any]:
        if plane is None or plane.function is None:
            return dtype
        blank = np.zeros((1, *plane.size), dtype_of(plane.source))
        return plane.function(blank, *plane.arguments).dtype

    return np.result_type(*map(dtype_of, planes or [None])).newbyteorder("=")


class _Deriver:
    """Gives any plane of a stack, and works each out only once.

    The stack is mirrored at all its edges. That is right at the edge of an image, and
    elsewhere spoils only a rim that no pattern reads.
    """

    def __init__(
        self, planes: tuple[Plane, ...], stack: Array, apply: Callable[..., Array]
    ) -> None:
        self.stack, self.apply = stack, apply
        self.rim = max(plane.reach for plane in planes)
        self.mirrored: dict[Plane | None, Array] = {}

    def __call__(self, plane: Plane | None) -> Array:
        if plane is None or plane.function is None:
            return self.stack[:, (plane and plane.channel) or 0]
        (rows, columns), (height, width) = plane.size, self.stack.shape[2:]
        rim, source = self.rim, plane.source
        if source not in self.mirrored:
            self.mirrored[source] = _mirrored(self(source), rim)
        around = self.mirrored[source][
            :,
            rim - (rows - 1) // 2 : rim + height + rows // 2,
            rim - (columns - 1) // 2 : rim + width + columns // 2,
        ]
        return self.apply(plane, around)


def _mirrored(stack: Array, rim: int) -> Array:
    """As ``numpy.pad`` in mode "symmetric", which is slow to start on a small stack."""
    count, height, width = stack.shape
    out = np.empty((count, height + 2 * rim, width + 2 * rim), stack.dtype)
    out[:, rim : rim + height, rim : rim + width] = stack
    rows, row_images = _reflections(height, rim)
    columns, column_images = _reflections(width, rim)
    out[:, row_images] = out[:, rows]
    out[:, :, column_images] = out[:, :, columns]
    return out


@lru_cache(maxsize=256)
def _reflections(length: int, rim: int) -> tuple[Array, Array]:
    """Along a padded axis, the places that its rim mirrors, and those of the rim."""
    images = np.r_[:rim, rim + length : 2 * rim + length]
    places = (images - rim) % (2 * length)
    return rim + np.minimum(places, 2 * length - 1 - places), images


def _shrink(regions: Array, size: tuple[int, int]) -> Array:
    """The region that each neighbourhood lies whole in, or 0."""
    for length in size:
        covered = 1
        while covered < length:
            step = min(covered, length - covered)
            upper, lower = regions[:, :-step], regions[:, step:]
            regions, covered = upper * (upper == lower), covered + step
        regions = regions.swapaxes(1, 2)
    return regions
