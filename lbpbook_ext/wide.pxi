# Compare rows of samples: of any data in float64, or of 8-bit data in 32-bit integers.
#
# A bit is 1 when the upper end of one sample reaches the lower end of the other, so a tie
# survives rounding. For floats that is the rule. For integers in float64 it is a filter,
# and a sum within the error of zero is in doubt, unless _weights.py has proved that only
# a tie comes so near. In 32-bit integers nothing is rounded. For float32, see singles.pxi.

from libc.math cimport fabsf

# Whether the samples of a pass have one row to reach, one each, or one to differ from.
cdef struct OneRow:
    char unused

cdef struct OwnRows:
    char unused

cdef struct Centres:
    char unused

ctypedef fused counterpart:
    OneRow
    OwnRows
    Centres

# Whether a pass also notes the bits that a higher margin would not set.
cdef struct Trusting:
    char unused

cdef struct Doubting:
    double margin

ctypedef fused attitude:
    Trusting
    Doubting


cdef inline uint32_t bit_at(int k) noexcept nogil:
    return <uint32_t>1 << k % LONG_WORD


cdef inline int32_t bits_reached(
    const real* high, const real* low, real margin, const int32_t* values
) noexcept nogil:
    """Beside doubles the bits are added as doubles, which every vector unit selects."""
    cdef double taken[GROUP]
    cdef int32_t bits = 0
    cdef int k
    for k in range(GROUP):
        if real is double:
            taken[k] = <double>values[k] if high[k] >= low[k] + margin else 0
        else:
            bits |= values[k] & -<int32_t>(high[k] >= low[k] + margin)
    if real is double:
        return <int32_t>((taken[0] + taken[1]) + (taken[2] + taken[3]))
    else:
        return bits


cdef void_apart compare_pass(
    counterpart _, attitude sure, const real** high, const real** low, real margin,
    const int32_t* values, uint32_out codes, uint32_out doubts, Py_ssize_t n,
) noexcept nogil:
    cdef const real* high_rows[GROUP]
    cdef const real* low_rows[GROUP]
    cdef real above[GROUP]
    cdef real under[GROUP]
    cdef int32_t value[GROUP]
    cdef int32_t bits
    cdef Py_ssize_t x, k
    for k in range(GROUP):
        high_rows[k], low_rows[k], value[k] = high[k], low[k], values[k]
    for x in range(n):
        for k in range(GROUP):
            above[k], under[k] = high_rows[k][x], low_rows[k if counterpart is OwnRows else 0][x]
            if counterpart is Centres and real is float:
                above[k], under[k] = fabsf(above[k] - under[k]), -0.0
        bits = bits_reached(&above[0], &under[0], margin, &value[0])
        codes[x] ^= bits
        if attitude is Doubting:
            doubts[x] |= bits ^ bits_reached(&above[0], &under[0], <real>sure.margin, &value[0])


cdef inline void compare_rows(
    attitude sure, const Run* run, Kind kind, const real** high, const real** low,
    real margin, const int32_t* values,
) noexcept nogil:
    """Set the bit ``values[k]`` of the codes where ``high[k] >= low[k] + margin``.

    For a magnitude, that is where they differ by the margin.
    """
    cdef uint32_t* codes = run.scratch.codes
    cdef uint32_t* doubts = run.scratch.doubtful_bits
    if real is float and kind == MAGNITUDE:
        compare_pass(Centres(0), sure, high, low, margin, values, codes, doubts, run.n)
    elif low[0] == low[1] == low[2] == low[3]:
        compare_pass(OneRow(0), sure, high, low, margin, values, codes, doubts, run.n)
    else:
        compare_pass(OwnRows(0), sure, high, low, margin, values, codes, doubts, run.n)


cdef void break_ties(
    const Run* run, const Comparison* c, uint32_t bit, uint32_out codes
) noexcept nogil:
    """Flip the bit where long doubles differ only beyond float64's digits."""
    cdef const double* values = run.tile.values + run.start
    cdef const double* residues = run.tile.residues + run.start
    cdef Py_ssize_t x, high = at(run.tile, c.high.taps[0]), low = at(run.tile, c.low.taps[0])
    for x in range(run.n):
        codes[x] ^= bit if (values[high + x] == values[low + x]) & (
            residues[high + x] < residues[low + x]
        ) else 0


cdef inline const real* operand(
    real kind, const Run* run, const Comparison* c, Side side
) noexcept nogil:
    cdef const Cell* cell = c.high if side == UPPER else c.low
    if real is double and c.direct and cell.size == 1:
        return tap_row(run, cell, 0)
    return samples_of(kind, run, cell, side)


cdef inline double rounding_error(
    real _, const Tile* tile, const Code* code, const Comparison* c
) noexcept nogil:
    """What rounding may have cost a comparison, beyond what its rows allow for."""
    if c.direct or tile.form == FIXED:
        return 0
    if real is float:
        return code.single_error * tile.single_size
    elif tile.is_integer:
        return code.error * tile.magnitude
    else:
        return 0 if tile.is_float32 else 0.5 * tile.tolerance * fabs(c.threshold)


cdef inline double single_level(double level) noexcept nogil:
    """Beyond the range of exact singles all levels are alike; NaN is above it."""
    return max(level, -SINGLE_RANGE) if level < SINGLE_RANGE else SINGLE_RANGE


cdef inline double row_threshold(
    const Run* run, const Code* code, const Comparison* c
) noexcept nogil:
    """The threshold in the units of the rows. Brackets are halved."""
    cdef const Tile* tile = run.tile
    if code.kind == MAGNITUDE:
        return single_level(ceil(run.levels[1]) if c.direct else run.levels[1])
    if tile.form == FIXED:
        return c.fixed_threshold
    return c.threshold if tile.upper == tile.values else 0.5 * c.threshold


cdef uint32_t sign_bits(
    real kind, const Run* run, const Code* code, int turn, int end
) noexcept nogil:
    """Decide ``order[turn:end]``, and return the bits that may be in doubt."""
    cdef const Tile* tile = run.tile
    cdef const Comparison* c
    cdef const Comparison* leader
    cdef const real* high[GROUP]
    cdef const real* low[GROUP]
    cdef int32_t values[GROUP]
    cdef double threshold, error
    cdef uint32_t unproven = 0, so_far, bit
    cdef int k
    if code.kind == MEAN and turn == 0:
        fill_mean(run, code, <real*>spare_row(run, REFERENCE))
    while turn < end:
        leader, so_far = code.comparisons + code.order[turn], unproven
        for k in range(GROUP):
            c = code.comparisons + code.order[turn] if turn < end else NULL
            if c == NULL or c.direct != leader.direct:
                high[k], low[k], values[k] = high[0], low[0], 0
                continue
            bit = bit_at(code.order[turn])
            high[k], values[k] = operand(kind, run, c, UPPER), <int32_t>bit
            if code.kind == MEAN:
                low[k] = <const real*>spare_row(run, REFERENCE)
            else:
                low[k] = operand(kind, run, c, LOWER)
            if real is float and not c.direct:
                unproven |= bit
            elif real is double and not c.direct:
                unproven |= bit if tile.is_integer and tile.size > c.proven_up_to else 0
            elif real is double and tile.residues != NULL and c.reference.size:
                break_ties(run, c, bit, run.scratch.codes)
            turn += 1
        threshold = row_threshold(run, code, leader)
        error = rounding_error(kind, tile, code, leader)
        if real is int32_t or unproven == so_far:
            compare_rows(
                Trusting(0), run, code.kind, &high[0], &low[0], <real>(threshold - error),
                values,
            )
        else:
            memset(run.scratch.doubtful_bits, 0, (so_far == 0) * run.n * sizeof(uint32_t))
            compare_rows(
                Doubting(threshold + error), run, code.kind, &high[0], &low[0],
                <real>(threshold - error), values,
            )
    return unproven


cdef const double* level_row(const Run* run, const double* levels) noexcept nogil:
    """The level of each pattern's region."""
    cdef double* row = spare_row(run, REFERENCE)
    cdef Py_ssize_t x
    for x in range(run.n):
        row[x] = levels[run.scratch.owners[x] * run.level_step]
    return row


cdef void magnitude_bits(const Run* run, const Code* code, int turn, int end) noexcept nogil:
    """Decide ``order[turn:end]``."""
    cdef const double* high[GROUP]
    cdef const double* low[GROUP]
    cdef int32_t values[GROUP]
    cdef double level = 0 if run.level_step else run.levels[1]
    cdef int k, count
    low[0] = level_row(run, run.levels + 1) if run.level_step else spare_row(run, ZEROS)
    while turn < end:
        count = next_distances(run, code, turn, end, False, &high[0])
        for k in range(GROUP):
            low[k] = low[0]
            values[k] = <int32_t>bit_at(code.order[turn + k]) if k < count else 0
        compare_rows(Trusting(0), run, SIGN, &high[0], &low[0], level, values)
        turn += count


cdef void reach_level(
    const real* pixels, const real* levels, real margin, real bit, uint16_out word,
    Py_ssize_t n,
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        word[x] = <int32_t>(bit if pixels[x] >= levels[x] + margin else 0)


cdef void wide_levels(const Run* run, const Code* code) noexcept nogil:
    cdef const Tile* tile = run.tile
    cdef const double* levels = spare_row(run, ZEROS)
    cdef Py_ssize_t start = run.start + at(tile, code.comparisons.sample.taps[0])
    cdef uint16_t* word = run.scratch.words
    cdef double level = run.levels[0]
    # This is 1. A compiler that sees so selects an integer by a double, which SSE2 cannot.
    cdef int32_t bit = code.bits
    if tile.form == FIXED:
        level = narrow_level(ceil(level) - tile.least) * tile.scale
        reach_level[int32_t](
            tile.scaled + start, <const int32_t*>levels, <int32_t>level, bit, word, run.n
        )
        return
    if tile.form == SINGLE and not run.level_step:
        level = single_level(ceil(level) - tile.least)
        reach_level[float](
            tile.singles + start, <const float*>levels, <float>level, bit, word, run.n
        )
        return
    widen(run.tile)
    if run.level_step:
        levels, level = level_row(run, run.levels), 0
    reach_level[double](tile.values + start, levels, level, bit, word, run.n)


cdef void split_words(
    const uint32_t* codes, int shift, uint16_out word, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        word[x] = <uint16_t>(codes[x] >> shift)


cdef void long_word(
    real kind, const Run* run, const Code* code, int first, int end
) noexcept nogil:
    """Put the bits from ``first`` to ``end`` of a code in ``scratch.codes``."""
    cdef uint32_t unproven = 0
    widen(run.tile)
    memset(run.scratch.codes, 0, run.n * sizeof(uint32_t))
    if code.kind == MAGNITUDE:
        magnitude_bits(run, code, first, end)
    else:
        unproven = sign_bits(kind, run, code, first, end)
    if unproven:
        resolve_doubts(run, code, first)


cdef void wide_words(real kind, const Run* run, const Code* code) noexcept nogil:
    """All the bits of a code, but a level."""
    cdef Scratch* scratch = run.scratch
    cdef int first, end = 0, k
    while end < code.bits:
        first, end = end, min(end + LONG_WORD, code.bits)
        if real is double and takes_first_look(run, code):
            long_word_from_singles(run, code, first, end)
        else:
            long_word(kind, run, code, first, end)
        for k in range(first // WORD, (end + WORD - 1) // WORD):
            split_words(
                scratch.codes, k * WORD - first, scratch.words + k * scratch.stride, run.n
            )
