# Walk a volume tile by tile, and hand each run of pixels to a subclass.

from lbpbook_ext.errors import IntegerTooLarge, PixelError

cdef enum Fault:
    NO_FAULT, BAD_PIXEL, BAD_REGION


@cython.internal
cdef class Sweep(Workspace):
    cdef int sweep(self, bint padded=False) except -1:
        if min(self.items, self.extent.t, self.extent.y, self.extent.x) < 1:
            return 0
        self.allocate(padded)
        cdef Fault fault = NO_FAULT
        cdef Py_ssize_t item
        with nogil:
            for item in range(self.items):
                if self.levels_array is not None:
                    self.run.levels = <const double*>(
                        self.levels_array.data + item * self.levels_array.strides[0]
                    )
                fault = self.sweep_item(item)
                if fault != NO_FAULT:
                    break
                self.finish(item)
        require(fault != BAD_REGION, "regions holds a number that out has no row for.")
        if fault == BAD_PIXEL and self.tile.is_integer:
            raise IntegerTooLarge(
                "integers too large to compare exactly (the limit is "
                f"±2**{int(self.plan.integer_limit).bit_length() - 1})"
            )
        if fault == BAD_PIXEL:
            raise PixelError("NaN or infinity")
        return 0

    cdef Fault sweep_item(self, Py_ssize_t item) noexcept nogil:
        cdef Offset corner, size
        cdef Fault fault
        corner.t = 0
        while corner.t < self.extent.t:
            size.t, corner.y = min(self.step.t, self.extent.t - corner.t), 0
            while corner.y < self.extent.y:
                size.y, corner.x = min(self.step.y, self.extent.y - corner.y), 0
                while corner.x < self.extent.x:
                    size.x = min(self.step.x, self.extent.x - corner.x)
                    fault = self.load(item, corner, size)
                    if fault != NO_FAULT:
                        return fault
                    self.sweep_tile(item, corner, size)
                    corner.x += size.x
                corner.y += size.y
            corner.t += size.t
        return NO_FAULT

    cdef void sweep_tile(self, Py_ssize_t item, Offset corner, Offset size) noexcept nogil:
        cdef Py_ssize_t pitch = self.tile.pitch, t, y, rows
        cdef Py_ssize_t together = max((self.longest_run - size.x) // pitch, 0) + 1
        if pitch > 2 * size.x and pitch > 64:
            together = 1
        for t in range(size.t):
            y = 0
            while y < size.y:
                rows = min(together, size.y - y)
                self.run.start = t * self.tile.slab + y * pitch
                self.run.n = whole_vectors((rows - 1) * pitch + size.x)
                if self.tile.form > NARROW:
                    forget_rows(&self.scratch)
                    self.scratch.resting -= self.scratch.resting > 0
                if self.tile.regions == NULL or find_owners(&self.run, self.plan):
                    self.visit(item, Offset(corner.t + t, corner.y + y, corner.x), rows, size.x)
                y += rows

    cdef void load_planes(
        self, const Source* source, Py_ssize_t item, Offset corner, Load what, Range* span
    ) noexcept nogil:
        cdef Tile* tile = &self.tile
        cdef const uint8_t* in_use = tile.planes
        cdef Py_ssize_t t
        cdef Rows rows
        if what == TO_REGIONS and in_use != NULL:
            in_use = self.plan.plane_is_touched
        for t in range(tile.shape.t):
            if in_use != NULL and not in_use[t]:
                continue
            rows = fetch(
                source, item,
                Offset(corner.t + t, corner.y + self.origin.y, corner.x + self.origin.x),
                tile.shape.y, tile.shape.x,
            )
            if source.element < FLOAT16:
                load_integers(source.element, rows, what, tile, t * tile.slab, span)
            else:
                load_floats(source.element, rows, tile, t * tile.slab)

    cdef Fault load(self, Py_ssize_t item, Offset corner, Offset size) noexcept nogil:
        cdef Tile* tile = &self.tile
        cdef Offset window = self.plan.window
        cdef Range span = Range(INFINITY, -INFINITY)
        cdef Range numbers = Range(0, 0)
        tile.shape = Offset(
            size.t + window.t - 1, size.y + window.y - 1, size.x + window.x - 1
        )
        tile.planes = self.planes_in_use if size.t == 1 else NULL
        if tile.regions != NULL:
            self.load_planes(&self.regions, item, corner, TO_REGIONS, &numbers)
            if numbers.most >= self.n_regions:
                return BAD_REGION
        if self.volume.element <= INT8:
            span.least = -128 * (self.volume.element == INT8)
            span.most = span.least + NARROW_RANGE
        elif tile.is_integer:
            self.load_planes(&self.volume, item, corner, FIND_RANGE, &span)
        self.choose_form(span)
        self.load_planes(&self.volume, item, corner, TO_PIXELS, NULL)
        if tile.form < SINGLE:
            return NO_FAULT

        if tile.regions != NULL and tile.form == WIDE:
            clear_masked(tile)
        if self.may_reveal and reveal(tile, span):
            tile.form, tile.size = NARROW, NARROW_RANGE
            return NO_FAULT
        tile.is_bracketed = False
        if tile.form == WIDE and self.first_look == ALWAYS and tile.singles != NULL:
            round_to_singles(tile)
        return NO_FAULT if all_usable(tile, self.plan.integer_limit) else BAD_PIXEL

    cdef void choose_form(self, Range span) noexcept nogil:
        """The narrowest that holds integers of this range. Floats come with none."""
        cdef Tile* tile = &self.tile
        cdef double width = span.most - span.least if tile.is_integer else INFINITY
        tile.magnitude = min(max(-span.least, span.most), self.plan.integer_limit)
        if tile.magnitude >= self.plan.integer_limit:
            width = INFINITY
        tile.form, tile.single_size, tile.singles_are_exact = WIDE, 0, False
        if width <= NARROW_RANGE and not (tile.values != NULL and is_faint(self.run.levels)):
            tile.form = self.small_form
        if tile.form != WIDE:
            tile.least, tile.size = span.least, NARROW_RANGE
            return
        tile.least = floor((span.least + span.most) / 2) if width < INFINITY else 0
        tile.size = max(tile.magnitude, span.most - span.least)
        if width < SINGLE_RANGE and tile.singles != NULL:
            tile.form, tile.single_size, tile.singles_are_exact = SINGLE, width / 2 + 1, True

    cdef void visit(
        self, Py_ssize_t item, Offset first, Py_ssize_t rows, Py_ssize_t width
    ) noexcept nogil:
        """Use ``run``, which holds ``rows`` rows of patterns from ``first`` on."""

    cdef void finish(self, Py_ssize_t item) noexcept nogil:
        """The item has no more runs."""
