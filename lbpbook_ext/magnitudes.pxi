# Add up |d| over a narrow run, from sums of whole pixels, which nothing rounds.
#
# Each edge of narrow.pxi is added with the sign of its sample. `counted` is 1 where a
# pattern counts, and 0 elsewhere and in a rim of MAX_GAP.

ctypedef fused sign_question:
    ProvenSign
    LikelySign

cdef struct SignedSums:
    int32_t rise, mirrored_rise, top, bottom, left, right
    uint16_t least_certainty


cdef inline int16_t signed_as(Sums sums, int16_t counted) noexcept nogil:
    cdef int16_t negative = ones_if_negative(sums)
    return (counted ^ negative) - negative


cdef void_apart signed_pass(
    sign_question asked, NarrowTaps taps, const int16_t* counted, const int16_t* mirrors,
    Py_ssize_t gap, uint16_out certainties, Py_ssize_t first, Py_ssize_t n, SignedSums* out,
) noexcept nogil:
    cdef int32_t rise = 0, mirrored_rise = 0, top = 0, bottom = 0, left = 0, right = 0
    cdef int16_t own, mirrored, both
    cdef uint16_t least = SURE
    cdef Py_ssize_t x
    cdef Reading r
    for x in range(first, n):
        r = read_cell(
            asked, taps, taps.near[x], taps.beside[x], taps.below[x], taps.far[x],
            taps.centre[x], taps.centre[x + gap],
        )
        own, mirrored = signed_as(r.own, counted[x]), signed_as(r.mirrored, mirrors[x])
        both = own - mirrored
        rise += <int32_t>own * r.rise
        mirrored_rise += <int32_t>mirrored * r.mirrored_rise
        top += <int32_t>both * r.top
        bottom += <int32_t>both * r.bottom
        left += <int32_t>own * r.left
        right += <int32_t>mirrored * r.right
        if sign_question is LikelySign:
            certainties[x] = certainty(asked, Mirrored(gap, 0), r)
            least = min(least, certainties[x])
    out[0] = SignedSums(rise, mirrored_rise, top, bottom, left, right, least)


cdef inline double wrongly_signed(
    const Run* run, const Comparison* c, Py_ssize_t x, int16_t sign
) noexcept nogil:
    """What the total lacks if this sample was added with the wrong sign."""
    if sign == 0:
        return 0
    cdef double d = estimate(run.tile, c, run.start + x).excess
    return fabs(d) - sign * d


cdef double cell_magnitudes(
    sign_question asked, const Run* run, const Comparison* c, const int16_t* counted
) noexcept nogil:
    """Of a sample, and of its mirror image if it has one."""
    cdef NarrowTaps taps = narrow_taps(run.tile, c, run.start, sign_question is ProvenSign)
    cdef uint16_t* certainties = run.scratch.certainties
    cdef Py_ssize_t gap = 0, first = lead_in(c), x, n = run.n
    # Measuring makes no words, so these are all 0.
    cdef const int16_t* mirrors = <const int16_t*>run.scratch.words
    cdef SignedSums sums
    cdef Reading r
    if c.mirror != NULL:
        gap, mirrors = c.sample.gap, counted + c.sample.gap
    signed_pass(asked, taps, counted, mirrors, gap, certainties, first, n, &sums)
    cdef const double* w = &c.sample.weights[0]
    cdef double total = (
        (sums.rise + sums.mirrored_rise) + (w[1] * sums.top + w[3] * sums.bottom)
        + (w[2] + w[3]) * (sums.left + sums.right)
    ) / UNIT
    x = next_doubt(certainties, first, n) if sums.least_certainty < SURE else n
    while x < n:
        r = read_cell(
            asked, taps, taps.near[x], taps.beside[x], taps.below[x], taps.far[x],
            taps.centre[x], taps.centre[x + gap],
        )
        total += wrongly_signed(run, c, x, signed_as(r.own, counted[x]))
        total += wrongly_signed(run, c.mirror, x + gap, signed_as(r.mirrored, mirrors[x]))
        x = next_doubt(certainties, x + 1, n)
    return total


cdef int32_t pixel_magnitudes(Pixels p, const int16_t* counted, Py_ssize_t n) noexcept nogil:
    cdef int32_t a = 0, b = 0, c = 0, d = 0
    cdef Py_ssize_t x
    for x in range(n):
        a += <int32_t>counted[x] * size_of(p.samples[0][x] - p.centre[x])
        b += <int32_t>counted[x] * size_of(p.samples[1][x] - p.centre[x])
        c += <int32_t>counted[x] * size_of(p.samples[2][x] - p.centre[x])
        d += <int32_t>counted[x] * size_of(p.samples[3][x] - p.centre[x])
    return (a + b + c + d) // UNIT


cdef double narrow_magnitudes(
    const Run* run, const Code* code, const int16_t* counted
) noexcept nogil:
    """Of all the samples of a code."""
    cdef const Comparison* c
    cdef Pixels pixels
    cdef double total = 0
    cdef int k = 0
    while next_pixels(run, code, &k, code.bits, &pixels):
        total += pixel_magnitudes(pixels, counted, run.n)
    for k in range(code.bits):
        c = code.comparisons + k
        if c.direct or c.mirror != NULL and c.sample.gap < 0:
            continue
        if c.is_proven:
            total += cell_magnitudes(ProvenSign(0), run, c, counted)
        else:
            total += cell_magnitudes(LikelySign(0), run, c, counted)
    return total
