# Compare the samples of 8-bit data in 16-bit arithmetic, sixteen to an AVX2 register.
#
#     near --- beside     d = sample - centre
#      |  s   s' |          = (near - centre) + w0 (beside - near) + w1 (far - below)
#    below ---  far                           + w2 (below - near)
#
# d is summed twice. `coarse` is UNIT * d, less than 1 too low or 4 too high. `fine` is
# d times a multiple of 2**16, so the centre drops out and the rest wraps round, like the
# minute hand beside the hour hand. Where _weights.py has proved its fine weights, the two
# decide every case; elsewhere a sum within their error of zero gets a second look.
#
# The sample s on the right of one circle and its mirror image s' on the left of another
# lie in the same cell. They share two of their three products, so one pass does both.

from libc.math cimport ceil, floor

# Under this mean difference, `coarse` cannot tell which side of the centre matters.
cdef double LEAST_NARROW_MAGNITUDE = 0.125

cdef enum:
    # A certainty under this is a doubt.
    SURE = 8

cdef struct NarrowTaps:
    const int16_t* centre
    const int16_t* near
    const int16_t* beside
    const int16_t* below
    const int16_t* far
    int16_t coarse0, coarse1, coarse2, fine0, fine1, fine2

cdef struct Sums:
    int16_t coarse, fine

# What is found at one cell: its edges, the rise of its upper corners from their centres,
# and the sums of both its samples.
cdef struct Reading:
    int16_t top, bottom, left, right, rise, mirrored_rise
    Sums own, mirrored

# Where a pass puts the bit of a sample.
cdef struct Target:
    uint16_t* word
    uint16_t bit

# The questions that a pass can ask.
cdef struct ProvenSign:
    char unused

cdef struct LikelySign:
    char unused

cdef struct Magnitude:
    int16_t coarse, fine

# Whether d, or -d if `negative` is -1, reaches a threshold.
cdef struct Threshold:
    int16_t coarse, fine, negative

cdef struct ProvenThreshold:
    int16_t coarse, fine, negative

ctypedef fused question:
    ProvenSign
    LikelySign
    Magnitude
    Threshold
    ProvenThreshold


cdef inline NarrowTaps narrow_taps(
    const Tile* tile, const Comparison* c, Py_ssize_t start, bint proven
) noexcept nogil:
    cdef const int16_t* plane = tile.narrow + start
    cdef int16_t fine[3]
    cdef int k
    for k in range(3):
        fine[k] = c.proven[k] if proven else c.fine[k]
    return NarrowTaps(
        plane + at(tile, c.reference.taps[0]),
        plane + at(tile, c.sample.taps[0]), plane + at(tile, c.sample.taps[1]),
        plane + at(tile, c.sample.taps[2]), plane + at(tile, c.sample.taps[3]),
        c.coarse[0], c.coarse[1], c.coarse[2], fine[0], fine[1], fine[2],
    )


cdef inline int16_t high_half(int16_t a, int16_t b) noexcept nogil:
    return <int16_t>(<int32_t>a * b >> 16)


cdef inline int16_t low_half(int16_t a, int16_t b) noexcept nogil:
    return <int16_t>(a * b)


cdef inline int16_t ones_if(bint condition) noexcept nogil:
    return -<int16_t>condition


cdef inline int16_t size_of(int16_t value) noexcept nogil:
    return <int16_t>abs(<int>value)


cdef inline Sums against(question asked, int16_t coarse, int16_t fine) noexcept nogil:
    """From the sums of d to those whose sign is the answer, such as |d| - level."""
    cdef int16_t negative
    if question is Magnitude:
        # Less 2, `coarse` errs alike on both sides, so flipping its bits negates it.
        coarse -= 2
        negative = coarse >> 15
        coarse, fine = (coarse ^ negative) - asked.coarse, (fine ^ negative) - asked.fine
    elif question is Threshold or question is ProvenThreshold:
        coarse = (coarse ^ asked.negative) + (4 & asked.negative)
        # Clipped, or the difference might overflow.
        coarse = max(coarse, <int16_t>(asked.coarse - UNIT))
        coarse = min(coarse, <int16_t>(asked.coarse + UNIT)) - asked.coarse
        fine = (fine ^ asked.negative) - <int16_t>(asked.negative + asked.fine)
    return Sums(coarse, fine)


cdef inline Reading read_cell(
    question asked, NarrowTaps taps, int16_t near, int16_t beside, int16_t below,
    int16_t far, int16_t centre, int16_t mirrored_centre,
) noexcept nogil:
    """The caller loads the pixels, or gcc forgets that its output cannot overlap them."""
    cdef int16_t coarse, fine
    cdef Reading r
    r.top, r.bottom, r.left, r.right = beside - near, far - below, below - near, far - beside
    r.rise, r.mirrored_rise = near - centre, beside - mirrored_centre
    coarse = high_half(r.top, taps.coarse0) + high_half(r.bottom, taps.coarse1)
    fine = low_half(r.top, taps.fine0) + low_half(r.bottom, taps.fine1)
    r.own = against(
        asked, r.rise - coarse - high_half(r.left, taps.coarse2),
        low_half(r.left, taps.fine2) + fine,
    )
    # The two shared products now round down, which the 2 makes up for.
    r.mirrored = against(
        asked, r.mirrored_rise + coarse + 2 - high_half(r.right, taps.coarse2),
        low_half(r.right, taps.fine2) - fine,
    )
    return r


cdef inline int16_t ones_if_negative(Sums sums) noexcept nogil:
    # The top three bits of `fine` are 0 just above zero and 7 just below.
    return ones_if(<int16_t>(<uint16_t>sums.fine >> 13) > sums.coarse)


cdef inline uint16_t clearance(Sums sums) noexcept nogil:
    """Under SURE when both hands are near zero."""
    return <uint16_t>size_of(sums.fine) >> (DOUBT_BITS - 3) | <uint16_t>sums.coarse


cdef inline uint16_t certainty(question _, company __, Reading r) noexcept nogil:
    """Under SURE if a sample of the cell is in doubt."""
    cdef uint16_t least = clearance(r.own)
    if company is Mirrored:
        least = min(least, clearance(r.mirrored))
    if question is LikelySign or question is Threshold:
        # Over four equal pixels, both sums are exact.
        least |= ones_if(r.top | r.bottom | r.left == 0)
    return least


cdef void_apart narrow_pass(
    question asked, company mirror, NarrowTaps taps, uint16_t bit, uint16_out word,
    uint16_out mirror_word, uint16_out certainties, Py_ssize_t first, Py_ssize_t n,
    uint16_t* least_certainty,
) noexcept nogil:
    cdef uint16_t least = SURE
    cdef Py_ssize_t x, gap = 0
    cdef Reading r
    if company is Mirrored:
        gap = mirror.gap
    for x in range(first, n):
        r = read_cell(
            asked, taps, taps.near[x], taps.beside[x], taps.below[x], taps.far[x],
            taps.centre[x], taps.centre[x + gap],
        )
        word[x] |= bit & ~ones_if_negative(r.own)
        if company is Mirrored:
            mirror_word[x + gap] |= mirror.bit & ~ones_if_negative(r.mirrored)
        if question is not ProvenSign and question is not ProvenThreshold:
            certainties[x] = certainty(asked, mirror, r)
            least = min(least, certainties[x])
    least_certainty[0] = least


cdef void second_look(
    const Tile* tile, const Comparison* c, Py_ssize_t start, Py_ssize_t x, double level,
    Target target,
) noexcept nogil:
    """Decide one bit again: whether |d| reaches the level or, without one, `c` holds."""
    cdef bint answer = holds(tile, c, start + x, level > 0, level)
    target.word[x] = target.word[x] & ~target.bit | (target.bit if answer else 0)


cdef inline uint16_t least_of(const uint16_t* certainties, Py_ssize_t n) noexcept nogil:
    cdef uint16_t least = SURE
    cdef Py_ssize_t x
    for x in range(n):
        least = min(least, certainties[x])
    return least


cdef Py_ssize_t next_doubt(
    const uint16_t* certainties, Py_ssize_t x, Py_ssize_t n
) noexcept nogil:
    """The first doubt from ``x`` on, or ``n``."""
    while x < n and certainties[x] >= SURE:
        x += 1
        while x & 15 == 0 and x + 128 <= n and least_of(certainties + x, 128) >= SURE:
            x += 128
        while x & 15 == 0 and x < n and least_of(certainties + x, 16) >= SURE:
            x += 16
    return x


cdef inline Py_ssize_t lead_in(const Comparison* c) noexcept nogil:
    """Where a pass starts, so that the mirror image is decided from 0 on."""
    return -whole_vectors(c.sample.gap) if c.mirror != NULL else 0


cdef void narrow_bits(
    question asked, const Tile* tile, const Comparison* c, Py_ssize_t start,
    double level, Target own, Target mirrored, uint16_t* certainties, Py_ssize_t n,
) noexcept nogil:
    """Decide a sample, and its mirror image if it has one. Rows need a rim of MAX_GAP."""
    cdef NarrowTaps taps = narrow_taps(
        tile, c, start, question is ProvenSign or question is ProvenThreshold
    )
    cdef Py_ssize_t gap = c.sample.gap, first = lead_in(c), x
    cdef uint16_t least
    if c.mirror == NULL:
        narrow_pass(
            asked, Alone(0), taps, own.bit, own.word, NULL, certainties, 0, n, &least
        )
    else:
        narrow_pass(
            asked, Mirrored(gap, mirrored.bit), taps, own.bit, own.word, mirrored.word,
            certainties, first, n, &least,
        )
    x = next_doubt(certainties, first, n) if least < SURE else n
    while x < n:
        second_look(tile, c, start, x, level, own)
        if c.mirror != NULL:
            second_look(tile, c.mirror, start, x + gap, level, mirrored)
        x = next_doubt(certainties, x + 1, n)


cdef inline double narrow_level(double level) noexcept nogil:
    """Beyond the tile's range all levels are alike; NaN is above it."""
    return max(level, 0.0) if level <= NARROW_RANGE else NARROW_RANGE + 1.0


cdef inline Magnitude magnitude_of(double level) noexcept nogil:
    return Magnitude(
        <int16_t>(floor(level * UNIT) - 2), <int16_t><int64_t>floor(level * FINE_SCALE)
    )


cdef inline double narrow_threshold(const Comparison* c) noexcept nogil:
    """Beyond the tile's range all thresholds are alike."""
    return max(-NARROW_RANGE - 1.0, min(c.threshold, NARROW_RANGE + 1.0))


cdef inline Threshold threshold_of(const Comparison* c) noexcept nogil:
    # Rounding the fine part up keeps the answer exact over four equal pixels.
    cdef double threshold = narrow_threshold(c)
    return Threshold(
        <int16_t>floor(threshold * UNIT), <int16_t><int64_t>ceil(threshold * FINE_SCALE),
        ones_if(c.below),
    )


cdef void pixel_thresholds(
    const int16_t* high, const int16_t* low, double threshold, uint16_t bit,
    uint16_out word, Py_ssize_t n,
) noexcept nogil:
    cdef int16_t least = <int16_t>(UNIT * ceil(threshold))
    cdef Py_ssize_t x
    for x in range(n):
        word[x] |= bit & ones_if(<int16_t>(high[x] - low[x]) >= least)


cdef void narrow_levels(
    const int16_t* pixels, double level, uint16_out word, Py_ssize_t n
) noexcept nogil:
    cdef int16_t least = <int16_t>(UNIT * ceil(narrow_level(level)))
    cdef Py_ssize_t x
    for x in range(n):
        word[x] = pixels[x] >= least
