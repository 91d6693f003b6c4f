# A first look at a wide tile in float32, which has twice the lanes of float64.
#
# A sum within its error of zero is in doubt. Doubts come alone, and get a second look
# one by one; or they cover flat ground, and that stretch is done again in float64. Where
# they cost more than float32 saves, the next runs go straight to float64.

cdef enum:
    # A block with more pixels in doubt than this is done again.
    LOOK_BLOCK = 64
    MOST_DOUBTS = 12
    # What a second look costs, and starting on a stretch, in samples done in float64.
    COST_OF_LOOK = 200
    COST_OF_STRETCH = 1500
    # After a first look that did not pay, this many runs get none.
    RUNS_OF_REST = 11


cdef int32_t round_row(
    const double* values, double middle, float_out singles, Py_ssize_t n
) noexcept nogil:
    """Return the bits of the largest size. They are in its order, with NaN on top."""
    cdef int32_t size, most = 0
    cdef Py_ssize_t x
    for x in range(n):
        singles[x] = <float>(values[x] - middle)
    for x in range(n):
        size = (<const int32_t*>singles)[x] & 0x7FFFFFFF
        most = max(most, size)
    return most


cdef void round_to_singles(Tile* tile) noexcept nogil:
    cdef Py_ssize_t row, start
    cdef int32_t fields = 0
    cdef float most
    for row in range(tile.shape.t * tile.shape.y):
        start = row_start(tile, row)
        if start >= 0:
            fields = max(
                fields,
                round_row(tile.values + start, tile.least, tile.singles + start, tile.shape.x),
            )
    memcpy(&most, &fields, 4)
    # Near the ends of its range, float32 errs by more.
    tile.single_size = most if 1e-25 < most < 1e35 else 0
    tile.singles_are_exact = tile.is_float32


cdef inline bint takes_first_look(const Run* run, const Code* code) noexcept nogil:
    cdef const Tile* tile = run.tile
    if run.scratch.resting:
        return False
    if code.first_look == ALWAYS:
        return tile.single_size > 0
    return code.first_look == ON_SINGLES and tile.is_integer and tile.singles_are_exact and (
        code.kind != MAGNITUDE or not run.level_step
    )


cdef Py_ssize_t do_again(
    const Run* run, const Code* code, int first, int end, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Return the cost."""
    cdef Scratch scratch = run.scratch[0]
    cdef Run stretch = Run(run.tile, &scratch, run.start + start, stop - start, run.levels, 0)
    scratch.codes += start
    scratch.doubtful_bits += start
    forget_rows(&scratch)
    long_word(<double>0, &stretch, code, first, end)
    forget_rows(&scratch)
    return COST_OF_STRETCH + (stop - start) * (end - first)


cdef void long_word_from_singles(
    const Run* run, const Code* code, int first, int end
) noexcept nogil:
    """As ``long_word``, for bilinear samples and without a threshold."""
    cdef Scratch* scratch = run.scratch
    cdef Py_ssize_t start = 0, stop, flat_from = 0, cost = 0
    cdef int32_t count
    cdef int last = end
    # Samples on pixels come last. Equal pixels are common, so they must be exact.
    while not run.tile.singles_are_exact and last > first and (
        code.comparisons[code.order[last - 1]].direct
    ):
        last -= 1
    memset(scratch.codes, 0, run.n * sizeof(uint32_t))
    sign_bits(<double>0, run, code, last, end)
    cdef uint32_t rounded = sign_bits(<float>0, run, code, first, last)
    if not rounded or not any_of(scratch.doubtful_bits, run.n):
        return

    # About what the first look has saved.
    cdef Py_ssize_t budget = run.n * count_ones(rounded)
    while start < run.n:
        stop = min(start + LOOK_BLOCK, run.n)
        count = count_doubts(scratch.doubtful_bits + start, stop - start)
        if count <= MOST_DOUBTS:
            if flat_from < start:
                cost += do_again(run, code, first, end, flat_from, start)
            if count:
                cost += COST_OF_LOOK * look_one_by_one(run, code, first, start, stop)
            flat_from = stop
        if cost > budget:
            break
        start = stop
    if flat_from < run.n:
        cost += do_again(run, code, first, end, flat_from, run.n)
    if cost > budget:
        scratch.resting = RUNS_OF_REST + 1
