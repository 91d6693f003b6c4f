# Look again at the bits that rounding leaves in doubt.

cdef enum:
    # Doubts are sparse or come in patches, so they are sought a block at a time.
    DOUBT_BLOCK = 128
    # Up to this many pixels of a block, it is not worth seeking flat ground.
    FEW_DOUBTS = 8


cdef void uneven_pass(
    shape _, const Run* run, const Cell* cell, Py_ssize_t start, double_out uneven,
    Py_ssize_t n,
) noexcept nogil:
    cdef const double* pixels[8]
    cdef double total
    cdef Py_ssize_t x, k, size = 4 if shape is Bilinear else 8
    for k in range(size):
        pixels[k] = tap_row(run, cell, k) + start
    for x in range(n):
        total = uneven[x]
        for k in range(1, size):
            total += fabs(pixels[k][x] - pixels[0][x])
        uneven[x] = total


cdef inline void mark_uneven(
    const Run* run, const Cell* cell, Py_ssize_t start, double* uneven, Py_ssize_t n
) noexcept nogil:
    """Add something to ``uneven`` wherever the cell's pixels differ."""
    if cell.size == 8:
        uneven_pass(Trilinear(0), run, cell, start, uneven, n)
    elif cell.size == 4:
        uneven_pass(Bilinear(0), run, cell, start, uneven, n)


cdef inline uint32_t any_of(const uint32_t* doubts, Py_ssize_t n) noexcept nogil:
    cdef uint32_t found = 0
    cdef Py_ssize_t x
    for x in range(n):
        found |= doubts[x]
    return found


cdef void excuse_flat_cells(
    const Run* run, const Code* code, int first, Py_ssize_t start, uint32_out doubts,
    Py_ssize_t n,
) noexcept nogil:
    """A close call among flat cells is a tie, and its bit is set already."""
    cdef double* uneven = spare_row(run, WORK)
    cdef const Comparison* c
    cdef uint32_t bits, pending = any_of(doubts, n)
    cdef Py_ssize_t x
    cdef int k, other
    for k in range(min(code.bits - first, <int>LONG_WORD)):
        c, bits = code.comparisons + first + k, <uint32_t>1 << k
        if not pending & bits or run.tile.size > c.ties_up_to:
            continue
        memset(uneven, 0, n * sizeof(double))
        if code.kind == MEAN:
            # Every bit depends on every cell.
            bits, pending = pending, 0
            for other in range(code.bits):
                mark_uneven(run, code.comparisons[other].sample, start, uneven, n)
        else:
            mark_uneven(run, c.sample, start, uneven, n)
            mark_uneven(run, c.reference, start, uneven, n)
        for x in range(n):
            doubts[x] &= ~(bits if <float>uneven[x] == 0 else 0)


cdef bint holds(
    const Tile* tile, const Comparison* c, Py_ssize_t x, bint of_magnitude, double level
) noexcept nogil:
    """Decide one bit: whether `c` holds or, of a magnitude, its size reaches the level."""
    if of_magnitude:
        return fabs(estimate(tile, c, x).excess) >= level
    return settle(tile, c, x) if tile.is_integer else holds_for_floats(tile, c, x)


cdef inline int32_t count_doubts(const uint32_t* doubts, Py_ssize_t n) noexcept nogil:
    cdef int32_t count = 0
    cdef Py_ssize_t x
    for x in range(n):
        count += doubts[x] != 0
    return count


cdef int look_one_by_one(
    const Run* run, const Code* code, int first, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Take back the doubtful bits that are not true, and count the looks."""
    cdef uint32_t doubts, bit
    cdef Py_ssize_t x
    cdef int looks = 0
    cdef bint of_magnitude = code.kind == MAGNITUDE
    cdef double level = run.levels[1] if of_magnitude else 0
    cdef const Comparison* c
    for x in range(start, stop):
        doubts = run.scratch.doubtful_bits[x]
        while doubts:
            bit = doubts & -doubts
            doubts, looks = doubts ^ bit, looks + 1
            c = code.comparisons + first + place_of(bit)
            if not holds(run.tile, c, run.start + x, of_magnitude, level):
                run.scratch.codes[x] ^= bit
    return looks


cdef void resolve_doubts(const Run* run, const Code* code, int first) noexcept nogil:
    """Settle the doubts about bits ``first`` and on."""
    cdef uint32_t* doubts = run.scratch.doubtful_bits
    cdef Py_ssize_t start = 0, n
    cdef int32_t count
    while start < run.n:
        n = min(run.n - start, <Py_ssize_t>DOUBT_BLOCK)
        count = count_doubts(doubts + start, n)
        if count > FEW_DOUBTS:
            excuse_flat_cells(run, code, first, start, doubts + start, n)
            count = count_doubts(doubts + start, n)
        if count:
            look_one_by_one(run, code, first, start, start + n)
        start += n
