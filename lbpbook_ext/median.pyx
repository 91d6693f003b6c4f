"""An exact square median filter whose speed does not depend on the image.

The image is cut into tiles. A fixed network of comparisons finds the medians of one
column of a tile, and each comparison is made for all the tile's columns at once.
"""

from libc.stdint cimport (
    int8_t,
    int16_t,
    int32_t,
    int64_t,
    uint8_t,
    uint16_t,
    uint32_t,
    uint64_t,
    uintptr_t,
)
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from functools import lru_cache

import numpy as np

from lbpbook_ext._median_network import MAX_SIZE, UNUSED, median_network

cdef extern from *:
    """
    typedef char *__restrict lbp_slot;
    """
    ctypedef char *Slot "lbp_slot"

ctypedef long double longdouble

ctypedef fused Pixel:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    float
    double
    longdouble

cdef enum:
    CACHE_LINE = 64

# The slots that a step may do without.
cdef enum:
    THIRD = 1
    LOW = 2
    HIGH = 4
    OTHER = 8

TILE_ROWS = 32

cdef struct Tile:
    # A network whose slots are given as byte offsets into `memory`.
    char *memory
    const int *steps
    const int *medians
    Py_ssize_t step_count, size, rows, pitch


def median_filter(const Pixel[:, :, :] images, int size, Pixel[:, :, :] out):
    """Write the median of every ``size`` x ``size`` window that fits in an image.

    Parameters
    ----------
    images : buffer, shape (n, height, width)
        Integers of 8 to 64 bits, float, double or long double; aligned and in native
        byte order, with contiguous rows. A window that holds NaN gives one of its
        values.
    size : int
        Odd, from 1 to ``MAX_SIZE``.
    out : buffer, shape (n, height - size + 1, width - size + 1)
        Of the same type, with contiguous rows, and apart from `images`. Heights that
        are multiples of ``TILE_ROWS`` waste no work.
    """
    if not 1 <= size <= MAX_SIZE or size % 2 == 0:
        raise ValueError(f"size must be odd and from 1 to {MAX_SIZE}, not {size}.")
    if (
        out.shape[0] != images.shape[0]
        or out.shape[1] != images.shape[1] - size + 1
        or out.shape[2] != images.shape[2] - size + 1
    ):
        raise ValueError("out must be size - 1 rows and columns smaller than images.")
    if out.shape[0] == 0 or out.shape[1] == 0 or out.shape[2] == 0:
        return
    if (images.shape[2] > 1 and images.strides[2] != sizeof(Pixel)) or (
        out.shape[2] > 1 and out.strides[2] != sizeof(Pixel)
    ):
        raise ValueError("The rows of images and out must be contiguous.")

    cdef Tile tile
    cdef const int[:, ::1] steps
    cdef const int[::1] medians
    tile.size = size
    tile.rows = 1
    while tile.rows < min(out.shape[1], TILE_ROWS):
        tile.rows *= 2
    steps, medians, tile.pitch, length = lay_out(size, tile.rows, sizeof(Pixel))
    tile.steps, tile.step_count, tile.medians = &steps[0, 0], len(steps), &medians[0]

    cdef char *memory = <char *>calloc(length + CACHE_LINE, 1)
    if memory == NULL:
        raise MemoryError
    tile.memory = memory + (CACHE_LINE - <uintptr_t>memory % CACHE_LINE)
    with nogil:
        filter_tiles(&tile, images, out)
    free(memory)


cdef inline size_t tile_columns(size_t itemsize) noexcept nogil:
    """Enough to hide the cost of looking up a comparison, and to be vectorised."""
    return min(<size_t>128, max(<size_t>32, 256 // itemsize))


@lru_cache(maxsize=32)
def lay_out(size, rows, itemsize):
    """Place a network's slots in memory: rows of pixels first, then the others."""
    network = median_network(size, rows)
    width = tile_columns(itemsize) * itemsize
    # A pixel's slot is its row, read from that pixel's column on.
    pitch = width + ((size - 1) * itemsize // CACHE_LINE + 1) * CACHE_LINE
    row, column = np.divmod(np.arange((rows + size - 1) * size), size)
    rest = (rows + size - 1) * pitch
    length = rest + (network.slots - len(row)) * width
    offsets = np.concatenate(
        [row * pitch + column * itemsize, np.arange(rest, length, width), [UNUSED]]
    ).astype(np.intc)
    return offsets[network.steps], offsets[network.medians], pitch, length


cdef void filter_tiles(
    const Tile *tile, const Pixel[:, :, :] images, Pixel[:, :, :] out
) noexcept nogil:
    cdef Py_ssize_t image, top, left, y, rows, columns
    cdef Py_ssize_t lanes = tile_columns(sizeof(Pixel)), margin = tile.size - 1
    for image in range(out.shape[0]):
        top = 0
        while top < out.shape[1]:
            rows = min(tile.rows, out.shape[1] - top)
            left = 0
            while left < out.shape[2]:
                columns = min(lanes, out.shape[2] - left)
                for y in range(rows + margin):
                    memcpy(
                        tile.memory + y * tile.pitch,
                        &images[image, top + y, left],
                        (columns + margin) * sizeof(Pixel),
                    )
                run_network(<Pixel>0, tile.memory, tile.steps, tile.step_count)
                for y in range(rows):
                    memcpy(
                        &out[image, top + y, left],
                        tile.memory + tile.medians[y],
                        columns * sizeof(Pixel),
                    )
                left += lanes
            top += tile.rows


cdef void run_network(
    Pixel kind, char *memory, const int *step, Py_ssize_t count
) noexcept nogil:
    cdef char *a
    cdef char *b
    cdef char *c
    cdef char *low
    cdef char *high
    for _ in range(count):
        a, b, c = memory + step[0], memory + step[1], memory + step[2]
        low, high = memory + step[3], memory + step[4]
        if step[5] >= 0:
            compare(kind, a, b, c, low, high, memory + step[5], THIRD | LOW | HIGH | OTHER)
        elif step[2] >= 0 and step[4] >= 0:
            compare(kind, a, b, c, low, high, NULL, THIRD | LOW | HIGH)
        elif step[2] >= 0:
            compare(kind, a, b, c, low, NULL, NULL, THIRD | LOW)
        elif step[4] < 0:
            compare(kind, a, b, NULL, low, NULL, NULL, LOW)
        elif step[3] < 0:
            compare(kind, a, b, NULL, NULL, high, NULL, HIGH)
        else:
            compare(kind, a, b, NULL, low, high, NULL, LOW | HIGH)
        step += 6


cdef inline void compare(
    Pixel kind, Slot first, Slot second, Slot third, Slot low, Slot high, Slot other,
    int used,
) noexcept nogil:
    cdef size_t x
    cdef Pixel a, b, smaller, larger
    for x in range(tile_columns(sizeof(Pixel))):
        a, b = (<Pixel *>first)[x], (<Pixel *>second)[x]
        if used & THIRD:
            smaller, larger = a if a < b else b, a if a > b else b
            a, b = smaller if used & OTHER else larger, (<Pixel *>third)[x]
            if used & OTHER:
                (<Pixel *>other)[x] = larger
        if used & LOW:
            (<Pixel *>low)[x] = a if a < b else b
        if used & HIGH:
            (<Pixel *>high)[x] = a if a > b else b
