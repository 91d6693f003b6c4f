"""Sample, label and count binary patterns in one pass, without the GIL.

Build a ``Program`` with :func:`lbpbook_ext.programs.compile_program`. Its methods take
a ``volume``: a NumPy array indexed ``[item, t, y, x]``, of any real dtype, byte order
and strides. They run on the calling thread and cannot be interrupted.
"""

include "buffers.pxi"
include "energies.pxi"
include "labels.pxi"
include "labellings.pxi"
include "program.pxi"
include "gather.pxi"
include "tiles.pxi"
include "runs.pxi"
include "settle.pxi"
include "samples.pxi"
include "disguises.pxi"
include "narrow.pxi"
include "direct.pxi"
include "magnitudes.pxi"
include "differences.pxi"
include "doubts.pxi"
include "wide.pxi"
include "singles.pxi"
include "codes.pxi"
include "owners.pxi"
include "workspace.pxi"
include "sweep.pxi"
include "counting.pxi"
include "writing.pxi"
include "measuring.pxi"


@cython.final
cdef class Program:
    """A pattern operator, ready to slide over volumes.

    Attributes
    ----------
    bins : int
        The number of joint labels.
    window : tuple of int
        The extent of a pattern along ``t``, ``y`` and ``x``.
    touched : tuple of tuple
        The pixels of the window that a pattern depends on.
    samples : int
        The number of comparisons in a pattern.
    needs_levels : bool
        Whether it has a ``"level"`` or ``"magnitude"`` code.
    level_planes : frozenset of int
        The planes of the window that those codes read.
    """

    cdef Plan plan
    cdef Arena arena
    cdef readonly object bins, window, touched, samples, level_planes
    cdef readonly bint needs_levels

    def __cinit__(self, codes, layout, window, centre, footprint):
        self.arena = Arena()
        read_plan(&self.plan, codes, layout, window, centre, footprint, self.arena)
        self.bins, self.window = self.plan.bins, window
        self.needs_levels = self.plan.needs_levels
        self.samples = sum([code.bits for code in self.plan.codes[:self.plan.n_codes]])
        self.level_planes = frozenset([
            tap[0] + centre[0]
            for code, bits in zip(codes, layout.bits) if code.kind in ("level", "magnitude")
            for bit in bits
            for tap in bit.comparison.sample.taps + bit.comparison.reference.taps
        ])
        self.touched = tuple(
            [(tap.t, tap.y, tap.x) for tap in self.plan.touched[:self.plan.n_touched]]
        )

    def count(
        self, volume, out, regions=None, levels=None, row_cuts=None, column_cuts=None
    ):
        """Add the patterns whose window fits in the volume to histograms.

        Parameters
        ----------
        volume : (items, T, H, W) ndarray
            The pixels.
        out : (items, rows, columns, bins) ndarray of int64
            A histogram per block of the grid, or per region along ``rows``.
        regions : ndarray of bool or uint32, shaped as ``volume``, optional
            A pattern counts when all its pixels have one non-zero value. Integers say
            in which row; row 0 is scratch space.
        levels : (items, regions, 2) ndarray of float64, optional
            What the ``"level"`` and the ``"magnitude"`` code compare with.
        row_cuts, column_cuts : ndarray of int64, optional
            The edges of the blocks, counted in patterns from the first.

        Raises
        ------
        PixelError
            If a pixel in use cannot be compared. ``out`` then holds part of the counts.
        """
        cdef Counting job = Counting.__new__(Counting)
        job.open(&self.plan, volume, regions)
        job.count(out, row_cuts, column_cuts, levels)

    def label(self, volume, out, origin=(0, 0), mode="constant", levels=None):
        """Write the label of each pattern.

        Parameters
        ----------
        volume : (items, T, H, W) ndarray
            The pixels.
        out : (items, T - window[0] + 1, height, width) ndarray
            Of an integer type, float32 or float64, wide enough for the labels.
        origin : pair of int
            The row and column at which the first window starts, inside or not.
        mode : {"constant", "edge", "wrap", "reflect", "symmetric"}
            What lies outside the volume, as in :func:`numpy.pad`.
        levels : (items, 1, 2) ndarray of float64, optional
            As for ``count``.
        """
        cdef Writing job = Writing.__new__(Writing)
        job.open(&self.plan, volume, None)
        job.write(out, origin, mode, levels)

    def measure(self, volume, out, regions=None):
        """Add up, over the patterns that ``count`` counts, what levels are means of.

        Parameters
        ----------
        volume, regions : ndarray
            As for ``count``.
        out : (items, regions, 8) ndarray of float64
            Four sums, each the total of two neighbouring entries: the patterns; the
            ``"level"`` code's pixel; a bound on that pixel's size; and the mean
            absolute difference of the ``"magnitude"`` code's samples.
        """
        cdef Measuring job = Measuring.__new__(Measuring)
        job.open(&self.plan, volume, regions)
        job.measure(out)

    def label_codes(self, out):
        """Write the label of every value of the first code.

        Parameters
        ----------
        out : (2**bits,) ndarray of uint32
            Indexed by the code.
        """
        cdef Array held = hold(out, "out", 1, written=True)
        cdef const Labelling* how = &self.plan.codes.labelling
        require(
            0 < how.bits <= 32 and held.element == UINT32
            and held.shape[0] == <int64_t>1 << how.bits,
            "out must be uint32, with an entry for each code.",
        )
        with nogil:
            label_every_code(how, <uint32_t*>held.data)
