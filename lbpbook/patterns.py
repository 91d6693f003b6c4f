"""Say what a descriptor compares, and get everything else from the library.

Examples
--------
Centre-symmetric LBP compares opposite samples of a ring:

>>> from skimage.data import brick
>>> from lbpbook.patterns import Code, Descriptor, ring
>>> s = ring(8, 1)
>>> cslbp = Descriptor("cslbp", [[Code("sign", s[:4], references=s[4:])]])
>>> cslbp(brick(), grid=(2, 2)).shape
(2, 2, 16)
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lbpbook_ext.programs import Code, Energy, Rotation, point, ring, sphere

from . import _routing, planes
from ._engine import inputs, parameters
from ._engine.definition import check_countable, define, spell
from ._engine.histograms import Histograms, describe_small, finish, is_small
from ._engine.labels import MODES, Labels, label_dtype, label_small
from ._engine.maps import Maps, map_dtype
from ._engine.operator import Operator, Transform
from ._engine.parameters import frozen
from ._engine.planes import Plane
from ._engine.threads import check_workers

__all__ = [
    "Code",
    "Descriptor",
    "Energy",
    "Rotation",
    "planes",
    "point",
    "ring",
    "sphere",
]

#: Pixels, a file, or an iterable of those: images, clips or the frames of one clip.
Pixels: TypeAlias = (
    ArrayLike | os.PathLike[str] | Iterable[ArrayLike | os.PathLike[str]]
)

_MOST_NAMES = 1 << 22


@dataclass(frozen=True, init=False, repr=False)
class Descriptor:
    """Histograms of local patterns, stated once and computed on anything.

    A descriptor is immutable, compares by value, pickles, and prints as the call that
    makes it. :func:`lbpbook.descriptor` gives the built-in ones.

    Parameters
    ----------
    name : str
        What tables and experiments call it.
    histograms : list of lists of Code
        The codes of an inner list are counted jointly, the first as the highest digit.
        A histogram counts the pixels for which its margin fits: along each axis, the
        farthest reach of any of its samples, on both sides.
    planes : list of Plane, optional
        Versions of the image, from :mod:`lbpbook.planes`. A sample's ``t`` is then its
        place in this list. Without planes it is a step in time or depth, and a
        descriptor that takes such steps describes videos and volumes.
    metric : {"chi2", "l1", "log_likelihood"}
        The distance by which its vectors are compared.
    transform : callable, or a list with one or None for each histogram, optional
        Turns ``(n, bins)`` histograms into ``(n, features)``, after any normalising.
        Define it at the top of a module, so that it can be pickled.
    names : list of str, callable or str, optional
        The features' names, a function that lists them, or a stem to number. By default
        the stem is ``name``.
    ndim : {2, 3}, optional
        3 describes videos and volumes even if no sample leaves its frame.
    margins : list of (t, y, x), optional
        For each histogram, a margin to keep even where the samples need less. In a
        volume, histograms that are given one margin count the same voxels under a mask,
        and a box-shaped mask then equals the crop.
    whole_mean : bool
        Compare a ``"level"`` code with the mean of every pixel, as CLBP does, and not
        only of those that are counted.
    grid : (rows, columns), optional
        Join the histograms of these blocks into one vector, unless a call asks for a
        grid, regions or a map of its own. The blocks are equal, so the last few rows
        and columns may be left out.

    Attributes
    ----------
    ndim : int
        2 for images, 3 for videos and volumes.
    channels : int
        How many channels its planes read together; 0 if it describes grey.
    n_features : int
        The length of the vector of one grey image or volume.
    parameters : dict
        The arguments of a built-in descriptor, with their defaults.

    Notes
    -----
    For integer pixels, ties are exact for any offsets, thresholds and integer planes.
    For floats, an interpolated sample within their own rounding ties, and
    :mod:`lbpbook.planes` says what holds for derived ones. A ``"magnitude"`` within the
    rounding of its mean reaches it.

    Examples
    --------
    >>> from skimage.data import brick
    >>> from lbpbook.patterns import Code, Descriptor, ring
    >>> oblong = Descriptor("oblong", [[Code("sign", ring(8, (1, 4)), pattern="u2")]])
    >>> int(oblong(brick(), normalize=False).sum()) == 510 * 504
    True
    >>> oblong
    Descriptor('oblong', [[Code('sign', ring(8, (1, 4)), pattern='u2')]])
    """

    name: str
    metric: str
    grid: tuple[int, ...] | None
    _operator: Operator
    _names: str | tuple[str, ...] | None
    _namer: Callable[[], Iterable[str]] | None = field(compare=False)
    _parameters: tuple[tuple[str, Any], ...] | None = field(compare=False)

    def __init__(
        self,
        name: str,
        histograms: Sequence[Sequence[Code]],
        *,
        planes: Sequence[Plane] = (),
        metric: str = "chi2",
        transform: Transform | Sequence[Transform | None] | None = None,
        names: Sequence[str] | Callable[[], Iterable[str]] | None = None,
        ndim: int | None = None,
        margins: Sequence[Sequence[int]] | None = None,
        whole_mean: bool = False,
        grid: tuple[int, int] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise TypeError(f"name must be some text, not {name!r}.")
        operator = define(histograms, planes, transform, ndim, margins, whole_mean)
        if grid is not None and operator.ndim == 3:
            raise ValueError("Only a descriptor of images can have a grid of its own.")
        vars(self).update(
            name=name,
            metric=parameters.choice(
                metric, "metric", ("chi2", "l1", "log_likelihood")
            ),
            grid=None if grid is None else parameters.per_axis(grid, "grid"),
            _operator=operator,
            _names=None if callable(names) else frozen(names),
            _namer=names if callable(names) else None,
            _parameters=None,
        )
        if isinstance(self._names, tuple):
            self._bin_names()

    @property
    def ndim(self) -> int:
        return self._operator.ndim

    @property
    def channels(self) -> int:
        return self._operator.channels

    @property
    def n_features(self) -> int:
        return prod(self.grid or ()) * self._operator.features

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self._parameters or ())

    def __repr__(self) -> str:
        if self._parameters is not None:
            settings = "".join(f", {key}={value!r}" for key, value in self._parameters)
            return f"lbpbook.descriptor({self.name!r}{settings})"
        metric = None if self.metric == "chi2" else self.metric
        names = self._namer or self._names
        arguments = spell(self._operator, metric=metric, names=names, grid=self.grid)
        return f"Descriptor({self.name!r}, {arguments})"

    def __call__(
        self,
        image: Pixels,
        normalize: bool = True,
        mask: ArrayLike | None = None,
        grid: Sequence[int] | None = None,
        regions: ArrayLike | None = None,
        channel_axis: int | None = None,
        workers: int | None = None,
    ) -> np.ndarray:
        """Describe images, videos or volumes.

        Parameters
        ----------
        image, normalize, mask, grid, regions, channel_axis, workers
            As for :func:`lbpbook.lbp_histogram` or, if ``ndim`` is 3,
            :func:`lbpbook.vlbp_histogram`.

        Returns
        -------
        (..., features) ndarray
            The histograms side by side. A grid or regions add axes before the last.
        """
        check_workers(workers)
        if type(normalize) is not bool and np.ndim(normalize):
            raise TypeError("normalize must be True or False; give a mask as mask=.")
        operator = self._operator
        is_whole = grid is regions is channel_axis is self.grid is None
        if is_whole and is_small(image, operator, mask):
            return describe_small(image, operator, normalize, mask).checked()  # type: ignore[arg-type]
        job = self._histograms(normalize, grid, regions)
        return _routing.run(job, image, mask, regions, channel_axis, workers)

    def labels(
        self,
        image: Pixels,
        *,
        mode: str | None = None,
        dtype: DTypeLike | None = None,
        mask: ArrayLike | None = None,
        channel_axis: int | None = None,
        workers: int | None = None,
    ) -> np.ndarray:
        """Give each pixel the number of its bin.

        Parameters
        ----------
        image, channel_axis, workers
            As for a call.
        mode : {"constant", "reflect", "symmetric", "edge", "wrap", "valid"}, optional
            As in :func:`lbpbook.local_binary_pattern`. By default images keep their
            shape (``"constant"``), and videos and volumes lose their margin
            (``"valid"``).
        dtype : dtype, optional
            By default, the smallest unsigned type that holds the labels.
        mask : array_like of bool, optional
            With a mask or a masked array, the result is masked where a pattern touches
            a pixel outside.

        Returns
        -------
        ndarray
            Several histograms add an axis before those of the image or volume: LBP-TOP
            gives ``(3, T, H, W)`` less the margins.
        """
        check_workers(workers)
        operator = self._operator
        if mode is None:
            mode = "constant" if operator.ndim == 2 else "valid"
        mode, dtype = (
            parameters.choice(mode, "mode", MODES),
            label_dtype(dtype, operator),
        )
        is_single = len(operator.histograms) == 1 and mask is channel_axis is None
        if is_single and operator.ndim == 2 and is_small(image, operator):
            return label_small(image, operator.kernels()[0], mode, dtype)  # type: ignore[arg-type]
        job = Labels(operator, mode, dtype, channel_axis)
        return _routing.run(job, image, mask, None, channel_axis, workers)

    def map(
        self,
        image: Pixels,
        window: int | Sequence[int] = 31,
        step: int | Sequence[int] = 1,
        *,
        mode: str = "same",
        normalize: bool = True,
        mask: ArrayLike | None = None,
        channel_axis: int | None = None,
        dtype: DTypeLike | None = None,
        workers: int | None = None,
    ) -> np.ndarray:
        """Describe a window that slides over an image, video or volume.

        Parameters
        ----------
        image, window, step, mode, normalize, mask, channel_axis, dtype, workers
            As for :func:`lbpbook.lbp_histogram_map`. If ``ndim`` is 3, ``window`` and
            ``step`` may be ``(frames, rows, columns)``. Means, such as CLBP's, are
            those of the whole image.

        Returns
        -------
        (..., rows, columns, features) or (..., frames, rows, columns, features) ndarray
        """
        check_workers(workers)
        check_countable(self._operator)
        ndim = self.ndim
        window, step = (
            parameters.three_axes(
                n if parameters.is_sequence(n) else [n] * ndim, name, ndim
            )
            for n, name in ((window, "window"), (step, "step"))
        )
        whole_windows = parameters.choice(mode, "mode", ("same", "valid")) == "valid"
        dtype = map_dtype(dtype, self._operator, normalize)
        job = Maps(self._operator, bool(normalize), window, step, whole_windows, dtype)
        return _routing.run(job, image, mask, None, channel_axis, workers)

    def over_time(
        self,
        video: Pixels,
        window: int,
        step: int = 1,
        *,
        normalize: bool = True,
        mask: ArrayLike | None = None,
        grid: Sequence[int] | None = None,
        regions: ArrayLike | None = None,
        channel_axis: int | None = None,
        workers: int | None = None,
    ) -> Iterator[np.ndarray]:
        """Describe each time window of a video as its frames arrive.

        Each frame is counted once, however the windows overlap, so this keeps up with
        a camera. It reads no further than the window that it yields.

        Parameters
        ----------
        video : (T, H, W) array_like, iterable of frames, or path
            As for :func:`lbpbook.vlbp_histogram`. It need never end.
        window, step : int
            Result ``k`` describes ``video[k * step : k * step + window]``.
        normalize, mask, regions, channel_axis, workers
            As for a call.
        grid : (rows, columns), optional
            Describe these blocks of each window.

        Yields
        ------
        (..., features) ndarray
            NaN, or zero counts, for a window in which no pattern counts.
        """
        check_workers(workers)
        if self.ndim == 2 or self._operator.needs_levels:
            raise ValueError(
                f"over_time needs a descriptor of videos that takes no means, such as "
                f"'lbp-top' or 'vlbp', not {self.name!r}. Call this one on each frame."
            )
        least = 2 * self._operator.margin[0] + 1
        window = parameters.whole_number(window, "window", least, 2**31)
        step = parameters.whole_number(step, "step", 1, 2**31)
        blocks = None if grid is None else (1, *parameters.per_axis(grid, "grid"))
        job = self._histograms(normalize, blocks, regions)
        stream = _routing.open_stream(job, video, mask, regions, channel_axis, workers)
        windows = stream.describe_windows(window, step)
        return windows if grid is None else (each[0] for each in windows)

    def table(
        self,
        image: Pixels,
        regions: ArrayLike,
        *,
        normalize: bool = True,
        mask: ArrayLike | None = None,
        channel_axis: int | None = None,
        workers: int | None = None,
    ) -> dict[str, np.ndarray]:
        """Describe the regions of one image, video or volume, as named columns.

        ``pandas.DataFrame`` takes the result, which joins on ``"label"`` with that of
        ``skimage.measure.regionprops_table``.

        Parameters
        ----------
        image, regions, normalize, mask, channel_axis, workers
            As for a call. Dask arrays are computed.

        Returns
        -------
        dict of ndarray
            ``"label"``, each region's number; ``"n_patterns"``, how many patterns lie
            whole inside it, in the histogram that has fewest; then each feature. Where
            ``n_patterns`` is 0 the region is too thin for the samples, and has NaN.
        """
        check_workers(workers)
        operator = self._operator
        check_countable(operator)
        if regions is None:
            raise TypeError("table needs regions; for one row, call the descriptor.")
        plain = replace(operator, transforms=(None,) * len(operator.histograms))
        job = Histograms(plain, normalize=False)
        counts = np.asarray(
            _routing.run(job, image, mask, regions, channel_axis, workers)
        )
        if counts.ndim != 2:
            raise ValueError(
                "table takes one image or volume and its label image, not a stack. For "
                "a volume, use a descriptor of volumes such as 'lbp-3d'."
            )
        channels = counts.shape[1] // operator.bins
        rows = counts.reshape(-1, operator.bins)
        totals = np.min(
            [rows[:, part].sum(axis=1) for part in operator.columns], axis=0
        )
        features = finish(rows, operator, bool(normalize), workers)
        numbers = inputs.region_numbers(_routing.in_memory(regions, "regions"))
        by_channel = channel_axis is not None and not self.channels
        names = self._feature_names(None, channels * by_channel)
        return {
            "label": numbers
            if numbers.dtype == np.uint64
            else numbers.astype(np.int64),
            "n_patterns": totals.reshape(-1, channels).min(axis=1),
            **dict(zip(names, features.reshape(-1, len(names)).T, strict=True)),
        }

    def feature_names(
        self, grid: Sequence[int] | None = None, channels: int = 0
    ) -> list[str]:
        """Name the entries of the flattened result, as ``lbpbook features`` does.

        Parameters
        ----------
        grid : tuple of int, optional
            The grid of the call.
        channels : int
            How many channels the call described one by one, if it did.

        Returns
        -------
        list of str
            By block, then channel, then histogram and bin.
        """
        grid = (
            self.grid if grid is None else parameters.per_axis(grid, "grid", self.ndim)
        )
        return self._feature_names(grid, 0 if self.channels else channels)

    def _feature_names(self, grid: Sequence[int] | None, channels: int) -> list[str]:
        stems = ("t", "row", "col")[-self.ndim :]
        sizes = dict(zip(stems, grid or (), strict=False))
        sizes |= {"ch": channels} if channels else {}
        if (total := prod(sizes.values()) * self._operator.features) > _MOST_NAMES:
            raise ValueError(
                f"{total} features are too many to name; the limit is {_MOST_NAMES}. "
                "Choose a smaller P or grid, or a descriptor of uniform patterns."
            )
        axes = [[f"{stem}{k}" for k in range(size)] for stem, size in sizes.items()]
        return ["_".join(parts) for parts in product(*axes, self._bin_names())]

    def _bin_names(self) -> list[str]:
        count = self._operator.features
        given = self._namer() if self._namer else self._names
        if given is None or isinstance(given, str):
            stem = given or self.name.replace("-", "_")
            return [f"{stem}_{k}" for k in range(count)]
        names = [*map(str, given)]
        if not len(names) == len({*names} - {"label", "n_patterns", "path"}) == count:
            raise ValueError(
                f"names must be {count} different names, one for each feature, and "
                f"none of 'label', 'n_patterns' and 'path'; it has {len(names)}."
            )
        return names

    def _histograms(self, normalize: bool, grid: Any, regions: Any) -> Histograms:
        check_countable(self._operator)
        if grid is not None and regions is not None:
            raise ValueError("Give grid or regions, not both.")
        joins_blocks = grid is regions is None and self.grid is not None
        grid = self.grid if joins_blocks else grid
        blocks = (
            None if grid is None else parameters.three_axes(grid, "grid", self.ndim)
        )
        return Histograms(self._operator, bool(normalize), blocks, joins_blocks)


def with_parameters(descriptor: Descriptor, given: Mapping[str, Any]) -> Descriptor:
    """A copy that prints as a call of :func:`lbpbook.descriptor`."""
    copy = object.__new__(Descriptor)
    vars(copy).update(vars(descriptor), _parameters=tuple(given.items()))
    return copy
