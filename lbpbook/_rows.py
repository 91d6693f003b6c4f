"""From files to rows: in order, on several threads, and in bounded memory."""

import math
import os
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lbpbook_ext.errors import IntegerTooLarge, PixelError

from ._engine.ahead import map_ahead
from ._engine.inputs import is_path
from ._engine.lists import together_or_singly
from ._engine.threads import count_workers
from .io import read_frames, read_image, read_pages
from .io._files import (
    IMAGE_SUFFIXES,
    MAX_PIXELS,
    VIDEO_SUFFIXES,
    NotAPictureError,
    suffix_of,
)

Item = TypeVar("Item")

#: Videos, and the kinds of picture that may be time-lapse stacks or animations.
CLIP_SUFFIXES = frozenset(
    (*VIDEO_SUFFIXES, ".tif", ".tiff", ".btf", ".lsm", ".stk", ".gif", ".apng", ".webp")
)

_REFUSALS = (OSError, ValueError, TypeError, MemoryError)
# A task holds this many bytes of files, and a batch this many pixels.
_ENOUGH = 1 << 20
_MOST_IN_A_BATCH = 128


class Row(NamedTuple):
    """The result for a page or a clip, or the error that took its place."""

    #: The path or array, as it was given.
    source: Any
    #: Counted from 1 if the file has several pages, and otherwise 0.
    page: int = 0
    result: Any = None
    error: Exception | None = None

    @property
    def name(self) -> str:
        path = os.fsdecode(self.source)
        return f"{path}#page={self.page}" if self.page else path


@dataclass(frozen=True)
class Runner:
    """Applies a function to files, or to arrays that stand among them."""

    #: ``function(images, workers=)`` gives one result for each image of a list.
    #: With `clips`, ``function(frames, workers=)`` gives the result for one clip.
    function: Callable[..., Any]
    clips: bool = False
    #: The function also takes one image outside a list, and its errors read better so.
    takes_one: bool = False
    #: Read the files' channels onto this axis. Without it they are read as grey.
    channel_axis: int | None = None
    #: Refuse a file whose channels are not grey or red, green and blue.
    only_rgb: bool = False
    #: Give a row for each page. Without it, a file of several pages is an error.
    pages: bool = False
    #: A value that marks missing pixels in every file.
    nodata: float | None = None
    max_pixels: int = MAX_PIXELS
    workers: int | None = None
    #: As in ``read_frames``. It applies while only one clip is being read.
    progress: bool | None = False
    #: Where the rows of a long file wait until the file has proved whole.
    folder: str | None = None

    def rows(self, sources: Iterable[Any]) -> Generator[Row, None, None]:
        """Yield the rows in order. A failure is a row too, and the rest go on."""
        groups = _batches((source, self._weight(source)) for source in sources)
        first = list(islice(groups, 2))
        # The threads share a lone task, and otherwise take whole tasks each.
        workers, stop = count_workers(self.workers), threading.Event()
        outer, inner = (workers, 1) if len(first) > 1 else (1, workers)
        progress = self.progress if outer == 1 else False
        tasks = (_Task(self, g, inner, stop, progress) for g in chain(first, groups))
        with closing(map_ahead(_Task.run, tasks, outer, stop)) as done:
            yield from chain.from_iterable(done)

    def results(self, sources: Iterable[Any]) -> Iterator[Any]:
        """Yield each result in order, or raise the first error and name its file."""
        with closing(self.rows(sources)) as rows:
            for row in rows:
                if row.error is None:
                    yield row.result
                    continue
                error = _advised(row.error)
                is_nameless = is_path(row.source) and not str(error).startswith(
                    row.name
                )
                if is_nameless and isinstance(error, ValueError):
                    raise ValueError(f"{row.name}: {error}") from error
                raise error

    def _weight(self, source: Any) -> int:
        if self.clips:
            return _ENOUGH
        try:
            return os.path.getsize(source) if is_path(source) else _size(source)
        except OSError:
            return 0  # Reading it will say why.


def check_rgb(page: NDArray) -> None:
    """A file's alpha is already a mask, so a fourth channel holds measurements."""
    if (bands := page.shape[-1]) != 3:
        raise ValueError(
            f"it has {bands} bands, and a model takes grey or RGB. Save one or three "
            "of them as a picture."
        )


def explain(row: Row) -> str:
    """Say why a file's row has an error, without repeating the file's name."""
    if isinstance(row.error, MemoryError):
        return "there is not enough memory. Try fewer --workers."
    if isinstance(row.error, OSError) and row.error.strerror:
        return f"{row.error.strerror}."
    cause = str(_advised(row.error)).removeprefix(os.fsdecode(row.source))
    return "it" + cause if cause.startswith(" is ") else cause.removeprefix(": ")


class _Task:
    """A few sources, which one thread reads and describes."""

    def __init__(
        self,
        runner: Runner,
        sources: list[Any],
        workers: int,
        stop: threading.Event,
        progress: bool | None,
    ) -> None:
        self.runner, self.sources, self.workers = runner, sources, workers
        self.stop, self.progress = stop, progress
        self.options: dict[str, Any] = {
            "channels": runner.channel_axis is not None,
            "nodata": runner.nodata,
            "max_pixels": runner.max_pixels,
        }
        # By each source's place: how many pages it gave, and why it gave no more.
        self.counts: Counter[int] = Counter()
        self.errors: dict[int, Exception] = {}

    def run(self) -> Iterator[Row]:
        """Do all the work now, and return its rows to be fetched later."""
        if self.runner.clips:
            return iter([self._clip(source) for source in self.sources])
        spool = SpooledTemporaryFile(_ENOUGH * 4, dir=self.runner.folder)  # noqa: SIM115
        last: list[Any] = []
        for batch in _batches((page, _size(page)) for page in self._pages()):
            pickle.dump(last, spool, pickle.HIGHEST_PROTOCOL)
            # An image with too little left unmasked is an error only when it is alone.
            has_mask = any(hasattr(image, "mask") for image in batch)
            last = []
            for some in [[image] for image in batch] if has_mask else [batch]:
                last += together_or_singly(self._describe, some, _REFUSALS)
        pickle.dump(None, spool)
        return self._replay(spool, last)

    def _replay(self, spool: Any, last: list[Any]) -> Iterator[Row]:
        """The last batch, which is usually the only one, has stayed in memory."""
        with spool:
            spool.seek(0)
            earlier = chain.from_iterable(iter(lambda: pickle.load(spool), None))
            outcomes = chain(earlier, last)
            for place, source in enumerate(self.sources):
                count = self.counts[place]
                for page, outcome in enumerate(islice(outcomes, count), 1):
                    if place not in self.errors:  # A part must not pass for the whole.
                        yield Row(source, page if count > 1 else 0, *outcome)
                if place in self.errors:
                    yield Row(source, error=self.errors[place])

    def _pages(self) -> Iterator[Any]:
        for place, source in enumerate(self.sources):
            try:
                for page in self._read(source) if is_path(source) else [source]:
                    self.counts[place] += 1
                    yield page
            except _REFUSALS as error:
                self.errors[place] = error

    def _read(self, path: Any) -> Iterator[NDArray]:
        pages: Iterable[NDArray]
        if self.runner.clips:
            pages = read_frames(
                path, progress=self.progress, workers=self.workers, **self.options
            )
        elif self.runner.pages:
            pages = read_pages(path, **self.options)
        else:
            pages = [read_image(path, **self.options)]
        axis = self.runner.channel_axis
        for page in pages:
            if self.stop.is_set():  # An error or Ctrl-C ends a long file early.
                raise CancelledError
            if self.runner.only_rgb:
                check_rgb(page)
            yield page if axis in (None, -1) else np.moveaxis(page, -1, axis or 0)

    def _describe(self, images: list[Any]) -> list[tuple[Any, Exception | None]]:
        """Give each image's result. Only a lone image gets an error instead."""
        function = self.runner.function
        try:
            if len(images) == 1 and self.runner.takes_one:
                return [(function(images[0], workers=self.workers), None)]
            return [(x, None) for x in function(images, workers=self.workers)]
        except _REFUSALS as error:
            if len(images) > 1:
                raise
            return [(None, error)]

    def _clip(self, source: Any) -> Row:
        clip, start, is_claimed = source, [], True
        try:
            if is_path(source):
                suffix = suffix_of(os.fsdecode(source))
                is_claimed = suffix in CLIP_SUFFIXES
                frames = self._read(source)
                start = list(islice(frames, 2))
                if len(start) == 1 and suffix in IMAGE_SUFFIXES:
                    raise NotAPictureError("it is a still picture, not a clip.")
                clip = chain(start, frames)
            return Row(source, result=self.runner.function(clip, workers=self.workers))
        except _REFUSALS as error:
            if isinstance(error, ValueError) and not (start or is_claimed):
                return Row(source, error=NotAPictureError(str(error)))
            return Row(source, error=error)


def _size(image: Any) -> int:
    """The number of values, found without converting or computing anything."""
    return math.prod(getattr(image, "shape", ()))


def _advised(error: Any) -> Exception:
    """Add advice on NaN that also works from the command."""
    if not isinstance(error, PixelError) or isinstance(error, IntegerTooLarge):
        return error
    return ValueError(
        "it holds NaN or infinity. Leave those pixels out with --nodata nan, or in "
        "Python pass numpy.ma.masked_invalid of the array."
    )


def _batches(sized: Iterable[tuple[Item, int]]) -> Iterator[list[Item]]:
    """Group (item, size) pairs in order, so that small ones share a call's cost."""
    batch, total = [], 0
    for item, size in sized:
        batch.append(item)
        total += size
        if total >= _ENOUGH or len(batch) == _MOST_IN_A_BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
