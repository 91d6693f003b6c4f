"""Send what a user passes to the readers of files, to Dask or to the engine."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

import numpy as np

from ._dask.detection import holds_lazy, is_lazy
from ._engine import inputs
from ._engine.histograms import Histograms
from ._engine.inputs import is_path
from ._engine.labels import Labels
from ._engine.layout import lay_out
from ._engine.lists import MIXED_SHAPES, describe_list, naming
from ._engine.maps import Maps
from ._engine.operator import Operator
from ._engine.results import Result, any_counted
from ._engine.streams import Stream, check_frame

Job = Histograms | Labels | Maps


def run(
    job: Job,
    image: Any,
    mask: Any,
    regions: Any,
    channel_axis: int | None,
    workers: int | None,
) -> Any:
    """Do a job on an array, a file, frames, or a list of those."""
    if isinstance(regions, list | tuple) and _is_list(regions, job.operator, None):
        raise TypeError(
            "regions must be one array. Label images with regions of their own give "
            "different numbers of rows, so pass each in a call of its own."
        )
    if _stands_for_list(image, job.operator):
        image = list(image)
    lazy = holds_lazy(image, mask, regions)
    regions = _as_overlay(regions, "regions")
    result = _run(job, image, mask, regions, channel_axis, workers, lazy)
    if not lazy or result.counted is None:
        return result.checked()
    from ._dask.graphs import checked

    if isinstance(result.values, list):
        *others, last = result.values
        return [*others, checked(Result(last, result.counted))]
    return checked(result)


def open_stream(
    job: Histograms,
    video: Any,
    mask: Any,
    regions: Any,
    channel_axis: int | None,
    workers: int | None,
) -> Stream:
    if hasattr(video, "shape") and (len(video.shape) != 3 + (channel_axis is not None)):
        raise ValueError(
            f"One video is needed, (T, H, W) or with channel_axis, not {video.shape}. "
            "For colour, pass lbpbook.io.to_grey(video)."
        )
    if channel_axis is not None and hasattr(video, "shape"):
        video, channel_axis = np.moveaxis(video, channel_axis, -1), -1
    frames = _frames(
        (_computed(f) for f in _opened(video, channel_axis, workers)), channel_axis
    )
    overlays = in_memory(mask, "mask"), in_memory(regions, "regions")
    return Stream(job, frames, *overlays, workers)


def in_memory(overlay: Any, name: str) -> Any:
    """A mask or label image as a NumPy array."""
    return _as_overlay(_computed(overlay), name)


def _run(
    job: Job,
    image: Any,
    mask: Any,
    regions: Any,
    axis: int | None,
    workers: int | None,
    lazy: bool,
) -> Result:
    operator = job.operator
    if operator.ndim == 2 and is_path(image):
        pages = _pages(image, axis, operator.channels > 0)
        image = [*islice(pages, 2)]
        if len(image) > 1 and _can_batch(job, mask, lazy):
            return _run_batches(job, chain(image, pages), mask, regions, axis, workers)
        image = [*image, *pages] if len(image) > 1 else image[0]
    if _is_list(image, operator, axis):
        return _run_list(job, image, mask, regions, axis, workers, lazy)
    if operator.ndim == 3 and _is_frames(image):
        if isinstance(job, Histograms) and not (lazy or operator.needs_levels):
            return open_stream(job, image, mask, regions, axis, workers).describe()
        image = _collected(_frames(_opened(image, axis, workers), axis), axis)
    pixels = _as_array(image, "image" if operator.ndim == 2 else "video")
    mask = _as_overlay(mask, "mask")
    layout = job.checked(lay_out(operator, pixels, mask, regions, axis, lazy=lazy))
    if not lazy:
        return job.run(layout, workers)
    from ._dask import histograms, labels, maps

    if isinstance(job, Histograms):
        return histograms.describe(job, layout, workers)
    if isinstance(job, Labels):
        return labels.label(job, layout, workers)
    return maps.map_windows(job, layout, workers)


def _run_list(
    job: Job,
    images: Any,
    mask: Any,
    regions: Any,
    axis: int | None,
    workers: int | None,
    lazy: bool,
) -> Result:
    masks = _mask_for_each(mask, len(images), job.operator)
    if isinstance(job, Histograms) and not lazy:
        if {*map(type, images)} == {np.ndarray}:
            return describe_list(job, images, masks, regions, axis, workers)
        if all(map(is_path, images)) and _can_batch(job, mask, lazy):
            return _run_batches(job, images, masks[0], regions, axis, workers)
    counted = []

    def each() -> Iterator[Any]:
        for place, (image, own) in enumerate(zip(images, masks, strict=True)):
            with naming(place):
                result = _run(job, image, own, regions, axis, workers, lazy)
            counted.append(result.counted)
            yield result.values

    values = _stack_if_alike(each(), len(images))
    if isinstance(job, Histograms) and isinstance(values, list):
        raise ValueError(MIXED_SHAPES)
    return Result(values, any_counted(counted))


def _can_batch(job: Job, mask: Any, lazy: bool) -> bool:
    """Whether any pictures can share a call, and give results far smaller than they."""
    is_light = isinstance(job, Histograms) and job.operator.ndim == 2
    return is_light and not (lazy or _is_one_each(mask, job.operator))


def _run_batches(
    job: Job,
    sources: Iterable[Any],
    mask: Any,
    regions: Any,
    axis: int | None,
    workers: int | None,
) -> Result:
    """Describe files or pages on several threads, holding only a few at a time."""
    from ._rows import Runner

    counted, entries = [], list[list[Any]]()

    def describe(images: Any, workers: int) -> Any:
        result = _run(job, images, mask, regions, axis, workers, False)
        counted.append(result.counted)
        return result.values

    runner = Runner(
        describe,
        takes_one=True,
        channel_axis=-1 if axis is None and job.operator.channels else axis,
        pages=True,
        workers=workers,
    )
    with closing(runner.rows(sources)) as rows:
        for row in rows:
            if row.page <= 1:
                entries.append([])
            if row.error:
                with naming(len(entries) - 1):
                    raise row.error
            entries[-1].append(row.result)
    values = [pages[0] if len(pages) == 1 else _stacked(pages) for pages in entries]
    return Result(_stacked(values), any_counted(counted))


def _stacked(histograms: list[Any]) -> Any:
    if len({each.shape for each in histograms}) > 1:
        raise ValueError(MIXED_SHAPES)
    return np.array(histograms)


def _stack_if_alike(arrays: Iterator[Any], count: int) -> Any:
    """One array if all have one shape, and otherwise a list."""
    first = next(arrays)
    # Maps are large, so each is moved into the stack as it comes.
    out, kept = (
        np.empty((count, *first.shape) if _is_plain(first) else 0, first.dtype),
        [],
    )
    for place, array in enumerate(chain([first], arrays)):
        if _is_plain(array) and array.shape == out.shape[1:]:
            out[place] = array
            array = out[place]
        kept.append(array)
    # Compare shapes as text, because Dask's unknown size is NaN and NaN != NaN.
    if len({str(np.shape(array)) for array in kept}) > 1:
        return kept
    if is_lazy(first):
        from ._dask.arrays import stack

        return stack(kept)
    return out if all(map(_is_plain, kept)) else np.ma.stack(kept)


def _is_plain(array: Any) -> bool:
    return type(array) is np.ndarray


def _stands_for_list(image: Any, operator: Operator) -> bool:
    """Whether this is a list in all but type, as ``Path.glob`` or a column of paths."""
    if getattr(getattr(image, "dtype", None), "kind", "") in ("O", "U"):
        return image.ndim == 1
    return operator.ndim == 2 and isinstance(image, Iterator)


def _is_list(image: Any, operator: Operator, axis: int | None) -> bool:
    """Whether this lists images or clips, and is not one written as nested lists."""
    if not isinstance(image, list | tuple):
        return False
    if not image:
        if operator.ndim == 3:
            return False
        raise ValueError("image is an empty list; pass at least one image.")
    if is_path(image[0]) or (operator.ndim == 3 and isinstance(image[0], Iterator)):
        return True
    shape = inputs.first_shape(image)
    if len(shape) != operator.ndim + 1:
        return len(shape) > operator.ndim
    # One axis too many is that of the list, unless it is that of colours.
    if operator.ndim == 3:
        return axis is None and shape[-1] not in (3, 4)
    has_colours = (
        axis is not None or operator.channels or inputs.looks_like_colour(shape)
    )
    return not (has_colours and isinstance(image[0], list | tuple))


def _is_frames(video: Any) -> bool:
    """Whether this is read a frame at a time: a file, an iterable or a stored array."""
    if hasattr(video, "shape") and (len(video.shape) != 3 or is_lazy(video)):
        return False
    return is_path(video) or (
        isinstance(video, Iterable) and not isinstance(video, np.ndarray)
    )


def _as_array(value: Any, name: str) -> Any:
    if not holds_lazy(value):
        return inputs.as_maskable(value, name)
    from ._dask.arrays import as_lazy

    return as_lazy(value, name)


def _as_overlay(value: Any, name: str) -> Any:
    if value is None:
        return None
    if holds_lazy(value):
        return _as_array(value, name)
    return inputs.as_mask(value) if name == "mask" else inputs.as_regions(value)


def _is_one_each(mask: Any, operator: Operator) -> bool:
    if isinstance(mask, list | tuple) and any(each is None for each in mask):
        return True
    return mask is not None and len(inputs.first_shape(mask)) > operator.ndim


def _mask_for_each(mask: Any, count: int, operator: Operator) -> list[Any]:
    if not _is_one_each(mask, operator):
        return [_as_overlay(mask, "mask")] * count
    if len(mask) != count:
        raise ValueError(f"mask has {len(mask)} entries for {count} images.")
    masks = []
    for place, own in enumerate(mask):
        with naming(place):
            masks.append(_as_overlay(own, "mask"))
    return masks


def _computed(value: Any) -> Any:
    return _as_array(value, "video").compute() if holds_lazy(value) else value


def _pages(path: Any, axis: int | None, in_colour: bool) -> Iterator[Any]:
    from .io import read_pages

    pages = read_pages(os.fsdecode(path), channels=in_colour or axis is not None)
    return pages if axis is None else (np.moveaxis(page, -1, axis) for page in pages)


def _opened(video: Any, axis: int | None, workers: int | None) -> Iterable[Any]:
    if not is_path(video):
        return video
    from .io import read_frames

    frames = read_frames(os.fsdecode(video), channels=axis is not None, workers=workers)
    if axis is None:
        return frames
    return (np.moveaxis(frame, -1, _frame_axis(axis)) for frame in frames)


def _frame_axis(axis: int) -> int:
    if axis not in (1, 2, 3, -1, -2, -3):
        raise ValueError(
            f"channel_axis={axis!r} must be an axis of the frames, such as -1, when a "
            "video is read frame by frame."
        )
    return axis - 1 if axis > 0 else axis


def _frames(frames: Iterable[Any], axis: int | None) -> Iterator[Any]:
    """Each frame as ``(H, W)`` grey or, given an axis of channels, ``(C, H, W)``."""
    for number, given in enumerate(frames):
        frame = _as_array(given, f"Frame {number} of video")
        if axis is not None and frame.ndim == 3:
            yield np.moveaxis(frame, _frame_axis(axis), 0)
        elif axis is None and frame.ndim == 2:
            yield frame
        elif axis is None and frame.ndim == 3 and frame.shape[-1] in (3, 4):
            from .io import to_grey

            yield to_grey(frame)
        else:
            raise ValueError(
                f"Frame {number} of video has shape {frame.shape}; a frame is (H, W), "
                "or (H, W, 3) for RGB, and has three axes with channel_axis."
            )


def _collected(frames: Iterator[Any], axis: int | None) -> Any:
    kept: list[Any] = []
    for number, frame in enumerate(frames):
        # A copy, because a camera may reuse its buffer.
        kept.append(frame.copy())
        check_frame(frame, number, kept[0])
    if not kept:
        raise ValueError("video has no frames.")
    video = _as_array(kept, "video")
    return video if axis is None else np.moveaxis(video, 1, axis)
