# Compare samples that lie on pixels. There is nothing to round, so nothing to doubt.

# Up to four samples that lie on pixels and have one centre. The rest are the centre.
cdef struct Pixels:
    const int16_t* centre
    const int16_t* samples[GROUP]
    uint16_t bits[GROUP]


cdef bint next_pixels(
    const Run* run, const Code* code, int* bit, int end, Pixels* found
) noexcept nogil:
    """Gather them from ``bit`` on, and move that past them; false if there are none."""
    cdef const int16_t* plane = run.tile.narrow + run.start
    cdef const Comparison* c
    cdef int count = 0, k
    while bit[0] < end and count < GROUP:
        c = code.comparisons + bit[0]
        if c.direct:
            if count and found.centre != plane + at(run.tile, c.low.taps[0]):
                break
            found.centre = plane + at(run.tile, c.low.taps[0])
            found.samples[count] = plane + at(run.tile, c.high.taps[0])
            found.bits[count] = 1 << bit[0] % WORD
            count += 1
        bit[0] += 1
    for k in range(count, GROUP if count else 0):
        found.samples[k], found.bits[k] = found.centre, 0
    return count > 0


cdef void compare_pixels(
    Pixels p, bint by_size, int16_t least, uint16_out word, Py_ssize_t n
) noexcept nogil:
    """Set the bits of those that reach the centre or, by size, differ by ``least``."""
    cdef uint16_t all_bits = p.bits[0] | p.bits[1] | p.bits[2] | p.bits[3], short_of
    cdef int16_t sample, centre
    cdef Py_ssize_t x, k
    for x in range(n):
        short_of, centre = 0, p.centre[x]
        for k in range(GROUP):
            sample = p.samples[k][x]
            short_of |= p.bits[k] & ones_if(
                size_of(sample - centre) < least if by_size else sample < centre
            )
        word[x] |= all_bits ^ short_of


cdef void direct_bits(
    const Run* run, const Code* code, int bit, double level, uint16_t* word
) noexcept nogil:
    """Those of a word that starts at ``bit``."""
    cdef int end = min(bit + WORD, code.bits)
    cdef Pixels pixels
    while next_pixels(run, code, &bit, end, &pixels):
        if code.kind == MAGNITUDE:
            compare_pixels(pixels, True, <int16_t>(UNIT * ceil(level)), word, run.n)
        else:
            compare_pixels(pixels, False, 0, word, run.n)


cdef void compare_bytes(
    const int8_t* centre, const int8_t** samples, uint8_out below, Py_ssize_t n
) noexcept nogil:
    """Set bit k where sample k is below the centre, for eight samples."""
    cdef uint8_t bits
    cdef Py_ssize_t x, k
    for x in range(n):
        bits = 0
        for k in range(8):
            # The rounded mean with 0 or 255 shifts a bit in at the top: one instruction.
            bits = (bits + <uint8_t>-<uint8_t>(samples[k][x] < centre[x]) + 1) >> 1
        below[x] = bits


cdef void byte_word(
    const Run* run, const Comparison* comparisons, int count, uint16_out word
) noexcept nogil:
    """Up to 16 samples against one centre, 32 pixels to an AVX2 register."""
    cdef const int8_t* plane = <const int8_t*>run.tile.narrow + run.start
    cdef const int8_t* centre = plane + at(run.tile, comparisons.low.taps[0])
    cdef const int8_t* samples[WORD]
    cdef Py_ssize_t x, k, n = run.n
    cdef uint8_t* low = <uint8_t*>run.scratch.certainties
    cdef uint8_t* high = low + n if count > 8 else low
    cdef uint16_t used = (1 << count) - 1
    for k in range(WORD):
        samples[k] = plane + at(run.tile, comparisons[k].high.taps[0]) if k < count else centre
    compare_bytes(centre, samples, low, n)
    if count > 8:
        compare_bytes(centre, samples + 8, high, n)
    for x in range(n):
        word[x] = used & ~(low[x] | high[x] << 8)
