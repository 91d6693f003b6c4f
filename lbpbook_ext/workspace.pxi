# What one call works with: its arrays, the size of its tiles, and their memory.

cdef enum:
    # A tile stays in the second-level cache. A run is long enough to pay for its set-up.
    NARROW_WIDTH = 2048
    NARROW_PIXELS = 96 * 1024
    NARROW_RUN = 2176
    WIDE_WIDTH = 1024
    WIDE_PIXELS = 32 * 1024
    WIDE_RUN = 1088
    TILE_DEPTH = 8


cdef inline Py_ssize_t even_share(Py_ssize_t total, Py_ssize_t most) noexcept:
    cdef Py_ssize_t parts = (total + most - 1) // most
    return (total + parts - 1) // parts


cdef inline bint is_faint(const double* levels) noexcept nogil:
    return levels != NULL and 0 < levels[1] < LEAST_NARROW_MAGNITUDE


@cython.internal
cdef class Workspace:
    cdef const Plan* plan
    cdef Arena arena
    cdef Array volume_array, regions_array, levels_array
    cdef Source volume, regions
    # The patterns to visit, where the first one's window starts, and how many make a tile.
    cdef Offset extent, origin, step
    cdef Py_ssize_t items, n_regions, longest_run
    # The form of a tile of integers that span at most NARROW_RANGE.
    cdef Form small_form
    # Whether to seek 8-bit pictures in disguise, and to take a first look in float32.
    cdef bint may_reveal
    cdef Look first_look
    cdef const uint8_t* planes_in_use
    cdef Tile tile
    cdef Scratch scratch
    cdef Run run

    cdef int open(self, const Plan* plan, volume, regions) except -1:
        """Visit every window that fits, unless the subclass then sets ``extent``."""
        self.plan, self.arena = plan, Arena.__new__(Arena)
        self.volume_array = hold(volume, "volume", 4)
        cdef Py_ssize_t* shape = self.volume_array.shape
        self.items = shape[0]
        self.extent = Offset(
            shape[1] - plan.window.t + 1, shape[2] - plan.window.y + 1,
            shape[3] - plan.window.x + 1,
        )
        self.n_regions, self.small_form = 1, FIXED if plan.fixed_scale else WIDE
        if plan.has_narrow_form:
            self.small_form = BYTES if plan.has_byte_form else NARROW
        self.planes_in_use, self.first_look = plan.plane_is_touched, plan.first_look
        if regions is not None:
            self.regions_array = hold(regions, "regions", 4)
            require(regions.shape == volume.shape, "regions must be shaped as volume.")
            require(
                regions.dtype.kind == "b" or self.regions_array.element == UINT32,
                "regions must be boolean or uint32.",
            )
        return 0

    cdef inline bint has_many_regions(self) noexcept:
        return self.regions_array is not None and self.regions_array.element == UINT32

    cdef int use_levels(self, levels) except -1:
        if not self.plan.needs_levels:
            return 0
        cdef Array held = hold(levels, "levels", 3)
        require(
            held.element == FLOAT64 and held.plain and held.shape[0] == self.items
            and held.shape[1] == self.n_regions and held.shape[2] == 2,
            "levels must be float64, with a pair per item and region.",
        )
        self.levels_array = held
        if self.has_many_regions():
            self.run.level_step = held.strides[1] // <Py_ssize_t>sizeof(double)
        return 0

    cdef bint any_faint(self) noexcept:
        cdef Array levels = self.levels_array
        cdef Py_ssize_t item
        for item in range(self.items if levels is not None else 0):
            if is_faint(<const double*>(levels.data + item * levels.strides[0])):
                return True
        return False

    cdef int allocate(self, bint padded) except -1:
        cdef const Plan* plan = self.plan
        cdef Element element = self.volume_array.element
        self.may_reveal = (
            self.small_form <= NARROW and plan.is_scale_free
            and INT8 < element < LONG_DOUBLE and element != FLOAT16
        )
        if element >= FLOAT16 or plan.needs_levels and self.has_many_regions():
            self.small_form = WIDE
        cdef bint may_widen = self.small_form == WIDE or element > INT8 or self.any_faint()
        cdef bint surely_narrow = self.small_form <= NARROW and not may_widen
        self.choose_steps(surely_narrow)
        open_source(&self.volume, self.volume_array, self.tile.slab, padded, self.arena)
        self.allocate_tile(may_widen)
        self.allocate_scratch(surely_narrow)
        self.run.tile, self.run.scratch = &self.tile, &self.scratch
        return 0

    cdef void choose_steps(self, bint surely_narrow) noexcept:
        cdef const Plan* plan = self.plan
        cdef Tile* tile = &self.tile
        cdef Offset halo = Offset(plan.window.t - 1, plan.window.y - 1, plan.window.x - 1)
        cdef Py_ssize_t pixels = NARROW_PIXELS if surely_narrow else WIDE_PIXELS
        cdef Py_ssize_t width = NARROW_WIDTH if surely_narrow else WIDE_WIDTH
        self.longest_run = NARROW_RUN if surely_narrow else WIDE_RUN
        if self.regions_array is not None:
            pixels //= 2
        cdef bint in_bytes = surely_narrow and self.small_form == BYTES
        if in_bytes:
            pixels *= 2
        if not self.volume_array.plain or halo.t and not in_bytes or self.has_many_regions():
            width = min(width, <Py_ssize_t>512)
        # Wide margins call for large tiles, or loading would be most of the work.
        cdef Py_ssize_t depth = max(<Py_ssize_t>TILE_DEPTH, halo.t) if halo.t else 1
        width = max(width, min(2 * halo.x, <Py_ssize_t>NARROW_WIDTH))
        self.step.t = even_share(self.extent.t, depth)
        self.step.x = even_share(self.extent.x, width)
        tile.pitch = self.step.x + halo.x
        if self.step.x > WIDE_WIDTH // 2:
            # Each row then starts a cache line, at little cost.
            tile.pitch += -tile.pitch & (31 if surely_narrow else 7)
        pixels //= tile.pitch * (self.step.t + halo.t)
        self.step.y = even_share(
            self.extent.y, max(pixels - halo.y, min(4 * halo.y, halo.y + 32), 1)
        )
        tile.slab = tile.pitch * (self.step.y + halo.y)

    cdef void* take_pixels(self, Py_ssize_t itemsize) except NULL:
        cdef Py_ssize_t size = self.tile.slab * (self.step.t + self.plan.window.t - 1)
        # The first pixel that a pattern depends on, its centre, starts a cache line.
        cdef Py_ssize_t first = 2 * RIM - self.plan.touched.x % RIM
        return <char*>self.arena.take(size + 3 * RIM, itemsize) + first * itemsize

    cdef int allocate_tile(self, bint may_widen) except -1:
        cdef Element element = self.volume_array.element
        cdef Tile* tile = &self.tile
        tile.is_integer, tile.is_float32 = element < FLOAT16, element == FLOAT32
        tile.tolerance = 2.0 ** -49 if element == FLOAT16 else 2.0 ** -43
        tile.blur = NARROW_RANGE * (2.0 ** -21.9 if tile.is_float32 else 2.0 ** -41)
        tile.scale = self.plan.fixed_scale
        if self.small_form <= NARROW or self.may_reveal:
            tile.narrow = <int16_t*>self.take_pixels(sizeof(int16_t))
        elif self.small_form == FIXED:
            tile.fixed = <int32_t*>self.take_pixels(sizeof(int32_t))
            tile.scaled = <int32_t*>self.take_pixels(sizeof(int32_t))
        if may_widen:
            tile.values = tile.upper = tile.lower = <double*>self.take_pixels(sizeof(double))
        if not tile.is_integer and not tile.is_float32:
            tile.upper = <double*>self.take_pixels(sizeof(double))
            tile.lower = <double*>self.take_pixels(sizeof(double))
        if may_widen and element != LONG_DOUBLE and self.first_look >= (
            ON_SINGLES if tile.is_integer else ALWAYS
        ):
            tile.singles = <float*>self.take_pixels(sizeof(float))
        if tile.is_float32 and self.plan.has_squares:
            tile.allowances = <double*>self.take_pixels(sizeof(double))
        if element == LONG_DOUBLE:
            tile.residues = <double*>self.take_pixels(sizeof(double))
        if self.regions_array is not None:
            open_source(&self.regions, self.regions_array, tile.slab, False, self.arena)
            tile.regions = <uint32_t*>self.take_pixels(sizeof(uint32_t))
        return 0

    cdef int allocate_scratch(self, bint surely_narrow) except -1:
        cdef Scratch* scratch = &self.scratch
        cdef Arena arena = self.arena
        cdef Py_ssize_t stride = RIM + whole_vectors(
            min(max(self.longest_run, self.step.x), self.tile.slab)
        )
        cdef Py_ssize_t n_words = (self.plan.most_bits + WORD - 1) // WORD
        scratch.stride = stride
        scratch.words = MAX_GAP + <uint16_t*>arena.take(
            (2 * n_words + 2) * stride, sizeof(uint16_t)
        )
        scratch.mirror_words = scratch.words + n_words * stride
        scratch.certainties = scratch.mirror_words + n_words * stride
        scratch.short_labels = scratch.certainties + stride
        scratch.labels = <uint32_t*>arena.take(6 * stride, sizeof(uint32_t))
        scratch.digit, scratch.owners = scratch.labels + stride, scratch.labels + 2 * stride
        scratch.spare = scratch.labels + 3 * stride
        scratch.codes, scratch.doubtful_bits = scratch.spare, scratch.spare + stride
        if surely_narrow:
            return 0
        scratch.n_rows = self.plan.n_rows
        scratch.rows = RIM + <double*>arena.take(
            (1 + N_SPARE + (2 - self.tile.is_integer) * scratch.n_rows) * stride,
            sizeof(double),
        )
        scratch.held = <const Cell**>arena.take(2 * scratch.n_rows, sizeof(Cell*))
        return 0
