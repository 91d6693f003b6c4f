# Load a tile of any dtype into a working form.
#
# A tile is flat: pixel (t, y, x) sits at t * slab + y * pitch + x. Every tap is then a
# fixed distance from its centre, and one loop runs on across several short rows.
#
# BYTES:  integers that span at most 255, in 8 bits, where no sample is interpolated.
# NARROW: the same as 16-bit multiples of UNIT above their least, for samples that are
#         compared with a pixel.
# FIXED:  the same in 32 bits, for samples that are compared with each other.
# SINGLE: integers that float32 holds, once the middle of their range is taken off. The
#         tile is widened if a first look does not do.
# WIDE:   anything, as float64 `values`, with `upper` and `lower` ends of the interval
#         in which rounding leaves each one.

from libc.math cimport INFINITY, fabs

cdef enum Form:
    BYTES, NARROW, FIXED, SINGLE, WIDE

cdef struct Tile:
    Py_ssize_t pitch, slab
    # What is loaded, and which planes of it; NULL for all.
    Offset shape
    const uint8_t* planes
    Form form
    bint is_integer, is_float32
    # What has been taken from every pixel, in all but `values`.
    double least
    int16_t* narrow
    # The pixels to interpolate, and the same times the `scale` that weights add up to.
    int32_t* fixed
    int32_t* scaled
    int32_t scale
    double* values
    double* upper
    double* lower
    # How far, relative to its size, a float may be from the value that it stands for.
    double tolerance
    # The values in float32, for a first look; their size, or 0 if it would not serve.
    float* singles
    double single_size
    bint singles_are_exact
    # Float32 input has no ends, but an allowance for the square right of and below each.
    double* allowances
    # The ends and the allowances are worked out when first needed.
    bint is_bracketed
    # The last disguise that was tried.
    int disguise
    # In grey levels of a disguised picture: how near to zero a sum may pass for a tie.
    double blur
    # What float64 drops from a long double, for pixels that are compared directly.
    double* residues
    # The size of the largest integer; and of that or the largest difference, as held.
    double magnitude, size
    # The region of each pixel, 0 for none; NULL without a mask or regions.
    uint32_t* regions

cdef struct Range:
    double least, most


cdef inline Py_ssize_t at(const Tile* tile, Offset offset) noexcept nogil:
    return offset.t * tile.slab + offset.y * tile.pitch + offset.x


cdef inline Py_ssize_t row_start(const Tile* tile, Py_ssize_t row) noexcept nogil:
    """Counting the rows of all planes; -1 in a plane that is not loaded."""
    cdef Py_ssize_t t = row // tile.shape.y if tile.shape.t > 1 else 0
    if tile.planes != NULL and not tile.planes[t]:
        return -1
    return t * tile.slab + (row - t * tile.shape.y) * tile.pitch


cdef enum Load:
    FIND_RANGE, TO_PIXELS, TO_REGIONS

cdef enum:
    LOAD_STEP = 64


cdef void load_typed(
    const integer* row, Rows rows, Load what, Tile* tile, Py_ssize_t to, Range* span
) noexcept nogil:
    cdef Py_ssize_t x, _, part, first, n
    cdef integer least = row[0], most = row[0]
    cdef uint32_t base = <uint32_t><int64_t>tile.least
    cdef const integer* some
    # The end of a row would go a pixel at a time. Doing a few pixels twice is quicker.
    cdef Py_ssize_t odd = rows.width % LOAD_STEP if rows.width > LOAD_STEP else 0
    for _ in range(rows.height):
        for part in range(2 if odd else 1):
            n = LOAD_STEP if part else rows.width - odd
            some, first = row + part * (rows.width - n), to + part * (rows.width - n)
            if what == FIND_RANGE:
                for x in range(n):
                    least, most = min(least, some[x]), max(most, some[x])
            elif what == TO_REGIONS:
                span.most = max(span.most, region_row(some, tile.regions + first, n))
            elif tile.form == BYTES:
                byte_row(some, base + 128, <int8_t*>tile.narrow + first, n)
            elif tile.form == NARROW:
                narrow_row(some, base, tile.narrow + first, n)
            elif tile.form == FIXED:
                fixed_row(some, base, tile.scale, tile.fixed + first, tile.scaled + first, n)
            elif tile.form == SINGLE:
                single_row(some, base, tile.singles + first, n)
            else:
                widen_row(some, tile.values + first, n)
        row = <const integer*>(<const char*>row + rows.stride)
        to += tile.pitch
    if what == FIND_RANGE:
        span.least = min(span.least, <double>least)
        span.most = max(span.most, <double>most)


cdef inline void narrow_row(
    const integer* row, uint16_t base, int16_out to, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        to[x] = <int16_t>(<uint16_t>(<uint16_t>row[x] - base) * UNIT)


cdef inline void byte_row(
    const integer* row, uint8_t middle, int8_out to, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        to[x] = <int8_t>(<uint8_t>row[x] - middle)


cdef inline void fixed_row(
    const integer* row, uint8_t base, int32_t scale, int32_out fixed, int32_out scaled,
    Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        fixed[x] = <uint8_t>(<uint8_t>row[x] - base)
        scaled[x] = fixed[x] * scale


cdef inline void single_row(
    const integer* row, uint32_t middle, float_out to, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        to[x] = <float><int32_t>(<uint32_t>row[x] - middle)


cdef inline void widen_row(
    const integer* row, double_out to, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        to[x] = <double>row[x]


cdef inline double region_row(
    const integer* row, uint32_out to, Py_ssize_t n
) noexcept nogil:
    """Return the largest region number; a mask has none."""
    cdef uint32_t most = 0
    cdef Py_ssize_t x
    for x in range(n):
        if integer is uint32_t:
            to[x], most = row[x], max(most, row[x])
        else:
            to[x] = row[x] != 0
    return most


cdef void load_integers(
    Element element, Rows rows, Load what, Tile* tile, Py_ssize_t to, Range* span
) noexcept nogil:
    if element == UINT8:
        load_typed(<const uint8_t*>rows.data, rows, what, tile, to, span)
    elif element == INT8:
        load_typed(<const int8_t*>rows.data, rows, what, tile, to, span)
    elif element == UINT16:
        load_typed(<const uint16_t*>rows.data, rows, what, tile, to, span)
    elif element == INT16:
        load_typed(<const int16_t*>rows.data, rows, what, tile, to, span)
    elif element == UINT32:
        load_typed(<const uint32_t*>rows.data, rows, what, tile, to, span)
    elif element == INT32:
        load_typed(<const int32_t*>rows.data, rows, what, tile, to, span)
    elif element == UINT64:
        load_typed(<const uint64_t*>rows.data, rows, what, tile, to, span)
    else:
        load_typed(<const int64_t*>rows.data, rows, what, tile, to, span)


cdef inline double from_half(uint16_t half) noexcept nogil:
    # Times 2**24, which no comparison notices, a subnormal is its own digits.
    cdef int32_t size = half & 0x7FFF, fields = (size << 13) + ((112 + 24) << 23)
    cdef float value
    fields |= 0x7F800000 if size >= 0x7C00 else 0
    memcpy(&value, &fields, 4)
    value = <float>size if size < 0x400 else value
    return (-value if half & 0x8000 else value) * <float>(1.0 / 16777216)


cdef void load_floats(
    Element element, Rows rows, Tile* tile, Py_ssize_t start
) noexcept nogil:
    cdef Py_ssize_t x, y, n = rows.width
    cdef const char* row
    cdef double* to
    cdef double* residues
    cdef long double value
    for y in range(rows.height):
        row, to = rows.data + y * rows.stride, tile.values + start + y * tile.pitch
        if element == FLOAT64:
            memcpy(to, row, n * sizeof(double))
        elif element == FLOAT32:
            for x in range(n):
                to[x] = (<const float*>row)[x]
        elif element == FLOAT16:
            for x in range(n):
                to[x] = from_half((<const uint16_t*>row)[x])
        else:
            residues = tile.residues + (to - tile.values)
            for x in range(n):
                value = (<const long double*>row)[x]
                to[x] = <double>value
                residues[x] = <double>(value - to[x])


cdef void clear_unused(
    double_out values, const uint32_t* regions, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        values[x] = values[x] if regions[x] != 0 else 0


cdef inline uint64_t fields_of(double value) noexcept nogil:
    """A float's bits: a loop that ORs these together vectorises, one with `or` does not."""
    cdef uint64_t fields
    memcpy(&fields, &value, 8)
    return fields


cdef bint all_below(const double* values, double limit, Py_ssize_t n) noexcept nogil:
    cdef uint64_t any_beyond = 0
    cdef Py_ssize_t x
    for x in range(n):
        any_beyond |= fields_of(0 if fabs(values[x]) < limit else limit)
    return not any_beyond


cdef void bracket_floats(
    const double* values, double tolerance, double_out upper, double_out lower,
    Py_ssize_t n,
) noexcept nogil:
    # Halving keeps the largest floats finite; the floor covers rounded subnormals.
    cdef double half, slack, floor = 2e-323
    cdef Py_ssize_t x
    tolerance *= 0.5
    for x in range(n):
        half = 0.5 * values[x]
        slack = fabs(values[x]) * tolerance + min(fabs(values[x]), floor)
        upper[x], lower[x] = half + slack, half - slack


cdef void widen_singles(
    const float* singles, double middle, double_out values, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        values[x] = singles[x] + middle


cdef void widen(Tile* tile) noexcept nogil:
    """Make a tile of singles wide. It keeps them."""
    cdef Py_ssize_t row, start
    if tile.form != SINGLE:
        return
    for row in range(tile.shape.t * tile.shape.y):
        start = row_start(tile, row)
        if start >= 0:
            widen_singles(tile.singles + start, tile.least, tile.values + start, tile.shape.x)
    tile.form = WIDE


cdef void clear_masked(Tile* tile) noexcept nogil:
    cdef Py_ssize_t row, start
    for row in range(tile.shape.t * tile.shape.y):
        start = row_start(tile, row)
        if start >= 0:
            clear_unused(tile.values + start, tile.regions + start, tile.shape.x)


cdef bint all_usable(const Tile* tile, double limit) noexcept nogil:
    """False if a value is NaN, infinite, or an integer that reaches the limit."""
    cdef Py_ssize_t row, start
    # A range that is known already spares the search.
    if tile.magnitude < limit if tile.is_integer else tile.single_size > 0:
        return True
    for row in range(tile.shape.t * tile.shape.y):
        start = row_start(tile, row)
        if start >= 0 and not all_below(
            tile.values + start, limit if tile.is_integer else INFINITY, tile.shape.x
        ):
            return False
    return True
