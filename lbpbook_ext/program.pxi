# A program as C structures. _weights.py and _layout.py compute the numbers, and mirror
# the constants.

cdef enum:
    # A tile of integers that span at most this is held as 16-bit multiples of UNIT.
    NARROW_RANGE = 255
    UNIT = 127
    # float32 holds integers that span less than this, and their differences.
    SINGLE_RANGE = 1 << 24
    # The largest multiple of 2**16 at which a fine sum takes 8 coarse units to wrap round.
    FINE_SCALE = 15 << 16
    # Fine sums under 2**DOUBT_BITS get a second look. Three weights, each rounded by a
    # half, err by 384 over NARROW_RANGE; a level and the rule for float32 add under 128.
    DOUBT_BITS = 9
    # Hexadecimal digits kept of each weight: enough for eight integers of 53 bits.
    DIGITS = 144
    # The largest denominator of weights that come with `slopes`.
    MOST_DENOMINATOR = 1 << 14
    # Codes are gathered in words of this many bits; from rows of samples, two at a time.
    WORD = 16
    LONG_WORD = 32
    MAX_BITS = 1024
    # Rows of samples are compared this many in a pass.
    GROUP = 4
    # Mirror images are decided together if their centres are at most this far apart.
    MAX_GAP = 32
    # Passes start that much early, and may begin and end on cache lines.
    RIM = 2 * MAX_GAP

# On which tiles a first look in float32 serves, and pays.
cdef enum Look:
    NEVER, ON_SINGLES, ALWAYS

cdef enum Kind:
    SIGN, MEAN, MAGNITUDE, LEVEL, VARIANCE

cdef dict KINDS = {
    "sign": SIGN, "below": SIGN, "ternary": SIGN, "mean": MEAN, "magnitude": MAGNITUDE,
    "level": LEVEL, "variance": VARIANCE,
}

# From the window's first corner.
cdef struct Offset:
    Py_ssize_t t, y, x

# A `Sample` of _layout.py.
cdef struct Cell:
    # The taps to read: 4 or 8, 1 for a point on a pixel, or 0 for a plain zero.
    int size
    Offset taps[8]
    double weights[8]
    # For a first look: the weights of the near and the far row, and of the far column.
    float singles[8]
    int32_t fixed[8]
    double threshold
    int row
    # The cell that reads the same pixels when its centre is `gap` further to the right.
    const Cell* twin
    Py_ssize_t gap

# A `Bit` of _layout.py. It is 1 when high >= low + threshold.
cdef struct Comparison:
    const Cell* sample
    const Cell* reference
    # The same two, which change places if `below`.
    const Cell* high
    const Cell* low
    bint below
    double threshold
    int32_t fixed_threshold
    # With nothing to interpolate and no threshold, there is nothing to round.
    bint direct
    # The same question about the sample's twin.
    const Comparison* mirror
    int16_t coarse[3]
    int16_t fine[3]
    bint is_proven
    int16_t proven[3]
    # No sum of 8-bit pixels is nearer to zero, but a tie.
    double least_sum
    double proven_up_to, ties_up_to
    Py_ssize_t n_taps
    Offset* taps
    double* weights
    int64_t* slopes
    int8_t* digits
    int64_t constant, balance

cdef struct Code:
    Kind kind
    int bits
    Comparison* comparisons
    # The bits, in the order that shares the most work.
    int* order
    # Bounds on float64's and float32's error in its sums, relative to the largest pixel.
    double error, single_error
    Look first_look
    Labelling labelling

cdef struct Plan:
    Offset window
    int n_codes, most_bits, n_rows
    Code* codes
    Cell* cells
    int64_t bins
    # Every pixel that a pattern depends on, the centre first.
    Py_ssize_t n_touched
    Offset* touched
    uint8_t* plane_is_touched
    # Whether 16-bit arithmetic serves every code, and whether comparing bytes does.
    bint has_narrow_form, has_byte_form
    # Whether a change of the pixels' units leaves the labels, and whether any cell is a
    # square within a plane.
    bint is_scale_free, has_squares
    # What one grey level is in 32-bit arithmetic; 0 if that does not serve.
    int32_t fixed_scale
    # The most that any code gains from a first look.
    Look first_look
    bint has_short_labels, needs_levels
    # Integers must be smaller than this.
    double integer_limit


@cython.boundscheck(True)
cdef Offset read_offset(Plan* plan, tap, centre, dict touched) except *:
    cdef Offset offset
    offset.t, offset.y, offset.x = [a + b for a, b in zip(tap, centre)]
    require(
        0 <= offset.t < plan.window.t
        and 0 <= offset.y < plan.window.y
        and 0 <= offset.x < plan.window.x,
        "A sample lies outside the margins.",
    )
    touched[offset.t, offset.y, offset.x] = None
    return offset


@cython.boundscheck(True)
cdef int read_cells(Plan* plan, samples, centre, dict touched, Arena arena) except -1:
    cdef Cell* cell
    plan.cells = <Cell*>arena.take(len(samples), sizeof(Cell))
    for index, given in enumerate(samples):
        cell = &plan.cells[<Py_ssize_t>index]
        cell.size, cell.threshold = given.cell.size, given.threshold
        for k in range(len(given.cell.taps)):
            cell.taps[k] = read_offset(plan, given.cell.taps[k], centre, touched)
            cell.weights[k] = float(given.cell.weights[k])
        cell.singles[0] = <float>(cell.weights[0] + cell.weights[1])
        cell.singles[1] = <float>(cell.weights[2] + cell.weights[3])
        cell.singles[2] = <float>(cell.weights[1] + cell.weights[3])
        for k in range(len(given.fixed)):
            cell.fixed[k] = given.fixed[k]
        plan.has_squares |= cell.size == 4 and cell.taps[0].t == cell.taps[3].t
        cell.row, cell.gap = given.row, given.gap
        plan.n_rows = max(plan.n_rows, cell.row + 1)
        if given.twin is not None:
            cell.twin = &plan.cells[<Py_ssize_t>given.twin]
    return 0


cdef int16_t per_unit(weight) except? -1:
    """The factor that turns a multiple of UNIT into that many weights, modulo 2**16."""
    return <int16_t><uint16_t>(weight * pow(<object>UNIT, -1, 2**16) % 2**16)


@cython.boundscheck(True)
cdef int read_comparison(
    Plan* plan, Comparison* c, bit, centre, dict touched, Arena arena
) except -1:
    given = bit.comparison
    c.sample = c.high = &plan.cells[<Py_ssize_t>bit.sample]
    c.reference = c.low = &plan.cells[<Py_ssize_t>bit.reference]
    c.below = given.below
    if c.below:
        c.high, c.low = c.low, c.high
    c.threshold, c.fixed_threshold = float(given.threshold), bit.fixed_threshold
    c.direct = c.sample.size <= 1 and c.reference.size <= 1 and c.threshold == 0
    for k in range(3):
        c.coarse[k], c.fine[k] = given.coarse[k], per_unit(given.fine[k])
    c.is_proven = given.proven is not None
    for k in range(3 * c.is_proven):
        c.proven[k] = per_unit(given.proven[k])
    c.least_sum = given.least_sum
    c.proven_up_to, c.ties_up_to = given.proven_up_to, given.ties_up_to

    cdef bytes digits = given.digits
    c.n_taps, c.constant, c.balance = len(given.taps), given.constant, given.balance
    require(len(digits) == (c.n_taps + 1) * (DIGITS + 1), "Digits are missing.")
    c.taps = <Offset*>arena.take(c.n_taps, sizeof(Offset))
    c.weights = <double*>arena.take(c.n_taps, sizeof(double))
    for k in range(c.n_taps):
        c.taps[k] = read_offset(plan, given.taps[k], centre, touched)
        c.weights[k] = given.weights[k]
    if given.slopes is not None:
        c.slopes = <int64_t*>arena.take(c.n_taps, sizeof(int64_t))
        for k in range(c.n_taps):
            c.slopes[k] = given.slopes[k]
    c.digits = <int8_t*>arena.take(len(digits), 1)
    memcpy(c.digits, <char*>digits, len(digits))
    return 0


@cython.boundscheck(True)
cdef int read_code(
    Plan* plan, Code* code, given, bits, order, centre, dict touched, Arena arena
) except -1:
    code.kind, code.bits = KINDS[given.kind], len(bits)
    require(1 <= code.bits <= MAX_BITS, "A code needs 1 to 1024 samples.")
    code.comparisons = <Comparison*>arena.take(code.bits, sizeof(Comparison))
    code.order = <int*>arena.take(code.bits, sizeof(int))
    cdef bint against_pixels = code.kind != MEAN, is_trilinear = False, is_plain = True
    cdef bint is_bare = code.kind != LEVEL and code.kind != VARIANCE
    cdef int interpolated = 0
    cdef Comparison* c
    for k in range(code.bits):
        c, code.order[k] = &code.comparisons[k], order[k]
        read_comparison(plan, c, bits[k], centre, touched, arena)
        if bits[k].mirror is not None:
            c.mirror = &code.comparisons[<Py_ssize_t>bits[k].mirror]
        code.error = max(code.error, bits[k].comparison.error)
        against_pixels &= c.reference.size == 1
        is_plain &= code.kind == SIGN and c.threshold == 0 and not c.below
        is_bare &= c.threshold == 0 and c.reference.size in (1, 4) and c.sample.size < 8
        interpolated += c.sample.size > 1
        is_trilinear |= c.sample.size == 8
        c.direct &= code.kind != MEAN
        plan.has_byte_form &= (
            code.kind == SIGN and c.direct and c.low == code.comparisons.low
        )

    plan.has_narrow_form &= against_pixels and not is_trilinear and code.kind != VARIANCE
    plan.is_scale_free &= is_plain
    # As many roundings and six more: three for a sample, and three for a second one, or
    # for pixels that float32 rounds and their allowance.
    code.single_error = code.error * 2.0 ** 29 + 6 * 2.0 ** -24
    if is_bare and is_plain and against_pixels and interpolated > 4:
        code.first_look = ALWAYS
    elif is_bare and (code.kind != MEAN or code.bits <= LONG_WORD):
        code.first_look = ON_SINGLES
    plan.first_look = max(plan.first_look, code.first_look)
    plan.most_bits = max(plan.most_bits, code.bits)
    if code.kind == VARIANCE:
        require(plan.n_codes == 1, "A variance cannot be joined with other codes.")
        require(not is_trilinear, "The samples of a variance must lie in planes of pixels.")
        return 0
    if code.kind == MAGNITUDE or code.kind == LEVEL:
        require(against_pixels, "Levels and magnitudes are taken at a pixel.")
        require(code.kind != LEVEL or code.bits == 1, "A level has one sample.")
        plan.needs_levels = True
    if code.kind != SIGN or not against_pixels or given.threshold:
        # These add up many pixels, which costs digits.
        plan.integer_limit = 2.0 ** 40
    read_labelling(&code.labelling, code.bits, given, arena)
    require(
        code.labelling.bins <= (<int64_t>1 << 32) // plan.bins,
        "Joint labels must fit in 32 bits.",
    )
    plan.bins *= code.labelling.bins
    return 0


@cython.boundscheck(True)
cdef int read_plan(
    Plan* plan, codes, layout, window, centre, footprint, Arena arena
) except -1:
    require(max(window) < 2**16, "The margins are too wide.")
    plan.window.t, plan.window.y, plan.window.x = window
    plan.n_codes = len(codes)
    plan.codes = <Code*>arena.take(plan.n_codes, sizeof(Code))
    plan.bins, plan.integer_limit, plan.fixed_scale = 1, 2.0 ** 53, layout.scale
    plan.has_narrow_form = plan.has_byte_form = plan.is_scale_free = True
    touched = {}
    require(len(footprint) > 0, "A footprint starts with the centre.")
    for tap in footprint:
        read_offset(plan, tap, centre, touched)
    read_cells(plan, layout.samples, centre, touched, arena)
    for k in range(plan.n_codes):
        read_code(
            plan, &plan.codes[k], codes[k], layout.bits[k], layout.orders[k], centre,
            touched, arena,
        )
    for kind in ("level", "magnitude"):
        require(
            [given.kind for given in codes].count(kind) < 2,
            f"A program takes one {kind} code.",
        )

    plan.has_short_labels = plan.most_bits <= WORD and plan.bins < 1 << WORD
    plan.n_touched = len(touched)
    plan.touched = <Offset*>arena.take(plan.n_touched, sizeof(Offset))
    plan.plane_is_touched = <uint8_t*>arena.take(plan.window.t, 1)
    for k, tap in enumerate(touched):
        plan.touched[k].t, plan.touched[k].y, plan.touched[k].x = tap
        plan.plane_is_touched[plan.touched[k].t] = True
    return 0
