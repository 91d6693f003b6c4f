# A run: the stretch of a tile that is coded at once, and the rows that it works in.

# Rows of samples with a purpose of their own. Those of the cells follow.
cdef enum Spare:
    ZEROS, REFERENCE, ALLOWANCES, DISCARDED, WORK, N_SPARE = WORK + GROUP

cdef struct Scratch:
    # The distance between rows, which leaves a RIM between them.
    Py_ssize_t stride
    uint16_t* words
    uint16_t* mirror_words
    uint16_t* certainties
    uint16_t* short_labels
    uint32_t* labels
    uint32_t* digit
    uint32_t* spare
    # Up to 32 bits of a code from rows of samples, and those of them that are in doubt.
    # These are spare rows, as labelling has not begun.
    uint32_t* codes
    uint32_t* doubtful_bits
    # The region in which each pattern lies whole, or 0.
    uint32_t* owners
    # Rows of samples, the size of their numbers, and the cell that each holds.
    double* rows
    Py_ssize_t n_rows, itemsize
    const Cell** held
    # How many runs, from this one on, go without a first look.
    int resting

cdef struct Run:
    Tile* tile
    Scratch* scratch
    # The run's place in the tile, and its length: a multiple of 16.
    Py_ssize_t start, n
    # Two to a region, for "level" and "magnitude" codes; one pair serves if the step is 0.
    const double* levels
    Py_ssize_t level_step


cdef inline Py_ssize_t whole_vectors(Py_ssize_t n) noexcept nogil:
    return (n + 15) // 16 * 16


cdef inline double* spare_row(const Run* run, Py_ssize_t which) noexcept nogil:
    return run.scratch.rows + which * run.scratch.stride


cdef inline void forget_rows(Scratch* scratch) noexcept nogil:
    memset(scratch.held, 0, 2 * scratch.n_rows * sizeof(Cell*))


cdef inline const double* tap_row(
    const Run* run, const Cell* cell, int tap
) noexcept nogil:
    """One tap of a cell along the run, in a wide tile."""
    return run.tile.values + run.start + at(run.tile, cell.taps[tap])


# Whether a pass also serves the mirror image of its sample, which reads the same pixels.
cdef struct Alone:
    char unused

cdef struct Mirrored:
    Py_ssize_t gap
    uint16_t bit

ctypedef fused company:
    Alone
    Mirrored
