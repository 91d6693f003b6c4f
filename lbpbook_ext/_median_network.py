"""Design the comparator networks that the median kernel runs.

A network finds the medians of ``rows`` windows that lie one below another. Each row
of a window is sorted once. Windows that overlap then share the merging of their common
rows, and values that can no longer be a median are dropped along the way.
"""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_SIZE = 63
UNUSED = -1
# Steps are reordered within stretches of this length. Longer ones need more slots.
_STRETCH = 256


class Network(NamedTuple):
    """Comparisons between numbered slots.

    The pixels come first, row by row: ``rows + size - 1`` rows of ``size``.
    """

    #: Rows of three slots to read and three to write, of which some may be UNUSED. A
    #: step never writes to a pixel's slot, or to one that it reads.
    #:
    #: - ``(a, b, -, min, max, -)`` compares two values, and may drop one result.
    #: - ``(a, b, c, min, max, other)`` compares the smaller of a and b with c.
    #: - ``(a, b, c, min, max, -)`` compares their larger with c, and may drop the max.
    steps: NDArray[np.intc]
    #: The slot in which each window's median ends up.
    medians: NDArray[np.intc]
    slots: int


@lru_cache(maxsize=32)
def median_network(size: int, rows: int) -> Network:
    """Design the network for an odd ``size``, and ``rows`` a power of two."""
    pixels = (rows + size - 1) * size
    # Values are numbered: the pixels, then the minimum and maximum of each comparison.
    comparisons: list[tuple[int, int]] = []

    def compare(first: int, second: int) -> list[int]:
        minimum = pixels + 2 * len(comparisons)
        comparisons.append((first, second))
        return [minimum, minimum + 1]

    def merge(a: list[int], b: list[int]) -> list[int]:
        """Batcher's odd-even merge of two sorted lists."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return compare(a[0], b[0])
        even, odd = merge(a[::2], b[::2]), merge(a[1::2], b[1::2])
        pairs = min(len(even) - 1, len(odd))
        merged = even[:1]
        for i in range(pairs):
            merged += compare(even[i + 1], odd[i])
        return merged + even[pairs + 1 :] + odd[pairs:]

    def sort(values: list[int]) -> list[int]:
        half = len(values) // 2
        return merge(sort(values[:half]), sort(values[half:])) if half else values

    @cache
    def sorted_rows(span: range) -> list[int]:
        if len(span) <= 1:
            return sort(list(range(span.start * size, span.stop * size)))
        half = 2 ** ((len(span) - 1).bit_length() - 1)
        return merge(sorted_rows(span[:half]), sorted_rows(span[half:]))

    def medians(windows: range, seen: range, kept: list[int], rank: int) -> list[int]:
        """Add to the rows ``seen``; ``rank`` counts from the least value ``kept``."""
        common = range(windows[-1], windows[0] + size)
        if not seen:
            kept = sorted_rows(common)
        elif common.start < seen.start:
            kept = merge(kept, sorted_rows(range(common.start, seen.start)))
        else:
            kept = merge(kept, sorted_rows(range(seen.stop, common.stop)))
        too_small = max(0, rank - (size - len(common)) * size)
        kept, rank = kept[too_small : rank + 1], rank - too_small
        half = len(windows) // 2
        if not half:
            return kept
        upper = medians(windows[:half], common, kept, rank)
        return upper + medians(windows[half:], common, kept, rank)

    results = medians(range(rows), range(0), [], size * size // 2)
    steps = _chain(_prune(comparisons, pixels, results))
    return _assign_slots(_schedule(steps), pixels, results)


class _Step(NamedTuple):
    read: tuple[int, int, int]
    made: tuple[int, int, int]


def _prune(
    comparisons: list[tuple[int, int]], pixels: int, results: list[int]
) -> list[_Step]:
    """Drop what no result needs."""
    needed, steps = set(results), []
    for index in reversed(range(len(comparisons))):
        first = pixels + 2 * index
        low, high = (v if v in needed else UNUSED for v in (first, first + 1))
        if low != UNUSED or high != UNUSED:
            needed.update(comparisons[index])
            steps.append(_Step((*comparisons[index], UNUSED), (low, high, UNUSED)))
    return steps[::-1]


def _chain(steps: list[_Step]) -> list[_Step]:
    """Join a step to the one reader of its result. Stores are most of the work."""
    readers: dict[int, list[int]] = defaultdict(list)
    for index, step in enumerate(steps):
        for value in step.read:
            readers[value].append(index)
    chained = dict(enumerate(steps))
    for index, step in enumerate(steps):
        low, high, _ = step.made
        passed, other = (high, UNUSED) if low == UNUSED else (low, high)
        if chained[index] != step or high == UNUSED or len(readers[passed]) != 1:
            continue
        (later,) = readers[passed]
        (first, second, third), (minimum, maximum, _) = chained[later]
        if third != UNUSED or minimum == UNUSED:
            continue
        # The step moves to its reader's place, so nothing may need it before then.
        if other == UNUSED or (
            maximum != UNUSED and later < min(readers[other] or [0])
        ):
            read = (*step.read[:2], second if first == passed else first)
            chained[later] = _Step(read, (minimum, maximum, other))
            del chained[index]
    return list(chained.values())


def _schedule(steps: list[_Step]) -> list[_Step]:
    """Part each step from those that it waits for."""
    ranks = {}
    for index, step in enumerate(steps):
        if index % _STRETCH == 0:
            depths: dict[int, int] = {}
        depth = 1 + max(depths.get(value, 0) for value in step.read)
        depths.update({value: depth for value in step.made if value != UNUSED})
        # Steps of one kind follow each other, which the processor predicts.
        kind = [value == UNUSED for value in step.read + step.made]
        ranks[step] = (index // _STRETCH, depth, kind)
    return sorted(steps, key=ranks.__getitem__)


def _assign_slots(schedule: list[_Step], pixels: int, results: list[int]) -> Network:
    """Reuse slots, so that they stay in the cache."""
    # Going backwards, a value takes a slot at its last use and frees it where made.
    slot_of = {pixel: pixel for pixel in range(pixels)}
    free: list[int] = []

    def claim(value: int) -> int:
        if value not in slot_of:
            slot_of[value] = free.pop() if free else len(slot_of)
        return slot_of[value]

    medians = [claim(value) for value in results]
    steps = []
    for step in reversed(schedule):
        read = [UNUSED if value == UNUSED else claim(value) for value in step.read]
        written = [slot_of.pop(value, UNUSED) for value in step.made]
        free += (slot for slot in written if slot != UNUSED)
        steps.append(read + written)
    return Network(
        np.array(steps[::-1], np.intc).reshape(-1, 6),
        np.array(medians, np.intc),
        len(slot_of) + len(free),
    )
