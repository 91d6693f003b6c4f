"""Describe a list of items of any sizes, with the small ones gathered into stacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from lbpbook_ext.errors import PixelError

from .boxes import LEAST_WORK, MOST_WORK
from .histograms import Histograms, describe_small, is_small
from .inputs import Array, check_dtype
from .layout import lay_out
from .results import Result, any_counted
from .threads import count_workers, run_tasks

# Items up to this many pixels are copied into stacks, which spares a call for each.
_SMALL = 2**16
_STACK = 2**19

MIXED_SHAPES = "The images of a list must agree in their leading axes and channels."


@contextmanager
def naming(place: int) -> Iterator[None]:
    """Say which entry of a list an error is about."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        kind = type(error) if isinstance(error, PixelError) else kind
        raise kind(f"At index {place} of the list: {error}") from None


def together_or_singly(
    work: Callable[[list[Any]], list[Any]],
    items: list[Any],
    refusals: tuple[type[Exception], ...],
) -> list[Any]:
    """Work on all the items or, if that is refused, on each, to find those at fault."""
    if len(items) > 1:
        with suppress(*refusals):
            return work(items)
    return [result for item in items for result in work([item])]


def describe_list(
    job: Histograms,
    images: list[Array],
    masks: list[Any],
    regions: Array | None,
    channel_axis: int | None,
    workers: int | None,
) -> Result:
    """``channel_axis`` counts in each image."""
    results: dict[int, Result] = {}
    is_whole = job.grid is regions is channel_axis is None

    def describe_stack(places: list[int], threads: int | None) -> list[Result]:
        image, mask = images[places[0]], masks[places[0]]
        with naming(places[0]):
            if len(places) > 1:
                stack = np.array([images[place] for place in places])
            elif is_whole and is_small(image, job.operator, mask):
                values, counted = describe_small(
                    image, job.operator, job.normalize, mask
                )
                return [Result(values[None], counted)]
            else:
                stack = image[None]
            check_dtype(stack.dtype, "image")
            layout = lay_out(job.operator, stack, mask, regions, channel_axis, 1)
            return [job.run(job.checked(layout), threads)]

    def describe(places: list[int], threads: int | None = 1) -> None:
        work = partial(describe_stack, threads=threads)
        results[places[0]] = together_or_singly(work, places, (PixelError,))[0]

    batches = _batches(images, masks)
    work = [len(batch) * images[batch[0]].size * job.operator.cost for batch in batches]
    if sum(work) <= 2 * LEAST_WORK:
        workers = 1
    # Threads share a large image, or one of a few; the rest are dealt out whole.
    limit = MOST_WORK if len(batches) >= 2 * count_workers(workers) else 0
    pairs = list(zip(batches, work, strict=True))
    run_tasks(describe, [batch for batch, size in pairs if size <= limit], workers)
    for batch, size in pairs:
        if size > limit:
            describe(batch, workers)

    if len(batches) == 1:
        return results[0]
    if len({values.shape[1:] for values, _ in results.values()}) > 1:
        raise ValueError(MIXED_SHAPES)
    counted = any_counted([each.counted for each in results.values()])
    out = np.empty((len(images), *results[0].values.shape[1:]), results[0].values.dtype)
    for batch in batches:
        out[batch] = results.pop(batch[0]).values
    return Result(out, counted)


def _batches(images: list[Array], masks: list[Any]) -> list[list[int]]:
    """The places of the images that can share a stack, in the order of their first."""
    kinds = defaultdict(list)
    for place, image in enumerate(images):
        alone = image.size > _SMALL
        kind = (image.shape, image.dtype.num, id(masks[place]))
        kinds[place if alone else kind].append(place)
    batches = []
    for alike in kinds.values():
        step = max(_STACK // max(images[alike[0]].size, 1), 1)
        batches += [alike[k : k + step] for k in range(0, len(alike), step)]
    return sorted(batches)
