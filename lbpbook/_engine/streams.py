"""Count the patterns of frames that come one at a time, holding only a few."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from . import inputs
from .histograms import Histograms
from .inputs import Array
from .layout import Layout, check_fits, lay_out
from .results import Result

# A stream is counted in stretches of about this many voxels.
_STRETCH = 2**23

#: Whether a stretch must end once so many frames of patterns have come.
Ends = Callable[[int], bool]


class Stream:
    """Frames ``(H, W)``, or ``(C, H, W)`` with channels, and their mask and regions."""

    def __init__(
        self,
        job: Histograms,
        frames: Iterable[Array],
        mask: Array | None,
        regions: Array | None,
        workers: int | None,
    ) -> None:
        self.job, self.frames, self.workers = job, frames, workers
        self.overlays = {"mask": mask, "regions": regions}
        self.numbers = None if regions is None else inputs.region_numbers(regions)
        self.overlap = 2 * job.operator.margin[0]
        # Blocks along time are cut later, when the number of frames is known.
        self.flat = replace(job, grid=job.grid and (1, *job.grid[1:]))
        self.has_mask = False

    def describe(self) -> Result:
        """The features of all the frames."""
        counts = None
        if self.job == self.flat:
            for layout in self._layouts():
                counts = self._count(layout, counts)
        else:
            counts = self._count_blocks()
        assert counts is not None
        return self.job.result(counts, self.last, self.has_mask, self.workers)

    def describe_windows(self, window: int, step: int) -> Iterator[Array]:
        """The features of ``window`` frames, from every ``step``-th frame on."""
        held: deque[tuple[int, Array]] = deque()
        length, done = window - self.overlap, 0
        total: Any = 0
        # A stretch ends wherever a window starts or ends.
        for layout in self._layouts(lambda done: done % step in (0, length % step)):
            counts = self._count(layout)
            done += layout.size[0] - self.overlap
            held.append((done, _compact(counts)))
            total = total + counts
            while held[0][0] <= done - length:
                total -= held.popleft()[1].astype(np.int64)
            if done >= length and (done - length) % step == 0:
                yield self.job.result(np.array(total), self.last, False, 1).values
        if done < length:
            raise ValueError(
                f"The video has {done + self.overlap} frames, too few for one "
                f"window of {window}."
            )

    def _count_blocks(self) -> Array:
        frames = [*map(_compact, self._each_frame())]
        size = (len(frames) + self.overlap, *self.last.size[1:])
        self.job.checked(self.last._replace(size=size))
        blocks = self.job.blocks[0]
        edges = [k * len(frames) // blocks for k in range(blocks + 1)]
        zero = np.zeros(frames[0].shape, np.int64)
        sums = [sum(frames[start:end], zero) for start, end in pairwise(edges)]
        return np.concatenate(sums, axis=-4)

    def _each_frame(self) -> Iterator[Array]:
        """The counts of the patterns centred in each frame that has any."""
        for layout in self._layouts():
            size = (self.overlap + 1, *layout.size[1:])
            for t in range(layout.size[0] - self.overlap):
                cut = partial(_frames_of, start=t, length=size[0])
                yield self._count(layout.part(cut, size))

    def _count(self, layout: Layout, out: Array | None = None) -> Array:
        counts, has_mask = self.flat.count(layout, self.workers, out, self.numbers)
        self.has_mask |= has_mask
        return counts

    def _layouts(self, ends: Ends = lambda _: False) -> Iterator[Layout]:
        operator, start = self.job.operator, 0
        for stretch in _stretches(self.frames, self.overlap, ends):
            axis = 1 if stretch.ndim == 4 else None
            self._check_overlays(start + len(stretch), ended=False)
            mask, regions = (
                _frames_of(each, start, len(stretch)) for each in self.overlays.values()
            )
            layout = lay_out(operator, stretch, mask, regions, axis)
            check_fits(layout.size, operator)
            self.last = self.flat.checked(layout)
            yield self.last
            start += len(stretch) - self.overlap
        self._check_overlays(start + self.overlap, ended=True)

    def _check_overlays(self, frames: int, ended: bool) -> None:
        for name, overlay in self.overlays.items():
            has = overlay.shape[-3] if overlay is not None and overlay.ndim > 2 else 1
            if has != 1 and (has < frames or (ended and has > frames)):
                raise ValueError(
                    f"{name} has {has} frames, but the video has "
                    f"{frames if ended else 'more'}."
                )


def _frames_of(array: Any, start: int, length: int) -> Any:
    if array is None or array.ndim < 3 or array.shape[-3] == 1:
        return array
    return array[..., start : start + length, :, :]


def _compact(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(min(counts.max(initial=0), 2**32 - 1)))


def check_frame(frame: Any, number: int, first: Any) -> None:
    if frame.shape != first.shape:
        raise ValueError(
            f"Frame {number} of video has size {frame.shape}, but the frames "
            f"before it have {first.shape}."
        )
    if not np.can_cast(frame.dtype, first.dtype, "equiv"):
        raise TypeError(
            f"Frame {number} of video has dtype {frame.dtype}, but the frames "
            f"before it have {first.dtype}; convert them all to one."
        )


def _stretches(frames: Iterable[Array], overlap: int, ends: Ends) -> Iterator[Array]:
    """Runs of frames in one reused buffer, of which ``overlap`` are old."""
    buffer: Any = None
    filled = number = 0
    for number, frame in enumerate(frames):
        if buffer is None:
            fresh = max(min(_STRETCH // max(frame.size, 1), 64), overlap, 2)
            buffer = np.empty((overlap + fresh, *frame.shape), frame.dtype)
        check_frame(frame, number, buffer[0])
        if hasattr(frame, "mask") and not hasattr(buffer, "mask"):
            buffer = np.ma.MaskedArray(buffer, False)
        buffer[filled] = frame
        filled += 1
        if filled == len(buffer) or (filled > overlap and ends(number + 1 - overlap)):
            yield buffer[:filled]
            buffer[:overlap] = buffer[filled - overlap : filled]
            filled = overlap
    if buffer is None:
        raise ValueError("video has no frames.")
    if filled > overlap or number < overlap:
        yield buffer[:filled]
