# The last word: the true sign of a weighted sum of integer pixels.

cdef enum:
    MAX_TAPS = 8 * MAX_BITS


cdef struct Estimate:
    double excess, error


cdef inline int64_t integer_at(const Tile* tile, Py_ssize_t index) noexcept nogil:
    if tile.form == NARROW:
        return tile.narrow[index] // UNIT
    if tile.form == SINGLE:
        return <int64_t>tile.singles[index]
    return <int64_t>tile.values[index]


cdef Estimate estimate(const Tile* tile, const Comparison* c, Py_ssize_t x) noexcept nogil:
    """The sum less its threshold, in float64 and from the first pixel, so flat is exact."""
    cdef int64_t base = integer_at(tile, x + at(tile, c.taps[0]))
    cdef double total = c.balance * base - c.threshold, step
    cdef double size = fabs(<double>(c.balance * base)) + fabs(c.threshold)
    cdef Py_ssize_t k
    for k in range(1, c.n_taps):
        step = <double>(integer_at(tile, x + at(tile, c.taps[k])) - base)
        total, size = total + step * c.weights[k], size + fabs(step)
    return Estimate(total, (c.n_taps + 4) * size * (1.0 / (<int64_t>1 << 52)))


cdef bint settle(const Tile* tile, const Comparison* c, Py_ssize_t x) noexcept nogil:
    """Decide one comparison; a close one by multiplying it out, a digit at a time."""
    cdef Estimate rough = estimate(tile, c, x)
    if fabs(rough.excess) >= rough.error:
        return rough.excess >= 0

    cdef int64_t factors[MAX_TAPS + 1]
    cdef int16_t rows[MAX_TAPS + 1]
    cdef int64_t base = integer_at(tile, x + at(tile, c.taps[0])), bound = 0, slope = 0
    cdef bint has_slopes = c.slopes != NULL and tile.size <= c.ties_up_to
    cdef Py_ssize_t k, digit, n = 0
    for k in range(1, min(c.n_taps, <Py_ssize_t>MAX_TAPS)):
        factors[n], rows[n] = integer_at(tile, x + at(tile, c.taps[k])) - base, k
        bound += max(factors[n], -factors[n])
        slope += factors[n] * c.slopes[k] if has_slopes else 0
        n += factors[n] != 0
    # What is left is a fraction, which cannot be this small.
    if has_slopes and slope == 0 and 2 * rough.error * MOST_DENOMINATOR < 1:
        return True
    # The fraction of the threshold is one more term.
    if c.threshold != 0:
        factors[n], rows[n], n, bound = 1, c.n_taps, n + 1, bound + 1

    # n integers of b bits cannot cancel the weights beyond about n b bits unless they do
    # so exactly, so a sum that survives (n + 1) b + 64 bits is a tie.
    cdef Py_ssize_t b = 0
    while bound >> b:
        b += 1
    cdef int64_t total = c.constant + c.balance * base
    for digit in range(min(17 + ((n + 1) * b + 3) // 4, <Py_ssize_t>DIGITS + 1)):
        for k in range(n):
            total += factors[k] * c.digits[rows[k] * (DIGITS + 1) + digit]
        # The digits to come add less than `bound`.
        if total >= bound or total <= -bound:
            return total >= 0
        total *= 16
    return True
