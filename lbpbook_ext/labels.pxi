# Labelling: from the bits of a code to the number of its bin.
#
# Bit p of a code sits in words[p // 16 * stride + x]. Uniform patterns are labelled from
# their number of ones and where those start, so no table of 2**P entries is needed.

cdef enum Pattern:
    RAW, CLASSES, U2, RIU2, RIUNU2, ENERGIES, TERNARY

cdef dict PATTERNS = {
    "raw": RAW, "classes": CLASSES, "u2": U2, "riu2": RIU2, "riunu2": RIUNU2
}

cdef enum:
    # Codes this short are also labelled in advance.
    TABLE_BITS = 14
    CLASS_BITS = 24
    BATCH = 1024

cdef struct Rotation:
    # The lowest bit of each ring.
    uint32_t starts
    int width

cdef struct Labelling:
    Pattern pattern
    int bits, n_rotations, n_energies
    Rotation* rotations
    Energy* energies
    int64_t bins
    # The last step, if not NULL: the ranks of classes, or the caller's own table.
    uint32_t* ranks
    uint32_t* table


cdef void join_words(
    const uint16_t* low, const uint16_t* high, uint32_out codes, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t x
    if high == NULL:
        for x in range(n):
            codes[x] = low[x]
    else:
        for x in range(n):
            codes[x] = low[x] | <uint32_t>high[x] << 16


cdef void rotate_to_smallest(
    Rotation rotation, lane* codes, lane* original, Py_ssize_t n
) noexcept nogil:
    cdef lane rings = rotation.starts * (<uint32_t>-1 >> (32 - rotation.width))
    cdef lane wrapped, code
    cdef int turn, back
    cdef Py_ssize_t x
    memcpy(original, codes, n * sizeof(lane))
    for turn in range(1, rotation.width):
        wrapped = rotation.starts * ((<uint32_t>1 << turn) - 1)
        back = rotation.width - turn
        for x in range(n):
            code = original[x]
            code = code & ~rings | (code & (rings ^ wrapped)) >> turn | (
                code & wrapped
            ) << back
            codes[x] = min(codes[x], code)


cdef inline lane ones_by_nibble(lane code) noexcept nogil:
    code -= <lane>(code >> 1) & <lane>0x55555555U
    return (code & <lane>0x33333333U) + (<lane>(code >> 2) & <lane>0x33333333U)


cdef inline lane count_ones(lane code) noexcept nogil:
    code = ones_by_nibble(code)
    code = <lane>(code + (code >> 4)) & <lane>0x0F0F0F0FU
    # With the usual multiplication here, gcc would use its scalar instruction instead.
    code += code >> 8
    if lane is uint32_t:
        code += code >> 16
    return code & 0x3F


cdef inline lane place_of(lane bit) noexcept nogil:
    """The place of a single bit, and 0 for none. Vector units cannot scan for it."""
    cdef float value
    cdef uint32_t fields
    if lane is uint16_t:
        # The ones below it, modulo 16.
        return <lane>(ones_by_nibble(<lane>(bit - 1)) * 0x1111) >> 12
    else:
        value = <float><int32_t>(bit | 1)
        memcpy(&fields, &value, 4)
        return ((fields << 1) >> 24) - 127


cdef inline lane all_if(lane _, bint condition) noexcept nogil:
    return -<lane>condition


cdef inline lane run_label(
    Pattern pattern, lane P, lane ones, lane before, lane others
) noexcept nogil:
    """Label a code by the place ``before`` its run of ones; ``others`` is 0 for no more."""
    cdef lane all_ones = P * (P - 1) + 1, label = <lane>(ones * P) - before
    if pattern == RIUNU2:
        return ones + (<lane>(P - 1) & all_if(P, others != 0))
    if pattern == RIU2:
        return ones if others == 0 else <lane>(P + 1)
    return min(label, all_ones) if others == 0 else <lane>(all_ones + 1)


cdef inline void label_short_runs(
    Pattern pattern, lane P, lane* codes, Py_ssize_t n
) noexcept nogil:
    cdef lane used = <uint32_t>-1 >> (32 - P), top = <uint32_t>1 << (P - 1), code, befores
    cdef Py_ssize_t x
    for x in range(n):
        code = codes[x]
        befores = (code >> 1 | <lane>(code * top)) & used & ~code
        codes[x] = run_label(
            pattern, P, count_ones(code), place_of(befores), <lane>(befores & (befores - 1))
        )


cdef void label_long_runs(
    Pattern pattern, int P, const uint16_t* words, Py_ssize_t stride,
    uint32_out labels, uint32_out spare, Py_ssize_t n,
) noexcept nogil:
    """The same for more than 32 bits, going through them 32 at a time."""
    cdef uint32_t* ones = spare
    cdef uint32_t* before = spare + stride
    cdef uint32_t* runs = spare + 2 * stride
    cdef int first, width
    cdef Py_ssize_t x
    memset(spare, 0, 3 * stride * sizeof(uint32_t))
    for first in range(0, P, 32):
        width = min(P - first, 32)
        join_words(
            words + first // WORD * stride,
            words + (first // WORD + 1) * stride if width > WORD else NULL, labels, n,
        )
        find_runs(
            labels, words + (first + width) % P // WORD * stride, first, width, ones,
            before, runs, n,
        )
    for x in range(n):
        labels[x] = run_label[uint32_t](pattern, P, ones[x], before[x], runs[x] >> 1)


cdef inline void find_runs(
    const uint32_t* codes, const uint16_t* following, int first, int width,
    uint32_out ones, uint32_out before, uint32_out runs, Py_ssize_t n,
) noexcept nogil:
    cdef uint32_t code, befores
    cdef Py_ssize_t x
    for x in range(n):
        code = codes[x]
        befores = (code >> 1 | <uint32_t>(following[x] & 1) << (width - 1)) & ~code
        ones[x] += count_ones(code)
        before[x] += (place_of(befores) + first) & all_if(code, befores != 0)
        runs[x] += <uint32_t>(befores != 0) + <uint32_t>(befores & (befores - 1) != 0)


cdef void label_digits(int P, lane* codes, lane* original, Py_ssize_t n) noexcept nogil:
    """From P bits for "above" and then P for "below" to a number in base 3."""
    cdef lane above, below, power = 1
    cdef Py_ssize_t x
    cdef int k
    memcpy(original, codes, n * sizeof(lane))
    memset(codes, 0, n * sizeof(lane))
    for k in range(P):
        above, below = 1 << k, 1 << k + P
        for x in range(n):
            codes[x] += <lane>(2 * power) & all_if(power, original[x] & above == above) | (
                power & all_if(power, original[x] & (above | below) == 0)
            )
        power *= 3


cdef void look_up(const uint32_t* table, lane* codes, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        codes[x] = table[codes[x]]


cdef void label_codes(
    const Labelling* how, lane* codes, lane* spare, Py_ssize_t n
) noexcept nogil:
    """Replace codes that fit in a lane by their labels."""
    cdef int k
    if how.table != NULL and (how.n_rotations or how.pattern == ENERGIES):
        look_up(how.table, codes, n)
        return
    for k in range(how.n_rotations):
        rotate_to_smallest(how.rotations[k], codes, spare, n)
    if how.pattern == TERNARY:
        label_digits(how.bits // 2, codes, spare, n)
    if how.ranks != NULL:
        look_up(how.ranks, codes, n)
    elif how.pattern == ENERGIES:
        label_energies(how.energies, how.n_energies, how.bits, codes, n)
    elif how.pattern == U2:
        label_short_runs(U2, <lane>how.bits, codes, n)
    elif how.pattern == RIU2:
        label_short_runs(RIU2, <lane>how.bits, codes, n)
    elif how.pattern == RIUNU2:
        label_short_runs(RIUNU2, <lane>how.bits, codes, n)


cdef void label_words(
    const Labelling* how, const uint16_t* words, Py_ssize_t stride, lane* labels,
    uint32_t* spare, Py_ssize_t n,
) noexcept nogil:
    if lane is uint16_t:
        memcpy(labels, words, n * sizeof(uint16_t))
    elif how.bits > 32:
        label_long_runs(how.pattern, how.bits, words, stride, labels, spare, n)
        return
    else:
        join_words(words, words + stride if how.bits > WORD else NULL, labels, n)
    label_codes(how, labels, <lane*>spare, n)
