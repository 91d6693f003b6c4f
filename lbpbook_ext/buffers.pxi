# The caller's arrays and our own scratch memory.

from cpython.buffer cimport (
    PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

cimport cython

import operator

from numpy import asarray, ndarray

cdef extern from *:
    """
    #ifdef _MSC_VER
    #define LBP_NOT_INLINED __declspec(noinline)
    #else
    #define LBP_NOT_INLINED __attribute__((noinline))
    #endif
    """
    # A compiler hint: a loop with many pointers needs all the registers to itself.
    ctypedef void void_apart "LBP_NOT_INLINED void"
    # More hints: what is written through these is reached in no other way.
    ctypedef int8_t* int8_out "int8_t* __restrict"
    ctypedef uint8_t* uint8_out "uint8_t* __restrict"
    ctypedef int16_t* int16_out "int16_t* __restrict"
    ctypedef uint16_t* uint16_out "uint16_t* __restrict"
    ctypedef int32_t* int32_out "int32_t* __restrict"
    ctypedef uint32_t* uint32_out "uint32_t* __restrict"
    ctypedef float* float_out "float* __restrict"
    ctypedef double* double_out "double* __restrict"
    ctypedef void* any_out "void* __restrict"

ctypedef fused integer:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t

# Short codes with few labels stay in 16 bits, twice as many to a vector.
ctypedef fused lane:
    uint16_t
    uint32_t

cdef enum Element:
    UINT8, INT8, UINT16, INT16, UINT32, INT32, UINT64, INT64
    FLOAT16, FLOAT32, FLOAT64, LONG_DOUBLE


@cython.final
@cython.internal
cdef class Array:
    """A NumPy array of real numbers, held for the length of a call."""

    cdef Py_buffer view
    cdef char* data
    cdef Py_ssize_t* shape
    cdef Py_ssize_t* strides
    cdef Element element
    cdef bint swapped
    # Native, aligned and contiguous along the last axis: a C loop can read a row.
    cdef bint plain

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef Array hold(array, str name, int ndim, bint written=False):
    if not isinstance(array, ndarray) or array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be a NumPy array of real numbers.")
    cdef Array held = Array.__new__(Array)
    PyObject_GetBuffer(array, &held.view, PyBUF_STRIDES | (PyBUF_WRITABLE * written))
    if held.view.ndim != ndim:
        raise ValueError(f"{name} must have {ndim} axes, not {held.view.ndim}.")
    held.data = <char*>held.view.buf
    held.shape, held.strides = held.view.shape, held.view.strides

    cdef Py_ssize_t size = held.view.itemsize, axis
    cdef int log_size = (size > 1) + (size > 2) + (size > 4) + (size > 8)
    cdef str kind = array.dtype.kind
    if kind == "f":
        held.element = <Element>(<int>FLOAT16 + log_size - 1)
    else:
        held.element = <Element>(2 * log_size + <bint>(kind == "i"))
    held.swapped = not array.dtype.isnative
    held.plain = not held.swapped and <size_t>held.data % size == 0
    for axis in range(ndim):
        held.plain &= held.strides[axis] % size == 0
    held.plain &= held.strides[ndim - 1] == size or held.shape[ndim - 1] < 2
    if written and not held.plain:
        raise ValueError(f"{name} must be native, aligned and contiguous along rows.")
    return held


cdef int require(bint condition, str message) except -1:
    if not condition:
        raise ValueError(message)
    return 0


@cython.final
@cython.internal
cdef class Arena:
    """Zeroed blocks that start on a cache line and are freed together."""

    cdef void* newest

    cdef void* take(self, Py_ssize_t count, Py_ssize_t size) except NULL:
        cdef char* block = NULL
        if <double>count * size < <double>(<size_t>-1 >> 2):
            block = <char*>calloc(count * size + 128, 1)
        if block == NULL:
            raise MemoryError(f"Cannot allocate {count} items of {size} bytes.")
        (<void**>block)[0] = self.newest
        self.newest = block
        return block + 128 - <size_t>block % 64

    def __dealloc__(self):
        cdef void* block
        while self.newest != NULL:
            block, self.newest = self.newest, (<void**>self.newest)[0]
            free(block)
