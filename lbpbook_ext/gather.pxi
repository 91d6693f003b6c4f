# Fetch a block of any layout, byte order and border rule as plain rows.

cdef enum Border:
    CONSTANT, EDGE, WRAP, REFLECT, SYMMETRIC

cdef dict BORDERS = {
    "constant": CONSTANT, "edge": EDGE, "wrap": WRAP, "reflect": REFLECT,
    "symmetric": SYMMETRIC,
}

cdef struct Rows:
    const char* data
    Py_ssize_t stride, height, width

cdef struct Source:
    const char* data
    const Py_ssize_t* shape
    const Py_ssize_t* strides
    Py_ssize_t size
    Element element
    bint plain, swapped
    Border border
    # Room for one block, where it cannot be read in place.
    char* staging


cdef int open_source(
    Source* source, Array array, Py_ssize_t block, bint padded, Arena arena
) except -1:
    source.data, source.shape, source.strides = array.data, array.shape, array.strides
    source.size, source.element = array.view.itemsize, array.element
    source.plain, source.swapped = array.plain, array.swapped
    if padded or not array.plain:
        source.staging = <char*>arena.take(block, source.size)
    return 0


cdef Py_ssize_t inside(Border border, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
    """The index that numpy.pad would read for ``i``, or -1 for a zero."""
    if 0 <= i < n:
        return i
    if border == CONSTANT:
        return -1
    if border == EDGE or n == 1:
        return 0 if i < 0 else n - 1
    cdef Py_ssize_t period = n if border == WRAP else 2 * n - 2 * (border == REFLECT)
    i = (i % period + period) % period
    return i if i < n else period - i - (border == SYMMETRIC)


cdef inline void copy_sized(
    char* to, const char* start, Py_ssize_t step, Py_ssize_t n, Py_ssize_t size,
    bint swapped,
) noexcept nogil:
    cdef Py_ssize_t x, byte
    if not swapped:
        for x in range(n):
            memcpy(to + x * size, start + x * step, size)
        return
    for x in range(n):
        for byte in range(size):
            to[x * size + byte] = start[x * step + size - 1 - byte]


cdef inline void copy_elements(
    const Source* source, char* to, const char* start, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t step = source.strides[3], size = source.size
    # A size that the compiler can see turns each memcpy into one move, and a step that
    # it can see, as between RGB pixels, lets it use vectors.
    if step == size and not source.swapped:
        memcpy(to, start, n * size)
    elif size == 1 and step == 3:
        copy_sized(to, start, 3, n, 1, False)
    elif size == 1:
        copy_sized(to, start, step, n, 1, False)
    elif size == 2:
        copy_sized(to, start, step, n, 2, source.swapped)
    elif size == 4:
        copy_sized(to, start, step, n, 4, source.swapped)
    elif size == 8:
        copy_sized(to, start, step, n, 8, source.swapped)
    else:
        copy_sized(to, start, step, n, size, source.swapped)


cdef Rows fetch(
    const Source* source, Py_ssize_t item, Offset corner, Py_ssize_t height,
    Py_ssize_t width,
) noexcept nogil:
    cdef const char* plane = (
        source.data + item * source.strides[0] + corner.t * source.strides[1]
    )
    cdef Py_ssize_t H = source.shape[2], W = source.shape[3], size = source.size
    cdef Py_ssize_t down = source.strides[2], across = source.strides[3]
    if (
        source.plain and corner.y >= 0 and corner.x >= 0
        and corner.y + height <= H and corner.x + width <= W
    ):
        return Rows(plane + corner.y * down + corner.x * across, down, height, width)

    # Column-major data is read a few columns at a time, which stay in the cache.
    cdef Py_ssize_t band = 8 if max(down, -down) < max(across, -across) else width
    cdef Py_ssize_t x = 0, y, n, row, column
    cdef char* to
    while x < width:
        column = inside(source.border, corner.x + x, W)
        n = min(band, width - x, W - column) if 0 <= corner.x + x < W else 1
        for y in range(height):
            to = source.staging + (y * width + x) * size
            row = inside(source.border, corner.y + y, H)
            if row < 0 or column < 0:
                memset(to, 0, n * size)
            else:
                copy_elements(source, to, plane + row * down + column * across, n)
        x += n
    return Rows(source.staging, width * size, height, width)
