# Recognise an 8-bit picture in a wide tile, such as image / 255, and make it narrow.
#
# The labels must be those of the wide form. Ties are ties in both, and sums far from zero
# have one sign in both. The few others get a second look, by the rule for floats.

from cython cimport floating

# Grey level n is stored as black + n * gain + n * rest, rounded to the pixels' type.
cdef struct Disguise:
    double black, gain, rest

cdef enum:
    N_DISGUISES = 5

# Added to a small number, this rounds it and leaves it in the lowest bits.
cdef double ROUNDER = 1.5 * 2.0 ** 52


cdef Disguise float_disguise(const Tile* tile, int k) noexcept nogil:
    if k == 0:
        # The gain has 33 bits, so this is n / 255 to the last bit, without a division.
        return Disguise(0, 1.0 / 255 - 2.0 ** -40 / 255, 2.0 ** -40 / 255)
    if k == 1:
        return Disguise(0, <float>(1.0 / 255) if tile.is_float32 else 1.0 / 255, 0)
    return Disguise(0, 1 if k == 2 else 256 if k == 3 else 257, 0)


cdef int64_t common_step(
    const Tile* tile, Py_ssize_t start, int64_t black, int64_t step, double least_step
) noexcept nogil:
    """The greatest divisor of ``step`` and a row's rises above black, until too small."""
    cdef int64_t rise
    cdef Py_ssize_t x
    for x in range(start, start + tile.shape.x if start >= 0 else start):
        rise = integer_at(tile, x) - black
        while rise:
            step, rise = rise, step % rise
        if step < least_step:
            break
    return step


cdef bint reveal_row(
    const floating* values, Disguise worn, bint is_float32, int16_out narrow, Py_ssize_t n
) noexcept nogil:
    """False unless every value is exactly a grey level in this disguise."""
    cdef double inverse = 1 / worn.gain, rounder = ROUNDER, value, rounded, stored
    cdef uint64_t grey, any_grey = 0, any_other = 0
    cdef Py_ssize_t x
    for x in range(n):
        value = values[x] - worn.black
        rounded = value * inverse + rounder
        stored = (rounded - rounder) * worn.gain + (rounded - rounder) * worn.rest
        stored = <float>stored if is_float32 else stored
        grey = fields_of(rounded) ^ fields_of(rounder)
        any_grey |= grey
        any_other |= fields_of(stored) ^ fields_of(value)
        narrow[x] = <int16_t>(<uint16_t>grey * UNIT)
    return any_grey <= NARROW_RANGE and not any_other


cdef inline bint wears(Tile* tile, Disguise worn, Py_ssize_t start) noexcept nogil:
    cdef int16_t* to = tile.narrow + start
    if tile.form == SINGLE:
        return reveal_row(tile.singles + start, worn, False, to, tile.shape.x)
    return reveal_row(tile.values + start, worn, tile.is_float32, to, tile.shape.x)


cdef bint reveal(Tile* tile, Range span) noexcept nogil:
    """Try each disguise of floats, from the last that fitted. Integers tell their own."""
    cdef Py_ssize_t row, start, suspect = 0, rows = tile.shape.t * tile.shape.y
    cdef double width = span.most - span.least
    cdef Disguise worn = Disguise(span.least - tile.least * (tile.form == SINGLE), width, 0)
    cdef int _
    # Larger integers have differences that float64 rounds.
    if tile.is_integer and max(-span.least, span.most) >= <int64_t>1 << 52:
        return False
    for _ in range(N_DISGUISES):
        if tile.is_integer:
            worn.gain = common_step(
                tile, row_start(tile, suspect), <int64_t>worn.black, <int64_t>worn.gain,
                width / NARROW_RANGE,
            )
            if worn.gain < width / NARROW_RANGE:
                return False
        else:
            worn = float_disguise(tile, tile.disguise)
        # The row that ruled out one disguise is likely to rule out the next.
        for row in range(suspect, suspect + rows):
            start = row_start(tile, row % rows)
            if start >= 0 and not wears(tile, worn, start):
                suspect = row % rows
                break
        else:
            return True
        tile.disguise = (tile.disguise + 1) % N_DISGUISES
    return False
