# Samples measured from a pixel, in float64, so that flat ground gives exactly zero.


cdef inline void put(double* row, Py_ssize_t x, double difference, bint adds) noexcept nogil:
    row[x] = row[x] + fabs(difference) if adds else fabs(difference)


cdef void pixel_distances(
    const double* pixels, const double* centre, bint adds, double_out row, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        put(row, x, pixels[x] - centre[x], adds)


cdef void_apart bilinear_distances(
    const Run* run, const Cell* cell, const double* centre, Py_ssize_t gap, bint adds,
    double_out row, double_out twin_row,
) noexcept nogil:
    """The sums of narrow.pxi. The twin's row starts ``gap`` early."""
    cdef const double* near = tap_row(run, cell, 0)
    cdef const double* beside = tap_row(run, cell, 1)
    cdef const double* below = tap_row(run, cell, 2)
    cdef const double* far = tap_row(run, cell, 3)
    cdef double w0 = cell.weights[1], w1 = cell.weights[3], w2 = cell.weights[2] + w1
    cdef double shared, own, mirrored
    cdef Py_ssize_t x
    for x in range(-((gap + 7) // 8 * 8), run.n):
        shared = w0 * (beside[x] - near[x]) + w1 * (far[x] - below[x])
        own = (near[x] - centre[x]) + (w2 * (below[x] - near[x]) + shared)
        mirrored = (beside[x] - centre[x + gap]) + (w2 * (far[x] - beside[x]) - shared)
        put(row, x, own, adds)
        put(twin_row, x, mirrored, adds)


cdef void trilinear_distances(
    const Run* run, const Cell* cell, const double* centre, bint adds, double_out row
) noexcept nogil:
    cdef const double* pixels[8]
    cdef double w[8]
    cdef double v[8]
    cdef Py_ssize_t x, k
    for k in range(8):
        pixels[k], w[k] = tap_row(run, cell, k), cell.weights[k]
    for x in range(run.n):
        for k in range(8):
            v[k] = pixels[k][x] - centre[x]
        put(row, x, blend(Trilinear(0), &w[0], &v[0], 0), adds)


cdef int next_distances(
    const Run* run, const Code* code, int turn, int end, bint adds, const double** rows
) noexcept nogil:
    """Find |sample - reference| for up to GROUP bits from ``order[turn]`` on; count them.

    Each gets a row or, given ``adds``, they are added to the first two rows of work.
    """
    cdef const Comparison* c
    cdef const double* centre
    cdef double* row
    cdef double* twin_row
    cdef int k = 0, count = min(end - turn, <int>GROUP), behind
    while k < count:
        c = code.comparisons + code.order[turn + k]
        centre = tap_row(run, c.reference, 0)
        rows[k] = row = spare_row(run, WORK if adds else WORK + k)
        if c.sample.size == 1:
            pixel_distances(tap_row(run, c.sample, 0), centre, adds, row, run.n)
        elif c.sample.size == 8:
            trilinear_distances(run, c.sample, centre, adds, row)
        elif k + 1 < count and c.mirror == code.comparisons + code.order[turn + k + 1]:
            behind = c.sample.gap < 0
            c = c.mirror if behind else c
            twin_row = row + run.scratch.stride + (c.sample.gap if adds else 0)
            bilinear_distances(run, c.sample, centre, c.sample.gap, adds, row, twin_row)
            rows[k + behind], rows[k + 1 - behind] = row, twin_row - c.sample.gap
            k += 1
        else:
            bilinear_distances(run, c.sample, centre, 0, adds, row, spare_row(run, DISCARDED))
        k += 1
    for k in range(count, GROUP):
        rows[k] = spare_row(run, ZEROS)
    return count


cdef struct Taps:
    const double* near
    const double* beside
    const double* below
    const double* far
    double w1, w2, w3


cdef inline Taps taps_of(const Run* run, const Cell* cell) noexcept nogil:
    return Taps(
        tap_row(run, cell, 0), tap_row(run, cell, 1), tap_row(run, cell, 2),
        tap_row(run, cell, 3), cell.weights[1], cell.weights[2], cell.weights[3],
    )


cdef inline double rise(Taps taps, Py_ssize_t x, double base) noexcept nogil:
    cdef double near = taps.near[x]
    return (near - base + taps.w3 * (taps.far[x] - near)) + (
        taps.w1 * (taps.beside[x] - near) + taps.w2 * (taps.below[x] - near)
    )


cdef void add_moments(
    Taps first, Taps second, const double* base, double_out total, double_out squares,
    Py_ssize_t n,
) noexcept nogil:
    cdef double a, b
    cdef Py_ssize_t x
    if first.w1 == 0 and second.w1 == 0:
        for x in range(n):
            a, b = first.near[x] - base[x], second.near[x] - base[x]
            total[x], squares[x] = total[x] + (a + b), squares[x] + (a * a + b * b)
    else:
        for x in range(n):
            a, b = rise(first, x, base[x]), rise(second, x, base[x])
            total[x], squares[x] = total[x] + (a + b), squares[x] + (a * a + b * b)


cdef const double* variances(const Run* run, const Code* code) noexcept nogil:
    """Measuring from a pixel of the ring makes flat ground 0."""
    cdef const double* base = tap_row(run, code.comparisons.sample, 0)
    cdef double* squares = spare_row(run, WORK)
    cdef double* total = spare_row(run, WORK + 1)
    cdef Taps second
    cdef double mean, share = 1.0 / code.bits
    cdef Py_ssize_t x
    cdef int k, half = (code.bits + 1) // 2
    memset(total, 0, run.n * sizeof(double))
    memset(squares, 0, run.n * sizeof(double))
    # Two at a time, and opposite ones, so that both or neither lie on pixels.
    for k in range(half):
        second = Taps(base, base, base, base, 0, 0, 0)
        if k + half < code.bits:
            second = taps_of(run, code.comparisons[k + half].sample)
        add_moments(
            taps_of(run, code.comparisons[k].sample), second, base, total, squares, run.n
        )
    for x in range(run.n):
        mean = total[x] * share
        mean = squares[x] * share - mean * mean
        # Squares that overflow leave NaN.
        squares[x] = max(mean, 0.0) if mean == mean else INFINITY
    return squares
