# Interpolate a cell along a run, into a row of samples.
#
# Floats give two rows, the upper and the lower end of what rounding leaves possible.
# Turning or flipping the image permutes the terms of a sum, but not its rounding.

ctypedef fused real:
    int32_t
    float
    double

cdef enum Side:
    UPPER, LOWER

cdef struct Bilinear:
    char unused

cdef struct Trilinear:
    char unused

ctypedef fused shape:
    Bilinear
    Trilinear

# Whether the pixels are taken as they are, or the allowance of float32 is added.
cdef struct Bare:
    char unused

cdef struct Allowed:
    const double* allowances
    double sign

ctypedef fused rounding:
    Bare
    Allowed


cdef inline double allowance(double least, double most, double threshold) noexcept nogil:
    """How far a mean of float32 values may be from what it ties with.

    That is one epsilon of the largest, unless such steps are all the signal there is.
    """
    cdef double size = max(most, -least), spread = most - least + threshold
    return min(size * (1.0 / (1 << 23)), spread * (1.0 / (1 << 12))) + size * 1e-13


cdef inline double cell_allowance(shape _, const double* v, double threshold) noexcept nogil:
    cdef double least = v[0], most = v[0]
    cdef int k
    for k in range(1, 4 if shape is Bilinear else 8):
        least, most = min(least, v[k]), max(most, v[k])
    return allowance(least, most, threshold)


cdef void allowance_pass(
    shape corners, const double** taps, double threshold, double_out row,
    Py_ssize_t first, Py_ssize_t end,
) noexcept nogil:
    cdef const double* pixels[8]
    cdef double v[8]
    cdef Py_ssize_t x, k, size = 4 if shape is Bilinear else 8
    for k in range(size):
        pixels[k] = taps[k]
    for x in range(first, end):
        for k in range(size):
            v[k] = pixels[k][x]
        row[x] = cell_allowance(corners, &v[0], threshold)


cdef void bracket(Tile* tile) noexcept nogil:
    """Find the ends of floats; for float32, the allowances of squares, the usual cells."""
    cdef const double* taps[4]
    cdef Py_ssize_t row, start, k, width = tile.shape.x
    tile.is_bracketed = True
    for row in range(0 if tile.is_integer else tile.shape.t * tile.shape.y):
        start = row_start(tile, row)
        if start >= 0 and not tile.is_float32:
            bracket_floats(
                tile.values + start, tile.tolerance, tile.upper + start, tile.lower + start,
                width,
            )
        elif start >= 0 and tile.allowances != NULL and (row + 1) % tile.shape.y:
            for k in range(4):
                taps[k] = tile.values + start + k % 2 + k // 2 * tile.pitch
            allowance_pass(Bilinear(0), &taps[0], 0, tile.allowances + start, 0, width)


cdef inline real sum_of_three(real a, real b, real c) noexcept nogil:
    """The largest is added last, so their order does not matter."""
    cdef real smaller = a if a < b else b, larger = a if a > b else b
    return (smaller + (larger if larger < c else c)) + (larger if larger > c else c)


cdef inline real blend(shape _, const real* w, const real* v, int flip) noexcept nogil:
    """The sample or, with ``flip``, its mirror image in the same cell."""
    cdef real near, far
    if real is float:
        # A first look need not round alike when turned, so the two share most of the work.
        near, far = w[0] * v[0] + w[1] * v[2], w[0] * v[1] + w[1] * v[3]
        return far - w[2] * (far - near) if flip else near + w[2] * (far - near)
    elif shape is Bilinear:
        return (w[0] * v[flip] + w[3] * v[3 ^ flip]) + (
            w[1] * v[1 ^ flip] + w[2] * v[2 ^ flip]
        )
    else:
        return (w[0] * v[flip] + w[7] * v[7 ^ flip]) + (
            sum_of_three(w[1] * v[1 ^ flip], w[2] * v[2 ^ flip], w[4] * v[4 ^ flip])
            + sum_of_three(w[6] * v[6 ^ flip], w[5] * v[5 ^ flip], w[3] * v[3 ^ flip])
        )


cdef void_apart blend_pass(
    shape corners, company twin, rounding rule, const real** taps, const real* weights,
    any_out row, any_out twin_row, Py_ssize_t first, Py_ssize_t end,
) noexcept nogil:
    cdef const real* pixels[8]
    cdef real w[8]
    cdef real v[8]
    cdef real own, mirrored, slack
    cdef Py_ssize_t x, k, size = 4 if shape is Bilinear else 8
    for k in range(size):
        pixels[k], w[k] = taps[k], weights[k]
    for x in range(first, end):
        for k in range(size):
            v[k] = pixels[k][x]
        own, mirrored = blend(corners, &w[0], &v[0], 0), blend(corners, &w[0], &v[0], 1)
        if rounding is Allowed and real is double:
            slack = rule.sign * rule.allowances[x]
            own, mirrored = own + slack, mirrored + slack
        (<real*>row)[x] = own
        if company is Mirrored:
            (<real*>twin_row)[x] = mirrored


cdef inline Py_ssize_t row_number(const Run* run, const Cell* cell, Side side) noexcept nogil:
    return cell.row + run.scratch.n_rows * (side == LOWER and not run.tile.is_integer)


cdef inline Py_ssize_t skew(const real* pixels) noexcept nogil:
    """How far into a cache line these start. Their row of samples does the same."""
    return <size_t>pixels % 64 // sizeof(real)


cdef const double* allowances_of(
    const Run* run, const Cell* cell, const double** taps, Py_ssize_t first, Py_ssize_t end
) noexcept nogil:
    cdef double* row = spare_row(run, ALLOWANCES) + skew(taps[0])
    cdef const Offset* near = &cell.taps[0]
    cdef const Offset* far = &cell.taps[3]
    if cell.size == 8:
        allowance_pass(Trilinear(0), taps, cell.threshold, row, first, end)
    elif near.y == far.y or near.x == far.x or cell.threshold > 0:
        allowance_pass(Bilinear(0), taps, cell.threshold, row, first, end)
    else:
        return run.tile.allowances + run.start + at(
            run.tile, Offset(near.t, min(near.y, far.y), min(near.x, far.x))
        )
    return row


cdef void interpolate(
    rounding rule, const Run* run, const real* plane, const Cell* cell, Side side
) noexcept nogil:
    """Fill the row of a cell, and that of its twin on the left, in whole cache lines."""
    cdef const real* taps[8]
    cdef const real* weights
    cdef Py_ssize_t k, line = 64 // sizeof(real)
    if real is double:
        weights = &cell.weights[0]
    elif real is float:
        weights = &cell.singles[0]
    else:
        weights = &cell.fixed[0]
    for k in range(max(cell.size, 4)):
        taps[k] = plane + at(run.tile, cell.taps[k])
    cdef Py_ssize_t lead = skew(taps[0])
    cdef Py_ssize_t first = -lead - (max(cell.gap - lead, 0) + line - 1) // line * line
    cdef Py_ssize_t end = run.n + (line - lead) % line
    if rounding is Allowed and real is double:
        rule.allowances = allowances_of(run, cell, &taps[0], first, end)

    k = row_number(run, cell, side)
    cdef real* row = <real*>spare_row(run, N_SPARE + k) + lead
    run.scratch.held[k] = cell
    if cell.twin == NULL and cell.size == 8:
        blend_pass(Trilinear(0), Alone(0), rule, &taps[0], weights, row, NULL, first, end)
        return
    if cell.twin == NULL:
        blend_pass(Bilinear(0), Alone(0), rule, &taps[0], weights, row, NULL, first, end)
        return
    k = row_number(run, cell.twin, side)
    cdef real* other = <real*>spare_row(run, N_SPARE + k) + lead
    cdef Mirrored twin = Mirrored(cell.gap, 0)
    run.scratch.held[k] = cell.twin
    if cell.size == 8:
        blend_pass(Trilinear(0), twin, rule, &taps[0], weights, row, other, first, end)
    else:
        blend_pass(Bilinear(0), twin, rule, &taps[0], weights, row, other, first, end)


cdef const real* samples_of(
    real _, const Run* run, const Cell* cell, Side side
) noexcept nogil:
    """The samples of a cell along the run. They are computed when first asked for."""
    cdef const Tile* tile = run.tile
    cdef const Cell* leader = cell.twin if cell.gap < 0 else cell
    cdef const real* plane
    cdef Py_ssize_t k = row_number(run, cell, side)
    if real is double:
        if not tile.is_bracketed:
            bracket(run.tile)
        plane = (tile.upper if side == UPPER else tile.lower) + run.start
    elif real is float:
        plane = tile.singles + run.start
    else:
        plane = (tile.fixed if cell.size > 1 else tile.scaled) + run.start
    if cell.size == 0:
        return <const real*>spare_row(run, ZEROS)
    if cell.size == 1 and not (tile.is_float32 and cell.threshold > 0):
        return plane + at(tile, cell.taps[0])
    if run.scratch.itemsize != sizeof(real):
        forget_rows(run.scratch)
        run.scratch.itemsize = sizeof(real)
    if run.scratch.held[k] != cell:
        if real is double and tile.is_float32:
            interpolate(Allowed(NULL, 1 - 2 * <int>side), run, plane, leader, side)
        else:
            interpolate(Bare(0), run, plane, leader, side)
    return <const real*>spare_row(run, N_SPARE + k) + min(cell.gap, 0) + skew(
        plane + at(tile, leader.taps[0])
    )


cdef void add_rows(
    const real** rows, real share, bint afresh, any_out total, Py_ssize_t n
) noexcept nogil:
    """Add a share of GROUP rows to a total, or start one. Integers are added whole."""
    cdef const real* a = rows[0]
    cdef const real* b = rows[1]
    cdef const real* c = rows[2]
    cdef const real* d = rows[3]
    cdef real more
    cdef Py_ssize_t x
    if real is int32_t:
        share = 1
    for x in range(n):
        more = (share * a[x] + share * b[x]) + (share * c[x] + share * d[x])
        (<real*>total)[x] = more if afresh else (<real*>total)[x] + more


cdef void widen_range(
    const double* row, double_out least, double_out most, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        least[x], most[x] = min(least[x], row[x]), max(most[x], row[x])


cdef void allow_for_float32(const Run* run, const Code* code, double_out mean) noexcept nogil:
    cdef double* least = spare_row(run, WORK)
    cdef double* most = spare_row(run, WORK + 1)
    cdef Py_ssize_t x, k
    memcpy(least, mean, run.n * sizeof(double))
    memcpy(most, mean, run.n * sizeof(double))
    for k in range(code.bits):
        widen_range(
            samples_of(<double>0, run, code.comparisons[k].sample, LOWER), least, most, run.n
        )
    for x in range(run.n):
        mean[x] -= allowance(least[x], most[x], 0)


cdef void fill_mean(const Run* run, const Code* code, real* mean) noexcept nogil:
    """The lower end of the mean of a code's samples."""
    cdef const real* rows[GROUP]
    cdef Py_ssize_t x, n = run.n
    cdef int group, first, k, shift = 0, count = code.bits
    for group in range((count + GROUP - 1) // GROUP):
        first = group * GROUP
        for k in range(GROUP):
            rows[k] = <const real*>spare_row(run, ZEROS)
            if first + k < count:
                rows[k] = samples_of(<real>0, run, code.comparisons[first + k].sample, LOWER)
        add_rows(&rows[0], <real>(1.0 / count), first == 0, mean, n)
    if real is int32_t:
        # The count is a power of two. An integer reaches a mean if it reaches its ceiling.
        while 1 << shift < count:
            shift += 1
        for x in range(n):
            mean[x] = (mean[x] + count - 1) >> shift
    elif real is double and run.tile.is_float32:
        allow_for_float32(run, code, mean)


cdef bint holds_for_floats(const Tile* tile, const Comparison* c, Py_ssize_t x) noexcept nogil:
    """Decide one bilinear sample against its pixel, as its rows would."""
    cdef double values[5]
    cdef double upper[5]
    cdef double lower[5]
    cdef const double* weights = &c.sample.weights[0]
    cdef int k
    for k in range(4):
        values[k] = tile.values[x + at(tile, c.sample.taps[k])]
    values[4] = tile.values[x + at(tile, c.reference.taps[0])]
    if tile.is_float32:
        return values[4] <= blend(Bilinear(0), weights, &values[0], 0) + cell_allowance(
            Bilinear(0), &values[0], 0
        )
    bracket_floats(&values[0], tile.tolerance, &upper[0], &lower[0], 5)
    return lower[4] <= blend(Bilinear(0), weights, &upper[0], 0)
