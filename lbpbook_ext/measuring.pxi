# Add up what "level" and "magnitude" codes take their means of.

cdef enum Total:
    PATTERN_COUNT, PIXEL_SUM, PIXEL_SIZE_SUM, MAGNITUDE_SUM, N_TOTALS

cdef enum:
    PARTS = 16


cdef inline void accumulate(double* sums, Total which, double value) noexcept nogil:
    """Keep what rounding drops beside the sum, so that a long sum does not drift."""
    cdef double* pair = sums + 2 * <int>which
    cdef double total = pair[0] + value, taken = total - pair[0]
    pair[1] += (pair[0] - (total - taken)) + (value - taken)
    pair[0] = total


cdef inline double sum_of(const double* values, Py_ssize_t n, bint of_sizes) noexcept nogil:
    """In an order that vectorises, and is the same under every instruction set."""
    cdef double parts[PARTS]
    cdef double total = 0
    cdef Py_ssize_t x, k
    for x in range(n - n % PARTS, n):
        total += fabs(values[x]) if of_sizes else values[x]
    if n < PARTS:
        return total
    memset(parts, 0, sizeof(parts))
    for x in range(n // PARTS):
        for k in range(PARTS):
            parts[k] += fabs(values[x * PARTS + k]) if of_sizes else values[x * PARTS + k]
    for k in range(PARTS):
        total += parts[k]
    return total


@cython.final
@cython.internal
cdef class Measuring(Sweep):
    cdef Array out
    cdef const Code* magnitude
    # The pixel whose mean is wanted.
    cdef Offset centre
    # The number of patterns last marked, and the shape of their run.
    cdef int32_t marked
    cdef Py_ssize_t marked_rows, marked_width

    cdef int measure(self, out) except -1:
        self.out = hold(out, "out", 3, written=True)
        cdef Py_ssize_t* shape = self.out.shape
        cdef const Code* code
        cdef uint8_t* only_centre
        cdef int k
        require(self.plan.needs_levels, "This program takes no levels.")
        require(
            self.out.element == FLOAT64 and shape[0] == self.items and shape[1] > 0
            and shape[2] == 2 * <int>N_TOTALS,
            "out must be float64, shaped (items, regions, 8).",
        )
        if self.has_many_regions():
            self.n_regions = shape[1]
        self.centre = self.plan.touched[0]
        for k in range(self.plan.n_codes):
            code = self.plan.codes + k
            if code.kind == MAGNITUDE:
                self.magnitude = code
            elif code.kind == LEVEL:
                self.centre = code.comparisons.sample.taps[0]
        # The program's other codes are not run here, so they rule nothing out.
        self.small_form, self.first_look = NARROW, NEVER
        for k in range(self.magnitude.bits if self.magnitude != NULL else 0):
            if self.magnitude.comparisons[k].sample.size == 8:
                self.small_form = WIDE
        if self.magnitude == NULL and self.extent.t == 1:
            only_centre = <uint8_t*>self.arena.take(self.plan.window.t, 1)
            only_centre[self.centre.t] = True
            self.planes_in_use = only_centre
        return self.sweep()

    cdef void visit(
        self, Py_ssize_t item, Offset first, Py_ssize_t rows, Py_ssize_t width
    ) noexcept nogil:
        cdef char* sums = self.out.data + item * self.out.strides[0]
        if self.tile.form == NARROW:
            self.measure_narrow(<double*>sums, rows, width)
        else:
            self.measure_wide(sums, rows, width)

    cdef void mark_counted(self, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
        """Put 1 in ``scratch.short_labels`` where the run has a pattern that counts."""
        cdef uint16_t* counted = self.scratch.short_labels
        cdef const uint32_t* owners = self.scratch.owners
        cdef bint everywhere = self.tile.regions == NULL
        cdef Py_ssize_t x, y, pitch = self.tile.pitch
        cdef int32_t count = 0
        if everywhere and rows == self.marked_rows and width == self.marked_width:
            return
        memset(counted, 0, (self.run.n + MAX_GAP) * sizeof(uint16_t))
        for y in range(rows):
            for x in range(y * pitch, y * pitch + width):
                counted[x] = everywhere or owners[x] != 0
                count += counted[x]
        self.marked, self.marked_rows, self.marked_width = count, rows, width

    cdef void measure_narrow(
        self, double* sums, Py_ssize_t rows, Py_ssize_t width
    ) noexcept nogil:
        self.mark_counted(rows, width)
        cdef const Tile* tile = &self.tile
        cdef const int16_t* pixels = tile.narrow + self.run.start + at(tile, self.centre)
        cdef const int16_t* counted = <const int16_t*>self.scratch.short_labels
        cdef Py_ssize_t x, n = self.run.n
        cdef int32_t count = self.marked, total = 0
        for x in range(n):
            total += <int32_t>counted[x] * pixels[x]
        accumulate(sums, PATTERN_COUNT, count)
        accumulate(sums, PIXEL_SUM, total // UNIT + count * tile.least)
        accumulate(sums, PIXEL_SIZE_SUM, count * tile.magnitude)
        if self.magnitude != NULL:
            accumulate(
                sums, MAGNITUDE_SUM,
                narrow_magnitudes(&self.run, self.magnitude, counted) / self.magnitude.bits,
            )

    cdef void measure_wide(
        self, char* regions, Py_ssize_t rows, Py_ssize_t width
    ) noexcept nogil:
        cdef const Tile* tile = &self.tile
        cdef const double* pixels = tile.values + self.run.start + at(tile, self.centre)
        cdef const uint32_t* owners = self.scratch.owners
        cdef double* magnitudes = spare_row(&self.run, WORK)
        cdef double* mirrored = spare_row(&self.run, WORK + 1)
        cdef const double* distances[GROUP]
        cdef int turn = 0, bits = self.magnitude.bits if self.magnitude != NULL else 0
        if bits:
            memset(magnitudes, 0, self.run.n * sizeof(double))
            memset(mirrored, 0, self.run.n * sizeof(double))
        while turn < bits:
            turn += next_distances(&self.run, self.magnitude, turn, bits, True, distances)

        cdef Py_ssize_t x, y, first, end
        cdef Py_ssize_t step = self.out.strides[1] if self.n_regions > 1 else 0
        cdef double* sums
        cdef double total
        for y in range(rows):
            x, end = y * tile.pitch, y * tile.pitch + width
            while x < end:
                # One stretch of a region. Without regions, the owners stay 0.
                first, x = x, end if tile.regions == NULL else x
                while x < end and owners[x] == owners[first]:
                    x += 1
                if not owners[first] and tile.regions != NULL:
                    continue
                sums = <double*>(regions + owners[first] * step)
                accumulate(sums, PATTERN_COUNT, x - first)
                accumulate(sums, PIXEL_SUM, sum_of(pixels + first, x - first, False))
                accumulate(sums, PIXEL_SIZE_SUM, sum_of(pixels + first, x - first, True))
                if bits:
                    total = sum_of(magnitudes + first, x - first, False)
                    total += sum_of(mirrored + first, x - first, False)
                    accumulate(sums, MAGNITUDE_SUM, total / bits)
