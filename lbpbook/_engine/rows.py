"""Sums with a row for each region, which boxes make apart and then add up."""

from math import prod
from typing import NamedTuple

import numpy as np

import lbpbook_ext

from .inputs import Array, union


class Rows(NamedTuple):
    """``values[item, row]`` for some items. Without regions there is one row."""

    items: slice
    #: The region of each row.
    numbers: Array | None
    values: Array


def merge(parts: list[Rows], numbers: Array | None = None) -> Rows:
    """Add up the rows of several boxes, with a row for each region in ascending order.

    ``numbers`` may list the regions, with more than the boxes hold.
    """
    first, count = parts[0], max(part.items.stop for part in parts)
    if numbers is None and first.numbers is not None:
        numbers = union([part.numbers for part in parts])
    shape = (count, 1 if numbers is None else len(numbers), *first.values.shape[2:])
    total = np.zeros(shape, first.values.dtype)
    for part in parts:
        if numbers is None or part.numbers is None:
            total[part.items] += part.values
        else:
            places = numbers.searchsorted(part.numbers)
            lbpbook_ext.regions.add_rows(
                _flat(total)[part.items], places, _flat(part.values)
            )
    return Rows(slice(0, count), numbers, total)


def _flat(values: Array) -> Array:
    return values.reshape(*values.shape[:2], prod(values.shape[2:]))
