# Coding: from a run of a tile's pixels to their joint labels.


cdef inline Target target_of(uint16_t* words, Py_ssize_t stride, int k) noexcept nogil:
    return Target(words + k // WORD * stride, 1 << k % WORD)


cdef void narrow_words(const Run* run, const Code* code) noexcept nogil:
    """All the bits of a "sign" or "magnitude" code."""
    cdef const Tile* tile = run.tile
    cdef Scratch* scratch = run.scratch
    cdef Py_ssize_t start = run.start, n = run.n, stride = scratch.stride
    cdef double level = narrow_level(run.levels[1]) if code.kind == MAGNITUDE else 0
    cdef int k, n_words = (code.bits + WORD - 1) // WORD
    cdef bint any_mirror = False
    cdef const Comparison* c
    cdef Target own, mirrored
    cdef Threshold asked
    cdef uint16_t* certainties = scratch.certainties
    for k in range(n_words):
        memset(scratch.words + k * stride, 0, n * sizeof(uint16_t))
        direct_bits(run, code, k * WORD, level, scratch.words + k * stride)
    for k in range(code.bits):
        c = code.comparisons + k
        own = mirrored = target_of(scratch.words, stride, k)
        if c.direct:
            continue
        if c.sample.size == 1 or code.kind == MAGNITUDE and level == 0:
            # Every size reaches a level of 0, as every difference does the least threshold.
            pixel_thresholds(
                tile.narrow + start + at(tile, c.high.taps[0]),
                tile.narrow + start + at(tile, c.low.taps[0]),
                narrow_threshold(c) if code.kind == SIGN else -NARROW_RANGE, own.bit,
                own.word, n,
            )
            continue
        if c.mirror != NULL and c.sample.gap < 0:
            continue
        if c.mirror != NULL:
            any_mirror = True
            mirrored = target_of(scratch.mirror_words, stride, c.mirror - code.comparisons)
        if code.kind == MAGNITUDE:
            narrow_bits(
                magnitude_of(level), tile, c, start, level, own, mirrored, certainties, n
            )
        elif c.below or c.threshold != 0:
            asked = threshold_of(c)
            if c.is_proven:
                narrow_bits(
                    ProvenThreshold(asked.coarse, asked.fine, asked.negative), tile, c,
                    start, 0, own, mirrored, certainties, n,
                )
            else:
                narrow_bits(asked, tile, c, start, 0, own, mirrored, certainties, n)
        elif c.is_proven and c.least_sum > tile.blur:
            narrow_bits(ProvenSign(0), tile, c, start, 0, own, mirrored, certainties, n)
        else:
            narrow_bits(LikelySign(0), tile, c, start, 0, own, mirrored, certainties, n)
    for k in range(n_words if any_mirror else 0):
        move_bits(scratch.mirror_words + k * stride, scratch.words + k * stride, n)


cdef inline void move_bits(uint16_out source, uint16_out to, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(n):
        to[x] |= source[x]
    # The rim too, as a longer run will reach into it.
    memset(source, 0, (n + MAX_GAP) * sizeof(uint16_t))


cdef void code_words(const Run* run, const Code* code) noexcept nogil:
    cdef const Tile* tile = run.tile
    cdef uint16_t* words = run.scratch.words
    cdef int k
    if tile.form > NARROW and code.kind == LEVEL:
        wide_levels(run, code)
    elif tile.form >= SINGLE:
        wide_words(<double>0, run, code)
    elif tile.form == FIXED:
        wide_words(<int32_t>0, run, code)
    elif tile.form == BYTES:
        for k in range((code.bits + WORD - 1) // WORD):
            byte_word(
                run, code.comparisons + k * WORD, min(code.bits - k * WORD, <int>WORD),
                words + k * run.scratch.stride,
            )
    elif code.kind == LEVEL:
        narrow_levels(
            tile.narrow + run.start + at(tile, code.comparisons.sample.taps[0]),
            ceil(run.levels[0]) - tile.least, words, run.n,
        )
    else:
        narrow_words(run, code)


cdef void joint_labels(const Run* run, const Plan* plan, lane* labels) noexcept nogil:
    """``labels`` may be 16 bits wide if ``plan.has_short_labels``."""
    cdef Scratch* scratch = run.scratch
    cdef lane* digit = <lane*>scratch.digit
    cdef const Code* code
    cdef lane radix
    cdef Py_ssize_t x, n = run.n
    cdef int k
    for k in range(plan.n_codes):
        code = plan.codes + k
        code_words(run, code)
        label_words(
            &code.labelling, scratch.words, scratch.stride, digit if k else labels,
            scratch.spare, n,
        )
        radix = <lane>code.labelling.bins
        for x in range(n if k else 0):
            labels[x] = labels[x] * radix + digit[x]


cdef void long_labels(const Run* run, const Plan* plan) noexcept nogil:
    """Fill ``scratch.labels``."""
    if plan.has_short_labels:
        joint_labels(run, plan, run.scratch.short_labels)
        join_words(run.scratch.short_labels, NULL, run.scratch.labels, run.n)
    else:
        joint_labels(run, plan, run.scratch.labels)
