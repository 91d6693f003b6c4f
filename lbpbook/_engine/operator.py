"""The arithmetic of a descriptor: its codes, compiled, and what follows from them."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from math import gcd, inf
from typing import Any

import numpy as np

import lbpbook_ext
from lbpbook_ext.errors import IntegerTooLarge, PixelError
from lbpbook_ext.programs import Code, Point, compile_program, pixel, point

from .inputs import Array
from .parameters import MAX_BINS, Triple
from .planes import Plane

#: Turns ``(n, bins)`` float64 histograms into ``(n, features)``.
Transform = Callable[[Array], Array]

# What loading, labelling and counting a pixel cost, and deriving a plane, in samples.
_OVERHEAD = 8
PLANE_COST = 32


def transformed(transform: Transform, histograms: Array) -> Array:
    features = np.asarray(transform(histograms))
    if features.dtype.kind == "c":
        raise TypeError("transform must give real numbers; take numpy.abs of them.")
    if features.ndim != 2 or len(features) != len(histograms):
        raise ValueError(
            "transform must turn (n, bins) histograms into (n, features), but turned "
            f"{histograms.shape} into {features.shape}."
        )
    return features.astype(np.float64, copy=False)


def points_of(codes: tuple[Code, ...]) -> list[Point]:
    """Every offset that the codes read."""
    return [
        each
        for code in codes
        for each in (*code.samples, *(code.references if _has_references(code) else ()))
    ]


def _has_references(code: Code) -> bool:
    return code.kind not in ("mean", "level", "variance")


class Kernel:
    """One histogram's compiled program, for volumes that include its margin."""

    def __init__(
        self,
        codes: tuple[Code, ...],
        margin: Triple,
        footprint: tuple[Point, ...],
        planes: int,
        subject: str,
    ) -> None:
        self.margin, self.subject = margin, subject
        # A pattern on every nth frame is run on those alone, so that n costs nothing.
        times = [float(t) for t, _, _ in (*points_of(codes), *footprint)]
        self.interval = 1
        if margin[0] > 1 and all(t.is_integer() for t in times):
            self.interval = gcd(margin[0], *map(int, times))
            footprint = self._closer(footprint)
            codes = tuple(
                code._replace(
                    samples=self._closer(code.samples),
                    references=self._closer(code.references),
                )
                for code in codes
            )
        near = (margin[0] // self.interval, margin[1], margin[2])
        self.program = compile_program(codes, near, planes or None, footprint)

    def _closer(self, points: Iterable[Point]) -> tuple[Point, ...]:
        times = ((each, int(float(each[0]))) for each in points)
        return tuple(each + point(0, 0, t // self.interval - t) for each, t in times)

    def count(self, volume: Array, out: Array, regions: Any, *more: Any) -> None:
        self._run(self.program.count, volume, out, regions, *more)

    def measure(self, volume: Array, out: Array, regions: Array | None) -> None:
        self._run(self.program.measure, volume, out, regions)

    def label(self, volume: Array, out: Array, *more: Any) -> None:
        self._run(self.program.label, volume, out, *more, framed=1)

    def touched(self) -> Iterator[Triple]:
        """The pixels that a pattern depends on, from the corner of its margins."""
        return ((t * self.interval, y, x) for t, y, x in self.program.touched)

    def _run(self, method: Any, *arguments: Any, framed: int = 2) -> None:
        """The volume comes first, and argument ``framed`` has frames too."""
        try:
            if self.interval == 1:
                return method(*arguments)
            frames = arguments[0].shape[1] - 2 * self.margin[0]
            for first in range(min(self.interval, frames)):
                own = list(arguments)
                for k in 0, framed:
                    if own[k] is not None:
                        own[k] = own[k][:, first :: self.interval]
                method(*own)
        except PixelError as error:
            raise unusable(self.subject, error) from None


def unusable(subject: str, cause: PixelError) -> PixelError:
    """Put the kernels' error in the user's terms."""
    remedy = "Fill them in, or mask them: numpy.ma.masked_invalid does that."
    if isinstance(cause, IntegerTooLarge):
        remedy = "Subtract their offset, or convert them to float."
    return type(cause)(f"{subject} holds {cause} among the pixels used. {remedy}")


@lru_cache(maxsize=64)
def _kernel(instruction_set: str, *arguments: Any) -> Kernel:
    return Kernel(*arguments)


@dataclass(frozen=True)
class Operator:
    """Histograms that stand side by side in a vector, each normalised by itself."""

    histograms: tuple[tuple[Code, ...], ...]
    margins: tuple[Triple, ...]
    transforms: tuple[Transform | None, ...]
    #: If there are any, a sample's ``t`` says which of them it is read from.
    planes: tuple[Plane, ...]
    ndim: int
    #: Whether a "level" is the mean of every pixel, not only of the counted ones.
    whole_mean: bool
    #: Whether a mask must hold all that fills a margin, not only a histogram's samples.
    fills_margins: bool

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process compiles its own kernels, for its own instruction set.
        others = self.margins, self.transforms, self.planes, self.ndim
        flags = self.whole_mean, self.fills_margins
        return _unpickled, (self._pickled_codes, *others, *flags)

    @cached_property
    def _pickled_codes(self) -> bytes:
        return pickle.dumps(self.histograms)

    def kernels(self) -> list[Kernel]:
        """One for each histogram."""
        return self._kernels_of("codes", self.histograms, self.margins)

    def mean_kernels(self) -> list[Kernel]:
        """For each histogram, a kernel that adds up all of its "level" plane."""
        return self._kernels_of("means", self._means, [(0, 0, 0)] * len(self.margins))

    @cached_property
    def _means(self) -> tuple[tuple[Code, ...], ...]:
        means = []
        for codes in self.histograms:
            levels = [code for code in codes if code.kind == "level"]
            plane = int(float(levels[0].samples[0][0])) if levels and self.planes else 0
            means.append((Code("level", (pixel(plane),)),))
        return tuple(means)

    def _kernels_of(self, purpose: str, histograms: Any, margins: Any) -> list[Kernel]:
        key = purpose, lbpbook_ext.instruction_set()
        if key not in self._compiled:
            self._compiled[key] = [
                _kernel(
                    key[1],
                    codes,
                    margin,
                    self._footprint(margin),
                    len(self.planes),
                    self.subject,
                )
                for codes, margin in zip(histograms, margins, strict=True)
            ]
        return self._compiled[key]

    def _footprint(self, margin: Triple) -> tuple[Point, ...]:
        """The ends of a margin, and the samples of all the histograms that have it."""
        if not self.fills_margins or not any(margin):
            return ()
        t, y, x = margin
        points = [
            point(*end)
            for n in (1, -1)
            for end in [(n * y, 0), (0, n * x), (0, 0, n * t)]
        ]
        for codes, own in zip(self.histograms, self.margins, strict=True):
            points += points_of(codes) if own == margin else []
        return tuple(dict.fromkeys(points))

    @cached_property
    def _compiled(self) -> dict[tuple[str, str], list[Kernel]]:
        return {}

    @cached_property
    def text(self) -> str:
        """The codes and all else that is not a function, spelt out."""
        return repr(replace(self, transforms=(), planes=()))

    @property
    def subject(self) -> str:
        """What error messages call the pixels."""
        return "image" if self.ndim == 2 else "The volume or video"

    @cached_property
    def columns(self) -> list[slice]:
        """Where each histogram lies among the counts."""
        return _slices([kernel.program.bins for kernel in self.kernels()])

    @cached_property
    def bins(self) -> int:
        return self.columns[-1].stop

    @cached_property
    def feature_columns(self) -> list[slice]:
        """Where each histogram lies among the features."""
        lengths = []
        for kernel, transform in zip(self.kernels(), self.transforms, strict=True):
            bins = kernel.program.bins
            if transform:
                bins = transformed(transform, np.ones((1, bins))).shape[1]
            lengths.append(bins)
        return _slices(lengths)

    @cached_property
    def features(self) -> int:
        return self.feature_columns[-1].stop

    @cached_property
    def margin(self) -> Triple:
        """The widest margin along each axis."""
        return tuple(map(max, zip(*self.margins, strict=True)))

    @cached_property
    def reach(self) -> Triple:
        """How far from a pattern's centre the pixels that decide it can lie."""
        rim = max((plane.reach for plane in self.planes), default=0)
        return self.margin[0], self.margin[1] + rim, self.margin[2] + rim

    @cached_property
    def channels(self) -> int:
        """How many channels the planes read together; 0 for grey."""
        return max((plane.channels for plane in self.planes), default=0)

    @cached_property
    def needs_levels(self) -> bool:
        return any(kernel.program.needs_levels for kernel in self.kernels())

    @cached_property
    def least_plain_side(self) -> float:
        """From this side on, an array needs no check, no planes and no first pass."""
        if self.needs_levels or self.planes or self.bins > MAX_BINS:
            return inf
        # A last axis of 3 or 4 may hold colours.
        return max(2 * max(self.margin) + 1, 5)

    @cached_property
    def cost(self) -> int:
        """The work per pixel, which sets the size of a task."""
        samples = sum(kernel.program.samples + _OVERHEAD for kernel in self.kernels())
        return samples + PLANE_COST * len(self.planes)


def _unpickled(codes: bytes, *others: Any) -> Operator:
    return Operator(_codes_of(codes), *others)


# Placing the samples takes milliseconds, and each task on a cluster brings its copy.
_codes_of = lru_cache(maxsize=64)(pickle.loads)


def _slices(lengths: list[int]) -> list[slice]:
    edges = [0, *accumulate(lengths)]
    return [*map(slice, edges, edges[1:])]
